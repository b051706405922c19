"""Where the table lies in a file: its separator, its header, and what stands above it."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from admire_bridge.tables.cells import looks_numeric
from admire_bridge.tables.missing import MISSING

# Comments, SAM headers (GATK), GEO's metadata, BED's track lines, code fences, Excel's sep=.
# cBioPortal's clinical files have a comment of numbers, "#1 1 1", but "#1" alone can be a name.
COMMENT = (
    r'"?(#($|[^0-9N]|N[^/]|\d+(\t\d+)+\s*$)|'
    r"@[A-Z]{2}(\t|$)|![A-Za-z]+_|(track|browser) \w+[= ]|```|sep=.?$)"
)
is_comment = re.compile(COMMENT).match

_MOST_TITLE_ROWS = 30
_MOST_CELLS_JUDGED = 200


def column_key(name: object) -> str:
    """What is left of a column's name without its letter case and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def separator_of(lines: Sequence[str], separators: str) -> str:
    """The first of the separators that splits most lines."""
    if all(re.fullmatch(r"[01](,\d+)?([eE]-?\d+)?\s*", line) for line in lines[1:]) and (
        "," not in lines[0] or lines[0].startswith("0,")
    ):
        return "\t"  # one column of p-values with decimal commas
    for separator in separators:
        split = [len(split_line(line, separator)) > 1 for line in lines if separator in line]
        if 2 * sum(split) > len(lines) or (separator == "\t" and "\t" in lines[-1].strip()):
            return separator
    return "\t"


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line. A quote that is never closed is part of its cell."""
    if separator == " ":
        line = line.strip()
    if '"' not in line:
        return line.split() if separator == " " else line.split(separator)
    if line.count('"') % 2:
        return line.split(None if separator == " " else separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def used_width(row: Sequence[str]) -> int:
    width = len(row)
    while width and not row[width - 1].strip():
        width -= 1
    return width


@dataclass(frozen=True)
class Layout:
    # The rows above this one are titles. It is the header, or else the first row of data.
    first_row: int
    has_header: bool
    # Whether a row of units stands below the header.
    has_units: bool = False


def find_layout(
    rows: Sequence[Sequence[str]], known: Collection[str], header: bool | None
) -> Layout:
    """Find the header among a file's first rows, none of which is empty or a comment."""
    width = _commonest(used_width(row) for row in rows[len(rows) // 2 :])
    numeric = _numeric_columns(rows[max(1, len(rows) // 2) :] or rows, width)
    top = rows[:_MOST_TITLE_ROWS]
    wide = [i for i, row in enumerate(top) if _spans_table(row, width)] or [0]
    if header is False:
        return Layout(wide[0], False)
    above_data = []
    for i in wide:
        if numeric and not _is_wordy(top[i], numeric):
            break
        above_data.append(i)
    # A header of numbered samples looks like the first row of data.
    last = above_data[-1] + 1 if above_data else wide[0]
    hits = [
        names_among(row, known) if used_width(row) >= width - 1 or i in wide else 0
        for i, row in enumerate(top[: last + 1])
    ]
    if max(hits):
        first = hits.index(max(hits))
    elif numeric and above_data:
        first = max(above_data, key=lambda i: len(set(top[i]) - {""}))
    elif header:
        first = wide[0]
    else:
        return Layout(wide[0], False)
    return Layout(first, True, first + 2 < len(rows) and _are_units(rows[first + 1], numeric))


def _are_units(row: Sequence[str], numeric: Sequence[int]) -> bool:
    """Whether a row has words above the numbers, and nothing else."""
    filled = {column: cell.strip() for column, cell in enumerate(row) if cell.strip()}
    are_words = not any(map(looks_numeric, filled.values())) and set(filled.values()) != {"NA"}
    return (
        are_words
        and 0 not in filled
        and min(filled, default=0) in numeric
        and all(column in numeric for column in filled if column < _MOST_CELLS_JUDGED)
    )


def names_among(row: Sequence[str], known: Collection[str]) -> int:
    """How many of the known column keys a row holds."""
    return len({column_key(cell) for cell in row[:_MOST_CELLS_JUDGED]}.intersection(known))


def _spans_table(row: Sequence[str], width: int) -> bool:
    filled = sum(bool(cell.strip()) for cell in row)
    is_label = row[0].rstrip().endswith(":")
    return filled >= min(width, 2) and used_width(row) >= min(width - 1, 3) and not is_label


def _numeric_columns(rows: Sequence[Sequence[str]], width: int) -> list[int]:
    return [
        column
        for column in range(min(width, _MOST_CELLS_JUDGED))
        if 2 * sum(looks_numeric(row[column].strip()) for row in rows[-20:] if column < len(row))
        > len(rows[-20:])
    ]


def _is_wordy(row: Sequence[str], numeric: Sequence[int]) -> bool:
    """Whether a row has more words than numbers where the table has numbers."""
    cells = [row[column].strip() for column in numeric if column < len(row)]
    numbers = sum(map(looks_numeric, cells))
    words = sum(cell not in MISSING for cell in cells) - numbers
    return words > numbers or len(row) <= numeric[0]


def _commonest(values: Iterable[int]) -> int:
    counts = Counter(values)
    return max(counts, key=lambda value: (counts[value], value))
