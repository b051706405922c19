"""Take the artefacts out of a cohort, and keep an account of them."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from admire_bridge.cnv.core.artefacts.oversegmented import flattened, oversegmented
from admire_bridge.cnv.core.artefacts.shared_noise import SharedNoise
from admire_bridge.cnv.core.artefacts.variants import DROPOUT_BASES, are_dropouts, germline_loci
from admire_bridge.cnv.core.calling import CARRIER_LOG2
from admire_bridge.cnv.core.changes import (
    Changes,
    changes_of,
    coverage,
    lowered,
    without_needless_breaks,
)
from admire_bridge.cnv.core.cohort import BlindSpots, Cohort
from admire_bridge.cnv.core.intervals import Intervals, clipped, shared_with, size, stretches
from admire_bridge.cnv.core.profiles import GAIN, LOSS, Profiles
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime import scratch

OVERSEGMENTED = "oversegmented samples"
DROPOUT = "probe dropout"
GERMLINE = "germline variant"
SHARED_NOISE = "shared noise"

# No longer change is taken for an artefact.
LONGEST_ARTEFACT = 10_000_000
# A wave becomes a segment in only some of the samples that have it, and there it is higher than
# its mean over them all. Up to this many times the predicted noise is taken from a change.
SEGMENTED_WAVE = 3
# Where an artefact is this share of the changes, it is in the samples that its rule missed too.
# Their short changes go with a dropout, and their low ones, up to this in log2, with shared noise.
PREVAILS, LOW_CHANGE = 0.4, 0.5
# The error of the shared noise that is taken out, as a part of it. Segments lose more than is
# predicted, so less of theirs is left.
LEFTOVER, LEFT_IN_SEGMENTS = 0.5, 0.04
_BIN_BASES = 1000
_SEVERAL = 3 * LOW_CHANGE


class SetAside(NamedTuple):
    """The changes of one direction that would have made their samples carriers."""

    reason: str
    sign: int
    patient: Ints
    start: Ints
    stop: Ints

    @classmethod
    def of(cls, reason: str, sign: int, changes: Changes, taken: Floats, cohort: Cohort) -> Self:
        own = changes.take(taken > CARRIER_LOG2)
        return cls(reason, sign, cohort.patients[own.sample], own.start, own.stop)

    @classmethod
    def at(cls, reason: str, sign: int, patients: Ints, start: int, stop: int) -> Self:
        return cls(
            reason, sign, patients, np.full_like(patients, start), np.full_like(patients, stop)
        )


class Cleaned(NamedTuple):
    cohort: Cohort
    set_aside: list[SetAside]
    oversegmented: Bools
    n_factors: int

    @classmethod
    def unchanged(cls, cohort: Cohort) -> "Cleaned":
        return cls(cohort, [], np.zeros(len(cohort.samples), bool), 0)


def cleaned(cohort: Cohort) -> Cleaned:
    if not cohort.segmented:
        return _cleaned_probes(cohort)
    noisy, set_aside = oversegmented(cohort), []
    if noisy.any():
        for sign in (LOSS, GAIN):
            changes = _short_changes(cohort, sign)
            changes = changes.take(noisy[changes.sample])
            set_aside.append(SetAside.of(OVERSEGMENTED, sign, changes, changes.height, cohort))
        cohort = replace(cohort, profiles=flattened(cohort, noisy))

    sides = [_short_changes(cohort, sign) for sign in (GAIN, LOSS)]
    counted = [(changes, _probes_in(changes, cohort)) for changes in sides]
    variants = germline_loci(counted, cohort)
    # Losses first, or the stretch between two dropouts would be taken for a gain.
    for sign in (LOSS, GAIN):
        changes = _short_changes(cohort, sign)
        rules = {
            DROPOUT: _dropouts(changes, cohort),
            **{reason: _lie_in(changes, spot) for reason, spot in cohort.blind_spots.items()},
            GERMLINE: _lie_mostly_in(changes, variants),
        }
        gone = np.zeros(len(changes.start), bool)
        for reason, holds in rules.items():
            own, gone = changes.take(holds & ~gone), gone | holds
            set_aside.append(SetAside.of(reason, sign, own, own.height, cohort))
        cohort = _lowered(cohort, changes, changes.height * gone, sign)

    noise = SharedNoise(cohort)
    if noise.n_factors:
        doubt = np.zeros(len(cohort.markers))
        for sign in (LOSS, GAIN):
            changes = _short_changes(cohort, sign)
            taken = _noise_of(changes, sign, noise)
            set_aside.append(SetAside.of(SHARED_NOISE, sign, changes, taken, cohort))
            cohort = _lowered(cohort, changes, taken, sign)
            doubt += LEFT_IN_SEGMENTS * _summed(changes, taken, cohort)
        cohort = replace(cohort, doubt=doubt)
    profiles = without_needless_breaks(cohort.profiles, cohort.markers)
    return Cleaned(
        replace(cohort, profiles=profiles, probes=None), set_aside, noisy, noise.n_factors
    )


def blind_spot_at(start: int, stop: int, spots: BlindSpots) -> str | None:
    """The reason of the blind spot in which most of these markers lie, if there is one."""
    for reason, markers in spots.items():
        if 2 * size(clipped(markers, start, stop)) > stop - start:
            return reason
    return None


def _short_changes(cohort: Cohort, sign: int) -> Changes:
    changes = changes_of(cohort.profiles, cohort.markers, sign)
    return changes.take((changes.length < LONGEST_ARTEFACT) & np.isfinite(changes.base))


def _lowered(cohort: Cohort, changes: Changes, by: Floats, sign: int) -> Cohort:
    return replace(cohort, profiles=lowered(cohort.profiles, changes, by, sign))


def _probes_in(changes: Changes, cohort: Cohort) -> Floats:
    """As the caller counted them, and otherwise as many as a sequenced genome has bins."""
    bins: Floats = changes.length / _BIN_BASES
    if cohort.probes is None:
        return bins
    up_to = np.append(0, np.cumsum(cohort.probes))
    counted = up_to[changes.stop_run] - up_to[changes.first_run]
    return np.where(counted > 0, counted, bins)


def _lie_in(changes: Changes, markers: Intervals) -> Bools:
    inside: Bools = (
        shared_with(changes.start, changes.stop, markers) == changes.stop - changes.start
    )
    return inside


def _lie_mostly_in(changes: Changes, markers: Intervals) -> Bools:
    return 2 * shared_with(changes.start, changes.stop, markers) > changes.stop - changes.start


def _dropouts(changes: Changes, cohort: Cohort) -> Bools:
    sure = are_dropouts(changes.length, _probes_in(changes, cohort))
    places = _prevailing(changes, changes.height * sure, cohort)
    is_there = shared_with(changes.start, changes.stop, places) > 0
    return sure | (is_there & (changes.length < 2 * DROPOUT_BASES))


def _noise_of(changes: Changes, sign: int, noise: SharedNoise) -> Floats:
    """The part of each change's height."""
    predicted, baseline = sign * _noise_in(changes, noise)
    # From a chromosome's end to a wave is a change too, but none from the broad profile.
    bounds = noise.cohort.markers.bounds
    at_end = np.isin(changes.start, bounds) | np.isin(changes.stop, bounds)
    base = np.where(at_end, baseline.clip(changes.base, changes.top), changes.base)
    changes = changes._replace(base=base)
    wave = (SEGMENTED_WAVE * predicted).clip(0)
    taken = np.minimum(wave, changes.height)
    # Changes that lie on top of one another share one wave.
    total = coverage(changes.first_run, changes.stop_run, taken, len(noise.cohort.profiles.values))
    stack = total[(changes.first_run + changes.stop_run - 1) // 2]
    taken *= np.minimum(wave / stack.clip(1e-9), 1)
    is_there = _lie_mostly_in(changes, _prevailing(changes, taken, noise.cohort))
    low: Floats = changes.height.clip(0, LOW_CHANGE)
    return np.where(is_there & (taken < low), low, taken)


def _prevailing(changes: Changes, taken: Floats, cohort: Cohort) -> Intervals:
    """Where what is taken away is that of several patients, and much of all that changes there."""
    artefact, whole = (
        _summed(changes, own.clip(0, LOW_CHANGE), cohort) for own in (taken, changes.height)
    )
    return stretches((artefact > PREVAILS * whole) & (artefact > _SEVERAL))


def _summed(changes: Changes, heights: Floats, cohort: Cohort) -> Floats:
    """At each marker, over the patients."""
    n_samples = np.bincount(cohort.patients)[cohort.patients[changes.sample]]
    return coverage(changes.start, changes.stop, heights / n_samples, len(cohort.markers))


def _noise_in(changes: Changes, noise: SharedNoise) -> Floats:
    """Over each change: the mean of the predicted noise (row 0), and of the broad profile."""
    means, bounds = np.zeros((2, len(changes.start))), noise.cohort.markers.bounds
    chromosomes = bounds.searchsorted(changes.start, "right") - 1
    for chromosome in np.unique(chromosomes):
        edges, *tracks = noise.predicted(chromosome)
        own = changes.take(chromosomes == chromosome)
        first, stop = edges.searchsorted(own.start, "right") - 1, edges.searchsorted(own.stop)
        for row, track in zip(means, tracks, strict=True):
            up_to = np.pad(np.cumsum(np.asarray(track), axis=0), ((1, 0), (0, 0)))
            total = up_to[stop, own.sample] - up_to[first, own.sample]
            row[chromosomes == chromosome] = total / (stop - first)
    return means


def _cleaned_probes(cohort: Cohort) -> Cleaned:
    """Single probes are too noisy to judge, so only what the samples share is taken out here."""
    noise = SharedNoise(cohort)
    if not noise.n_factors:
        return Cleaned.unchanged(cohort)
    rows, set_aside = cohort.profiles.rows, []
    clean, taken = scratch.empty(rows.shape, np.float32), np.zeros(rows.shape[1], np.float32)
    for chromosome, (start, stop) in enumerate(cohort.markers.by_chromosome):
        edges, predicted, _ = noise.predicted(chromosome)
        for few in scratch.few_at_a_time(rows, len(rows), stop - start):
            waves = np.repeat(predicted.T[few], np.diff(edges), axis=1)
            clean[few, start:stop] = rows[few, start:stop] - waves
            taken[start:stop] += waves.sum(axis=0)
            scratch.release(clean)
        for sign in (LOSS, GAIN):
            is_large = np.pad(sign * predicted.T > CARRIER_LOG2, ((0, 0), (0, 1)))
            sample, bins = np.divmod(stretches(is_large.ravel()).T, len(edges))
            set_aside.append(SetAside(SHARED_NOISE, sign, cohort.patients[sample[0]], *edges[bins]))
    # In four parts, since the sum of several series has a tail where one alone has none.
    leftover = Profiles.from_rows(np.tile(taken * np.float32(LEFTOVER / 2), (4, 1)))
    cohort = replace(cohort, profiles=Profiles.from_rows(clean), leftover_noise=(leftover,))
    return Cleaned(cohort, set_aside, np.zeros(len(rows), bool), noise.n_factors)
