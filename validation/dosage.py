"""Error rates and power of the dosage test, on simulated tumours.

python validation/dosage.py STUDY... [--runs N]

Each run simulates a new cohort and finds its events. Shares are means over the runs, with their
standard errors.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import admire_bridge as ab
from admire_bridge.dosage.simulation import CHROMOSOMES, EVENTS, MARKERS, NOISE, simulate_dosage

IMAGES = Path(__file__).parents[1] / "docs" / "images"
dosage_test = partial(ab.dosage_test, threads=1)


def cohorts(runs, **settings):
    for seed in range(runs):
        data = simulate_dosage(seed=seed, **settings)
        yield data, ab.admire(data.segments, annotation=data.annotation, resamples=0, threads=1)


def rates(data, result):
    genes = result.genes
    true, called = data.truth["responsive"][genes["gene"]].to_numpy(), genes["responsive"]
    return {
        "genes": len(genes),
        "pi0": result.pi0,
        "fdr": (called & ~true).sum() / max(called.sum(), 1),
        "power": (called & true).sum() / max(true.sum(), 1),
        "p<=0.01": np.mean(genes["p_value"][~true] <= 0.01),
        "p<=0.001": np.mean(genes["p_value"][~true] <= 0.001),
    }


def show(name, runs):
    table = pd.DataFrame(runs)
    cells = [f"{c} {table[c].mean():.4g} ± {table[c].sem():.2g}" for c in table]
    print(f"{name:34}", ", ".join(cells), flush=True)


def with_gaps(matrix, rng):
    return matrix.mask(rng.random(matrix.shape) < 0.1)


def with_factor(matrix, rng):
    """Half of each gene's noise is the same in all genes, as in poorly normalised samples."""
    return matrix + rng.normal(0, NOISE, matrix.shape[1])


def with_outliers(data, rng):
    """Half of the unresponsive genes are silent in all but about 3% of the tumours."""
    matrix = data.matrix.copy()
    silent = ~data.truth["responsive"] & (rng.random(len(matrix)) < 0.5)
    matrix[silent] *= rng.random((silent.sum(), matrix.shape[1])) < 0.03
    return matrix


def error_rates(runs):
    """The p-value shares are those of the unresponsive genes."""
    rng = np.random.default_rng(1)
    for name, settings in {
        "100 tumours": {},
        "20 tumours": {"samples": 20, "effect": 2},
        "300 tumours": {"samples": 300, "effect": 0.5},
        "5% respond": {"responsive": 0.05},
        "strong confounding": {"confounding": 4},
        "pi0 estimated": {"genes": 10_000},
        "pi0 estimated, 70% respond": {"genes": 10_000, "responsive": 0.7},
    }.items():
        found = {}
        for data, events in cohorts(runs, **settings):
            cases = {name: (data.matrix, {})}
            if settings.keys() <= {"confounding"}:
                cases["  no hidden factors"] = data.matrix, {"hidden": False}
                cases["  purity known"] = data.matrix, {"adjust": data.samples["purity"]}
            if settings == {"genes": 10_000}:
                cases["  a factor common to all genes"] = with_factor(data.matrix, rng), {}
            if not settings:
                cases["  10% missing"] = with_gaps(data.matrix, rng), {}
                outliers = with_outliers(data, rng)
                cases["  silent genes with outliers"] = outliers, {"min_expression": 0}
                for score in ("pearson", "spearman"):
                    cases[f"  {score}"] = data.matrix, {"score": score}
            for case, (matrix, options) in cases.items():
                result = dosage_test(events, matrix, **options)
                found.setdefault(case, []).append(rates(data, result))
        for case, rows in found.items():
            show(case, rows)


def shuffled(runs):
    """With no true gene, the FDR is the share of runs that call any."""
    rng = np.random.default_rng(2)
    for genes in (2000, 10_000):
        found = []
        for data, events in cohorts(runs, genes=genes):
            for _ in range(5):
                matrix = data.matrix.set_axis(rng.permutation(data.matrix.columns), axis=1)
                result = dosage_test(events, matrix)
                found.append({"any": result.genes["responsive"].any(), "pi0": result.pi0})
        show(f"names shuffled, {genes:,} genes", found)


def power(runs):
    for samples in (25, 50, 100, 200, 500):
        found = {effect: [] for effect in (0.25, 0.5, 1)}
        for seed, (_, events) in enumerate(cohorts(runs, samples=samples)):
            for effect, rows in found.items():  # the effect does not change a seed's segments
                data = simulate_dosage(seed=seed, samples=samples, effect=effect)
                result = dosage_test(events, data.matrix)
                rows.append({k: v for k, v in rates(data, result).items() if k in ("fdr", "power")})
        for effect, rows in found.items():
            show(f"{samples} tumours, effect {effect}", rows)


def drivers(runs):
    """The gene at the centre of each focal event is made to respond, and is its driver."""
    focal = [(c * MARKERS + centre) for c, centre, reach, *_ in EVENTS if reach < MARKERS]
    for share in (0.3, 0.7):
        found = []
        for data, events in cohorts(runs, genes=CHROMOSOMES * MARKERS, responsive=share):
            true = data.matrix.index[focal]
            silent = true[~data.truth["responsive"][true]]
            data.matrix.loc[silent] += events.gene_values.loc[silent, data.matrix.columns]
            result = dosage_test(events, data.matrix, permutations=200)
            genes = result.targets
            genes = genes[genes["target"].isin(genes["target"][genes["gene"].isin(true)])]
            genes = genes.assign(expression=-genes["correlation"])
            ranks = genes.groupby("target")[["copy_rank", "expression", "rank"]].rank()
            found.append(ranks[genes["gene"].isin(true)].mean())
        show(f"the driver's rank, {share:.0%} respond", found)


def pictures(_):
    data = simulate_dosage()
    events = ab.admire(data.segments, annotation=data.annotation)
    result = dosage_test(events, data.matrix, adjust=data.samples["purity"])
    with_peak = result.to_frame().groupby("event").filter(lambda genes: genes["in_peak"].any())
    focal = with_peak["event"].mode()[0]
    result.plot("top_genes").savefig(IMAGES / "dosage-top_genes.png", dpi=110)
    result.plot("event", event=focal).savefig(IMAGES / "dosage-event.png", dpi=110)


def main():
    studies = {study.__name__: study for study in (error_rates, shuffled, power, drivers, pictures)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", choices=list(studies))
    parser.add_argument("--runs", type=int, default=40)
    arguments = parser.parse_args()
    for name in arguments.studies:
        studies[name](arguments.runs)


if __name__ == "__main__":
    main()
