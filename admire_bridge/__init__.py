"""Recurrent copy-number events and differential expression.

The public names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from admire_bridge.runtime.version import __version__ as __version__

if TYPE_CHECKING:
    from admire_bridge.api.checking import check as check
    from admire_bridge.api.cnv import admire as admire
    from admire_bridge.api.comparison import compare_gistic as compare_gistic
    from admire_bridge.api.dosage import dosage_test as dosage_test
    from admire_bridge.api.expression import filter_permutations as filter_permutations
    from admire_bridge.api.expression import sep as sep
    from admire_bridge.api.expression import twilight as twilight
    from admire_bridge.api.loading import load as load
    from admire_bridge.api.reading import read_segments as read_segments
    from admire_bridge.api.results.cnv import CnvResult as CnvResult
    from admire_bridge.api.results.cohorts import CnvCohorts as CnvCohorts
    from admire_bridge.api.results.comparison import GisticComparison as GisticComparison
    from admire_bridge.api.results.dosage import DosageResult as DosageResult
    from admire_bridge.api.results.expression import TwilightResult as TwilightResult
    from admire_bridge.api.results.validation import ValidationResult as ValidationResult
    from admire_bridge.api.validation import validate as validate
    from admire_bridge.cnv.simulation import simulate_cohort as simulate_cohort
    from admire_bridge.dosage.simulation import simulate_dosage as simulate_dosage
    from admire_bridge.expression.simulation import simulate_expression as simulate_expression
    from admire_bridge.gistic.findings import GisticResult as GisticResult
    from admire_bridge.gistic.reading import read_gistic as read_gistic
    from admire_bridge.interop.granges import from_granges as from_granges
    from admire_bridge.interop.granges import seqinfo_of as seqinfo_of
    from admire_bridge.interop.granges import to_granges as to_granges
    from admire_bridge.runtime.errors import AdmireWarning as AdmireWarning
    from admire_bridge.runtime.errors import InputError as InputError
else:
    # Hidden from type checkers, which would otherwise accept any name.
    _MODULE_OF = {
        "check": "api.checking",
        "admire": "api.cnv",
        "compare_gistic": "api.comparison",
        "dosage_test": "api.dosage",
        "filter_permutations": "api.expression",
        "sep": "api.expression",
        "twilight": "api.expression",
        "load": "api.loading",
        "read_segments": "api.reading",
        "CnvResult": "api.results.cnv",
        "CnvCohorts": "api.results.cohorts",
        "GisticComparison": "api.results.comparison",
        "DosageResult": "api.results.dosage",
        "TwilightResult": "api.results.expression",
        "ValidationResult": "api.results.validation",
        "validate": "api.validation",
        "simulate_cohort": "cnv.simulation",
        "simulate_dosage": "dosage.simulation",
        "simulate_expression": "expression.simulation",
        "GisticResult": "gistic.findings",
        "read_gistic": "gistic.reading",
        "from_granges": "interop.granges",
        "seqinfo_of": "interop.granges",
        "to_granges": "interop.granges",
        "AdmireWarning": "runtime.errors",
        "InputError": "runtime.errors",
    }
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
