"""From samples to the aggregated profile (Equation 1), with each patient counted once."""

import math
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.intervals import intervals
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.cnv.core.restriction import observed_totals, restricted, run_at
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime import scratch
from admire_bridge.runtime.jit import kernel
from admire_bridge.runtime.parallel import Mapper


def patient_profiles(cohort: Cohort, cap: float, sign: int = 0, mapper: Mapper = map) -> Profiles:
    """One profile for each patient, without gaps: the mean of that patient's capped samples.

    With a sign, only the gains, max(x, 0), or only the losses, so that the two cannot cancel.
    """
    profiles, n_patients = cohort.profiles, len(cohort.patient_names)
    if profiles.is_matrix and cap == math.inf and not sign and n_patients == profiles.n_samples:
        _, measured = observed_totals(profiles, cohort.markers.by_chromosome)
        if np.all(measured == profiles.n_markers):
            return profiles  # nothing would change, which spares a working copy
    make = partial(_some_patients, cohort, cap, sign)
    return profiles.derived(make, n_patients, mapper)


def _some_patients(cohort: Cohort, cap: float, sign: int, patients: slice) -> Profiles:
    """A block of the `patient_profiles`, in memory."""
    members = np.flatnonzero(
        (patients.start <= cohort.patients) & (cohort.patients < patients.stop)
    )
    members = members[np.argsort(cohort.patients[members], kind="stable")]
    samples = cohort.profiles.copy_of(members)
    np.clip(samples.values, -cap if sign <= 0 else 0, cap if sign >= 0 else 0, out=samples.values)
    if np.isnan(samples.values.min()):
        samples = restricted(samples, cohort.markers.by_chromosome)  # cuts gaps at chromosome ends
        _fill_gaps(*samples, cohort.markers.bounds)
    firsts = np.flatnonzero(np.diff(cohort.patients[members])) + 1
    if len(firsts) + 1 == len(members):
        return samples
    groups = np.split(np.arange(len(members)), firsts)
    return samples.rebuilt([_mean_profile(samples, group) for group in groups])


def aggregate(profiles: Profiles, mapper: Mapper = map) -> Floats:
    """The sum over samples at each marker."""
    total: Floats = aggregates_of(lambda values: [values], profiles, mapper)[0]
    return total


def aggregates_of(
    figures: Callable[[Floats], Iterable[Floats | Bools]], profiles: Profiles, mapper: Mapper = map
) -> Floats:
    """Figures x markers: the sums over samples of some figures that are made from each value."""
    if not profiles.is_matrix:
        return np.array([_sum_of_runs(profiles, own) for own in figures(profiles.values)])

    def sums(block: slice) -> list[Floats]:
        rows = restricted(profiles, intervals([block.start, block.stop])).rows
        return [own.sum(axis=0, dtype=np.float64) for own in figures(rows)]

    # Smaller blocks than elsewhere, so that the figures' intermediate arrays stay in the cache.
    return np.hstack(list(mapper(sums, scratch.blocks(profiles.n_markers, 4 * profiles.n_samples))))


def _sum_of_runs(profiles: Profiles, values: Floats | Bools) -> Floats:
    values = values.astype(np.float64)
    # Each stop but a sample's last is a step to the next run; those last ones fall off the end.
    steps = np.bincount(profiles.stops[:-1], np.diff(values), minlength=profiles.n_markers + 1)
    steps[0] = values[profiles.offsets[:-1]].sum()
    return np.cumsum(steps[:-1])


def _mean_profile(profiles: Profiles, samples: Ints) -> tuple[Floats, Ints]:
    if len(samples) == 1:
        return profiles.runs(samples[0])
    members = [profiles.runs(sample) for sample in samples]
    stops = np.unique(np.concatenate([own for _, own in members]))
    aligned = [values[np.searchsorted(own, stops)] for values, own in members]
    return np.array(aligned).mean(axis=0), stops


@kernel
def _fill_gaps(
    values: Floats, offsets: Ints, stops: Ints, stop_offsets: Ints, bounds: Ints
) -> None:
    """Fill each gap with the sample's mean over as many measured markers to each side.

    A gap that many samples share must neither raise nor lower the aggregate, or it, or all else,
    would pass for an event. So the fill is a mean, and a local one, which follows a gained or lost
    arm. A chromosome without a measurement is zero.
    """
    for sample in range(len(stop_offsets)):
        filled = values[offsets[sample] : offsets[sample + 1]]
        own, own_stops = filled.copy(), stops[stop_offsets[sample] :]
        last = 0
        for chromosome in range(len(bounds) - 1):
            first = run = last
            last = run_at(own_stops[: len(own)], bounds[chromosome + 1] - 1) + 1
            while run < last:
                end = run
                while end < last and np.isnan(own[end]):
                    end += 1
                if end > run:
                    length = own_stops[end - 1] - (own_stops[run - 1] if run else 0)
                    left, n_left = _flank(own, own_stops, run - 1, first - 1, -1, length)
                    right, n_right = _flank(own, own_stops, end, last, 1, length)
                    for gap in range(run, end):
                        filled[gap] = (left + right) / max(n_left + n_right, 1)
                run = end + 1


@kernel
def _flank(
    values: Floats, stops: Ints, run: int, limit: int, step: int, wanted: int
) -> tuple[float, int]:
    """The sum and the number of up to `wanted` measurements, from a run outwards."""
    total, n = 0.0, 0
    while run != limit and n < wanted:
        if not np.isnan(values[run]):
            length = min(stops[run] - (stops[run - 1] if run else 0), wanted - n)
            total, n = total + values[run] * length, n + length
        run += step
    return total, n
