"""From the text of a file to columns of cells."""

import csv
import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from numpy.typing import NDArray

from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule
from admire_bridge.runtime.limits import refuse_past_limit
from admire_bridge.tables.cells import (
    Cells,
    decimal_mark,
    decimal_mark_of_counts,
    looks_numeric,
    plain_text,
)
from admire_bridge.tables.layout import (
    COMMENT,
    find_layout,
    is_comment,
    names_among,
    separator_of,
    split_line,
    used_width,
)
from admire_bridge.tables.missing import MISSING
from admire_bridge.tables.unpacking import utf8_of

_HEAD_ROWS = 60
# In a table with numbers only beyond these columns, those are parsed without a copy as text.
_LABEL_COLUMNS = 8
# Blocks of about a thousand rows or more parse fastest, and small ones need least memory.
_BLOCK_BYTES = 2**20
_BLOCK_BYTES_PER_COLUMN = 2**13
_MOST_BLOCK_BYTES = 2**26


@dataclass
class Grid:
    header: list[str] | None
    columns: list[Cells]
    # The line of the file that each row stands in.
    lines: NDArray[np.int64]
    # The lines above the table.
    preamble: list[str]
    decimal: str | None


def read_grid(
    path: Path, audit: Audit, known: Collection[str], header: bool | None, separators: str
) -> Grid:
    try:
        return _parse(utf8_of(path, audit), path.name, audit, known, header, separators)
    except csv.Error as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    except MemoryError as error:
        raise InputError(f"There is too little memory to read {path}. Split it.") from error


def _lines(data: bytes, start: int = 0, number: int = 1) -> Iterator[tuple[int, int, str]]:
    """The number, offset and text of each line that holds more than separators."""
    stream = io.BytesIO(data)
    stream.seek(start)
    for line in stream:
        text = line.decode()
        if text.strip(' \t\r\n,;"\xa0'):
            yield number, start, text.rstrip("\r\n")
        number, start = number + 1, start + len(line)


def _parse(
    data: bytes,
    name: str,
    audit: Audit,
    known: Collection[str],
    header: bool | None,
    separators: str,
) -> Grid:
    head: list[tuple[int, int, str]] = []
    comments: list[tuple[int, int, str]] = []
    for line in _lines(data):
        (comments if is_comment(line[2]) else head).append(line)
        if len(head) == _HEAD_ROWS:
            break
    if not head:
        raise InputError(f"{name} is empty: it holds no table.")
    separator = separator_of([text for *_, text in head], separators)
    refuse_past_limit(max(text.count(separator) for *_, text in head), "columns in a table", name)
    rows = [split_line(text, separator) for *_, text in head]
    layout = find_layout(rows, known, header)
    first_data = layout.first_row + layout.has_header + layout.has_units
    names = rows[layout.first_row] if layout.has_header else None
    above = [line for line in sorted(comments + head) if line < head[layout.first_row]]
    if above and is_comment(above[-1][2]) and header is not False:
        commented = split_line(above[-1][2].lstrip("# "), separator)
        if len(commented) == len(rows[-1]) and names_among(commented, known) > (
            names_among(names or [], known)
        ):
            names, first_data = commented, layout.first_row
            above.pop()
    titles = [f"{name} line {number}" for number, _, text in above if not is_comment(text)]
    titles += [f"{name} line {head[first_data - 1][0]}"] * layout.has_units
    audit.count("title_lines", len(titles), "lines of titles or units skipped", titles)
    body = rows[first_data:]
    last_is_filled = any(row[-1].strip() for row in body)
    if names and last_is_filled and all(len(row) == len(names) + 1 for row in body[-5:]):
        names = ["", *names]  # R writes no name above its row names
    number, start = head[first_data][:2] if body else (0, len(data))
    sample = pa.array([cell.strip() for row in body for cell in row[:200]], pa.string())
    decimal = (
        decimal_mark(sample)
        or decimal_mark_of_counts(body)
        or ("," if separator == ";" and b"." not in data[start:] else None)
    )
    width = max(len(names or []), *map(len, body[-1:]), 1)
    columns = _even_columns(data, start, separator, width, body, decimal)
    if columns is None:
        columns, lines = _ragged_columns(data, start, number, separator, names, name, audit)
    else:
        lines = np.arange(number, number + len(columns[0]))
    if names is not None:
        names = [plain_text(cell) for cell in names] + [""] * (len(columns) - len(names))
    grid = Grid(names, columns, lines, [text for *_, text in above], decimal)
    _drop_idle_rows(grid, name, audit)
    _drop_idle_columns(grid)
    return grid


