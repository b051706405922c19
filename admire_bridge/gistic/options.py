"""The options for reading GISTIC's output and for comparing it with ours."""

import math
from dataclasses import dataclass

from admire_bridge.runtime.options import Options, option


@dataclass(frozen=True, kw_only=True)
class GisticOptions(Options):
    genome: str | None = option(
        None, "Genome build of the GISTIC run; by default its coordinates tell.", str
    )


@dataclass(frozen=True, kw_only=True)
class ComparisonOptions(GisticOptions):
    max_width: float = option(
        1e7, "An event wider than this many bases matches no peak.", within=(1, math.inf)
    )
    match: str = option(
        "wide",
        "The limits of a GISTIC peak that a target or an event must overlap.",
        choices=("wide", "narrow"),
    )
