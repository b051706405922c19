"""The real cohorts as plain tables, and the shifts that take the recurrence out of them."""

import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("ADMIRE_SHARED", ROOT.parent / "shared")) / "data"
GLIOMA = DATA / "cohorts/glioma_hg16"
SEGMENT_FILES = {
    "glioma": GLIOMA / "segmentationfile.txt.gz",
    "laml": DATA / "cohorts/laml_hg19/LAML_CBS_segments.tsv.gz",
    "acc": DATA / "cohorts/acc_hg19/segments.seg.gz",
    "luad": DATA / "cohorts/luad_hg19/segments.seg.gz",
    "crc": DATA / "cohorts/crc_panel_hg19/segments.seg.gz",
}
TCGA_FILES = {name: SEGMENT_FILES[name] for name in ("acc", "luad")} | {
    name: DATA / f"cohorts/tcga_hg19/{name}.seg.gz"
    for name in ("dlbc", "hnsc", "kirc", "lgg", "pcpg", "prad", "sarc", "ucs", "uvm")
}
GLIOMA_OPTIONS = {
    "markers": GLIOMA / "markersfile.txt.gz",
    "exclude": GLIOMA / "cnvfile.txt.gz",
    "keep": GLIOMA / "samples_141.txt",
}
COLUMNS = ["sample", "chrom", "start", "end", "num_mark", "seg_mean"]
CHROMOSOME = 10**9  # chromosome * CHROMOSOME + position orders the genome


def numbered(chromosomes):
    return chromosomes.astype(str).replace({"X": "23", "Y": "24"}).astype(int)


def read_segments(name):
    header = None if name == "glioma" else 0
    table = pd.read_csv(SEGMENT_FILES[name], sep="\t", header=header, names=COLUMNS)
    return table.assign(chrom=numbered(table["chrom"])).drop_duplicates()


def normal_arrays():
    return sorted(s for s in set(read_segments("glioma")["sample"]) if s.startswith("normal_"))


class Bases:
    """The axis of a dense array: each base from a chromosome's first segment to its last."""

    def __init__(self, segments):
        spans = segments.groupby("chrom").agg(first=("start", "min"), last=("end", "max"))
        self.firsts = (spans.index * CHROMOSOME + spans["first"]).to_numpy()
        self.bounds = np.append(0, np.cumsum(spans["last"] - spans["first"] + 1))

    def count_below(self, keys):
        chromosome = self.firsts.searchsorted(keys, "right") - 1
        return self.bounds[chromosome] + keys - self.firsts[chromosome]

    def key_at(self, steps):
        chromosome = self.bounds.searchsorted(steps, "right") - 1
        return self.firsts[chromosome] + steps - self.bounds[chromosome]


