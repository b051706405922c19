"""The table behind scores.gistic: how often and how far each stretch is gained or lost."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from admire_bridge.cnv.annotate.regions import markers_within
from admire_bridge.cnv.core.aggregate import aggregates_of
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.folders.number_rows import Rows
from admire_bridge.genome.builds import numbered_sex_chromosomes
from admire_bridge.genome.names import bare_name
from admire_bridge.gistic.vocabulary import NOISE, SIDES, as_cell, copy_change
from admire_bridge.numeric.arrays import starts_run
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.parallel import Mapper

# GISTIC's default. Without a cap a single amplicon would dwarf the rest of the plot.
_CAP = 1.5
DECIMALS = 6


def score_rows(
    cohort: Cohort, events: pd.DataFrame, genome: str | None, mapper: Mapper
) -> Iterator[tuple[pa.Array, Rows]]:
    """For gains, then losses: a row for each run of markers with the same figures.

    The first two of the SCORE_COLUMNS are the rows' labels, and the others their numbers.
    """
    markers = cohort.markers
    number_of = {name: n for n, name in numbered_sex_chromosomes(genome or "").items()}
    chromosomes = [as_cell(number_of.get(c, c)) for c in map(bare_name, markers.chromosomes)]
    measured, *totals = aggregates_of(_alterations, cohort.profiles, mapper)
    measured = np.maximum(measured, 1)
    for (direction, side), altered, size in zip(
        SIDES.items(), totals[::2], totals[1::2], strict=True
    ):
        size = np.where(altered > 0, size, 0)
        log_q = _log_q(markers, events[events["direction"] == direction])
        figures = [log_q, size / measured, size / np.maximum(altered, 1), altered / measured]
        is_first = np.logical_or.reduce([starts_run(figure) for figure in figures])
        is_first[markers.bounds[:-1]] = True
        first = np.flatnonzero(is_first)
        labels = pa.array([f"{side.short}\t{name}" for name in chromosomes])
        own = labels.take(markers.bounds.searchsorted(first, side="right") - 1)
        yield own, partial(_numbers, markers, np.append(first, len(markers)), figures)


def _alterations(log2: Floats) -> Iterator[Floats | Bools]:
    """Whether each value is measured; and for each side, whether it is altered and by how much."""
    changes = copy_change(np.clip(log2, -_CAP, _CAP))
    yield ~(missing := np.isnan(changes))
    changes[missing] = 0
    for side in SIDES.values():
        sizes = side.sign * changes
        yield (is_altered := sizes > NOISE)
        yield np.multiply(sizes, is_altered, out=sizes)


def _numbers(markers: Markers, bounds: Ints, figures: list[Floats], block: slice) -> Floats:
    first, last = bounds[:-1][block], bounds[1:][block] - 1
    rounded = [figure[first].round(DECIMALS) for figure in figures]
    return np.column_stack([markers.positions[first], markers.positions[last], *rounded])


def _log_q(markers: Markers, events: pd.DataFrame) -> NDArray[np.float64]:
    """At each marker, -log10 of the least q-value of the ranges there; 0 outside them."""
    log_q = np.zeros(len(markers))
    for first, stop, q in zip(*markers_within(events, markers), events["q_value"], strict=True):
        log_q[first:stop] = np.maximum(log_q[first:stop], abs(np.log10(q)))
    return log_q
