"""The one reader of tables as people save them.

    table = read_table(source, audit, "p-values", known=["p_value", "gene"], header=None)
    column = table.find("p_value", "p")   # by any of these names, in any letter case; or None
    p = table.numbers(column)             # floats, NaN where missing; an InputError for words
    genes = table.text(0)                 # exactly as written: "007" stays "007"
    table.refuse(p > 1, "p-values must be at most 1", "Check the column.", column)

`source` is a DataFrame or a file: plain, gzipped or a workbook; in any encoding; with tabs,
semicolons, commas or spaces; with decimal commas, quotes, comments, titles, empty rows, or R's
header that is one field short (the row names are then a first column named ""). Columns are
addressed by number, since names can be missing or repeated. For a list of names there is
`read_names`, for a numeric matrix `matrix.py`, and for sample sheets `sample_sheet.py`.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeGuard

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import EXAMPLES_SHOWN, InputError, broken_rule
from admire_bridge.tables import cells
from admire_bridge.tables.files import read_grid
from admire_bridge.tables.layout import column_key
from admire_bridge.tables.missing import MISSING


@dataclass(frozen=True)
class Table:
    # The file's name or the table's role, for messages.
    name: str
    # The names of the columns; None if the file has no header.
    header: list[str] | None
    columns: Sequence[cells.Cells]
    # The line of the file that each row stands in; None for a DataFrame.
    lines: NDArray[np.int64] | None = None
    # The comments and titles above the table.
    preamble: list[str] = field(default_factory=list)
    decimal: str | None = "."
    # Whether the header is one that the format implies, and the user never saw.
    is_implied: bool = False

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def width(self) -> int:
        return len(self.columns)

    @cached_property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.header or []]

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that the table has."""
        for name in names:
            key = column_key(name)
            found = [column for column, own in enumerate(self.keys) if own == key]
            found = [column for column in found if self.title(column) == name] or found
            if any(not self.columns[other].equals(self.columns[found[0]]) for other in found[1:]):
                raise InputError(f"{self.name} has {len(found)} columns named {name}. Keep one.")
            if found:
                return found[0]
        return None

    def require(self, name: str) -> int:
        """Like `find`, for a column that the user named."""
        column = self.find(name)
        if column is None:
            raise InputError(f"{self.name} has no column {name!r}. {self.listing()}")
        return column

    def listing(self) -> str:
        """A sentence on the columns that there are, for messages."""
        if self.header is None or self.is_implied:
            return f"It has {self.width} columns and no header."
        return f"Its columns are: {', '.join(self.header[:30])}{', ...' * (self.width > 30)}."

    def title(self, column: int) -> str:
        name = self.header[column] if self.header and not self.is_implied else ""
        return name or f"column {column + 1}"

    def labels(self, column: int) -> tuple[NDArray[np.int32], list[str]]:
        """A code for each row, and the text of each code; an empty cell is ""."""
        values = self.columns[column]
        if isinstance(values, pa.ChunkedArray):
            values = values.combine_chunks()
        encoded = values.dictionary_encode(null_encoding="encode")
        distinct = encoded.dictionary
        if pa.types.is_floating(distinct.type):
            distinct = pa.array(
                [x and f"{x:.15g}" if x != 0 else "0" for x in distinct.to_pylist()]
            )
        text = pc.utf8_trim_whitespace(pc.fill_null(distinct.cast(pa.string()), ""))
        if not pc.all(pc.string_is_ascii(text)).as_py():
            text = pa.array(map(cells.plain_text, text.to_pylist()), pa.string())
        tidy = text.dictionary_encode()
        return np.asarray(tidy.indices)[np.asarray(encoded.indices)], tidy.dictionary.to_pylist()

    def text(self, column: int) -> NDArray[np.object_]:
        """The cells as strings, without spaces around them; an empty cell is ""."""
        codes, names = self.labels(column)
        return np.array(names, object)[codes]

    def is_numeric(self, column: int) -> bool:
        """Whether the first cells are mostly numbers, or all missing."""
        if not pa.types.is_string(self.columns[column].type):
            return True
        first = [(cell or "").strip() for cell in self.columns[column][:50].to_pylist()]
        present = [cell for cell in first if cell not in MISSING]
        return 2 * sum(map(cells.looks_numeric, present)) >= len(present)

    def numbers(self, column: int, *, whole: bool = False) -> NDArray[np.float64]:
        """The cells as floats, NaN where missing. The array may be read-only.

        `whole` says that these are counts or positions, where 1.401 and 1,401 both mean 1401.
        """
        values = self.columns[column]
        if pa.types.is_string(values.type):
            values = self._parsed(column, whole)
        return np.asarray(values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))

    def matrix(self, columns: Sequence[int]) -> NDArray[np.float64]:
        """Several columns of numbers as a new rows x columns array, in column-major order."""
        values = np.empty((len(self), len(columns)), order="F")
        for place, column in enumerate(columns):
            values[:, place] = self.numbers(column)
        return values

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def fault(
        self, broken: ArrayLike, rule: str, fix: str, column: int | None = None
    ) -> str | None:
        """The message for the rows where `broken` is true, with their cells in `column`."""
        rows = np.flatnonzero(broken)
        if not len(rows):
            return None
        shown = [self.place(row) for row in rows[:EXAMPLES_SHOWN]]
        if column is not None:
            values = self.columns[column].take(rows[:EXAMPLES_SHOWN]).to_pylist()
            shown = [f"{at}: {str(value)[:40]!r}" for at, value in zip(shown, values, strict=True)]
        offenders = shown + [""] * (len(rows) - len(shown))
        return broken_rule(f"{self.name}: {rule}", offenders, fix)

    def refuse(self, broken: ArrayLike, rule: str, fix: str, column: int | None = None) -> None:
        """Raise the `fault`, if there is one."""
        if message := self.fault(broken, rule, fix, column):
            raise InputError(message)

    def _parsed(self, column: int, whole: bool) -> cells.Cells:
        text = self.columns[column]
        if whole and cells.are_grouped_integers(text):
            return pc.replace_substring_regex(text, "[.,]", "")
        if self.decimal != ",":
            missing = pc.is_in(text, pa.array(MISSING))
            present = pc.if_else(missing, None, text) if pc.any(missing).as_py() else text
            try:
                return present.cast(pa.float64())
            except pa.ArrowInvalid:
                pass  # Not plain numbers: what follows is slower, and reads any style.
        mark = cells.decimal_mark(text) or self.decimal
        title = self.title(column)
        if mark is None and not whole:
            rule = f"a comma in {title} must be clearly a decimal or a thousands mark"
            self.refuse(
                cells.has_ambiguous_comma(text), rule, "Save it with decimal points.", column
            )
        values, wrong = cells.to_numbers(text, mark or ".")
        fix = "Correct them, write NA for a missing value, or delete rows that are not data."
        self.refuse(wrong, f"{title} must hold numbers", fix, column)
        return values


