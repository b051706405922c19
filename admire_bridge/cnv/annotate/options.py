"""The options that say how events are annotated, and which samples are set apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from admire_bridge.runtime.options import Options, option


@dataclass(frozen=True, kw_only=True)
class AnnotationOptions(Options):
    annotation: object = option(
        None, "Genes: a GTF, GFF3, BED or GISTIC .mat file. hg19 and hg38 need none.", Path
    )
    bands: object = option(None, "Table of chromosome bands. hg19 and hg38 need none.", Path)
    normals: object = option(
        None, "Normal samples, in the input's format. Events that recur in them are flagged.", Path
    )
    group: str | None = option(
        None, "Column of the sample sheet: test which events differ between its groups.", str
    )
    subset: Sequence[str] | None = option(
        None, "COLUMN=VALUE: analyse only these samples of the sample sheet. Can be repeated.", list
    )
    by: str | None = option(
        None, "Column of the sample sheet: analyse each of its cohorts on its own.", str
    )
