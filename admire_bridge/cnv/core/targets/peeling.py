"""The targets of a segmented cohort: peaks of its focal changes, peeled off one after another.

The test is that of the events, Equation 11 under the exact null, but on the focal changes alone.
Once a peak is found, the changes that make it are taken away, so a second one must stand without
them.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from admire_bridge.cnv.core.aggregate import patient_profiles
from admire_bridge.cnv.core.artefacts.shared_noise import FEWEST_CHROMOSOMES
from admire_bridge.cnv.core.calibrated import MASK_LEVEL
from admire_bridge.cnv.core.calling import CARRIER_LOG2
from admire_bridge.cnv.core.changes import Changes, coverage, stacked
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.intervals import intervals
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.null.exact import ExactNull
from admire_bridge.cnv.core.null.windows import SamplesOnBackground
from admire_bridge.cnv.core.targets.weighing import Tested, Weighed, weighed
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.parallel import Mapper

# The part by which passengers may be denser at a locus than on its chromosome.
UNEVENNESS = 0.1
# Changes that run to a chromosome's end meet there without any chance being involved. A peak that
# is made of them alone has its E-value multiplied by this.
TELOMERE_E = 20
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


class _Bias(NamedTuple):
    """What shifts along one chromosome do not know of."""

    # At each marker: what the sum may have beyond the mean although no target is near.
    excused: Floats
    # The sum at a usual chromosome end, and at each marker the part of that which reaches it.
    pile: float
    nearness: Floats


def focal_peaks(cohort: Cohort, cap: float, min_patients: int, mapper: Mapper) -> list[Peak]:
    """Every peak that is not commonplace under the null, however weak."""
    patients = patient_profiles(cohort, math.inf)
    peaks: list[Peak] = []
    for sign in cohort.directions:
        chromosomes = list(weighed(cohort, patients, sign, cap))
        pile = _usual_pile(chromosomes, cohort.markers)
        peaks += chain(*mapper(partial(_on_chromosome, cohort, min_patients, pile), chromosomes))
    return peaks


def _usual_pile(chromosomes: list[Weighed], markers: Markers) -> float:
    """The sum of the changes at the median chromosome end."""
    piles = [
        own.tested.height[ends].sum()
        for own, n in zip(chromosomes, np.diff(markers.bounds), strict=True)
        for ends in (own.tested.start == 0, own.tested.stop == n)
    ]
    return float(np.median(piles)) if len(chromosomes) >= FEWEST_CHROMOSOMES else 0


def _on_chromosome(cohort: Cohort, min_patients: int, pile: float, own: Weighed) -> list[Peak]:
    markers, changes, weights = cohort.markers, own.changes, own.weights
    first, last = markers.by_chromosome[own.chromosome].tolist()
    excused = own.favour + (0 if cohort.doubt is None else cohort.doubt[first:last])
    bias = _Bias(excused, pile, _nearness_to_ends(own.tested, last - first))
    log_share = math.log((last - first) / len(markers) / 2)
    amplitudes, peaks = changes.between(0, math.inf), []
    for start, stop, log_e in _peeled(own.tested, bias, markers.positions[first:last], log_share):
        start, stop = first + start, first + stop
        there = (changes.start < stop) & (start < changes.stop)
        totals = np.bincount(changes.sample[there], amplitudes[there])
        if len(carriers := np.flatnonzero(totals > CARRIER_LOG2)) >= min_patients:
            peaks.append(Peak(own.sign, start, stop, log_e, carriers, changes, weights))
        weights, amplitudes = weights * ~there, amplitudes * ~there
    return peaks


def _nearness_to_ends(changes: Tested, n: int) -> Floats:
    """From 1 at each end, falling away as the changes from that end do."""
    shares = np.zeros(len(changes.height))
    for ends in (changes.start == 0, changes.stop == n):
        shares[ends] = changes.height[ends] / changes.height[ends].sum()
    return coverage(changes.start, changes.stop, shares, n)


def _peeled(
    left: Tested, bias: _Bias, positions: Ints, log_share: float
) -> Iterator[tuple[int, int, float]]:
    """Each summit, highest first, with its log E. Only strong peaks leave the null."""
    summits: list[int] = []
    log_expected = None
    while len(left.height):
        log_expected = log_expected or _null_of(left, summits, positions, bias)
        total = coverage(left.start, left.stop, left.height, len(positions))
        level = total.max() - _SAME_HEIGHT
        summit = int(np.argmax(total >= level))
        if log_expected(total[summit], None) == math.inf:
            return
        stop = summit + int(np.append(total[summit:] < level, True).argmax())
        there = (left.start < stop) & (summit < left.stop)
        at_end = there & ((left.start == 0) | (left.stop == len(positions)))
        log_e = log_expected(total[summit], summit) - log_share
        yield summit, stop, log_e + math.log(TELOMERE_E) * left.height[at_end].sum() / total[summit]
        left = left.take(~there)
        summits.append(summit)
        if log_e <= math.log(MASK_LEVEL):
            log_expected = None


def _null_of(
    changes: Tested, summits: list[int], positions: Ints, bias: _Bias
) -> Callable[[float, int | None], float]:
    """From a height, and its marker, to the log of the number of chance peaks that are as high."""
    n = len(positions)
    profiles = stacked(changes.patient, changes.start, changes.stop, changes.height, n)
    null = ExactNull(SamplesOnBackground([profiles], intervals([0, n]), map), 1)
    if not null.samples.vary():
        return lambda *_: math.inf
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

    def log_expected(height: float, marker: int | None) -> float:
        usual = mean
        if marker is not None:
            usual += bias.excused[marker] + bias.nearness[marker] * max(bias.pile - mean, 0)
        excess = height - (1 + UNEVENNESS) * usual
        return null.log_expected_above_mean(excess * math.sqrt(shifted_mean / usual))

    return log_expected


def _chance_to_cover(size: Ints, summits: Ints, n: int) -> Floats:
    """At most, at any one marker: for changes that are placed at random but hold no summit."""
    if not len(summits):
        return size / n
    gaps = np.diff(np.sort(summits), append=summits.min() + n)
    places = (gaps[:, None] - size).clip(0)
    chance: Floats = np.minimum(size, places.max(axis=0)) / places.sum(axis=0).clip(1)
    return chance
