"""Columns of chromosomes and of positions, in any table."""

import re

import numpy as np
from numpy.typing import NDArray

from admire_bridge.numeric.arrays import how_many
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.limits import MAX_POSITION, refuse_past_limit
from admire_bridge.tables.missing import MISSING
from admire_bridge.tables.reader import Table

_CHROMOSOME = re.compile(r"(?i)(?!(inf|infinity|total|sum)$)(chr(omosome)? )?\w[\w.,|*:#+-]*")


def chosen_column(table: Table, given: str | None, usual: tuple[str, ...]) -> int | None:
    """The column that an option gives by name or number, or else one with a usual name."""
    if given is None:
        return table.find(*usual)
    if given.isdecimal() and 1 <= int(given) <= table.width and table.find(given) is None:
        return int(given) - 1
    return table.require(given)


def read_chromosomes(table: Table, column: int) -> tuple[NDArray[np.int32], list[str]]:
    """A code for each row, and the label of each code; "" where it is missing."""
    codes, labels = table.labels(column)
    refuse_past_limit(len(labels) // 10, "chromosomes", table.name)
    labels = ["" if label in MISSING else label for label in labels]
    odd = np.array([bool(label) and not _CHROMOSOME.fullmatch(label) for label in labels], bool)
    fix = "Correct them, or delete rows that are not data."
    table.refuse(odd[codes], f"{table.title(column)} must name a chromosome", fix, column)
    return codes, labels


def read_positions(table: Table, column: int, audit: Audit) -> NDArray[np.float64]:
    """Whole numbers from 0 to the limit, or NaN."""
    positions = table.numbers(column, whole=True)
    rule = f"{table.title(column)} must be a position from 0 to {MAX_POSITION:,}"
    table.refuse((positions < 0) | (positions > MAX_POSITION), rule, "Correct them.", column)
    whole = np.floor(positions)
    fractions = how_many(whole < positions)
    if fractions > len(positions) / 2 and np.nanmax(positions) < 1000:
        raise InputError(
            f"{table.name}: {table.title(column)} must be in bases, but its values are small "
            "fractions, like megabases. Convert them."
        )
    audit.count("fractional_positions", fractions, "positions rounded down to a whole base")
    return whole