def is_path(source: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike)


def read_table(
    source: object,
    audit: Audit,
    role: str,
    *,
    known: Iterable[str] = (),
    header: bool | None = True,
    separators: str = "\t;, ",
) -> Table:
    """Read a file or a DataFrame, and record it in the audit under `role`.

    `known` are column names that you will look for; they help to tell the header from a title.
    With `header=None` the file may lack one: it has one if a known name stands in its first row,
    or words stand above columns of numbers. A table may have no rows.
    """
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, f"The {role} table")
    if not is_path(source):
        raise InputError(f"The {role} must be a file or a DataFrame, not {type(source).__name__}.")
    path = Path(source).expanduser()
    grid = read_grid(path, audit, {column_key(name) for name in known}, header, separators)
    audit.read(role, path)
    return Table(path.name, grid.header, grid.columns, grid.lines, grid.preamble, grid.decimal)


def read_list(source: object, audit: Audit, role: str, headers: Sequence[str]) -> Table:
    """A list, a file or a DataFrame of names, which may have spaces in them and no header."""
    if not is_path(source) and not isinstance(source, pd.DataFrame):
        if not isinstance(source, Iterable):
            raise InputError(f"The {role} must be a file or a list, not {type(source).__name__}.")
        source = pd.DataFrame({"": list(source)})
    return read_table(source, audit, role, known=headers, header=None, separators="\t;,")


def read_names(source: object, audit: Audit, role: str, headers: Sequence[str]) -> list[str]:
    """The distinct names in a list, or in a file or DataFrame.

    They are in the column with one of `headers`, or else in the first, which then has no header.
    """
    table = read_list(source, audit, role, headers)
    _, names = table.labels(table.find(*headers) or 0) if table.width else (None, [])
    if not any(names):
        raise InputError(f"{table.name} holds no names.")
    return [name for name in names if name]


def _from_frame(frame: pd.DataFrame, name: str) -> Table:
    """An index that says more than the row number becomes the first columns."""
    series = [(cells.plain_text(str(title)), values) for title, values in frame.items()]
    index = frame.index
    if any(index.names) or not pd.api.types.is_integer_dtype(index.dtype):
        series[:0] = [
            (str(title or ""), index.get_level_values(level))
            for level, title in enumerate(index.names)
            if title not in frame.columns
        ]
    return Table(name, [title for title, _ in series], [_as_cells(values) for _, values in series])


def _as_cells(values: pd.Series | pd.Index) -> cells.Cells:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf":
        return pa.array(values.to_numpy(), from_pandas=True)
    try:
        column = pa.array(values, from_pandas=True)
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        return column if is_number else column.cast(pa.string())
    except (pa.ArrowException, OverflowError):
        return pa.array(
            [None if gone else str(x) for x, gone in zip(values, values.isna(), strict=True)],
            pa.string(),
        )
