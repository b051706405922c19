"""Which of the places around a peak cannot be told from the best one."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Protocol

import numpy as np

from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.profiles import GAIN
from admire_bridge.cnv.core.restriction import sample_means
from admire_bridge.cnv.core.targets.peeling import Peak
from admire_bridge.numeric.types import Bools, Floats, Ints

# A place stays in the set while it trails the best by no more than MARGIN, in log2 summed over
# patients, and SPREADS times the standard deviation of that difference. The first allows for
# one misplaced breakpoint, and the second for the luck of which patients were sampled.
MARGIN, SPREADS = 1.3, 0.5
# Taken from a gene's score for each megabase between it and the summit.
DISTANCE_COST = 1.25
# A non-coding gene goes before a coding one only if it leads by MARGIN and this part of its score.
NON_CODING_COST = 0.25


class Scorer(Protocol):
    def scores(self, first: Ints, stop: Ints) -> Floats:
        """How much the patients change each of some stretches of markers."""

    def spreads(self, first: Ints, stop: Ints, best: int) -> Floats:
        """The standard deviation of each one's score less that of the best."""


@dataclass(frozen=True)
class ByChanges:
    """A gain acts through the whole gene, whereas losing any part of it can disable it."""

    peak: Peak

    def scores(self, first: Ints, stop: Ints) -> Floats:
        return self._summed(self.peak.weights, first, stop)

    def spreads(self, first: Ints, stop: Ints, best: int) -> Floats:
        changes, squares = self.peak.changes, self.peak.weights**2
        shared = np.minimum(changes.stop, stop[best]) - np.maximum(changes.start, first[best])
        hits = shared > 0 if self.peak.sign != GAIN else 2 * shared > stop[best] - first[best]
        # The changes that hit one of the two and not the other.
        differing = squares[hits].sum() + self._summed(
            np.where(hits, -squares, squares), first, stop
        )
        spreads: Floats = np.sqrt(differing.clip(0))
        return spreads

    def _summed(self, weights: Floats, first: Ints, stop: Ints) -> Floats:
        low, high = first.min(), stop.max()
        begun, ended = (
            np.cumsum(np.bincount(marker.clip(low, high) - low, weights, high - low + 1))
            for marker in (self.peak.changes.start, self.peak.changes.stop)
        )
        if self.peak.sign != GAIN:
            return np.asarray(begun[stop - 1 - low] - ended[first - low], float)
        up_to = np.append(0, np.cumsum(begun - ended))
        return np.asarray((up_to[stop - low] - up_to[first - low]) / (stop - first))


@dataclass(frozen=True)
class ByMeans:
    """For probes, which have no changes to count."""

    cohort: Cohort
    sign: int
    cap: float

    def scores(self, first: Ints, stop: Ints) -> Floats:
        return np.asarray(self._means(first, stop).sum(axis=1))

    def spreads(self, first: Ints, stop: Ints, best: int) -> Floats:
        means = self._means(first, stop)
        return np.asarray(np.sqrt(((means - means[best]) ** 2).sum(axis=1)))

    def _means(self, first: Ints, stop: Ints) -> Floats:
        means = np.nan_to_num(self.sign * sample_means(self.cohort.profiles, first, stop))
        patients = self.cohort.patients
        return np.asarray(means.clip(-self.cap, self.cap) / np.bincount(patients)[patients])


def confidence_set(
    scorer: Scorer, first: Ints, stop: Ints, distance: Ints, is_coding: Bools, confidence: float
) -> Ints:
    """The numbers of the places that may be the target, the likeliest first.

    All are measured against the best coding gene, so a long non-coding one cannot push it out.
    """
    scores = scorer.scores(first, stop).round(6)
    cost = DISTANCE_COST * distance / 1e6
    rank = scores - cost - np.where(is_coding, 0, MARGIN + NON_CODING_COST * np.abs(scores))
    order = np.lexsort((distance, ~is_coding, -rank))
    best = int(order[np.argmax(is_coding[order])])
    lag = (scores - cost)[best] - (scores - cost)
    allowed = (MARGIN + SPREADS * scorer.spreads(first, stop, best)) * widening(confidence)
    held: Ints = order[(lag <= allowed)[order]]
    return held


def widening(confidence: float) -> float:
    """The margins are those of 90% confidence, and scale as a normal quantile."""
    return NormalDist().inv_cdf(confidence) / NormalDist().inv_cdf(0.9)
