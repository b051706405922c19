"""What all results share: a record and named tables, which is also all that R carries."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from admire_bridge.folders.format import FOLDER_KEYS
from admire_bridge.runtime.audit import Audit

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    # What run.json holds, and the other files by name.
    record: dict[str, Any]
    tables: dict[str, pd.DataFrame]

    @classmethod
    def from_saved(cls, record: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> Self:
        return cls({key: record[key] for key in record if key not in FOLDER_KEYS}, dict(tables))

    def _audit_lines(self) -> list[str]:
        return Audit([], self.record["understood"], self.record["changes"]).lines()


class DrawnResult(Result, ABC):
    @abstractmethod
    def plot(self, *name: Any, **details: Any) -> "Figure":
        """One of `plots`, as a matplotlib Figure."""

    def save_plot(self, name: str, path: str | os.PathLike[str], **details: Any) -> None:
        """Write one of `plots` to a .pdf, .svg or .png file."""
        from admire_bridge.report.style import save_figure

        save_figure(self.plot(name, **details), path)
