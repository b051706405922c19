"""The targets of a segmented cohort: peaks of its focal changes, peeled off one after another.

The test is that of the events, Equation 11 under the exact null, but on the focal changes alone.
Once a peak is found, the changes that make it are taken away, so a second one must stand without
them.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from admire_bridge.cnv.core.aggregate import patient_profiles
from admire_bridge.cnv.core.calibrated import MASK_LEVEL
from admire_bridge.cnv.core.carriers import CARRIER_LOG2
from admire_bridge.cnv.core.changes import Changes, changes_of, coverage, stacked
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.intervals import intervals
from admire_bridge.cnv.core.null.exact import ExactNull
from admire_bridge.cnv.core.null.windows import SamplesOnBackground
from admire_bridge.cnv.core.restriction import observed_totals
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.parallel import Mapper

# A change counts fully up to this length, and from there ever less, on a log scale. From half of
# its chromosome it says nothing about a locus.
FOCAL_BASES = 1e6
# Shorter changes are measured less well, and more often passengers at a fragile place.
SHORT_BASES, LEAST_SHORT_WEIGHT = 5e5, 0.5
# Changes that run to the end of a chromosome pile up there, whether or not it holds a target.
# They count less, and a peak that is made of them alone has its E-value multiplied.
TELOMERE_WEIGHT, TELOMERE_E = 0.5, 20
# The part by which passengers may be denser at a locus than on its chromosome.
UNEVENNESS = 0.1
# Added to each patient's number of changes, so that a few more or less do not matter.
_FEW_CHANGES = 3
_SAME_HEIGHT = 1e-6


class Peak(NamedTuple):
    sign: int
    # The markers of the summit.
    start: int
    stop: int
    log_e: float
    # The patients with a change there.
    carriers: Ints
    # The changes of its chromosome and how much each says about a locus: 0 once it is taken.
    changes: Changes
    weights: Floats


def focal_peaks(cohort: Cohort, cap: float, min_patients: int, mapper: Mapper) -> list[Peak]:
    """Every peak that is not commonplace under the null, however weak."""
    markers, profiles = cohort.markers, patient_profiles(cohort, math.inf)
    tasks = []
    for sign in cohort.directions:
        changes = changes_of(profiles, markers, sign)
        changes = changes.take(changes.top > 0)
        tasks.append((sign, changes, _patient_weights(changes, profiles.n_samples)))
    search = partial(_on_chromosome, cohort, cap, min_patients)
    return list(chain(*mapper(search, product(tasks, range(len(markers.chromosomes))))))


def _patient_weights(changes: Changes, n_patients: int) -> Floats:
    """A change says less in a genome that has very many."""
    counted = (changes.between(CARRIER_LOG2, math.inf) > CARRIER_LOG2) & (
        changes.length < 10 * FOCAL_BASES
    )
    burden = np.bincount(changes.sample, counted, n_patients) + _FEW_CHANGES
    weights: Floats = np.sqrt(np.minimum(np.median(burden) / burden, 1))
    return weights


def _on_chromosome(
    cohort: Cohort, cap: float, min_patients: int, task: tuple[tuple[int, Changes, Floats], int]
) -> list[Peak]:
    (sign, changes, patient_weights), chromosome = task
    markers = cohort.markers
    first, last = markers.by_chromosome[chromosome].tolist()
    changes = changes.take(np.flatnonzero((first <= changes.start) & (changes.start < last)))
    focality = _focality(changes.length, markers.spans[chromosome])
    changes, focality = changes.take(focality > 0), focality[focality > 0]

    # Only what goes beyond the sample's neutral level is gained or lost.
    heights = changes.between(CARRIER_LOG2, cap) * focality
    heights *= np.sqrt(changes.length / SHORT_BASES).clip(LEAST_SHORT_WEIGHT, 1)
    heights *= np.where((changes.start == first) | (changes.stop == last), TELOMERE_WEIGHT, 1)
    heights *= patient_weights[changes.sample]
    measured = _markers_measured(cohort, first, last)[changes.sample] / (last - first)
    tested = _Tested(changes.sample, changes.start - first, changes.stop - first, heights, measured)
    log_share = math.log((last - first) / len(markers) / 2)

    weights, amplitudes = changes.between(0, cap) * focality, changes.between(0, math.inf)
    peaks = []
    for start, stop, log_e in _peeled(
        tested.take(heights > 0), markers.positions[first:last], log_share
    ):
        start, stop = first + start, first + stop
        there = (changes.start < stop) & (start < changes.stop)
        totals = np.bincount(changes.sample[there], amplitudes[there])
        if len(carriers := np.flatnonzero(totals > CARRIER_LOG2)) >= min_patients:
            peaks.append(Peak(sign, start, stop, log_e, carriers, changes, weights))
        weights, amplitudes = weights * ~there, amplitudes * ~there
    return peaks


class _Tested(NamedTuple):
    """Changes on one chromosome, counted from its first marker."""

    patient: Ints
    start: Ints
    stop: Ints
    height: Floats
    # The part of the chromosome on which the patient was measured.
    measured: Floats

    def take(self, rows: Bools) -> "_Tested":
        return _Tested._make(column[rows] for column in self)


def _peeled(left: _Tested, positions: Ints, log_share: float) -> Iterator[tuple[int, int, float]]:
    """Each summit, highest first, with its log E. Only strong peaks leave the null."""
    summits: list[int] = []
    log_expected = None
    while len(left.height):
        log_expected = log_expected or _null_of(left, summits, positions)
        total = coverage(left.start, left.stop, left.height, len(positions))
        level = total.max() - _SAME_HEIGHT
        summit = int(np.argmax(total >= level))
        if (log_e := log_expected(total[summit]) - log_share) == math.inf:
            return
        stop = summit + int(np.append(total[summit:] < level, True).argmax())
        there = (left.start < stop) & (summit < left.stop)
        at_end = there & ((left.start == 0) | (left.stop == len(positions)))
        yield summit, stop, log_e + math.log(TELOMERE_E) * left.height[at_end].sum() / total[summit]
        left = left.take(~there)
        summits.append(summit)
        if log_e <= math.log(MASK_LEVEL):
            log_expected = None


def _null_of(changes: _Tested, summits: list[int], positions: Ints) -> Callable[[float], float]:
    """From a height to the log of the number of peaks that shifts would make as high."""
    n = len(positions)
    profiles = stacked(changes.patient, changes.start, changes.stop, changes.height, n)
    null = ExactNull(SamplesOnBackground([profiles], intervals([0, n]), map), 1)
    if not null.samples.vary():
        return lambda _: math.inf
    # Shifts spread the changes over the whole chromosome. But they can lie only where their
    # patients were measured, and between the summits that were peeled off, so they are denser.
    # Where markers are uneven, they may be placed at random along those or along the bases.
    size = changes.stop - changes.start
    bases = positions[changes.stop - 1] - positions[changes.start] + 1
    chances = (
        _chance_to_cover(size, np.array(summits), n),
        _chance_to_cover(bases, positions[summits], positions[-1] - positions[0] + 1),
    )
    mean = max(float(changes.height @ (own / changes.measured).clip(0, 1)) for own in chances)
    shifted_mean = float(changes.height @ size) / n
    passengers, scale = (1 + UNEVENNESS) * mean, math.sqrt(shifted_mean / mean)
    return lambda height: null.log_expected_above_mean((height - passengers) * scale)


def _chance_to_cover(size: Ints, summits: Ints, n: int) -> Floats:
    """At most, at any one marker: for changes that are placed at random but hold no summit."""
    if not len(summits):
        return size / n
    gaps = np.diff(np.sort(summits), append=summits.min() + n)
    places = (gaps[:, None] - size).clip(0)
    chance: Floats = np.minimum(size, places.max(axis=0)) / places.sum(axis=0).clip(1)
    return chance


def _focality(length: Ints, span: int) -> Floats:
    """From 1 for a focal change to 0 for a broad one."""
    broad = span / 2 + 1
    focal = min(FOCAL_BASES, broad / 10)
    focality: Floats = np.clip(np.log(broad / length) / math.log(broad / focal), 0, 1)
    return focality


def _markers_measured(cohort: Cohort, first: int, last: int) -> Floats:
    """For each patient, in the best covered sample."""
    measured = np.ones(len(cohort.patient_names))
    np.maximum.at(
        measured, cohort.patients, observed_totals(cohort.profiles, intervals([first, last]))[1]
    )
    return measured
