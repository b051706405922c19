"""Sets of markers, as sorted and disjoint rows of (start, stop) indices."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from admire_bridge.numeric.arrays import bases_within
from admire_bridge.numeric.types import Bools, Ints

Intervals = NDArray[np.int64]


def intervals(pairs: ArrayLike) -> Intervals:
    return np.array(pairs, np.int64).reshape(-1, 2)


def size(rows: Intervals) -> int:
    return int((rows[:, 1] - rows[:, 0]).sum())


def span(rows: Intervals) -> int:
    """The markers from the first of the set to its last."""
    return int(np.ptp(rows)) if len(rows) else 0


def clipped(rows: Intervals, start: int, stop: int) -> Intervals:
    """The part of the set within start:stop."""
    inside = np.clip(rows, start, stop)
    return inside[inside[:, 0] < inside[:, 1]]


def stretches(flags: Bools, offset: int = 0) -> Intervals:
    """The maximal stretches in which `flags` is true; its first entry is marker `offset`."""
    padded = np.concatenate(([False], flags, [False]))
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2) + offset


def shared_with(start: Ints, stop: Ints, rows: Intervals) -> Ints:
    """How many of the markers of each start:stop are in the set."""
    return bases_within(start, stop - 1, rows[:, 0], rows[:, 1] - 1)
