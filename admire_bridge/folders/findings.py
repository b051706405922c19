"""What every analysis gives: a record and named tables.

Each of the tables is saved, loaded and carried to R without being listed anywhere else.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from admire_bridge.folders.format import FOLDER_KEYS
from admire_bridge.runtime.audit import Audit


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    # What run.json holds, and the other files by name.
    record: dict[str, Any]
    tables: dict[str, pd.DataFrame]

    @classmethod
    def from_saved(cls, record: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> Self:
        return cls({key: record[key] for key in record if key not in FOLDER_KEYS}, dict(tables))

    def _audit_lines(self) -> list[str]:
        return Audit([], self.record["understood"], self.record["changes"]).lines()
