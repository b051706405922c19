"""The test of a place that was chosen before the cohort was seen.

Each patient has a score there. Under the null, the place is for that patient like any other of its
size on the chromosome, so the sum of the scores is a sum of independent draws, one from each
patient's own scores along it. A broad region is set against the whole genome instead.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.restriction import sample_means
from admire_bridge.numeric.arrays import group_means, medians_in_place
from admire_bridge.numeric.exact_sums import upper_tail
from admire_bridge.numeric.types import Floats, Ints

# A score is the root of the change, since that more patients have it says more than that a few
# have much of it. It is counted in whole steps, up to the root of the usual cap of 1.5.
_STEP, _HIGHEST_SCORE = 0.05, 25
_PLACES = 500
_BIN_BASES = 500_000
# Bins to either side. A change scores against each of these surroundings that it is shorter than.
_REACHES = (5, 20, 60)
_POINTS_A_SIDE = 10


class Place(NamedTuple):
    first: int
    stop: int
    sign: int
    is_broad: bool


class Outcome(NamedTuple):
    # The sum of the scores over its mean under the null.
    enrichment: float
    p_value: float


def outcomes_on_chromosome(cohort: Cohort, places: Sequence[Place]) -> list[Outcome]:
    """At a focal place, what counts is the change beyond the neutral level and the surroundings."""
    markers, outcomes = cohort.markers, []
    low, high = markers.by_chromosome[markers.chromosome_of(places[0].first)]
    edges = low + np.unique(markers.positions[low:high] // _BIN_BASES, return_index=True)[1]
    means = sample_means(cohort.profiles, edges, np.append(edges[1:], high)).astype(np.float32)
    for first, stop, sign, is_broad in places:
        starts = _starts(first, stop, *((0, len(markers)) if is_broad else (low, high)))
        changes = sign * _levels(cohort, starts, stop - first)
        if not is_broad:
            bins = edges.searchsorted(starts + (stop - first) // 2, "right") - 1
            beyond = (changes - np.fmax(sign * _around(means, bins, r), 0) for r in _REACHES)
            changes = np.mean([own.clip(0) for own in beyond], axis=0)
        outcomes.append(_tested(group_means(changes, cohort.patients)))
    return outcomes


def _tested(changes: Floats) -> Outcome:
    """`changes` is places x patients, with the true place first."""
    changes = changes[:, ~np.isnan(changes[0])]
    if not (n := changes.shape[1]):
        return Outcome(np.nan, np.nan)
    place, patient = np.nonzero(~np.isnan(changes))
    roots = np.sqrt(changes[place, patient].clip(0))
    scores, size = (roots / _STEP).clip(0, _HIGHEST_SCORE).astype(np.int64), _HIGHEST_SCORE + 1
    counts = np.bincount(patient * size + scores, minlength=n * size).reshape(n, size)
    masses, total = counts / counts.sum(axis=1, keepdims=True), int(scores[:n].sum())
    expected = float((masses @ np.arange(size)).sum())
    return Outcome(total / expected if expected else np.nan, upper_tail(masses, total))


def _levels(cohort: Cohort, starts: Ints, width: int) -> Floats:
    order = np.argsort(starts)
    means = sample_means(cohort.profiles, starts[order], starts[order] + width)
    levels: Floats = means[np.argsort(order)]
    return levels


def _around(means: Floats, bins: Ints, reach: int) -> Floats:
    """Places x samples: the median of the surroundings of some bins, the true place's first.

    Near the end of a chromosome they lie on one side, and one breakpoint makes a change look
    focal. So all places get surroundings of the true one's shape, on a chromosome closed to a ring.
    """
    n, stride = len(means), max(reach // _POINTS_A_SIDE, 1)
    offsets = np.arange(-reach, reach + 1, stride)
    offsets = offsets[(bins[0] + offsets >= 0) & (bins[0] + offsets < n)]
    centres, nearest = np.unique(np.round((bins - bins[0]) / stride), return_inverse=True)
    windows = (bins[0] + stride * centres.astype(np.int64)[:, None] + offsets) % n
    medians: Floats = np.array([medians_in_place(means[own].T.copy()) for own in windows])[nearest]
    return medians


def _starts(first: int, stop: int, low: int, high: int) -> Ints:
    """The place itself, and others of its size at even steps between the markers low and high."""
    room = high - low - (stop - first) + 1
    n = min(room, _PLACES)
    starts: Ints = low + (first - low + np.arange(n) * room // n) % room
    return starts
