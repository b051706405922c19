"""Figures 5, 6 and 7 of the ADMIRE paper, from its text, for both methods."""

from itertools import product

import numpy as np
import pandas as pd
from cnv_cohorts import cohort
from cnv_figures import draw_figure_5, draw_figure_6, draw_figure_7
from cnv_study import arguments, events_of, repeated, show

import admire_bridge as ab
from admire_bridge.cnv.analysis import method_for
from admire_bridge.cnv.core.evidence import gather_evidence
from admire_bridge.cnv.core.intervals import stretches
from admire_bridge.cnv.core.profiles import GAIN
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.prepare import build_cohort
from admire_bridge.cnv.simulation import passengers, plant, with_noise
from admire_bridge.runtime.audit import Audit

METHODS = ["calibrated", "paper"]
GENOME, PROBES, NO_NOISE = 240_000_000, 12_000, 1e99
KERNELS = 40_000 * 2 ** np.arange(6)
EXPECTED = [0.1, 0.3, 1, 3, 10]


def null_counts(data, max_kernel, **options):
    """Gains at each analytical E, on each kernel alone and on all: no masking, no recursion."""
    settings = CnvOptions(min_kernel=KERNELS[0], max_kernel=max_kernel, **options)
    prepared = build_cohort(data, settings, Audit(), join_by_default=False)
    method = method_for(prepared, settings, map)
    chromosomes = prepared.markers.by_chromosome
    null = method.genome_search.model.fit(chromosomes)
    ladders = {f"{scale.width / 1e3:g} kb": [(scale, 0.0)] for scale in method.scales}
    if len(ladders) > 1:
        first, *coarser = method.scales
        ladders["all"] = [(first, 0.0), *((s, settings.alpha * s.width) for s in coarser)]
    for kernel, ladder in ladders.items():
        parts = [gather_evidence(null, ladder, 0, *row, GAIN, 0.0).log_e for row in chromosomes]
        for expected in EXPECTED:
            found = sum(len(stretches(log_e <= np.log(expected))) for log_e in parts)
            yield {"method": settings.method, "kernel": kernel, "E": expected, "found": found}


def figure_5(seed):
    rows = []
    for snr, n in product([1, NO_NOISE], [2, 5, 10, 50, 100]):
        data = ab.simulate_cohort(samples=n, snr=snr, broad=0, medium=0, focal=0, seed=seed).data
        largest = KERNELS[-1 if (snr, n) == (NO_NOISE, 100) else 0]
        for method in METHODS:
            source = {"source": "SNR 1" if snr == 1 else "no noise", "samples": n}
            rows += [source | row for row in null_counts(data, largest, method=method)]
    glioma = cohort("glioma")
    data = glioma.shifted(np.random.default_rng(seed))
    for method in METHODS:
        counts = null_counts(data, KERNELS[-1], method=method, **glioma.options)
        rows += [{"source": "glioma", "samples": 141} | row for row in counts]
    return rows


def figure_6(seed):
    rng = np.random.default_rng(seed)
    positions = np.unique(rng.integers(1, GENOME, size=PROBES))
    markers = pd.DataFrame({"chrom": "1", "pos": positions})
    rows = []
    for width in 40_000 * 3 ** np.arange(6):
        start, end = (GENOME - width) // 2, (GENOME + width) // 2
        values = passengers(rng, positions, GENOME, 100)
        plant(rng, values, slice(*positions.searchsorted([start, end])), GAIN, 0.3)
        matrix = with_noise(rng, values, snr=1).T
        for kernel, method in product(10_000 * 3 ** np.arange(6), METHODS):
            single = {"min_kernel": kernel, "max_kernel": kernel, "max_level": 1}
            events = events_of(matrix, markers=markers, method=method, fwer=0.05, **single)
            true = events.eval(f"start < {end} and end > {start}") & events["direction"].eq("gain")
            case = {"method": method, "width": width, "kernel": kernel}
            rows.append(case | {"power": true.any(), "fwer": not true.all()})
    return rows


