"""Recurrent copy-number events and differential expression.

The public names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_MODULE_OF = {
    "AdmireWarning": "runtime.errors",
    "InputError": "runtime.errors",
    "load": "api.loading",
    "CnvCohorts": "api.by.result",
    "CnvResult": "api.cnv_result",
    "admire": "api.cnv",
    "check": "api.checking",
    "read_segments": "cnv.read.segments",
    "simulate_cohort": "cnv.simulation",
    "GisticComparison": "api.comparison",
    "GisticResult": "gistic.reading",
    "compare_gistic": "api.comparison",
    "read_gistic": "gistic.reading",
    "DosageResult": "api.dosage_result",
    "dosage_test": "api.dosage",
    "simulate_dosage": "dosage.simulation",
    "TwilightResult": "api.expression_result",
    "filter_permutations": "api.expression",
    "sep": "api.expression",
    "simulate_expression": "expression.simulation",
    "twilight": "api.expression",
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
