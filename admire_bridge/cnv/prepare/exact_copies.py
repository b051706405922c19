"""Samples with equal values: copies if those are measurements, but not if they are calls."""

from collections.abc import Callable, Iterable
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from admire_bridge.numeric.types import Floats, Ints

# So many different values are measurements, whatever they are.
_MANY_VALUES = 10
# The share of the copies found that may be coincidences.
_COINCIDENCES = 0.01
# The range over which the measurements of an unaltered segment spread, in log2.
_SPREAD = 0.1
_MOST_DECIMALS = 5
_CALLS = np.log2(np.arange(1, 13) / np.array([[2], [3], [4]])).ravel()


def equal_rows(rows: Iterable[Floats | Ints]) -> list[list[int]]:
    groups: dict[bytes, list[int]] = {}
    for place, row in enumerate(rows):
        groups.setdefault(sha256(row.tobytes()).digest(), []).append(place)
    return [group for group in groups.values() if len(group) > 1]


def exact_copies(
    values: Floats, groups: list[list[int]], carriers: Callable[[float], int], n_samples: int
) -> set[tuple[int, int]]:
    """The pairs of copies within groups of equal rows.

    `carriers` says how many of the cohort's `n_samples` have a value anywhere.
    """
    possible_pairs = len(values) * (len(values) - 1) / 2
    copies = []
    for group in groups:
        row = values[group[0]]
        levels, uses = np.unique(row[~np.isnan(row)], return_counts=True)
        if len(levels) < _MANY_VALUES:
            arbitrary, step = _arbitrary(levels)
            is_flat = len(levels) < 3 or 2 * uses.max() >= uses.sum()
            if not len(arbitrary) or (is_flat and len(group) > 2):
                continue  # an event planted in many samples
            # A value is no coincidence to the extent that it has digits, and others lack it.
            elsewhere = np.array([carriers(level) for level in arbitrary]) - len(group)
            chances = np.maximum(
                step / np.maximum(np.abs(arbitrary), _SPREAD), elsewhere / n_samples
            )
            if chances.prod() * possible_pairs > _COINCIDENCES * len(groups):
                continue
        copies.append(group)
    if 2 * len(copies) > len(groups):
        # Where equal rows are mostly copies, so are those that happen to have round values.
        most = max(map(len, copies))
        copies = [group for group in groups if len(group) <= most]
    return {(group[0], other) for group in copies for other in group[1:]}


def _arbitrary(levels: Floats) -> tuple[Floats, float]:
    """The levels that are neither round nor whole copies, and the step that all are rounded to."""

    def are_multiples(step: float) -> NDArray[np.bool_]:
        return np.abs(levels - step * np.round(levels / step)) < 1e-6

    steps = 10.0 ** -np.arange(2, _MOST_DECIMALS + 1)
    step = next((step for step in steps if are_multiples(step).all()), steps[-1])
    are_calls = (np.abs(levels[:, None] - _CALLS) <= step / 2 + 1e-6).any(axis=1)
    return levels[~(are_multiples(0.05) | are_calls)], float(step)
