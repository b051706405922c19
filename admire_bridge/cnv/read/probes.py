"""Unsegmented matrices, with a row for each probe and a column for each sample."""

import warnings
from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from admire_bridge.cnv.read import column_names, scales
from admire_bridge.cnv.read.measurements import MarkerList, Probes
from admire_bridge.cnv.read.options import SCALES, ReadOptions
from admire_bridge.cnv.read.probe_columns import annotation_columns, refuse_other_levels
from admire_bridge.cnv.read.regions import is_bed, markers_in, names_in
from admire_bridge.cnv.read.selection import Annotations, Described, select_samples
from admire_bridge.cnv.read.source_files import Source
from admire_bridge.genome.chromosomes import POSITION_BITS, identify_chromosomes
from admire_bridge.numeric.arrays import how_many, starts_run
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime import scratch
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule, first_few
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.tables.arrays import StoredArray, copy_transposed
from admire_bridge.tables.coordinates import chosen_column
from admire_bridge.tables.matrix import NAME_COLUMNS, refuse_repeated, sample_columns
from admire_bridge.tables.reader import Table, read_list
from admire_bridge.tables.sample_names import SAMPLE_COLUMNS

# Gives some rows of some samples, as a new samples x rows array.
ValueReader = Callable[[list[int], NDArray[np.int64], Mapper], NDArray[np.float32]]

_VALUES_JUDGED = 20_000
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


class ProbeMatrix(NamedTuple):
    """A matrix whose rows and columns are known, and whose values are still to be read."""

    names: list[str]
    markers: MarkerList
    read: ValueReader


def matrix_of_array(
    array: StoredArray, markers: MarkerList | None, sample_names: object, audit: Audit, reused: bool
) -> ProbeMatrix:
    """An array that is `reused` for many cohorts is read once, whole."""
    if len(array.shape) != 2 or array.dtype.kind not in "fiu" or 0 in array.shape:
        raise InputError(
            f"An array must hold numbers, probes x samples; this is {array.dtype} {array.shape}."
        )
    if markers is None:
        raise InputError("An array needs markers: the chromosome and position of each row.")
    _refuse_other_length(array.shape[0], markers)

    whole: list[NDArray[np.float32]] = []

    def transposed(columns: list[int], mapper: Mapper) -> NDArray[np.float32]:
        values = scratch.empty((len(columns), array.shape[0]), np.float32)
        copy_transposed(array, columns, values, mapper)
        return values

    def read(samples: list[int], rows: NDArray[np.int64], mapper: Mapper) -> NDArray[np.float32]:
        if reused:
            whole[:] = whole or [transposed(list(range(array.shape[1])), mapper)]
            return scratch.taken(whole[0], np.array(samples), rows, mapper)
        values = transposed(samples, mapper)
        if np.array_equal(rows, np.arange(array.shape[0])):
            return values
        return scratch.taken(values, np.arange(len(samples)), rows, mapper)

    return ProbeMatrix(_column_names(array.shape[1], sample_names, audit), markers, read)


def _column_names(n_columns: int, source: object, audit: Audit) -> list[str]:
    if source is None:
        return [f"sample_{number + 1}" for number in range(n_columns)]
    if isinstance(source, Set):
        raise InputError("The sample names must be in the columns' order, which a set lacks.")
    table = read_list(source, audit, "sample names", SAMPLE_COLUMNS)
    column = table.find(*SAMPLE_COLUMNS)
    if column is None:  # R and pandas write row numbers first
        counting = [str(number) for number in range(len(table) + 1)]
        is_numbered = table.width > 1 and list(table.text(0)) in (counting[:-1], counting[1:])
        column = int(is_numbered)
    names = [name for name in table.text(column) if name] if len(table) else []
    refuse_repeated(names, table.name)
    if not len(names) == len(table) == n_columns:
        raise InputError(
            f"The array has {n_columns:,} columns, but --sample-names has {len(names):,} names "
            f"({first_few(names)}) in {len(table):,} rows. List each column's sample, in order, "
            "without a header or under the header sample."
        )
    return names


def matrix_of_tables(
    sources: Sequence[Source], markers: MarkerList | None, options: ReadOptions, audit: Audit
) -> ProbeMatrix:
    """One matrix, or several with the same rows."""
    names: list[str] = []
    columns: list[tuple[Table, int]] = []
    lists = []
    for source in sources:
        rows, taken = _rows_of(source, markers, options, audit)
        lists.append(rows)
        if not _are_same(rows, lists[0]):
            raise InputError(
                f"{source.table.name} must have the same probes in the same order as "
                f"{sources[0].table.name}. Merge them into one matrix."
            )
        own, samples = sample_columns(source.table, taken, audit, annotation_columns(source.table))
        columns += [(source.table, column) for column in own]
        names += samples
    refuse_repeated(names, "The matrices")

    def read(samples: list[int], rows: NDArray[np.int64], _: Mapper) -> NDArray[np.float32]:
        values = scratch.empty((len(samples), len(rows)), np.float32)
        for into, sample in zip(scratch.rows_in_turn(values), samples, strict=True):
            table, column = columns[sample]
            with np.errstate(over="ignore"):
                into[:] = table.numbers(column)[rows]
        return values

    return ProbeMatrix(names, lists[0], read)


def _are_same(one: MarkerList, other: MarkerList) -> bool:
    return np.array_equal(one.positions, other.positions) and np.array_equal(one.codes, other.codes)


def _refuse_other_length(n_rows: int, markers: MarkerList) -> None:
    if n_rows != len(markers.positions):
        raise InputError(
            f"The matrix has {n_rows:,} rows, but there are {len(markers.positions):,} markers. "
            "It must have a row for each marker and a column for each sample."
        )


