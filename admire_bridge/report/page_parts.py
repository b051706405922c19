"""What a report is made of, whichever analysis it describes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

# Longer tables would make the page slow to open. Their files are complete.
MOST_ROWS = 30_000


class Column(NamedTuple):
    title: str
    kind: Literal["text", "count", "number"] = "number"
    meaning: str = ""


@dataclass
class Picture:
    """Saved under plots/ by its name. With a caption, the page shows it too."""

    name: str
    draw: Callable[[], Figure]
    caption: str = ""

    @cached_property
    def figure(self) -> Figure:
        return self.draw()


@dataclass
class Section:
    name: str
    title: str
    text: str = ""
    table: dict[str, Any] | None = None
    # What the browser needs to draw the locus of each row.
    loci: dict[str, Any] | None = None
    pictures: list[Picture] = field(default_factory=list)


class Report(NamedTuple):
    title: str
    # The figures at the top of the page, by what they count.
    headlines: dict[str, str]
    sections: list[Section]


def table(
    frame: pd.DataFrame,
    columns: Mapping[str, Column],
    file: str,
    sort_by: str = "q_value",
    keywords: Sequence[str] | None = None,
) -> dict[str, Any]:
    """Those of the columns that hold something, for the page's script.

    A search also looks through each row's `keywords`.
    """
    shown = {name: c for name, c in columns.items() if name in frame and _has_values(frame[name])}
    rows = np.arange(len(frame))
    if len(frame) > MOST_ROWS:
        rows = np.sort(np.argsort(frame[sort_by].to_numpy(), kind="stable")[:MOST_ROWS])
    return {
        "columns": [
            column._asdict() | {"cells": _cells(frame[name].iloc[rows], column)}
            for name, column in shown.items()
        ],
        "sortBy": list(shown).index(sort_by) if sort_by in shown else 0,
        "keywords": keywords and [keywords[row] for row in rows.tolist()],
        "file": file,
        "leftOut": len(frame) - len(rows),
    }


def _has_values(column: pd.Series) -> bool:
    return bool((column.notna() & (column != "")).any())


def _cells(values: pd.Series, column: Column) -> list[str | float | None]:
    """JSON has neither NaN nor infinity: the first becomes null, and the second text."""
    if pd.api.types.is_bool_dtype(values):
        values = values.map({True: "yes", False: "no"})
    if column.kind == "text":
        return [None if pd.isna(value) else str(value) for value in values.tolist()]
    numbers = values.to_numpy(float, na_value=np.nan).tolist()
    shorten = int if column.kind == "count" else lambda number: float(f"{number:.4g}")
    infinite = {np.inf: "Infinity", -np.inf: "-Infinity"}
    return [None if n != n else infinite.get(n) or shorten(n) for n in numbers]
