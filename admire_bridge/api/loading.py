"""Open a saved result of any analysis."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import admire_bridge
from admire_bridge.folders.format import RECORD, read_record, read_tables, refuse_changed

_RESULT_CLASS = {
    "cnv": "CnvResult",
    "cohorts": "CnvCohorts",
    "twilight": "TwilightResult",
    "comparison": "GisticComparison",
    "dosage": "DosageResult",
}


def load(folder: str | os.PathLike[str]) -> Any:
    """Read a result folder back into the result that was saved."""
    folder = Path(folder).expanduser()
    record = read_record(folder)
    result_class = getattr(admire_bridge, _RESULT_CLASS[record["analysis"]])
    result = result_class.from_saved(record, read_tables(folder, record))
    if record["analysis"] != "cohorts":
        return result
    inner = dict(zip(result.cohorts["cohort"], result.cohorts["folder"], strict=True))
    refuse_changed(folder, record, [f"{name}/{RECORD}" for name in inner.values()])
    return replace(result, results={name: load(folder / own) for name, own in inner.items()})
