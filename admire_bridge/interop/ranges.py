"""PyRanges of either flavour, which are 0-based and half-open, to and from 1-based tables."""

from importlib import import_module
from typing import Any, TypeAlias

import pandas as pd

FLAVOURS = ("pyranges", "pyranges1")
# Of either package; which one is known only at run time.
PyRanges: TypeAlias = Any


def _package(data: object) -> str | None:
    for kind in type(data).__mro__:
        package = kind.__module__.partition(".")[0]
        if kind.__name__ == "PyRanges" and package in FLAVOURS:
            return package
    return None


def is_ranges(data: object) -> bool:
    return _package(data) is not None


def flavour_of(data: object) -> str:
    """The package whose PyRanges a caller who passed `data` gets back."""
    if isinstance(data, list | tuple) and data:
        data = data[0]
    return _package(data) or FLAVOURS[0]


def frame_of(ranges: PyRanges) -> pd.DataFrame:
    """The table inside a PyRanges, still 0-based."""
    return pd.DataFrame(ranges) if isinstance(ranges, pd.DataFrame) else ranges.df


def to_ranges(frame: pd.DataFrame, flavour: str = FLAVOURS[0]) -> PyRanges:
    """A PyRanges from a table with the 1-based, closed columns chrom, start and end."""
    table = frame.drop(columns=["chrom", "start", "end"])
    table.insert(0, "Chromosome", frame["chrom"].astype(str))
    table.insert(1, "Start", frame["start"].astype("int64") - 1)
    table.insert(2, "End", frame["end"].astype("int64"))
    return import_module(flavour).PyRanges(table.reset_index(drop=True))
