"""How much each change says about a locus."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from admire_bridge.cnv.core.calling import CARRIER_LOG2
from admire_bridge.cnv.core.changes import Changes, changes_of, coverage
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.intervals import intervals
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.cnv.core.restriction import observed_totals
from admire_bridge.numeric.types import Bools, Floats, Ints

# A change counts fully up to this length, and from there ever less, on a log scale. From half of
# its chromosome it says nothing about a locus.
FOCAL_BASES = 1e6
# Shorter changes are measured less well, and more often passengers at a fragile place.
SHORT_BASES, LEAST_SHORT_WEIGHT = 5e5, 0.5
# Changes that run to the end of a chromosome pile up there, whether or not it holds a target.
TELOMERE_WEIGHT = 0.3
# Long changes break this many times as often at a centromere as elsewhere, within this part of the
# chromosome to either side.
COMMON_BREAK, _SAME_BREAK = 4, 0.01
# Added to each patient's number of changes, so that a few more or less do not matter.
_FEW_CHANGES = 3
# In log2.
LEAST_HEIGHT = 0.1
# Inferred markers are a little denser at a target. Up to this ratio of weights they count as even.
EVEN_ENOUGH = 1.3
# Heavier changes lengthen the tail of the sum far more than they raise its mean.
FAVOUR_TIMES = 5
_MOST_PLACES = 2000


class Tested(NamedTuple):
    """Changes on one chromosome, counted from its first marker."""

    patient: Ints
    start: Ints
    stop: Ints
    height: Floats
    # The part of the chromosome on which the patient was measured.
    measured: Floats

    def take(self, rows: Bools) -> "Tested":
        return Tested._make(column[rows] for column in self)


class Weighed(NamedTuple):
    """The patients' focal changes of one direction on one chromosome."""

    sign: int
    chromosome: int
    changes: Changes
    # For the ranking of genes, in which only length and height count.
    weights: Floats
    tested: Tested
    # At each marker: how much more than elsewhere shifted changes would weigh there.
    favour: Floats


def weighed(cohort: Cohort, patients: Profiles, sign: int, cap: float) -> Iterator[Weighed]:
    markers = cohort.markers
    everywhere = changes_of(patients, markers, sign)
    everywhere = everywhere.take(everywhere.top > 0)
    patient_weights = _patient_weights(everywhere, patients.n_samples)
    for chromosome, (first, last) in enumerate(markers.by_chromosome.tolist()):
        changes = everywhere.take(
            np.flatnonzero((first <= everywhere.start) & (everywhere.start < last))
        )
        changes = changes.take(~_are_arms(changes, markers.positions, first, last))
        positions, span = markers.positions[first:last], markers.spans[chromosome]
        start, stop = changes.start - first, changes.stop - first
        # Only what goes beyond the sample's neutral level is gained or lost.
        heights = changes.between(CARRIER_LOG2, cap) * patient_weights[changes.sample]
        # The small steps of noise pass that level only on a changed arm, and would pile up there.
        # But once waves are taken out, a small step may be what is left of a large one.
        heights *= changes.height > (LEAST_HEIGHT if cohort.doubt is None else 0)
        heights *= np.where((start == 0) | (stop == last - first), TELOMERE_WEIGHT, 1)
        favour = _favour(stop - start, heights, positions)
        heights *= _by_length(changes.length, span)
        measured = _markers_measured(cohort, first, last)[changes.sample] / (last - first)
        tested = Tested(changes.sample, start, stop, heights, measured).take(heights > 0)
        weights = changes.between(0, cap) * _focality(changes.length, span)
        yield Weighed(
            sign, chromosome, changes.take(weights > 0), weights[weights > 0], tested, favour
        )


def _by_length(length: Ints, span: int) -> Floats:
    short: Floats = np.sqrt(length / SHORT_BASES).clip(LEAST_SHORT_WEIGHT, 1)
    return _focality(length, span) * short


def _favour(size: Ints, heights: Floats, positions: Ints) -> Floats:
    """Where a panel's markers are dense, a change of so many is shorter, and weighs more."""
    n, step = len(positions), -(-len(positions) // _MOST_PLACES)
    places, expected = positions[::step], np.zeros(-(-n // step))
    doublings = np.log2(np.maximum(size / step, 1)).round().astype(int)
    for doubling, mass in enumerate(np.bincount(doublings, heights * size / n)):
        if mass and (k := 2**doubling) < len(places):
            starts = np.arange(len(places) - k)
            weights = _by_length(places[k:] - places[:-k] + 1, positions[-1] - positions[0])
            sums = [
                coverage(starts, starts + k + 1, w, len(places))
                for w in (weights, np.ones(len(starts)))
            ]
            expected += mass * sums[0] / sums[1]
    if expected.max() <= EVEN_ENOUGH * expected.mean():
        return np.zeros(n)
    favour: Floats = np.repeat(expected - expected.mean(), step)[:n].clip(0)
    return FAVOUR_TIMES * favour


def _patient_weights(changes: Changes, n_patients: int) -> Floats:
    """A change says less in a genome that has very many."""
    counted = (changes.between(CARRIER_LOG2, math.inf) > CARRIER_LOG2) & (
        changes.length < 10 * FOCAL_BASES
    )
    burden = np.bincount(changes.sample, counted, n_patients) + _FEW_CHANGES
    weights: Floats = np.sqrt(np.minimum(np.median(burden) / burden, 1))
    return weights


def _focality(length: Ints, span: int) -> Floats:
    """From 1 for a focal change to 0 for a broad one."""
    broad = span / 2 + 1
    focal = min(FOCAL_BASES, broad / 10)
    focality: Floats = np.clip(np.log(broad / length) / math.log(broad / focal), 0, 1)
    return focality


def _are_arms(changes: Changes, positions: Ints, first: int, last: int) -> Bools:
    """Long changes that lie between places where very many end, such as a telomere and the
    centromere. Together they make a plateau, on which any passenger would be a summit."""
    is_long = (changes.length >= 10 * FOCAL_BASES) & (changes.height > CARRIER_LOG2)
    ends = positions[np.array([changes.start, changes.stop - 1])]
    is_telomere = np.array([changes.start == first, changes.stop == last])
    breaks = np.sort(ends[is_long & ~is_telomere])
    reach = _SAME_BREAK * (positions[last - 1] - positions[first])
    nearby = breaks.searchsorted(ends + reach, "right") - breaks.searchsorted(ends - reach)
    is_common = nearby >= COMMON_BREAK * max(2 * _SAME_BREAK * len(breaks), 1)
    arms: Bools = (changes.length >= 10 * FOCAL_BASES) & (is_telomere | is_common).all(axis=0)
    return arms


def _markers_measured(cohort: Cohort, first: int, last: int) -> Floats:
    """For each patient, in the best covered sample."""
    measured = np.ones(len(cohort.patient_names))
    np.maximum.at(
        measured, cohort.patients, observed_totals(cohort.profiles, intervals([first, last]))[1]
    )
    return measured
