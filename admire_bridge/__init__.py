"""Recurrent copy-number events and differential expression.

The public names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_MODULE_OF = {
    "AdmireWarning": "errors",
    "InputError": "errors",
    "load": "io.load",
    "CnvCohorts": "cnv.by.result",
    "CnvResult": "cnv.result",
    "admire": "cnv.api",
    "check": "cnv.checking",
    "read_segments": "io.segments",
    "simulate_cohort": "cnv.simulation",
    "GisticComparison": "gistic.comparison",
    "GisticResult": "gistic.reading",
    "compare_gistic": "gistic.comparison",
    "read_gistic": "gistic.reading",
    "DosageResult": "dosage.result",
    "dosage_test": "dosage.api",
    "simulate_dosage": "dosage.simulation",
    "TwilightResult": "expression.result",
    "filter_permutations": "expression.api",
    "sep": "expression.api",
    "simulate_expression": "expression.simulation",
    "twilight": "expression.api",
    "from_granges": "interop.granges",
    "seqinfo_of": "interop.granges",
    "to_granges": "interop.granges",
}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
