"""One caller's table as arrays, with its values still on the caller's scale."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.read.callers.caller import Caller
from admire_bridge.cnv.read.column_names import SAMPLE_SOURCE
from admire_bridge.cnv.read.options import ReadOptions
from admire_bridge.cnv.read.recognition import Columns, columns_of
from admire_bridge.cnv.read.sources import Source, split_name
from admire_bridge.numeric.arrays import how_many
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.limits import refuse_past_limit
from admire_bridge.tables.coordinates import read_chromosomes, read_positions
from admire_bridge.tables.layout import column_key
from admire_bridge.tables.reader import Table, read_table


@dataclass(frozen=True)
class Reading:
    """How a table was read. The tables of a cohort that agree in this have one scale."""

    caller: str
    column: str
    scale: str | None
    base: int


@dataclass
class Part:
    name: str
    reading: Reading
    samples: list[str]
    # The file, if its name is all that names its sample.
    named_after: Path | None
    # For each sample: what its gaps mean, if that is known.
    gaps: list[str | None]
    labels: list[str]
    # For each row: sample and chrom (codes), start, end, count, value and ploidy.
    rows: dict[str, NDArray[Any]]


def read_part(source: Source, options: ReadOptions, audit: Audit) -> Part:
    columns = columns_of(source.table, options)
    table, caller = columns.table, columns.caller
    refuse_past_limit(len(table), "segments", table.name)
    base = next(b for b in (source.base, options.coordinate_base, columns.base) if b is not None)
    scale = options.value_scale or columns.scale
    chrom, labels = read_chromosomes(table, columns.chrom)
    start = read_positions(table, columns.start, audit) + (1 - base)
    sample, samples, named_after = _samples(columns, source.path, chrom, start, audit)
    if columns.end is None:
        end = _bin_ends(sample, chrom, start)
    else:
        end = start if columns.end == columns.start else read_positions(table, columns.end, audit)
    value = np.sum([table.numbers(column) for column in columns.values], axis=0)
    if caller.missing is not None:
        value[value == caller.missing] = np.nan
    count = np.full(len(table), 1.0 if columns.end in (None, columns.start) else np.nan)
    if columns.count is not None:
        count = table.numbers(columns.count, whole=True)
    unplaced = np.array([not label for label in labels], bool)[chrom] | np.isnan(start + end)
    unnamed = np.array([not name for name in samples], bool)[sample]
    spacer = unplaced & np.isnan(value)
    _check_rows(columns, unplaced & ~spacer, unnamed & ~spacer, end < start - (1 - base), count)
    empty = end < start
    audit.count("spacer_rows", spacer.sum(), "rows without a position or a value left out")
    audit.count("empty_segments", empty.sum(), "segments of no length left out")
    audit.count("position_zero", how_many(start == 0), "positions moved from 0 to 1")
    summary = _summary(source.path, caller, audit)
    if caller.offset and scale == "log2":
        value = value - _offset(table, caller.offset, summary, audit)
    ploidy = np.full(len(table), np.nan)
    if scale == "copies":
        ploidy[:] = _stated(table, "ploidy", summary)
        if caller.gaps == "neutral" and (status := table.find("status")) is not None:
            ploidy[:] = _ploidy_between_calls(table, status, value, chrom, labels)
    kept = slice(None) if not (spacer | empty).any() else ~(spacer | empty)
    rows = {"sample": sample, "chrom": chrom, "count": count, "value": value, "ploidy": ploidy}
    rows = {name: column[kept] for name, column in rows.items()}
    rows["start"], rows["end"] = (np.maximum(x[kept], 1).astype(np.int64) for x in (start, end))
    title = " + ".join(table.title(column) for column in columns.values)
    gaps = _gaps(table, options.gaps, caller, sample, len(samples))
    reading = Reading(caller.name, title, scale, base)
    return Part(table.name, reading, samples, named_after, gaps, labels, rows)


def _samples(
    columns: Columns, path: Path | None, chrom: Ints, start: Floats, audit: Audit
) -> tuple[NDArray[np.int32], list[str], Path | None]:
    table = columns.table
    if columns.sample is not None and len(table):
        return *table.labels(columns.sample), None
    codes = np.zeros(len(table), np.int32)
    for line in table.preamble:
        if read_group := re.match(r'"?@RG\b.*?[\t,;]"?SM:([^\t,;"]+)', line):
            return codes, [read_group[1].strip()], None
    if path is None and not len(table):
        return codes, [], None
    if (column := table.find(*SAMPLE_SOURCE, "name")) is not None:
        own, names = table.labels(column)
        if len(names) <= 1:
            # The files of one patient's samples are told apart by their names.
            are_samples = path is None
        else:
            are_samples = table.keys[column] != "name" or _are_profiles(own, chrom, start, columns)
        if are_samples:
            audit.understood["sample names"] = f"from the column {table.title(column)}"
            return own, names, None
    if path is None:
        raise InputError(
            f"{table.name} has no column of samples. {table.listing()} "
            "Name it with sample_column, or add one."
        )
    return codes, [split_name(path)[0]], path


def _are_profiles(name: Ints, chrom: Ints, start: Floats, columns: Columns) -> bool:
    """Whether names are samples', which recur and overlap, and not segments', genes' or calls'."""
    order = np.lexsort((start, chrom))
    end = start if columns.end is None else columns.table.numbers(columns.end, whole=True)
    # Neighbours in one profile may share a base or two.
    reach = np.fmax(end - 2, start)[order][:-1]
    overlaps = (np.diff(chrom[order]) == 0) & (start[order][1:] <= reach)
    between_names = overlaps & (np.diff(name[order]) != 0)
    return bool(2 * (name.max() + 1) <= len(name) and between_names.mean() > 0.1)


def _bin_ends(sample: Ints, chrom: Ints, start: Floats) -> Floats:
    """Bins have the usual width, or end before the next one."""
    order = np.lexsort((start, chrom, sample))
    steps = np.diff(start[order], append=np.nan)
    steps[:-1][(np.diff(chrom[order]) != 0) | (np.diff(sample[order]) != 0)] = np.nan
    steps[steps == 0] = np.nan
    known = np.sort(steps[~np.isnan(steps)])
    widths = np.empty(len(start))
    widths[order] = np.fmin(steps, known[(len(known) - 1) // 2] if len(known) else 1)
    return start + widths - 1


def _check_rows(
    columns: Columns, unplaced: Bools, unnamed: Bools, backwards: Bools, count: Floats
) -> None:
    table = columns.table
    delete = "Complete them, or delete rows that are not data."
    faults = [
        table.fault(unplaced, "a segment must have a chromosome, a start and an end", delete),
        table.fault(unnamed, "a segment must have a sample's name", delete),
        table.fault(
            backwards, "a segment must not end before it starts", "Correct them.", columns.end
        ),
        table.fault(
            (count < 0) | (count > np.floor(count)) | np.isinf(count),
            "the number of markers must be a whole number, 0 or more",
            "Check the order of the columns, or name them with --count-column and --value-column.",
            columns.count,
        ),
    ]
    if any(faults):
        raise InputError("\n".join(filter(None, faults)))


def _gaps(
    table: Table, given: str | None, caller: Caller, sample: Ints, n_samples: int
) -> list[str | None]:
    """The option, or else the column that `read_segments` writes, or else the caller's habit."""
    gaps = [given or caller.gaps] * n_samples
    if given is None and (column := table.find("gaps")) is not None:
        codes, meanings = table.labels(column)
        if {"missing", "neutral"}.issuperset(meanings):
            code_of = np.zeros(n_samples, int)
            code_of[sample] = codes
            return [meanings[code] for code in code_of] if meanings else gaps
    return gaps


