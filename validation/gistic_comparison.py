"""Our targets beside GISTIC2's peaks, on the two cohorts for which its output is public.

python validation/gistic_comparison.py [--picture docs/images/gistic-glioma.png]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from cnv_cohorts import DATA, GLIOMA, GLIOMA_OPTIONS, SEGMENT_FILES
from cnv_study import result_of, show

import admire_bridge as ab
from admire_bridge.cnv.annotate.regions import markers_of_genes
from admire_bridge.cnv.core.restriction import sample_means
from admire_bridge.report.style import save_figure

GISTIC = {"laml": DATA / "cohorts/laml_hg19/gistic", "glioma": GLIOMA / "gistic"}
OPTIONS = {
    "laml": {"genome": "hg19", "confidence": 0.99},  # the confidence of that GISTIC run
    "glioma": GLIOMA_OPTIONS
    | {
        "keep": GLIOMA / "arraylistfile.txt",
        "genome": "hg16",
        "annotation": DATA / "genes/hg16.genes.bed.gz",
        "bands": DATA / "genes/hg16.cytobands.bed.gz",
    },
}
STRONG_Q = 0.01
FLANK = 5_000_000


def analysed(name):
    return result_of(SEGMENT_FILES[name], **OPTIONS[name])


def by_peak(comparison):
    """A row for each GISTIC peak, with its strongest target and the events that lie on it."""
    table = comparison.to_frame("targets").dropna(subset="other").sort_values("q_value")
    at_narrow = table.loc[table["overlap"] == "narrow", "other"]
    table = table.drop_duplicates("other").set_index("other")
    events = comparison.to_frame("events").dropna(subset="gistic_peak")
    events = events.drop_duplicates("gistic_peak").set_index("gistic_peak")
    return table.assign(
        shared=table["status"] == "shared",
        narrow=table.index.isin(at_narrow),
        on_event=events["status"] == "shared",
        broad_event=events["broad_event"],
    ).sort_values("other_q_value")


def carriers(peaks, cohort):
    """The samples beyond 0.1 in each peak, and those also that far beyond both of its flanks."""

    def means(shift):
        moved = peaks.assign(
            chrom=peaks["chrom"].str.removeprefix("chr"),
            start=(peaks["start"] + shift).clip(1),
            end=(peaks["end"] + shift).clip(1),
        )
        signs = peaks["direction"].map({"gain": 1, "loss": -1}).to_numpy()[:, None]
        return signs * sample_means(cohort.profiles, *markers_of_genes(moved, cohort.markers))

    inside, left, right = means(0), means(-FLANK), means(FLANK)
    # At the end of a chromosome there is only one flank.
    left[peaks["start"] < FLANK] = np.nan
    changed = inside > 0.1
    return changed.sum(axis=1), (changed & (inside - np.fmax(left, right) > 0.1)).sum(axis=1)


def missed(peaks, result, gistic):
    """The peaks without a match: their carriers, and our nearest target."""
    events = result.to_frame().set_index("event")
    table = peaks[~peaks["shared"]]
    focal = result.to_frame("targets")

    def distance(peak):
        same = focal[(focal["chrom"] == peak["chrom"]) & (focal["direction"] == peak["direction"])]
        gaps = pd.concat([same["start"] - peak["end"], peak["start"] - same["end"]], axis=1)
        return gaps.max(axis=1).min() / 1e6

    narrow = gistic.tables["narrow_peaks.tsv"].set_index("peak").loc[table.index]
    changed, focally = carriers(narrow, result.cohort)
    return pd.DataFrame(
        {
            "band": table["band"],
            "residual q": table["other_q_value"].map("{:.2g}".format),
            "wide Mb": table["other_width"] / 1e6,
            "GISTIC's calls": (gistic.calls > 0).sum(axis=1),
            "changed": changed,
            "focally": focally,
            "our broad event, Mb": table["broad_event"].map(events["end"] - events["start"]) / 1e6,
            "on a focal event": table["on_event"],
            "Mb to a target": table.apply(distance, axis=1),
        },
        index=table.index,
    )


def target_widths(result, gistic):
    """At each known glioma target, each tool's most significant peak that overlaps the gene."""
    targets = pd.read_csv(DATA / "known_targets.tsv", sep="\t").query("cohort == 'glioma_hg16'")
    genes = result.genes.set_index("gene")

    def width(peaks, gene, direction):
        there = peaks[
            (peaks["chrom"].str.removeprefix("chr") == genes.loc[gene, "chrom"])
            & (peaks["direction"] == direction)
            & (peaks["start"] <= genes.loc[gene, "end"])
            & (peaks["end"] >= genes.loc[gene, "start"])
        ].nsmallest(1, "q_value")
        return (there["end"] - there["start"] + 1).min() / 1e3

    tools = {"ours": result.to_frame("targets"), "GISTIC": gistic.to_frame()}
    return pd.DataFrame(
        {
            tool: {t.gene: width(peaks, t.gene, t.direction) for t in targets.itertuples()}
            for tool, peaks in tools.items()
        }
    )


def report(name, picture):
    result, gistic = analysed(name), ab.read_gistic(GISTIC[name])
    comparison = ab.compare_gistic(result, gistic)
    print(f"\n== {name}\n{comparison.summary()}")
    peaks = by_peak(comparison)
    sets = {"all": peaks, "residual q < 0.01": peaks[peaks["other_q_value"] < STRONG_Q]}
    counts = {
        label: {"peaks": len(own), "wide": own["shared"].sum(), "narrow": own["narrow"].sum()}
        for label, own in sets.items()
    }
    show("GISTIC peaks that match a target", pd.DataFrame(counts).T)
    show("Missed", missed(peaks, result, gistic))
    widths = peaks.loc[peaks["shared"], ["width", "other_width"]].astype(float) / 1e3
    show("Median width of the shared peaks, kb", widths.median())
    if name == "glioma":
        widths = target_widths(result, gistic)
        show("Width at the known targets, kb", widths)
        both = widths.dropna().assign(ratio=lambda table: table["ours"] / table["GISTIC"])
        show(f"Median of the {len(both)} targets that both have", both.median())
        if picture:
            save_figure(comparison.plot("genome"), picture, dpi=170)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", type=Path, help="write the two tracks of the gliomas")
    picture = parser.parse_args().picture
    for name in GISTIC:
        report(name, picture)
