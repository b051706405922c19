"""The figures that a caller gives for a whole sample, such as its purity and its ploidy."""

import glob
import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from admire_bridge.cnv.read.callers.caller import Caller
from admire_bridge.cnv.read.file_names import file_name
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.tables.layout import column_key
from admire_bridge.tables.reader import Table, read_table
from admire_bridge.tables.unpacking import utf8_of

# "##ploidy=2.1", "# Ploidy = 2.1", "Ploidy: 2.1", or a row of a table of two columns.
_ENTRY = re.compile(r'[#"\s]*([A-Za-z][\w. ]*?)[":=;,\s]+(-?\d+(?:[.,]\d+)?(?:[eE]-?\d+)?)["\s]*')
_MOST_BYTES = 2**22


class Summary:
    """Looks in a table's columns, then above the table, then in the caller's files beside it."""

    def __init__(self, table: Table, path: Path | None, caller: Caller, audit: Audit) -> None:
        self._table = table
        self._entries = _entries_in(table.preamble)
        self._beside: Table | None = None
        if path is not None and (beside := _file_beside(path, caller)) is not None:
            # A run needs none of these figures, so a summary that a failed fit left is no error.
            with suppress(InputError):
                self._entries |= _entries_in(utf8_of(beside, Audit()).decode().splitlines())
                self._beside = read_table(beside, Audit(), "", known=caller.ploidy)
            audit.read("caller's summary", beside)

    def figure(self, names: tuple[str, ...], sample: Ints, samples: list[str]) -> Floats:
        """The figure of each sample, given each row's `sample`; NaN where there is none."""
        figures = np.full(len(samples), np.nan)
        with suppress(InputError):
            if (column := self._table.find(*names)) is not None:
                values = self._table.numbers(column)
                figures[sample[~np.isnan(values)]] = values[~np.isnan(values)]
            elif keys := [key for key in map(column_key, names) if key in self._entries]:
                figures[:] = self._entries[keys[0]]
            elif self._beside and (column := self._beside.find(*names)) is not None:
                values = np.append(self._beside.numbers(column), np.nan)
                figures = values[[_row_of(name, self._beside) for name in samples]]
        return figures


def _file_beside(path: Path, caller: Caller) -> Path | None:
    name = file_name(path)
    for pattern in caller.summaries:
        for own in dict.fromkeys((name.stem, name.sample)):
            for found in sorted(path.parent.glob(pattern.format(glob.escape(own)))):
                if found != path and found.is_file() and found.stat().st_size < _MOST_BYTES:
                    return found
    return None


def _entries_in(lines: list[str]) -> dict[str, float]:
    entries = filter(None, map(_ENTRY.fullmatch, (line for line in lines if len(line) < 200)))
    return {column_key(entry[1]): float(entry[2].replace(",", ".")) for entry in entries}


def _row_of(sample: str, summary: Table) -> int:
    """In a cohort's table the sample's row, or -1. Among one sample's fits, the best is first."""
    column = summary.find("sample")
    if column is None or len(summary.labels(column)[1]) == 1:
        return 0
    return int(np.append(np.flatnonzero(summary.text(column) == sample), -1)[0])
