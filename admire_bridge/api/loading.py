"""Open a saved result of any analysis."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast

from admire_bridge.folders.format import RECORD, read_record, read_tables, refuse_changed
from admire_bridge.runtime.errors import InputError

if TYPE_CHECKING:
    from admire_bridge.api.results.cnv import CnvResult
    from admire_bridge.api.results.cohorts import CnvCohorts
    from admire_bridge.api.results.comparison import GisticComparison
    from admire_bridge.api.results.dosage import DosageResult
    from admire_bridge.api.results.expression import TwilightResult
    from admire_bridge.api.results.validation import ValidationResult

SavedResult: TypeAlias = (
    "CnvResult | CnvCohorts | TwilightResult | GisticComparison | DosageResult | ValidationResult"
)


def load(folder: str | os.PathLike[str]) -> SavedResult:
    """Read a result folder back into the result that was saved."""
    folder = Path(folder).expanduser()
    record = read_record(folder)
    result = result_class(record["analysis"]).from_saved(record, read_tables(folder, record))
    if record["analysis"] != "cohorts":
        return result
    cohorts = cast("CnvCohorts", result)
    inner = dict(zip(cohorts.cohorts["cohort"], cohorts.cohorts["folder"], strict=True))
    refuse_changed(folder, record, [f"{name}/{RECORD}" for name in inner.values()])
    results = {name: cast("CnvResult", load(folder / own)) for name, own in inner.items()}
    # The pooled tables are made anew, since format 1 has none of targets.
    return cohorts.of(cohorts.record, results)


def result_class(name: str) -> type[SavedResult]:
    """By its analysis in run.json, or by its name in R. No other analysis is imported."""
    match name:
        case "cnv" | "CnvResult":
            from admire_bridge.api.results.cnv import CnvResult

            return CnvResult
        case "cohorts" | "CnvCohorts":
            from admire_bridge.api.results.cohorts import CnvCohorts

            return CnvCohorts
        case "twilight" | "TwilightResult":
            from admire_bridge.api.results.expression import TwilightResult

            return TwilightResult
        case "comparison" | "GisticComparison":
            from admire_bridge.api.results.comparison import GisticComparison

            return GisticComparison
        case "dosage" | "DosageResult":
            from admire_bridge.api.results.dosage import DosageResult

            return DosageResult
        case "validation" | "ValidationResult":
            from admire_bridge.api.results.validation import ValidationResult

            return ValidationResult
    raise InputError(f"This release knows no {name} result. Upgrade admire-bridge.")
