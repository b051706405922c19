"""The options that say how events are annotated."""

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
