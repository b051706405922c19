"""The options that say how a copy-number cohort is read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from admire_bridge.cnv.read.callers import CALLER_NAMED, MATRIX
from admire_bridge.runtime.options import Options, option

SCALES = {
    "log2": "log2 ratios",
    "log10": "log10 ratios",
    "ratio": "linear ratios",
    "copies": "absolute copies",
}

DEFAULT_JOIN = 3


def _column(holds: str) -> Any:
    return option(None, f"Name or number of the column with {holds}.", str)


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    """What `read_segments` takes."""

    keep: object = option(None, "List of the samples to analyse.", Path)
    sample_sheet: object = option(
        None, "Table with a row for each sample, and its patient, sex, purity or ploidy.", Path
    )
    genome: str | None = option(
        None, "Genome build, such as hg19, hg38 or mm10. Positions are checked against it.", str
    )
    format: str | None = option(
        None,
        "Caller that wrote the input; by default its columns tell.",
        str,
        choices=(*CALLER_NAMED, MATRIX),
    )
    value_scale: str | None = option(
        None,
        "What the values are; by default the caller or the numbers tell.",
        str,
        choices=tuple(SCALES),
    )
    gaps: str | None = option(
        None,
        "What a gap between a sample's segments means; neutral if only alterations are listed.",
        str,
        choices=("missing", "neutral"),
    )
    ploidy: float | None = option(
        None,
        "Ploidy of every sample, for absolute copies and corrected calls; by default its own.",
        float,
        within=(0.5, 32),
    )
    coordinate_base: int | None = option(
        None,
        "0 if starts are 0-based as in BED, 1 if as in SEG; by default the caller tells.",
        int,
        within=(0, 1),
    )
    sample_column: str | None = _column("the sample")
    chrom_column: str | None = _column("the chromosome")
    start_column: str | None = _column("a segment's start or a probe's position")
    end_column: str | None = _column("a segment's end")
    count_column: str | None = _column("a segment's number of markers")
    value_column: str | None = _column("a segment's value")

    @property
    def sheet_columns(self) -> list[str | None]:
        """What the options that name a column of the sample sheet say."""
        return []


@dataclass(frozen=True, kw_only=True)
class InputOptions(ReadOptions):
    markers: object = option(
        None, "Table of markers (name, chromosome, position); by default they are inferred.", Path
    )
    sample_names: object = option(
        None, "List of an array's samples, in the order of its columns.", Path
    )
    exclude: object = option(
        None, "Regions or markers to leave out: a BED file or GISTIC's CNV file.", Path
    )
    patient: str | None = option(
        None,
        "Column of patients in the sample sheet or the input; by default 'patient', or barcodes.",
        str,
    )
    sex: str | None = option(
        None, "Column of the sample sheet with the sex; by default 'sex' or 'gender'.", str
    )
    center: str = option(
        "median", "Centre each sample on its autosomes.", choices=("median", "mean", "none")
    )
    join: int | None = option(
        None,
        f"Join segments of up to this many markers to a neighbour; by default {DEFAULT_JOIN}, and "
        "0 with the paper's method.",
        int,
        within=(0, 1_000_000),
    )
    signal: str = option(
        "copies",
        "What to look for: gains and losses of copies, or loh for loss of heterozygosity, which "
        "needs the copies of both alleles.",
        choices=("copies", "loh"),
    )
    calls: str = option(
        "copies",
        "Call each sample from its absolute copies, or from its purity and ploidy, where those are "
        "known; or from its log2 ratios alone.",
        choices=("copies", "ratios"),
    )
    merge_replicates: bool = option(True, "Count near-identical profiles as one patient.")

    @property
    def sheet_columns(self) -> list[str | None]:
        return [self.patient, self.sex]

    def markers_joined(self, by_default: bool) -> int:
        """The most markers that a segment can have and still be joined to a neighbour."""
        return DEFAULT_JOIN * by_default if self.join is None else self.join