def _summary(path: Path | None, caller: Caller, audit: Audit) -> Table | None:
    """The file of figures on the whole sample that some callers write beside its segments."""
    if path is None or caller.summary is None:
        return None
    beside = path.with_name(split_name(path)[0] + caller.summary)
    return read_table(beside, audit, "caller's summary") if beside.is_file() else None


def _stated(table: Table, name: str, summary: Table | None) -> Floats | float:
    """A figure on the sample, from a column or from the summary in either orientation."""
    if (column := table.find(name)) is not None:
        return table.numbers(column)
    if summary is None or not len(summary):
        return np.nan
    if (column := summary.find(name)) is not None:
        return float(summary.numbers(column)[0])
    rows = np.flatnonzero(summary.text(0) == name)[:1]
    cell = Table(summary.name, [name], [summary.columns[-1].take(rows)], decimal=summary.decimal)
    return cell.numbers(0)[0] if len(rows) else np.nan


def _offset(table: Table, name: str, summary: Table | None, audit: Audit) -> Floats:
    offset = _stated(table, name, summary)
    what = f"files without {name}, whose baseline rests on centring alone"
    audit.count("no_offset", int(np.isnan(offset).any()), what, [table.name])
    return np.nan_to_num(offset)


def _ploidy_between_calls(
    table: Table, status: int, copies: Floats, chrom: Ints, labels: list[str]
) -> float:
    """The one whole number that is below every gain and above every loss; else NaN."""
    codes, calls = table.labels(status)
    autosomal = np.array([label[-1:].isdigit() for label in labels], bool)[chrom]

    def called(*words: str) -> Floats:
        is_call = np.array([column_key(call) in words for call in calls], bool)[codes]
        return np.compress(is_call & autosomal & np.isfinite(copies), copies)

    neutral = called("neutral", "normal")
    lowest = max(
        called("loss").max(initial=1) + 1, neutral.min(initial=np.inf) if len(neutral) else 0
    )
    highest = min(called("gain").min(initial=np.inf) - 1, neutral.min(initial=np.inf))
    return float(lowest) if lowest == highest else np.nan