def judged(events, simulated):
    """An event is true if 70% of its probes lie in one true event of its direction."""
    positions, truth = simulated.markers["pos"].to_numpy(), simulated.truth

    def probes(table):
        return positions.searchsorted(table["start"]), positions.searchsorted(table["end"], "right")

    (first, last), (true_first, true_last) = probes(events), probes(truth)
    shared = np.minimum(last[:, None], true_last) - np.maximum(first[:, None], true_first)
    alike = events["direction"].to_numpy()[:, None] == truth["direction"].to_numpy()
    matches = alike & (shared >= 0.7 * (last - first)[:, None])
    # The stricter rule: a true broad event does not vouch for a focal event inside it.
    focal = (events["extent"] == "focal").to_numpy()[:, None]
    strict = matches & ~(focal & (truth["end"] - truth["start"] > 10_000_000).to_numpy())
    return {
        "realised": np.sum(~matches.any(axis=1)) / max(len(events), 1),
        "strict": np.sum(~strict.any(axis=1)) / max(len(events), 1),
        "power": matches.any(axis=0).mean(),
    }


def trials(seed, fdrs, **design):
    simulated = ab.simulate_cohort(seed=seed, **design)
    markers = {} if design["snr"] is not None else {"markers": simulated.markers}
    for fdr, method in product(fdrs, METHODS):
        events = events_of(simulated.data, method=method, fdr=fdr, **markers)
        row = judged(events, simulated)
        if design["snr"] == 0:  # noise alone: there is nothing to find
            row = {"realised": float(len(events) > 0), "strict": float(len(events) > 0), "power": 0}
        yield design | {"method": method, "fdr": fdr} | row


def figure_7a(seed):
    designs = [{"samples": 200, "snr": NO_NOISE, "focal": n} for n in (1, 10, 50, 100)]
    return [row for design in designs for row in trials(seed, [0.01, 0.05, 0.1, 0.25], **design)]


def figure_7b(seed):
    cases = product([0, 0.1, 1, 3, 9, NO_NOISE], [10, 25, 50, 100, 200])
    return [r for snr, n in cases for r in trials(seed, [0.05], samples=n, snr=snr, focal=50)]


def as_segments(seed):
    """Figure 7A's middle case given as segments, where the default joins the shortest ones."""
    return list(trials(seed, [0.05, 0.25], samples=200, snr=None, focal=50))


def summarised(runs, by):
    groups = runs.groupby(["method", *by])[["realised", "strict", "power"]]
    table = groups.mean().join(groups.sem(), rsuffix="_se").reset_index()
    nominal = table["fdr"] if "fdr" in by else 0.05
    for rule in ("realised", "strict"):
        table[f"{rule}_holds"] = table[rule] <= nominal + 2 * table[f"{rule}_se"]
    return table


def main():
    given = arguments(__doc__, 100, ["5", "6", "7", "segments"])
    if "5" in given.parts:
        runs = repeated(figure_5, "figure_5", given)
        cases = ["method", "source", "samples", "kernel"]
        show("Figure 5: events found, by E", runs.pivot_table("found", cases, "E", sort=False))
        draw_figure_5(runs, given.output / "figure-5.png")
    if "6" in given.parts:
        runs = repeated(figure_6, "figure_6", given)
        for measure in ("power", "fwer"):
            show(f"Figure 6: {measure}", runs.pivot_table(measure, ["method", "width"], "kernel"))
        show("Figure 6: over all cells", runs.groupby("method")[["power", "fwer"]].mean())
        draw_figure_6(runs, given.output / "figure-6.png")
    if "7" in given.parts:
        panel_a = summarised(repeated(figure_7a, "figure_7a", given), ["focal", "fdr"])
        show("Figure 7A", panel_a)
        panel_b = summarised(repeated(figure_7b, "figure_7b", given), ["snr", "samples"])
        show("Figure 7B", panel_b)
        draw_figure_7(panel_a, panel_b, given.output / "figure-7.png")
    if "segments" in given.parts:
        show("As segments", summarised(repeated(as_segments, "as_segments", given), ["fdr"]))


if __name__ == "__main__":
    main()
