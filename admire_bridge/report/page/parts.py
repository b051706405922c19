"""What a report is made of, whichever analysis it describes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from admire_bridge.folders.findings import Findings
from admire_bridge.report.charts.chart import Chart
from admire_bridge.report.charts.svg import svg_of
from admire_bridge.report.page.columns import column_for

# Longer tables would make the page slow to open. Their files are complete.
MOST_ROWS = 30_000
# Further columns are not shown, but are saved with the table.
MOST_COLUMNS = 24


@dataclass
class Table:
    """The rows of a result's `file`. All columns are saved from the page, also the `hidden`."""

    file: str
    frame: pd.DataFrame
    text: str = ""
    title: str = ""
    hidden: Collection[str] = ()
    # These columns come first.
    leading: Sequence[str] = ()
    # Rising; otherwise the rows keep their order.
    sort_by: str | None = None

    def described(self) -> dict[str, object]:
        frame = self.frame
        if self.sort_by in frame:
            frame = frame.sort_values(self.sort_by, kind="stable")
        frame = frame.head(MOST_ROWS)
        names = dict.fromkeys([*(name for name in self.leading if name in frame), *frame])
        shown = [name for name in names if name not in self.hidden and _has_values(frame[name])]
        return {
            "file": self.file,
            "title": self.title,
            "text": self.text,
            "columns": [_column(str(name), cells) for name, cells in frame.items()],
            "shown": shown[:MOST_COLUMNS],
            "sortBy": self.sort_by,
            "length": len(frame),
            "leftOut": len(self.frame) - len(frame),
        }


@dataclass
class Picture:
    """Saved under plots/ by its name, and shown on the page if a section holds it."""

    name: str
    draw: Callable[[], Chart]
    caption: str = ""

    @cached_property
    def chart(self) -> Chart:
        return self.draw()

    def described(self) -> dict[str, object]:
        width = self.chart.width
        return {
            "name": self.name,
            "caption": self.caption,
            "width": width,
            "svg": svg_of(self.chart),
        }


@dataclass
class Section:
    """Opens at report.html#/name."""

    name: str
    title: str
    blocks: Sequence[Table | Picture]


@dataclass
class Report:
    # What was analysed, and how.
    subject: str
    analysis: str
    sections: list[Section]
    plots: list[Picture]
    # The analysis's own scripts, and what they draw from.
    scripts: Sequence[str]
    data: Callable[[], Mapping[str, object]] = field(default=dict)


def further_tables(result: Findings, placed: Collection[str]) -> list[Section]:
    """Any table of a result that has no place of its own still shows."""
    tables = [
        Table(file, frame, title=file, sort_by="p_value")
        for file, frame in result.tables.items()
        if file.endswith(".tsv") and file not in placed and len(frame)
    ]
    return [Section("tables", "More tables", tables)] if tables else []


def _has_values(cells: pd.Series) -> bool:
    return bool((cells.notna() & (cells != "")).any())


def _column(name: str, cells: pd.Series) -> dict[str, object]:
    column = column_for(name, cells)
    if column.kind in ("text", "truth"):
        values: object = cells.astype(object).where(cells.notna(), "").map(str).tolist()
    else:
        values = cells.to_numpy(np.float64, na_value=np.nan)
    return {"name": name, **column._asdict(), "cells": values}