class Probes:
    """The axis of a platform whose probes are known."""

    def __init__(self, keys):
        self.keys = np.unique(keys)
        changes = np.flatnonzero(np.diff(self.keys // CHROMOSOME)) + 1
        self.bounds = np.concatenate(([0], changes, [len(self.keys)]))

    def count_below(self, keys):
        return self.keys.searchsorted(keys)

    def key_at(self, steps):
        return self.keys[steps]


@dataclass
class Segmented:
    segments: pd.DataFrame
    axis: Bases | Probes
    options: dict = field(default_factory=dict)

    def shifted(self, rng, within_chromosomes=False, n_samples=None):
        """Rotate each sample along the axis: around the genome, or around each chromosome."""
        table, bounds = self.segments, self.axis.bounds
        if n_samples:
            table = table[
                table["sample"].isin(rng.choice(table["sample"].unique(), n_samples, False))
            ]
        keys = table["chrom"].to_numpy() * CHROMOSOME
        start = self.axis.count_below(keys + table["start"].to_numpy())
        stop = self.axis.count_below(keys + table["end"].to_numpy() + 1)
        table, start, stop = table[start < stop], start[start < stop], stop[start < stop]

        circles = bounds if within_chromosomes else bounds[[0, -1]]
        circle = circles.searchsorted(start, "right") - 1
        origin, length = circles[circle], np.diff(circles)[circle]
        sample, names = pd.factorize(table["sample"])
        turns = rng.integers(np.diff(circles), size=(len(names), len(circles) - 1))
        at, left = start + turns[sample, circle], stop - start
        rows, pieces = np.arange(len(table)), []
        while len(rows):  # a segment is cut at every chromosome end that it comes to lie across
            at = origin[rows] + (at - origin[rows]) % length[rows]
            size = np.minimum(left, bounds[bounds.searchsorted(at, "right")] - at)
            first, last = self.axis.key_at(at), self.axis.key_at(at + size - 1)
            piece = table.iloc[rows]
            markers = np.ceil(piece["num_mark"] * size / (stop - start)[rows]).astype(int)
            where = {"chrom": first // CHROMOSOME, "start": first % CHROMOSOME}
            pieces.append(piece.assign(**where, end=last % CHROMOSOME, num_mark=markers))
            more = left > size
            rows, at, left = rows[more], (at + size)[more], (left - size)[more]
        return pd.concat(pieces, ignore_index=True)


def with_shared_gaps(segments):
    """Every other sample loses the middle 60% of each chromosome, as on a second platform."""
    length = segments.groupby("chrom")["end"].transform("max")
    cut = segments["sample"].isin(segments["sample"].unique()[::2])
    before = segments.assign(end=segments["end"].clip(upper=length // 5))
    after = segments.assign(start=segments["start"].clip(lower=4 * length // 5))
    return pd.concat([segments[~cut], before[cut], after[cut]]).query("start <= end")


@dataclass
class Unsegmented:
    matrix: pd.DataFrame
    options: dict = field(default_factory=dict)

    def shifted(self, rng, within_chromosomes=False, n_samples=None):
        probes, values = self.matrix.iloc[:, :3], self.matrix.iloc[:, 3:]
        values = values.sample(n_samples or values.shape[1], axis=1, random_state=rng)
        rotated = values.to_numpy(copy=True)
        circles = probes.groupby("chrom").indices.values()
        for rows in circles if within_chromosomes else [np.arange(len(probes))]:
            for column in rotated.T:
                column[rows] = np.roll(column[rows], rng.integers(len(rows)))
        return pd.concat([probes, pd.DataFrame(rotated, columns=values.columns)], axis=1)


@cache
def cohort(name):
    if name not in SEGMENT_FILES:
        matrix = pd.read_csv(DATA / f"matrices/{name}.tsv.gz", sep="\t")
        return Unsegmented(matrix.sort_values(["chrom", "pos"], ignore_index=True))
    segments = read_segments(name)
    if name == "glioma":
        markers = pd.read_csv(
            GLIOMA_OPTIONS["markers"], sep="\t", names=["probe", "chrom", "pos"], dtype={1: str}
        )
        excluded = pd.read_csv(GLIOMA_OPTIONS["exclude"], sep="\t", header=None)[0]
        markers = markers[~markers["probe"].isin(excluded)]
        markers = markers.assign(chrom=numbered(markers["chrom"]))
        markers = markers[markers["chrom"].isin(segments["chrom"])]
        kept = segments[segments["sample"].isin(GLIOMA_OPTIONS["keep"].read_text().split())]
        axis = Probes(markers["chrom"] * CHROMOSOME + markers["pos"])
        return Segmented(kept, axis, {"markers": markers})
    if name == "crc":  # a panel's segments can end only at its probes
        keys = segments[["start", "end"]].add(segments["chrom"] * CHROMOSOME, axis=0)
        return Segmented(segments, Probes(keys.to_numpy()))
    return Segmented(segments, Bases(segments))


def narrowest_at(events, build, gene, direction):
    """The narrowest event of that direction that overlaps a gene, with its width in Mb."""
    chrom, start, end = _genes(build).loc[gene]
    events = events.assign(mb=(events["end"] - events["start"] + 1) / 1e6)
    there = events[
        (events["chrom"] == chrom.removeprefix("chr"))
        & (events["direction"] == direction)
        & (events["start"] <= end)
        & (events["end"] > start)
    ]
    return there.nsmallest(1, "mb")


def target_widths(events, name):
    """For each known target of a cohort, the width in Mb of the narrowest event on it."""
    targets = pd.read_csv(DATA / "known_targets.tsv", sep="\t")
    targets = targets[targets["cohort"].str.startswith(name)]
    return pd.Series(
        {
            gene: narrowest_at(events, source.split("_")[1], gene, direction)["mb"].min()
            for source, gene, direction in targets.itertuples(index=False)
        }
    )


@cache
def _genes(build):
    names = ["chrom", "start", "end", "gene"]
    genes = pd.read_csv(DATA / f"genes/{build}.genes.bed.gz", sep="\t", names=names)
    return genes.drop_duplicates("gene").set_index("gene")
