"""Which caller wrote a table, and which of its columns hold what."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from admire_bridge.cnv.read import column_names, contents
from admire_bridge.cnv.read.callers import ANY_TABLE, CALLER_NAMED, CALLERS, MATRIX, allelic
from admire_bridge.cnv.read.callers.caller import Caller
from admire_bridge.cnv.read.options import ReadOptions
from admire_bridge.cnv.read.probe_columns import annotation_columns
from admire_bridge.cnv.read.regions import is_bed
from admire_bridge.runtime.errors import InputError
from admire_bridge.tables.coordinates import chosen_column
from admire_bridge.tables.layout import column_key
from admire_bridge.tables.matrix import possible_samples
from admire_bridge.tables.reader import Table

KNOWN_COLUMNS = (
    *column_names.SAMPLE,
    *column_names.CHROM,
    *column_names.START,
    *column_names.END,
    *column_names.POSITION,
    *("probe", "marker", "feature", "clone"),
)
_FREEC_CALLS = {"gain", "loss", "neutral", "normal"}
_FEWEST_SAMPLES = 3
_FEWEST_SIGNED_COLUMNS = 6

Terms = tuple[tuple[int, ...], ...]


class Unrecognised(InputError):
    """A table lacks a column that copy numbers need. In a folder, it can be any other file."""


@dataclass(frozen=True)
class Columns:
    # With the header that the caller implies, if the file has none.
    table: Table
    caller: Caller
    sample: int | None
    chrom: int
    start: int
    # None for bins that are given by their start, and for probes.
    end: int | None
    count: int | None
    # The value is the sum of the products of these.
    values: Terms
    scale: str | None
    base: int
    # The columns that only their contents told.
    guessed: dict[str, int]


def is_matrix(table: Table, options: ReadOptions, has_markers: bool) -> bool:
    """Whether a table has a column for each sample, and not a row for each segment."""
    if options.format or options.value_column or table.header is None:
        return options.format == MATRIX
    caller = _caller_of(table)
    if caller is not ANY_TABLE:
        return False
    if table.find(*column_names.CHROM) is None and options.chrom_column is None:
        are_segments = table.find(*column_names.START) is not None or contents.roles_in(table, {})
        return has_markers and not are_segments
    if _value_names(table, caller) and table.width < 12:
        return False
    if table.find(*column_names.END) is not None or options.end_column:
        if table.find(*column_names.SAMPLE, *column_names.SAMPLE_SOURCE) is None:
            # A file without a column of samples can be one sample's segments; a DataFrame cannot.
            is_frame = table.lines is None and all(map(table.is_numeric, range(3, table.width)))
            if (is_frame and table.width > 5) or _are_bins_by_samples(table, options):
                return options.sample_column is None
        return table.find("feature", "probe", "probe_id", "marker", "bin", "clone") is not None
    return table.find(*column_names.POSITION, *column_names.START) is not None or bool(
        options.start_column
    )


def _are_bins_by_samples(table: Table, options: ReadOptions) -> bool:
    """Columns of numbers are samples if the rows are of one width, or many hold log ratios."""
    chrom = chosen_column(table, options.chrom_column, column_names.CHROM)
    start = chosen_column(table, options.start_column, column_names.START)
    end = chosen_column(table, options.end_column, column_names.END)
    if start is None or end is None or _value_names(table, ANY_TABLE) or len(table) < 2:
        return False
    others = possible_samples(table, {chrom, start, end, *annotation_columns(table)})
    others = [column for column in others if table.keys[column] not in ("", "unnamed0")]
    if len(others) < _FEWEST_SAMPLES or not all(map(table.is_numeric, [start, end, *others])):
        return False
    widths = table.numbers(end, whole=True) - table.numbers(start, whole=True)
    if 2 * np.unique(widths, return_counts=True)[1].max() > len(widths):
        return True
    first = others[:_FEWEST_SIGNED_COLUMNS]
    return sum((table.numbers(column) < 0).any() for column in first) == _FEWEST_SIGNED_COLUMNS


def columns_of(table: Table, options: ReadOptions) -> Columns:
    if table.header is None:
        table = _with_implied_header(table, options)
    caller = CALLER_NAMED[options.format] if options.format else _caller_of(table)
    chrom = chosen_column(table, options.chrom_column, column_names.CHROM)
    start = chosen_column(table, options.start_column, column_names.START + column_names.POSITION)
    end = chosen_column(table, options.end_column, column_names.END)
    sample = chosen_column(table, options.sample_column, caller.sample)
    count = chosen_column(table, options.count_column, caller.count)
    values, scale = _value_columns(table, caller, options.value_column)
    is_probe = start is not None and start == table.find(*column_names.POSITION)
    found = {"chrom": chrom, "start": start, "value": values[0][0] if values else None}
    if caller is ANY_TABLE and not is_probe and not options.format:
        found["end"] = end
    guessed: dict[str, int] = {}
    if lacking := [role for role, column in found.items() if column is None]:
        named = found | {"sample": sample, "count": count}
        guessed = contents.roles_in(table, {r: c for r, c in named.items() if c is not None})
        if not guessed:
            raise Unrecognised(_what_is_lacking(table, lacking))
        chrom, start, end = (guessed.get(r, found.get(r)) for r in ("chrom", "start", "end"))
        sample, count = guessed.get("sample", sample), guessed.get("count", count)
        values = values or ((guessed["value"],),)
    assert chrom is not None and start is not None
    if table.is_implied and not all(map(table.is_numeric, (start, end or start, *values[0]))):
        raise Unrecognised(_what_is_lacking(table, []))
    if (count,) in values and options.count_column is None:
        count = None
    base = int(not is_bed(table)) if caller.base is None else caller.base
    end = start if end is None and is_probe else end
    return Columns(table, caller, sample, chrom, start, end, count, values, scale, base, guessed)


def _what_is_lacking(table: Table, roles: list[str]) -> str:
    if table.is_implied:
        return (
            f"{table.name} has {table.width} columns and no header, and they are not GISTIC's "
            "(sample, chromosome, start, end, markers, value). Add a header, or give each "
            "column's number with --chrom-column and the like."
        )
    return (
        f"{table.name}: cannot tell which column is the {', the '.join(roles)}. "
        f"{table.listing()} Name it with {', '.join(f'--{role}-column' for role in roles)}; "
        "for a column of values for each sample, give --format matrix."
    )


def _has_columns(table: Table, caller: Caller) -> bool:
    return {column_key(name) for name in caller.columns}.issubset(table.keys)


def _value_names(table: Table, caller: Caller) -> list[str]:
    return _present(table, caller.values)


def _present(table: Table, names: Iterable[str]) -> list[str]:
    return [
        name
        for name in names
        if all(column_key(part) in table.keys for part in re.split("[+*]", name))
    ]


def _terms(table: Table, name: str) -> Terms:
    return tuple(tuple(map(table.require, term.split("*"))) for term in name.split("+"))


def allele_columns(table: Table, caller: Caller) -> tuple[Terms, Terms] | None:
    """Those of the total copies, and of one allele if there is one.

    Copies without alleles count only if their caller fits purity and ploidy. Others round a ratio.
    """
    totals = _present(table, [name for name, own in caller.values.items() if own == "copies"])
    alleles = _present(table, caller.allele)
    if not totals or not (alleles or caller in allelic.CALLERS):
        return None
    return _terms(table, totals[0]), _terms(table, alleles[0]) if alleles else ()


def _caller_of(table: Table) -> Caller:
    # Xena's column names are common ones, so they mean Xena only where there are no others.
    is_xena = table.width == len(CALLER_NAMED["xena"].columns) + 1
    for caller in CALLERS:
        fits = _has_columns(table, caller) and _value_names(table, caller)
        if fits and (is_xena or caller.name != "xena"):
            return caller
    return ANY_TABLE


def _value_columns(table: Table, caller: Caller, given: str | None) -> tuple[Terms, str | None]:
    if (column := chosen_column(table, given, ())) is not None:
        scales = {column_key(n): s for n, s in {**ANY_TABLE.values, **caller.values}.items()}
        return ((column,),), scales.get(table.keys[column])
    names = _value_names(table, caller)
    if not names:
        return (), None
    scale = caller.values[names[0]]
    rivals = [name for name in names if caller.values[name] == scale and "+" not in name]
    if caller is ANY_TABLE and len(rivals) > 1:
        titles = " or ".join(table.title(table.require(name)) for name in rivals)
        raise InputError(f"{table.name}: the value can be {titles}. Choose with --value-column.")
    return _terms(table, names[0]), scale


def _with_implied_header(table: Table, options: ReadOptions) -> Table:
    """The header of a caller that writes none, if the contents fit it; else one without names."""
    chrom = contents.chromosome_column(table)
    names = list(ANY_TABLE.implied_header)
    if options.format == "freec" or (
        table.width >= 5 and _FREEC_CALLS.issuperset(map(column_key, table.labels(4)[1]))
    ):
        names = list(CALLER_NAMED["freec"].implied_header)
    elif options.chrom_column:
        names = []
    elif table.width == 8 and chrom == 1 and contents.counts_rows(table, 0):
        names = list(CALLER_NAMED["ascatngs"].implied_header)
    elif table.width == 4:
        names = ["chrom", "start", "end", "Seg.CN"]
    elif chrom not in (None, 1) or (table.width not in (5, 6) and not options.value_column):
        names = []
    elif table.width == 5:
        names.remove("n_markers")
    return replace(table, header=(names + [""] * table.width)[: table.width], is_implied=True)