def _even_columns(
    data: bytes, start: int, separator: str, width: int, head: list[list[str]], decimal: str | None
) -> list[Cells] | None:
    """The columns of a table whose rows are all as long, at speed; None for any other."""
    if start == len(data):
        return None
    names = [str(column) for column in range(width)]
    as_text = dict.fromkeys(names, pa.string())
    attempts = [as_text]
    if width > 2 * _LABEL_COLUMNS and all(
        cell in MISSING or (looks_numeric(cell) and not cell.startswith("00"))
        for row in head[:5]
        for cell in row[_LABEL_COLUMNS:]
    ):
        attempts.insert(0, as_text | dict.fromkeys(names[_LABEL_COLUMNS:], pa.float64()))
    block = min(max(_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * width), _MOST_BLOCK_BYTES)
    for types in attempts:
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(pa.py_buffer(data)[start:]),
                arrow_csv.ReadOptions(column_names=names, block_size=block),
                arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(
                    column_types=types, null_values=MISSING, decimal_point=decimal or "."
                ),
            )
        except pa.ArrowInvalid:
            continue
        # An unclosed quote swallows the lines after it.
        if data.find(b'"', start) < 0 or len(table) == (
            data.count(b"\n", start) + (not data.endswith(b"\n"))
        ):
            return list(table.columns)
    return None


def _ragged_columns(
    data: bytes,
    start: int,
    number: int,
    separator: str,
    header: list[str] | None,
    name: str,
    audit: Audit,
) -> tuple[list[Cells], NDArray[np.int64]]:
    lines, rows = [], []
    for line, _, text in _lines(data, start, number):
        lines.append(line)
        rows.append([text] if is_comment(text) else split_line(text, separator))
    if lines:
        audit.count("empty_rows", lines[-1] - number + 1 - len(lines), "empty rows skipped")
    used = [used_width(row) for row in rows]
    width = len(header) if header else max(used)
    if long := [f"line {line}" for line, n in zip(lines, used, strict=True) if n > width]:
        rule = f"{name}: a row must not have more cells than the header's {width}"
        raise InputError(
            broken_rule(rule, long, f"Put quotes around cells that hold {separator!r}.")
        )
    full = used_width(header) if header else width
    short = [
        f"{name} line {line}"
        for line, row in zip(lines, rows, strict=True)
        if len(row) < full and not is_comment(row[0])
    ]
    if width * len(rows) > 20 * len(data) + 10**6:
        rule = f"{name}: rows must have about as many cells as the widest, {width:,}"
        raise InputError(broken_rule(rule, short, "Check that it is a table."))
    audit.count("short_rows", len(short), "short rows filled up with empty cells", short)
    columns = [
        pa.array([row[column] if column < len(row) else "" for row in rows], pa.string())
        for column in range(width)
    ]
    return columns, np.array(lines, np.int64)


def _drop_idle_rows(grid: Grid, name: str, audit: Audit) -> None:
    """Drop empty rows, comments, totals, and the header where files were pasted together."""
    first = pc.utf8_trim_whitespace(grid.columns[0])

    def rows_reading(cells: list[str]) -> NDArray[np.int64]:
        rows = np.flatnonzero(pc.equal(first, cells[0]))
        for column, cell in zip(grid.columns[1:], cells[1:], strict=True):
            if not len(rows):
                break
            text = pc.fill_null(column.take(rows).cast(pa.string()), "")
            rows = rows[np.asarray(pc.equal(pc.utf8_trim_whitespace(text), cell))]
        return rows

    distinct = pc.unique(first)
    comments = distinct.filter(pc.match_substring_regex(distinct, "^" + COMMENT))
    idle = {
        "comment_lines": np.flatnonzero(pc.is_in(first, comments)),
        "repeated_headers": rows_reading(grid.header or [""] * len(grid.columns))[
            : None if grid.header else 0
        ],
        "empty_rows": rows_reading([""] * len(grid.columns)),
    }
    keep = np.ones(len(first), bool)
    keep[idle["empty_rows"]] = False
    last = np.flatnonzero(keep)[-1:]
    is_total = pc.match_substring_regex(first.take(last), r"(?i)^(grand )?totals?:?$")
    totals = last[np.asarray(is_total, bool)]
    idle["rows_of_totals"] = totals[:0] if len(totals) and _is_data(grid, totals[0]) else totals
    for kind, rows in idle.items():
        keep[rows] = False
        places = (f"{name} line {line}" for line in grid.lines[rows])
        audit.count(kind, len(rows), f"{kind.replace('_', ' ')} skipped", places)
    if not keep.all():
        mask = pa.array(keep)
        grid.columns, grid.lines = [c.filter(mask) for c in grid.columns], grid.lines[keep]


def _is_data(grid: Grid, row: int) -> bool:
    """Whether "Total" is a name: it has other rows, or a label beside it such as a chromosome."""
    if len(grid.columns) < 2:
        return False
    names, beside = (pc.utf8_trim_whitespace(c.cast(pa.string())) for c in grid.columns[:2])
    if not beside[row].as_py():
        return False
    labels = pc.unique(beside[:row]).to_pylist()
    is_label = 1 < len(labels) <= row / 2 and beside[row].as_py() in labels
    return is_label or bool(pc.any(pc.equal(names[:row], names[row])).as_py())


def _drop_idle_columns(grid: Grid) -> None:
    """Drop the columns at either side that have neither a name nor a value."""
    for side in (-1, 0):
        while len(grid.columns) > 1 and not (grid.header and grid.header[side]):
            text = pc.utf8_trim_whitespace(grid.columns[side].cast(pa.string()))
            if pc.any(pc.not_equal(text, "")).as_py():
                break
            del grid.columns[side]
            if grid.header:
                del grid.header[side]
