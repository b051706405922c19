"""One caller's table as arrays, with its values still on the caller's scale."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.copies import whole
from admire_bridge.cnv.read.callers.caller import Caller
from admire_bridge.cnv.read.measurements import Stated
from admire_bridge.cnv.read.options import InputOptions
from admire_bridge.cnv.read.recognition import Columns, Terms, allele_columns, columns_of
from admire_bridge.cnv.read.source_files import Source
from admire_bridge.cnv.read.summaries import Summary
from admire_bridge.cnv.read.table_samples import Samples, samples_of
from admire_bridge.numeric.arrays import how_many
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.limits import refuse_past_limit
from admire_bridge.tables.coordinates import read_chromosomes, read_positions
from admire_bridge.tables.layout import column_key
from admire_bridge.tables.missing import MISSING
from admire_bridge.tables.reader import Table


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
    # For each sample.
    stated: list[Stated]
    labels: list[str]
    # For each row: sample and chrom (codes), start, end, count, value and, with alleles, copies.
    rows: dict[str, NDArray[Any]]


def read_part(source: Source, options: InputOptions, audit: Audit) -> Part:
    columns = columns_of(source.table, options)
    table, caller = columns.table, columns.caller
    refuse_past_limit(len(table), "segments", table.name)
    if columns.guessed:
        roles = (f"{role} from {table.title(column)}" for role, column in columns.guessed.items())
        audit.understood["columns"] = f"told by their contents: {', '.join(roles)}"
    base = next(b for b in (source.base, options.coordinate_base, columns.base) if b is not None)
    scale = options.value_scale or columns.scale
    chrom, labels = read_chromosomes(table, columns.chrom)
    start = read_positions(table, columns.start, audit) + (1 - base)
    samples = samples_of(columns, source.path, chrom, start, options, audit)
    sample = samples.codes
    if columns.end is None:
        end = _bin_ends(sample, chrom, start)
    else:
        end = start if columns.end == columns.start else read_positions(table, columns.end, audit)
    value = _values(columns, columns.values)
    count = np.full(len(table), 1.0 if columns.end in (None, columns.start) else np.nan)
    if columns.count is not None:
        count = table.numbers(columns.count, whole=True)
    unplaced = np.array([not label for label in labels], bool)[chrom] | np.isnan(start + end)
    unnamed = np.array([not name for name in samples.names], bool)[sample]
    spacer = unplaced & np.isnan(value)
    _check_rows(columns, unplaced & ~spacer, unnamed & ~spacer, end < start - (1 - base), count)
    empty = end < start
    audit.count("spacer_rows", spacer.sum(), "rows without a position or a value left out")
    audit.count("empty_segments", empty.sum(), "segments of no length left out")
    audit.count("position_zero", how_many(start == 0), "positions moved from 0 to 1")

    summary = Summary(table, source.path, caller, audit)
    if caller.offset and scale == "log2":
        offset = summary.figure((caller.offset,), sample, samples.names)
        what = f"files without {caller.offset}, whose baseline rests on centring alone"
        audit.count("no_offset", int(np.isnan(offset).any()), what, [table.name])
        value = value - np.nan_to_num(offset)[sample]
    gaps = _gaps(table, options.gaps, caller, samples)
    purity, ploidy = (
        summary.figure(n, sample, samples.names) for n in (caller.purity, caller.ploidy)
    )
    if scale == "copies" and caller.neutral_call:
        ploidy[np.array(gaps, object) == "neutral"] = 2
    elif scale == "copies" and caller.gaps == "neutral" and np.isnan(ploidy).all():
        ploidy[:] = _ploidy_between_calls(table, value, chrom, labels)
    patients = samples.patients or [None] * len(gaps)
    stated = [
        Stated(*figures, is_normal=source.is_normal)
        for figures in zip(gaps, patients, purity.tolist(), ploidy.tolist(), strict=True)
    ]

    kept = slice(None) if not (spacer | empty).any() else ~(spacer | empty)
    rows = {"sample": sample, "chrom": chrom, "count": count, "value": value}
    if alleles := allele_columns(table, caller):
        rows["copies"] = _copies(*(_values(columns, terms) for terms in alleles))
    rows = {name: column[kept] for name, column in rows.items()}
    rows["start"], rows["end"] = (np.maximum(x[kept], 1).astype(np.int64) for x in (start, end))
    title = " + ".join(" x ".join(map(table.title, factors)) for factors in columns.values)
    reading = Reading(caller.name, title, scale, base)
    return Part(table.name, reading, samples.names, samples.named_after, stated, labels, rows)


def _copies(total: Floats, allele: Floats) -> Floats:
    """Rows of the total and the minor copies. A fit can fall a little below zero."""
    total = np.where(np.isfinite(total), total, np.nan).clip(0)
    minor = np.minimum(allele, total - allele).clip(0)
    if not np.isnan(allele).all():
        # Callers leave the alleles of a single copy open for want of heterozygous sites.
        minor[np.isnan(minor) & (whole(total) <= 1)] = 0
    return np.column_stack((total, minor))


def _values(columns: Columns, terms: Terms) -> Floats:
    table = columns.table
    value = np.full(len(table), 0.0 if terms else np.nan)
    for place, factors in enumerate(terms):
        term = np.prod([table.numbers(column) for column in factors], axis=0)
        # A segment with a single clone has nothing in the columns of the second.
        value = value + (np.nan_to_num(term) if place and len(factors) > 1 else term)
    if columns.caller.missing is not None:
        value[value == columns.caller.missing] = np.nan
    return value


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


def _gaps(table: Table, given: str | None, caller: Caller, samples: Samples) -> list[str | None]:
    """The option, or else the column that `read_segments` writes, or else the caller's habit."""
    gaps = [given or caller.gaps] * len(samples.names)
    if given is not None:
        return gaps
    if (column := table.find("gaps")) is not None:
        codes, meanings = table.labels(column)
        if meanings and {"missing", "neutral"}.issuperset(meanings):
            code_of = np.zeros(len(gaps), int)
            code_of[samples.codes] = codes
            return [meanings[code] for code in code_of]
    if caller.neutral_call is None or (column := table.find(caller.neutral_call[0])) is None:
        return gaps
    calls = table.labels(column)[1]
    # A caller can leave the column empty, as cn.mops does before it has computed copies.
    are_calls = all(call.isascii() and call.isalnum() and call not in MISSING for call in calls)
    return ["neutral"] * len(gaps) if are_calls and caller.neutral_call[1] not in calls else gaps


def _ploidy_between_calls(table: Table, copies: Floats, chrom: Ints, labels: list[str]) -> float:
    """The one whole number that is below every gain and above every loss; else NaN."""
    if (status := table.find("status")) is None:
        return np.nan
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
