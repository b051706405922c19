"""Operations on arrays of positions and of grouped values."""

from typing import TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from admire_bridge.numeric.types import Bools, Floats, Ints

Number = TypeVar("Number", bound=np.number)

# Shorter rows are quickest to sort all at once.
_LONG_ROW = 4096


def how_many(mask: Bools) -> int:
    return int(np.count_nonzero(mask))


def distinct(values: NDArray[Number]) -> NDArray[Number]:
    """Like np.unique, which is several times slower on millions of integers."""
    ordered = np.sort(values)
    return ordered[starts_run(ordered)]


def starts_run(values: NDArray[np.generic]) -> NDArray[np.bool_]:
    """Whether each value differs from the one before it."""
    differs = np.ones(len(values), bool)
    differs[1:] = values[1:] != values[:-1]
    return differs


def in_rows(values: NDArray[np.generic], rows: Ints, length: int) -> NDArray[np.float64]:
    """A column or a matrix with the values in the given rows, and NaN in the others."""
    whole = np.full((length, *values.shape[1:]), np.nan)
    whole[rows] = values
    return whole


def union(start: NDArray[Number], end: NDArray[Number]) -> tuple[NDArray[Number], NDArray[Number]]:
    """Closed intervals, merged where they overlap or touch, in order."""
    start, end = np.sort(start), np.sort(end)
    apart = np.ones(len(start) + 1, bool)
    apart[1:-1] = start[1:] > end[:-1] + 1
    return start[apart[:-1]], end[apart[1:]]


def bases_up_to(points: Ints, start: Ints, end: Ints) -> NDArray[np.int64]:
    """How many bases of a `union` lie at or before each point."""
    begun = np.searchsorted(start, points, side="right")
    total = np.append(0, np.cumsum(end - start + 1))
    bases: NDArray[np.int64] = total[begun] - np.maximum(np.append(0, end)[begun] - points, 0)
    return bases


def bases_within(first: Ints, last: Ints, start: Ints, end: Ints) -> NDArray[np.int64]:
    """How many bases of a `union` lie in each closed interval from first to last."""
    return bases_up_to(last, start, end) - bases_up_to(first - 1, start, end)


def group_means(values: Floats, groups: Ints) -> Floats:
    """From rows x columns to rows x groups of columns, over the values that are not NaN."""
    order = np.argsort(groups, kind="stable")
    firsts = np.unique(groups[order], return_index=True)[1]
    total, count = (
        np.add.reduceat(own[:, order], firsts, axis=1, dtype=float)
        for own in (np.nan_to_num(values), ~np.isnan(values))
    )
    means: Floats = total / np.where(count > 0, count, np.nan)
    return means


def weighted_medians(
    group: Ints, values: Floats, weights: Ints, n_groups: int
) -> NDArray[np.float64]:
    """Each group's median, for whole weights above 0; NaN for a group without values."""
    medians = np.full(n_groups, np.nan)
    if not len(values):
        return medians
    # One sort by a combined key is far quicker than lexsort.
    order = np.argsort(group + np.arctan(values) / 4)
    total = np.bincount(group, weights, n_groups)
    middle = (np.cumsum(total) - total / 2)[total > 0]
    cumulative = np.cumsum(weights[order], dtype=float)
    lower, upper = (order[np.searchsorted(cumulative, middle, side)] for side in ("left", "right"))
    medians[total > 0] = (values[lower] + values[upper]) / 2
    return medians


def medians_in_place(rows: Floats, dtype: DTypeLike | None = None) -> Floats:
    """The median of each row's values that are not NaN. It reorders the rows."""
    if rows.shape[1] < _LONG_ROW:
        rows.sort(axis=1)
        present = np.count_nonzero(rows == rows, axis=1)
    else:
        present = np.array([how_many(row == row) for row in rows])
        for row, n in zip(rows, present.tolist(), strict=True):
            row.partition(n // 2)
            row[(n - 1) // 2] = row[: max((n + 1) // 2, 1)].max()
    each = np.arange(len(rows))
    medians: Floats = (
        np.add(rows[each, (present - 1) // 2], rows[each, present // 2], dtype=dtype) / 2
    )
    return medians
