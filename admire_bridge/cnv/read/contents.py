"""The columns of a table of segments whose names do not tell, by what they hold."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from admire_bridge.genome.names import bare_name, is_minor_contig
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.errors import InputError
from admire_bridge.tables.reader import Table

_CHROMOSOME = re.compile(r"\d{1,2}[LR]?|[XYZW]|[IVX]+")
_ROWS_JUDGED = 5000
_WIDEST = 40
# Counts of markers and of copies also rise and fall, but stay far below this.
_SMALLEST_GENOME = 100_000


def roles_in(table: Table, named: Mapping[str, int]) -> dict[str, int]:
    """The columns for the roles that are not `named`; nothing unless there is just one reading."""
    chrom = chromosome_column(table)
    if chrom is None:
        return {}
    table = _head(table)
    roles = {"chrom": chrom, "start": chrom + 1, "end": chrom + 2}
    if any(named.get(role, column) != column for role, column in roles.items()):
        return {}
    taken = {*roles.values(), *named.values()}
    others = [c for c in range(table.width) if c not in taken]
    others = [c for c in others if c > chrom or not counts_rows(table, c)]
    before = [column for column in others if column < chrom]
    if "sample" not in named and before:
        if len(before) > 1:
            return {}
        roles["sample"] = before[0]
    if "value" not in named:
        # A damaged column has no numbers here. It stays, so that reading it names the fault.
        numbers = {c: _numbers(table, c) for c in others if c > chrom and table.is_numeric(c)}
        counts = [c for c, own in numbers.items() if own is not None and _are_whole(own)]
        values = [column for column in numbers if column not in counts] or counts
        if len(values) != 1:
            return {}
        # Fractions without a negative one are as likely p-values or allele frequencies.
        if values != counts and (own := numbers[values[0]]) is not None and not (own < 0).any():
            return {}
        roles["value"] = values[0]
        # As in a SEG file; a whole number elsewhere is as likely a call.
        if counts == [chrom + 3] and values == [chrom + 4] and "count" not in named:
            roles["count"] = counts[0]
    return {role: column for role, column in roles.items() if role not in named}


def chromosome_column(table: Table) -> int | None:
    """The one column of chromosomes that has starts and ends beside it, if there is just one."""
    if table.width > _WIDEST or not len(table):
        return None
    table = _head(table)
    found = [c for c in range(table.width - 2) if _begins_a_range(table, c)]
    return found[0] if len(found) == 1 else None


def counts_rows(table: Table, column: int) -> bool:
    """Whether a column has a higher whole number in each row, as R and pandas write them."""
    numbers = _numbers(table, column)
    return numbers is not None and _are_whole(numbers) and bool((np.diff(numbers) > 0).all())


def _begins_a_range(table: Table, column: int) -> bool:
    start, end = _numbers(table, column + 1), _numbers(table, column + 2)
    if start is None or end is None or not (_are_whole(start) and _are_whole(end)):
        return False
    if not (start <= end).all() or end.max() < _SMALLEST_GENOME:
        return False
    names = map(bare_name, table.labels(column)[1])
    return all(_CHROMOSOME.fullmatch(name) or is_minor_contig(name) for name in names)


def _head(table: Table) -> Table:
    return replace(table, columns=[column[:_ROWS_JUDGED] for column in table.columns])


def _numbers(table: Table, column: int) -> Floats | None:
    try:
        numbers = table.numbers(column) if table.is_numeric(column) else None
    except InputError:
        return None
    return None if numbers is None or np.isnan(numbers).all() else numbers


def _are_whole(numbers: Floats) -> bool:
    present = numbers[~np.isnan(numbers)]
    return bool(((present == np.floor(present)) & (present >= 0)).all())
