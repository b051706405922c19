"""Whether the targets of half a cohort hold in the other half, and in that half shifted."""

from functools import cache, partial

import numpy as np
import pandas as pd
from cnv_cohorts import COLUMNS, TCGA_FILES, Bases, Segmented, numbered
from cnv_study import arguments, quietly, repeated, result_of, show

import admire_bridge as ab

COHORTS = ["hnsc", "luad", "sarc"]
STRONG_Q, LEVELS = 0.01, [0.25, 0.05, 0.01]


@cache
def tumours(name):
    """Primary tumours, one for each patient."""
    table = pd.read_csv(TCGA_FILES[name], sep="\t", header=0, names=COLUMNS)
    return table[table["sample"].str[13:15] == "01"].assign(chrom=lambda t: numbered(t["chrom"]))


def halves(seed, shifts):
    rng, rows = np.random.default_rng(seed), []
    for name in COHORTS:
        segments = tumours(name)
        samples = rng.permutation(segments["sample"].unique())
        is_first = segments["sample"].isin(samples[::2])
        found = result_of(segments[is_first], genome="hg19", resamples=0)
        other = Segmented(segments[~is_first], Bases(segments))
        cohorts = {"other half": other.segments}
        if shifts:
            cohorts["genomes shifted"] = other.shifted(rng)
            cohorts["chromosomes shifted"] = other.shifted(rng, within_chromosomes=True)
        for kind, data in cohorts.items():
            table = quietly(ab.validate, found, data, genome="hg19").to_frame()
            rows += table.assign(cohort=name, kind=kind, seed=seed).to_dict("records")
    return rows


def main():
    given = arguments(__doc__, 10, ["halves", "shifts"])
    runs = repeated(partial(halves, shifts="shifts" in given.parts), "replication", given)
    real = runs[runs["kind"] == "other half"]
    strong = real[real["discovery_q_value"] <= STRONG_Q]
    for title, own in {f"Targets with q <= {STRONG_Q}": strong, "All targets": real}.items():
        splits = own.groupby(["cohort", "seed"])["validated"].agg(["size", "mean"])
        figures = {"targets": ("size", "mean"), "hold": ("mean", "mean"), "least": ("mean", "min")}
        show(f"{title} that hold at q <= 0.05", splits.groupby("cohort").agg(**figures))
    if "shifts" in given.parts:
        shifted = runs[runs["kind"] != "other half"].dropna(subset="p_value")
        shares = pd.DataFrame({f"p <= {level}": shifted["p_value"] <= level for level in LEVELS})
        by = shares.groupby([shifted["kind"], shifted["cohort"]])
        show("Shifted halves", by.mean().assign(tests=by.size()))


if __name__ == "__main__":
    main()
