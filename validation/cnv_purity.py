"""What purity, ploidy and alleles add: to the calls, and to the detection of targets.

python validation/cnv_purity.py [calls] [doubling] [detection]
"""

import runpy

import numpy as np
import pandas as pd
from cnv_cohorts import DATA, TCGA_FILES
from cnv_study import arguments, result_of, show

import admire_bridge as ab
from admire_bridge.cnv.core.purity import Mixtures
from admire_bridge.numeric.arrays import weighted_medians

CLINICAL = DATA / "cohorts/tcga_hg19/clinical.tsv.gz"
OVARIAN = DATA / "cohorts/ov_alleles_hg19/segments.tsv.gz"
QUICK = {"genome": "hg19", "resamples": 0}
# An array's log2 ratios are somewhat smaller than the true ones, and each segment has an error.
RESPONSE, ERROR = 0.9, 0.04
# Corrected copies can fall below zero, where they have no logarithm.
FEWEST_COPIES = 0.25


def sheet():
    return pd.read_csv(CLINICAL, sep="\t", index_col="sample")


def calls(_):
    """The ovarian tumours' copies, diluted to their purity, and called from the ratios."""
    truth = result_of(OVARIAN, sample_sheet=CLINICAL, **QUICK).gene_calls.to_numpy()
    segments = ab.read_segments(OVARIAN)
    purity = sheet()["purity"].reindex(segments["sample"]).fillna(1).to_numpy()
    mixed = np.maximum(purity * segments["copies"] + 2 * (1 - purity), 0.05)
    error = np.random.default_rng(0).normal(0, ERROR, len(segments))
    ratios = segments[["sample", "chrom", "start", "end"]].assign(log2=RESPONSE * np.log2(mixed))
    ratios["log2"] += error - ratios.groupby("sample")["log2"].transform("median")
    rows = {}
    for kind in ("ratios", "copies"):
        options = {"sample_sheet": CLINICAL, "gaps": "missing", "calls": kind, **QUICK}
        found = result_of(ratios, **options).gene_calls.to_numpy()
        known = ~np.isnan(truth + found)
        rows[kind] = {"equal": (found == truth)[known].mean()}
        for call in (-2, 2):
            rows[kind][f"{call} found"] = (found[known & (truth == call)] == call).mean()
            rows[kind][f"{call} right"] = (truth[known & (found == call)] == call).mean()
    show("Calls from diluted copies, by --calls", pd.DataFrame(rows).T)


def doubling(_):
    samples = result_of(OVARIAN, sample_sheet=CLINICAL, **QUICK).samples
    show("Beside ABSOLUTE's", pd.crosstab(samples["genome_doubled"], samples["doublings"]))


def corrected(segments):
    """The log2 ratios that a pure tumour would give. Without both figures a sample stays."""
    parts = []
    figures = sheet()[["purity", "ploidy"]].dropna()
    for sample, own in segments.groupby("sample"):
        if sample in figures.index:
            autosomal = own[own["chrom"].str.isdigit()].dropna(subset="n_markers")
            markers, log2 = autosomal["n_markers"].to_numpy(int), autosomal["log2"].to_numpy()
            (centre,) = weighted_medians(np.zeros(len(log2), int), log2, markers, 1)
            mean = np.log2(np.average(2 ** (log2 - centre), weights=markers))
            mixture = Mixtures.of(np.array([[mean]]), *figures.loc[sample].to_numpy()[:, None])
            copies = mixture.copies(own["log2"].to_numpy() - centre).clip(FEWEST_COPIES)
            own = own.assign(log2=np.log2(copies / mixture.neutral))
        parts.append(own)
    return pd.concat(parts)


def detection(given):
    score = runpy.run_path(str(DATA.parent / "tools/score_targets.py"))["score"]
    rows = {}
    for kind, change in {"as they are": pd.DataFrame.copy, "corrected": corrected}.items():
        for name, path in TCGA_FILES.items():
            folder = given.output / "purity" / kind / name
            folder.mkdir(parents=True, exist_ok=True)
            targets = result_of(change(ab.read_segments(path)), **QUICK).to_frame("targets")
            targets.to_csv(folder / "targets.tsv", sep="\t", index=False)
        rows[kind] = score(given.output / "purity" / kind)["ours"]
    show("Targets of eleven cohorts, by the ratios that are tested", pd.DataFrame(rows).T)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (calls, doubling, detection)}
    given = arguments(__doc__, 1, parts)
    for part in given.parts:
        parts[part](given)
