"""The options that say how events are annotated, and which samples are set apart."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from admire_bridge.options import Options, option


@dataclass(frozen=True, kw_only=True)
class AnnotationOptions(Options):
    annotation: Any = option(
        None, "Genes: a GTF, GFF3, BED or GISTIC .mat file. hg19 and hg38 need none.", Path
    )
    bands: Any = option(None, "Table of chromosome bands. hg19 and hg38 need none.", Path)
    normals: Any = option(
        None, "Normal samples, in the input's format. Events that recur in them are flagged.", Path
    )
    group: str | None = option(
        None, "Column of the sample sheet: test which events differ between its groups.", str
    )
    subset: list[str] | None = option(
        None, "COLUMN=VALUE: analyse only these samples of the sample sheet. Can be repeated.", list
    )
