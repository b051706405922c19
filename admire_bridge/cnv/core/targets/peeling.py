"""The targets of a segmented cohort: peaks of its focal changes, peeled off one after another.

The test is that of the events, Equation 11 under the exact null, but on the focal changes alone.
Once a peak is found, the changes that make it are taken away, so a second one must stand without
them.
"""

import math
from collections.abc import Iterator
from functools import partial
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from admire_bridge.cnv.core.aggregate import patient_profiles
from admire_bridge.cnv.core.calibrated import MASK_LEVEL
from admire_bridge.cnv.core.carriers import CARRIER_LOG2
from admire_bridge.cnv.core.changes import Changes, changes_of, coverage, stacked
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.event import GAIN, LOSS
from admire_bridge.cnv.core.intervals import intervals
from admire_bridge.cnv.core.markers import Markers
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
TELOMERE_WEIGHT = 0.5
# The part by which passengers may be denser at a locus than on its chromosome.
UNEVENNESS = 0.25
# An amplicon's summit often lies above the events' cap.
GAIN_CAPS = 2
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
    for sign in (GAIN, LOSS):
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
    focality = np.zeros(len(changes.start))
    own = (first <= changes.start) & (changes.start < last)
    focality[own] = _focality(changes.length[own], markers.spans[chromosome])
    changes, focality = changes.take(focality > 0), focality[focality > 0]

    # Only what goes beyond the sample's neutral level is gained or lost.
    heights = changes.between(CARRIER_LOG2, cap * GAIN_CAPS if sign == GAIN else cap) * focality
    heights *= np.sqrt(changes.length / SHORT_BASES).clip(LEAST_SHORT_WEIGHT, 1)
    heights *= np.where((changes.start == first) | (changes.stop == last), TELOMERE_WEIGHT, 1)
    heights *= patient_weights[changes.sample]
    # A patient's changes can lie only where that patient was measured.
    measured = _markers_measured(cohort, first, last)[changes.sample]
    density = heights * np.minimum((changes.stop - changes.start) / measured, 1)
    weights = changes.between(0, cap) * focality
    whole_heights = changes.between(0, math.inf)

    peaks = []
    for start, stop, log_e, left in _peeled(changes, heights, density, markers, chromosome):
        there = left & (changes.start <= start) & (start < changes.stop)
        amplitudes = np.bincount(changes.sample[there], whole_heights[there])
        if len(carriers := np.flatnonzero(amplitudes > CARRIER_LOG2)) >= min_patients:
            peaks.append(Peak(sign, start, stop, log_e, carriers, changes, weights * left))
    return peaks


def _peeled(
    changes: Changes, heights: Floats, density: Floats, markers: Markers, chromosome: int
) -> Iterator[tuple[int, int, float, Bools]]:
    """Each summit, highest first, with its log E and the changes that were left until then."""
    first, last = markers.by_chromosome[chromosome].tolist()
    n, starts, stops = last - first, changes.start - first, changes.stop - first
    log_share = math.log(n / len(markers) / 2)
    left, null = np.ones(len(heights), bool), None
    while (tested := left & (heights > 0)).any():
        if null is None:
            profiles = stacked(
                changes.sample[tested], starts[tested], stops[tested], heights[tested], n
            )
            null = ExactNull(SamplesOnBackground([profiles], intervals([0, n]), map), 1)
            if not null.samples.vary():
                return
            passengers = (1 + UNEVENNESS) * density[tested].sum()
        total = coverage(starts[tested], stops[tested], heights[tested], n)
        summit = int(np.argmax(total >= total.max() - _SAME_HEIGHT))
        log_e = null.log_expected_above_mean(total[summit] - passengers) - log_share
        if log_e == math.inf:
            return
        stop = summit + int(np.append(total[summit:] < total[summit] - _SAME_HEIGHT, True).argmax())
        yield first + summit, first + stop, log_e, left
        left = left & ((stops <= summit) | (stop <= starts))
        if log_e <= math.log(MASK_LEVEL):
            null = None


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
