"""The options for testing targets in a new cohort."""

from dataclasses import dataclass
from pathlib import Path

from admire_bridge.cnv.read.options import InputOptions
from admire_bridge.runtime.options import Options, RunOptions, option


@dataclass(frozen=True, kw_only=True)
class _OwnOptions(Options):
    fdr: float = option(
        0.05, "False discovery rate at which a target counts as validated.", within=(1e-12, 0.5)
    )
    target_genome: str | None = option(
        None, "Genome build of a BED file of targets. A result records its own.", str
    )
    bands: object = option(
        None, "Table of chromosome bands; by default the result's, or those of hg19 or hg38.", Path
    )
    threads: int | None = RunOptions.shared("threads")


@dataclass(frozen=True, kw_only=True)
class ValidationOptions(_OwnOptions, InputOptions):
    pass
