"""The options of the copy-number analysis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from admire_bridge.cnv.read.options import InputOptions
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.options import AnalysisOptions, Options, RunOptions, option
from admire_bridge.tables.amounts import without_kind


@dataclass(frozen=True, kw_only=True)
class AnnotationOptions(Options):
    """How events are annotated, and which samples are set apart."""

    annotation: object = option(
        None, "Genes: a GTF, GFF3, BED or GISTIC .mat file. hg19 and hg38 need none.", Path
    )
    bands: object = option(None, "Table of chromosome bands. hg19 and hg38 need none.", Path)
    normals: object = option(
        None, "Normal samples, in the input's format. Events that recur in them are flagged.", Path
    )
    group: str | None = option(
        None,
        "Column of the sample sheet: test which targets and events differ between its groups, or "
        "follow its numbers. COLUMN:number and COLUMN:category say how to read it.",
        str,
    )
    adjust: Sequence[str] | None = option(
        None,
        "Column of the sample sheet that the test of groups adjusts for, besides each tumour's "
        "amount of change. Can be repeated.",
        list,
    )
    subset: Sequence[str] | None = option(
        None, "COLUMN=VALUE: analyse only these samples of the sample sheet. Can be repeated.", list
    )
    by: str | None = option(
        None, "Column of the sample sheet: analyse each of its cohorts on its own.", str
    )


@dataclass(frozen=True, kw_only=True)
class CnvOptions(AnalysisOptions, AnnotationOptions, InputOptions):
    method: str = option(
        "calibrated",
        "calibrated holds its error rate on real cohorts; paper is the published Gaussian "
        "procedure, which does not.",
        choices=("calibrated", "paper"),
    )
    fdr: float = option(
        0.25, "False discovery rate of the targets, and of the events.", within=(1e-12, 0.5)
    )
    fwer: float | None = option(
        None,
        "Control the chance of any false event at this level, in place of the FDR.",
        float,
        within=(1e-12, 0.5),
    )
    cap: float | None = option(
        None,
        "Clip log2 ratios to this size for the test. Default: 1.5, plus three times "
        "a matrix's noise; no cap with the paper method.",
        float,
        within=(0.1, math.inf),
    )
    alpha: float = option(
        20.0,
        "Resolution filter: an event must be this many kernel widths wide, except on the "
        "smallest kernel.",
        within=(1, 1000),
    )
    min_kernel: float = option(
        0.0, "Smallest kernel width, in bases; 0 is no smoothing.", within=(0, 1e9)
    )
    max_kernel: float | None = option(
        None,
        "Largest kernel width, in bases; equal to the smallest for a single scale. Default: the "
        "longest chromosome over alpha.",
        float,
        within=(0, 1e9),
    )
    max_level: int | None = option(
        None,
        "Deepest level of nesting; 1 does not search within events. Default: no limit.",
        int,
        within=(1, 1000),
    )
    broad_length: float = option(
        1e7,
        "An event is broad from this many bases, or from half of its chromosome.",
        within=(1, math.inf),
    )
    min_patients: int = option(
        2, "Patients who must carry a target or an event.", within=(0, math.inf)
    )
    keep_artefacts: bool = option(
        False,
        "Test the input as it is. By default probe dropouts, germline variants, oversegmented "
        "samples, shared noise and centromeres are set aside first, except with the paper method.",
    )
    resamples: int = option(
        200, "Resampled cohorts behind each peak's interval; 0 skips the peaks.", within=(0, 10_000)
    )
    confidence: float = option(
        0.9, "Confidence of the targets' gene sets, and of the peaks.", within=(0.5, 0.999)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_kernel is not None and self.max_kernel < self.min_kernel:
            raise InputError("max_kernel must be at least min_kernel.")
        if self.adjust and self.group is None:
            raise InputError("--adjust is for the test of --group. Give that too.")

    @property
    def sheet_columns(self) -> list[str | None]:
        variables = map(without_kind, filter(None, [self.group, *(self.adjust or ())]))
        return [*super().sheet_columns, *variables, self.by]

    @property
    def joins_by_default(self) -> bool:
        return self.method == "calibrated"


@dataclass(frozen=True, kw_only=True)
class SimulationOptions(RunOptions):
    samples: int = option(100, "Number of samples.", within=(1, 100_000))
    probes: int = option(12_000, "Number of probes, at random positions.", within=(10, 1e7))
    genome_length: int = option(240_000_000, "Bases in the genome.", within=(1e6, 1e10))
    chromosomes: int = option(1, "Chromosomes, of equal length.", within=(1, 100))
    snr: float | None = option(
        None,
        "Signal-to-noise ratio, 1 / noise variance, of a probe matrix; 0 is noise alone. "
        "Default: segments without noise.",
        float,
        within=(0, math.inf),
    )
    broad: int = option(2, "Recurrent events of 20 Mb.", within=(0, 1000))
    medium: int = option(5, "Recurrent events of 2 Mb.", within=(0, 1000))
    focal: int = option(10, "Recurrent events of 100 kb.", within=(0, 10_000))
