"""Tables of markers, and lists of regions or markers to leave out."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from admire_bridge.cnv.read import column_names
from admire_bridge.cnv.read.measurements import MarkerList
from admire_bridge.genome.chromosomes import Chromosomes, loci
from admire_bridge.interop.ranges import frame_of, is_ranges
from admire_bridge.numeric.arrays import how_many, union
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.limits import refuse_past_limit
from admire_bridge.tables.cells import Cells
from admire_bridge.tables.coordinates import read_chromosomes, read_positions
from admire_bridge.tables.matrix import NAME_COLUMNS
from admire_bridge.tables.reader import Table, is_path, read_table

_KNOWN = (
    *column_names.CHROM,
    *column_names.POSITION,
    *column_names.START,
    *column_names.END,
    *NAME_COLUMNS,
)
_WIDE_START = ("Flanking Start", "wide_start", "Wide Region Start", "Flanking Region Start")
_WIDE_END = ("Flanking End", "wide_end", "Wide Region End", "Flanking Region End")


def names_in(table: Table, column: int) -> Cells:
    return pc.utf8_trim_whitespace(table.columns[column].cast(pa.string()))


def read_markers(source: object, audit: Audit) -> MarkerList:
    """Name, chromosome and position as in GISTIC; the last two alone; or intervals."""
    table, base = _read(source, audit, "markers")
    if not len(table):
        raise InputError(f"{table.name} holds no markers.")
    if table.width == 1 and not is_path(source):
        # Bare positions lie on one chromosome.
        table = Table(table.name, ["chrom", "pos"], [pa.repeat("1", len(table)), table.columns[0]])
    chrom = table.find(*column_names.CHROM)
    start = table.find(*column_names.POSITION, *column_names.START)
    end = None if table.find(*column_names.POSITION) is not None else table.find(*column_names.END)
    if chrom is None or start is None:
        if base == 0 and table.width >= 3:
            chrom, start, end = 0, 1, 2
        elif table.width >= 2 and chrom in (None, min(table.width, 3) - 2):
            chrom, start = min(table.width, 3) - 2, min(table.width, 3) - 1
        else:
            raise InputError(
                f"{table.name} must give each marker's chromosome and position. {table.listing()}"
            )
    return markers_in(table, chrom, start, end, base, audit)


def markers_in(
    table: Table, chrom: int, start: int, end: int | None, base: int, audit: Audit
) -> MarkerList:
    """The markers in some columns of a table. An interval's marker is at its middle."""
    refuse_past_limit(len(table), "markers", table.name)
    codes, labels = read_chromosomes(table, chrom)
    positions = read_positions(table, start, audit) + (1 - base)
    if end is not None:
        positions = (positions + read_positions(table, end, audit)) // 2
    unplaced = np.isnan(positions) | np.array([not label for label in labels], bool)[codes]
    audit.count("position_zero", how_many(positions == 0), "positions moved from 0 to 1")
    placed = np.where(unplaced, 0, np.maximum(positions, 1)).astype(np.int64)
    naming = table.find(*NAME_COLUMNS)
    if naming is None:
        others = [column for column in range(table.width) if column not in (chrom, start, end)]
        naming = next((c for c in others[:1] if table.width <= 4 or not table.is_numeric(c)), None)
    return MarkerList(labels, codes, placed, None if naming is None else names_in(table, naming))


def read_exclusions(
    source: object, chromosomes: Chromosomes, markers: MarkerList | None, audit: Audit
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first and last loci of the regions to leave out, as a `union`."""
    table, base = _read(source, audit, "exclusions")
    chrom = table.find(*column_names.CHROM)
    start = table.find(*_WIDE_START, *column_names.START, *column_names.POSITION)
    end = table.find(*_WIDE_END, *column_names.END, *column_names.POSITION)
    if not len(table):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    if chrom is None or start is None or end is None:
        if base == 1 and table.width >= 6 and all(map(table.is_numeric, range(2, 6))):
            chrom, start, end = 1, 4, 5  # GISTIC's layout, of which the wide pair counts
        elif table.width >= 3 and table.is_numeric(1) and table.is_numeric(2):
            chrom, start, end, base = 0, 1, 2, 0
            if _are_marker_names(table, markers):
                return _named_markers(table, chromosomes, markers, audit)
        else:
            return _named_markers(table, chromosomes, markers, audit)
    codes, labels = read_chromosomes(table, chrom)
    first = read_positions(table, start, audit) + (1 - base)
    last = read_positions(table, end, audit)
    rule = "a region must have a start, and an end that is not before it"
    table.refuse(~(first <= last + (1 - base)), rule, "Correct them.", end)
    numbers = chromosomes.numbers(labels)[codes]
    usable = (numbers >= 0) & (first <= last)
    if len(table) > 100 and len(labels) == len(table) and not usable.any():
        raise InputError(f"{table.name} names no chromosome of the cohort in {table.title(chrom)}.")
    what = "regions to exclude that are empty or on none of the cohort's chromosomes"
    audit.count("idle_exclusions", how_many(~usable), what)
    return union(*(loci(numbers[usable], side[usable].astype(np.int64)) for side in (first, last)))


def _are_marker_names(table: Table, markers: MarkerList | None) -> bool:
    """Whether rows of a markers file stand where BED's would: chromosomes repeat, names do not."""
    if markers is None or markers.names is None or table.header is not None:
        return False
    names = names_in(table, 0)
    known = pc.sum(pc.is_in(names, markers.names), min_count=0).as_py()
    return 2 * known > len(names) and names[0].as_py() not in markers.labels


def _named_markers(
    table: Table, chromosomes: Chromosomes, markers: MarkerList | None, audit: Audit
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    if markers is None or markers.names is None:
        raise InputError(
            f"{table.name} lists markers by name, but no markers have names. Give --markers, "
            "or regions (chromosome, start, end)."
        )
    columns = [pc.unique(names_in(table, column)) for column in range(min(table.width, 3))]
    known = markers.names
    names = max(columns, key=lambda names: how_many(np.asarray(pc.is_in(known, names))))
    listed = np.asarray(pc.is_in(markers.names, names))
    if not listed.any():
        raise InputError(
            f"{table.name} must list regions or markers, but none of its names, such as "
            f"{names[0].as_py()!r}, is a marker. Use the list that goes with the markers."
        )
    unknown = len(names) - len(pc.unique(markers.names.filter(pa.array(listed))))
    audit.count("unknown_exclusions", unknown, "names to exclude that are not markers")
    places = markers.loci(chromosomes)[listed]
    return union(places[places >= 0], places[places >= 0])


def _read(source: object, audit: Audit, role: str) -> tuple[Table, int]:
    """The table, and the coordinate of a chromosome's first base in it."""
    if is_ranges(source):
        return read_table(frame_of(source), audit, role), 0
    if isinstance(source, dict):
        source = pd.DataFrame(source)
    if (
        isinstance(source, Iterable)
        and not is_path(source)
        and not isinstance(source, pd.DataFrame)
    ):
        frame = pd.DataFrame(source if isinstance(source, np.ndarray) else list(source))
        return replace(read_table(frame, audit, role), header=None), 1
    table = read_table(source, audit, role, known=_KNOWN, header=None)
    return table, 0 if is_bed(table) else 1


def is_bed(table: Table) -> bool:
    name = table.name.casefold().removesuffix(".gz")
    return name.endswith((".bed", ".bedgraph")) or "chromstart" in table.keys
