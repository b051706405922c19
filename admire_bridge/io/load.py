"""Open a saved result of any analysis."""

import os
from pathlib import Path
from typing import Any

import admire_bridge
from admire_bridge.io.folder import read_record, read_tables

_RESULT_CLASS = {
    "cnv": "CnvResult",
    "twilight": "TwilightResult",
    "comparison": "GisticComparison",
    "dosage": "DosageResult",
}


def load(folder: str | os.PathLike[str]) -> Any:
    """Read a result folder back into the result that was saved."""
    folder = Path(folder).expanduser()
    record = read_record(folder)
    result_class = getattr(admire_bridge, _RESULT_CLASS[record["analysis"]])
    return result_class.from_saved(record, read_tables(folder, record))
