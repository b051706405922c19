"""The table that says what is known of each sample."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule, first_few
from admire_bridge.tables.barcodes import shorter_forms
from admire_bridge.tables.missing import names_no_group
from admire_bridge.tables.reader import Table, read_table
from admire_bridge.tables.sample_names import SAMPLE_COLUMNS, listed_as

_LEADING_ZERO = re.compile(r"0\d")


@dataclass(frozen=True)
class SampleSheet:
    table: Table
    # The table's row for each sample, in the sheet's order.
    rows: dict[str, int]

    @property
    def samples(self) -> list[str]:
        return list(self.rows)

    def as_listed(self, samples: Sequence[str]) -> list[str]:
        """The sheet's name for each sample, such as a shorter barcode; else the sample's own."""
        listed = listed_as(samples, self.samples)
        return [listed.get(sample, sample) for sample in samples]

    def find(self, *columns: str) -> str | None:
        """The first of these columns that the sheet has, as the sheet spells it."""
        column = self.table.find(*columns)
        return None if column is None else self.table.title(column)

    def is_numeric(self, column: str) -> bool:
        return self._without_words_for_missing(column).is_numeric(0)

    def text(self, column: str, samples: Sequence[str]) -> list[str | None]:
        """Each sample's cell; None if that is missing, or the sheet lacks the sample."""
        cells = self.table.text(self.table.require(column))
        found = [cells[self.rows[sample]] if sample in self.rows else "" for sample in samples]
        return [None if names_no_group(cell) else cell for cell in found]

    def numbers(self, column: str, samples: Sequence[str]) -> NDArray[np.float64]:
        """Each sample's number; NaN if that is missing, or the sheet lacks the sample."""
        values = np.append(self._without_words_for_missing(column).numbers(0), np.nan)
        return values[[self.rows.get(sample, -1) for sample in samples]]

    def cells(self, column: int, rows: NDArray[np.int64]) -> pd.Series:
        """Some rows of a column, as numbers if it holds those. Row -1 is missing."""
        numbers, cells = self._numbers_if_all(column), self.table.text(column)
        # Names such as 007 would lose their zeros.
        if numbers is not None and not any(map(_LEADING_ZERO.match, cells)):
            numbers = np.append(numbers, np.nan)[rows]
            is_whole = (abs(numbers) < 2**31).all() and (numbers % 1 == 0).all()
            return pd.Series(numbers.astype(np.int64) if is_whole else numbers)
        known = [np.nan if row < 0 or names_no_group(cells[row]) else cells[row] for row in rows]
        return pd.Series(known, dtype=str)

    def holds_only_numbers(self, column: str) -> bool:
        return self._numbers_if_all(self.table.require(column)) is not None

    def _numbers_if_all(self, column: int) -> NDArray[np.float64] | None:
        try:
            return self._column_alone(column).numbers(0)
        except InputError:
            return None

    def _without_words_for_missing(self, name: str) -> Table:
        return self._column_alone(self.table.require(name))

    def _column_alone(self, column: int) -> Table:
        cells = self.table.columns[column]
        if pa.types.is_string(cells.type):
            cells = pa.array(
                [None if names_no_group(c) else c for c in self.table.text(column)], pa.string()
            )
        return replace(self.table, header=[self.table.title(column)], columns=[cells])


def read_sample_sheet(
    source: object,
    audit: Audit,
    samples: Collection[str] = (),
    columns: Iterable[str] = (),
    patients: Collection[str] = (),
) -> SampleSheet:
    """Read a file or a DataFrame with a row for each sample.

    Give the `samples` of the data: the column that holds most of them then names the samples,
    whatever its header, and a sheet with none of them is an error. The `columns` that you will ask
    for help to tell the header from a title. In their place, a sheet may name their `patients`.
    """
    table = read_table(source, audit, "sample sheet", known=[*SAMPLE_COLUMNS, *columns])
    if not len(table):
        raise InputError(f"{table.name} lists no samples.")
    names = {form for name in samples for form in shorter_forms(name)}
    if patients and all(names.isdisjoint(table.labels(c)[1]) for c in range(table.width)):
        names.update(patients)
    naming = _naming_column(table, names)
    rows: dict[str, int] = {}
    repeats = []
    for row, name in enumerate(table.text(naming)):
        if name and rows.setdefault(name, row) != row:
            repeats.append((name, row))
    if repeats:
        cells = np.column_stack([table.text(column) for column in range(table.width)])
        if differing := {
            name: 0 for name, row in repeats if (cells[row] != cells[rows[name]]).any()
        }:
            rule = f"{table.name}: a sample must have one row"
            raise InputError(broken_rule(rule, differing, "Remove the wrong rows.", "sample"))
    audit.count("repeated_sheet_rows", len(repeats), "repeated rows of the sample sheet skipped")
    unnamed = len(table) - len(rows) - len(repeats)
    audit.count(
        "unnamed_sheet_rows", unnamed, "rows of the sample sheet skipped that name no sample"
    )
    return SampleSheet(table, rows)


def _naming_column(table: Table, samples: set[str]) -> int:
    named = table.find(*SAMPLE_COLUMNS) or 0
    if not samples:
        return named
    listed = table.labels(named)[1]
    if samples.issubset(listed):
        return named
    shared = [len(samples.intersection(table.labels(c)[1])) for c in range(table.width)]
    if not max(shared):
        hint = ""
        if {name.lstrip("0") for name in samples} & {name.lstrip("0") for name in listed}:
            hint = " They differ in leading zeros, which spreadsheets and read_csv drop."
        raise InputError(
            f"{table.name} names none of the samples. It has {first_few(listed)}; the data has "
            f"{first_few(sorted(samples))}.{hint} Use the same names in both."
        )
    # A few numbers in a column of ages can equal the names of samples by chance.
    if shared[named] and 2 * shared[named] >= max(shared):
        return named
    return shared.index(max(shared))
