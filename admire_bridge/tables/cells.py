"""What the cells of a table say: numbers in any national style."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from admire_bridge.tables.missing import MISSING

Cells: TypeAlias = pa.Array | pa.ChunkedArray

_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
_ANY_STYLE = re.compile(r"(?i)[-+\u2212]?([.,]?\d[\d.,'\s]*(e[-+]?\d+)?|inf|infinity)")
_GROUPED = r"^[-+]?[1-9]\d{{0,2}}([{marks} ']\d{{3}})+([{decimal}]\d*)?$"
_ONE_GROUP = r"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"
ODD_SPACE = re.compile("[\xa0\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff]")
_OTHER_MARK = {".": ",", ",": "."}


def plain_text(cell: str) -> str:
    """One spelling for what looks the same: accents composed, and spaces plain or gone."""
    spaced = ODD_SPACE.sub(lambda space: " " * space[0].isspace(), cell)
    return unicodedata.normalize("NFC", spaced).strip()


def looks_numeric(cell: str) -> bool:
    return _ANY_STYLE.fullmatch(cell) is not None


def decimal_mark(cells: Cells) -> str | None:
    """The decimal mark that most cells prove. 1,234 and 1.234 prove nothing."""
    votes = {}
    for mark, other in _OTHER_MARK.items():
        unproven = _count(cells, _ONE_GROUP.format(mark=mark))
        fraction = rf"^[-+]?(\d*|\d{{1,3}}([{other}\pZ']\d{{3}})+)[{mark}]\d+([eE][-+]?\d+)?$"
        millions = rf"^[-+]?\d{{1,3}}([{other}]\d{{3}}){{2,}}$"
        votes[mark] = _count(cells, fraction) - unproven + _count(cells, millions)
    return None if votes["."] == votes[","] else max(votes, key=votes.__getitem__)


def decimal_mark_of_counts(rows: Sequence[Sequence[str]]) -> str | None:
    """The mark that 1.740 beside 567 rules in: decimals would be 1.74, or else 567.000."""
    for column in islice(zip(*rows, strict=False), 200):
        if any(re.fullmatch(r"[1-9]\d{0,2}", cell) for cell in column):
            for mark, other in _OTHER_MARK.items():
                if any(re.fullmatch(rf"[1-9]\d{{0,2}}[{mark}]\d\d0", cell) for cell in column):
                    return other
    return None


def has_ambiguous_comma(cells: Cells) -> Cells:
    return pc.fill_null(pc.match_substring_regex(cells, _ONE_GROUP.format(mark=",")), False)


def are_grouped_integers(cells: Cells) -> bool:
    """Whether a column of counts or positions is written as 1.401 or 1,401."""
    present = cells.drop_null()
    return (
        _count(present[:1000], r"^\d{1,3}([.,]\d{3})*$") == len(present[:1000])
        and _count(present, r"^\d{1,3}([.,]\d{3})*$") == len(present)
        and _count(present, r"[.,]000$") < len(present)
        and _count(present, r"[.,]") > 0
    )


def to_numbers(cells: Cells, mark: str) -> tuple[Cells, Cells]:
    """Text as floats, and which cells are neither a number nor missing."""
    text = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "\u2212", "-")
    text = pc.utf8_trim_whitespace(text)
    other = _OTHER_MARK[mark]
    grouped = pc.match_substring_regex(text, _GROUPED.format(marks=other, decimal=mark))
    text = pc.if_else(grouped, pc.replace_substring_regex(text, f"[{other} ']", ""), text)
    if mark == ",":
        text = pc.replace_substring(text, ",", ".")
    is_number = pc.fill_null(pc.match_substring_regex(text, _NUMBER), False)
    is_missing = pc.or_(pc.is_null(text), pc.is_in(text, pa.array(MISSING)))
    values = pc.if_else(is_number, text, None).cast(pa.float64())
    return values, pc.invert(pc.or_(is_number, is_missing))


def _count(cells: Cells, pattern: str) -> int:
    return pc.sum(pc.match_substring_regex(cells, pattern)).as_py() or 0