def _rows_of(
    source: Source, markers: MarkerList | None, options: ReadOptions, audit: Audit
) -> tuple[MarkerList, set[int | None]]:
    """Where a matrix's rows lie, and the columns that say so."""
    table = source.table
    if not len(table):
        raise InputError(f"{table.name} has no rows.")
    chrom = chosen_column(table, options.chrom_column, column_names.CHROM)
    start = chosen_column(table, options.start_column, column_names.POSITION + column_names.START)
    if chrom is not None and start is not None:
        is_point = start == table.find(*column_names.POSITION)
        end = chosen_column(table, options.end_column, () if is_point else column_names.END)
        bases = (source.base, options.coordinate_base, 0 if is_bed(table) else 1)
        base = next(base for base in bases if base is not None)
        if markers is not None:
            audit.understood["markers"] = "the matrix's own positions, not those of --markers"
        # Row numbers, as R and pandas write them, are no sample.
        numbering = 0 if table.keys[0] in ("", "unnamed0") else None
        taken = {chrom, start, end, numbering, table.find(*NAME_COLUMNS)}
        return markers_in(table, chrom, start, end, base, audit), taken
    if markers is None:
        raise InputError(
            f"{table.name}: a matrix needs each row's chromosome and position. {table.listing()} "
            "Name them with --chrom-column and --start-column, or give --markers."
        )
    naming = table.find(*NAME_COLUMNS) if table.is_numeric(0) and table.keys[0] else 0
    if naming is None or markers.names is None:
        _refuse_other_length(len(table), markers)
        return markers, {naming}
    names = names_in(table, naming)
    found = np.asarray(pc.fill_null(pc.index_in(names, markers.names), -1))
    if 2 * how_many(found < 0) > len(found):
        fix = "Give the --markers that go with this matrix."
        table.refuse(found < 0, "a probe must be one of the markers", fix, naming)
    positions = np.where(found < 0, 0, markers.positions[found])
    return replace(markers, codes=markers.codes[found], positions=positions, names=names), {naming}


def read_probes(
    matrix: ProbeMatrix, options: ReadOptions, audit: Audit, mapper: Mapper
) -> tuple[Probes, Annotations]:
    names, markers, read = matrix
    chosen, annotations = select_samples(Described(names), options, audit)
    samples = tuple(names[sample] for sample in chosen)
    placed = markers.positions > 0
    audit.count("unplaced_probes", how_many(~placed), "probes without a position left out")
    chromosomes, _ = identify_chromosomes(
        markers.labels,
        markers.codes[placed],
        markers.positions[placed],
        options.genome,
        audit,
        are_probes=True,
    )
    loci = markers.loci(chromosomes)
    rows = np.argsort(loci, kind="stable")[how_many(loci < 0) :]
    probes = Probes(samples, chromosomes, loci[rows], read(chosen, rows, mapper), markers)
    _order_ties(probes, rows)
    _to_log2(probes, annotations.ploidies(samples, options.ploidy), options.value_scale, audit)
    return probes, annotations


def _order_ties(probes: Probes, rows: Ints) -> None:
    """Order the probes of one position by name, or else by a hash of their values."""
    repeats = ~starts_run(probes.loci)
    tied = np.flatnonzero(repeats | np.roll(repeats, -1))
    if not len(tied):
        return
    digest = np.zeros(len(tied), np.uint64)
    for row in scratch.rows_in_turn(probes.values):
        digest = (digest + np.nan_to_num(row[tied], nan=np.inf).view(np.uint32)) * _HASH_FACTOR
    rank = np.zeros(len(tied))
    if probes.named is not None and probes.named.names is not None:
        rank = np.asarray(pc.rank(probes.named.names.take(rows[tied]), tiebreaker="dense"))
    order = tied[np.lexsort((digest, rank, probes.loci[tied]))]
    for row in scratch.rows_in_turn(probes.values):
        row[tied] = row[order]


def _to_log2(probes: Probes, ploidies: Floats, scale: str | None, audit: Audit) -> None:
    values, is_stated = probes.values, scale is not None
    judged = scratch.columns_of(values, np.s_[:: max(1, values.size // _VALUES_JUDGED)])
    judged = judged[np.isfinite(judged)]
    if scale not in ("log2", "log10"):
        scale = scales.settled_scale(judged, np.ones(len(judged)), scale or "log2", "the matrix")
    audit.understood["format"] = f"matrix, {SCALES[scale]}"
    autosomal = probes.chromosomes.is_autosome(probes.loci >> POSITION_BITS)
    missing, odd = 0, []
    for name, row, ploidy in zip(
        probes.samples, scratch.rows_in_turn(values), ploidies, strict=True
    ):
        missing += how_many(np.isnan(row))
        if scale == "log2" and not (np.abs(row) > scales.LARGEST_LOG_RATIO).any():
            continue
        scales.without_infinities(row, audit)
        if scale == "copies" and np.isnan(ploidy):
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                ploidy = np.nanmedian(row[autosomal] if autosomal.any() else row)
            if ploidy <= 0:
                raise InputError(f"{name} has a median of no copies. Give --ploidy.")
        row[:] = scales.as_log2(row, scale, ploidy if scale == "copies" else 1.0, audit)
        if (np.abs(row) > scales.LARGEST_LOG_RATIO).any():
            odd.append(name)
    audit.count("missing_values", missing, "values missing")
    if odd:
        rule = f"A log ratio must lie within {scales.LARGEST_LOG_RATIO} of 0"
        fix = "Write NA for a missing value, and remove columns that are not samples."
        raise InputError(broken_rule(rule, odd, fix, "sample"))
    refuse_other_levels(probes, autosomal, is_stated)
