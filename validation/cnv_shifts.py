"""The default method's error rate on real cohorts that are shifted until nothing recurs."""

from functools import partial

import numpy as np
from cnv_cohorts import cohort, with_shared_gaps
from cnv_study import arguments, events_of, repeated, result_of, show

FDRS = [0.25, 0.05, 0.01]
WHOLE = ["glioma", "laml", "acc", "luad", "crc", "nakao", "neve2006"]
SUBSETS = [(name, n) for name in ["glioma", "laml", "luad", "nakao"] for n in (3, 5, 10, 20)]
GAPS = [("acc", 0)]


def genome_shifts(cases, seed):
    rows = []
    for name, n_samples in cases:
        source = cohort(name)
        data = source.shifted(np.random.default_rng([seed, n_samples]), n_samples=n_samples)
        options = source.options
        if cases == GAPS:
            data, options = with_shared_gaps(data), options | {"gaps": "missing"}
        row = {"cohort": name, "samples": n_samples or "all"}
        result = result_of(data, resamples=0, **options)
        row[FDRS[0]] = found = len(result.to_frame()) > 0
        for fdr in FDRS[1:]:  # what gives nothing at one level gives nothing at a lower one
            row[fdr] = found = found and len(events_of(data, fdr=fdr, **options)) > 0
        q_values = result.to_frame("targets")["q_value"]
        row |= {f"target at {fdr}": (q_values <= fdr).any() for fdr in FDRS}
        rows.append(row)
    return rows


def chromosome_shifts(seed):
    rows = []
    for name in WHOLE:
        source = cohort(name)
        data = source.shifted(np.random.default_rng(seed), within_chromosomes=True)
        result = result_of(data, resamples=0, **source.options)
        events, targets = result.to_frame(), len(result.to_frame("targets"))
        short = (events["end"] - events["start"] < 10_000_000).sum()
        rows.append({"cohort": name, "under_10_mb": short, "any": short > 0, "targets": targets})
    return rows


def main():
    given = arguments(__doc__, 100, ["genome", "subsets", "gaps", "chromosome"])
    studies = {"genome": [(name, 0) for name in WHOLE], "subsets": SUBSETS, "gaps": GAPS}
    for part, cases in studies.items():
        if part in given.parts:
            runs = repeated(partial(genome_shifts, cases), f"shifts_{part}", given)
            shares = runs.groupby(["cohort", "samples"], sort=False).mean()
            for fdr in FDRS:
                limit = fdr + 2 * np.sqrt(fdr * (1 - fdr) / given.repeats)
                shares[f"within {limit:.3f}"] = shares[fdr] <= limit
            show("Genome shifts: share of runs with any event, by FDR", shares)
    if "chromosome" in given.parts:
        runs = repeated(chromosome_shifts, "shifts_chromosome", given)
        show("Chromosome shifts: events a run at 0.25", runs.groupby("cohort", sort=False).mean())


if __name__ == "__main__":
    main()
