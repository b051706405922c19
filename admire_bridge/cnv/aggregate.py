"""From samples to the aggregated profile (Equation 1), with each patient counted once."""

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.cohort import Cohort
from admire_bridge.cnv.intervals import Intervals, size
from admire_bridge.cnv.profiles import Profiles
from admire_bridge.jit import kernel


def patient_profiles(cohort: Cohort, cap: float, sign: int = 0) -> Profiles:
    """One profile for each patient, without gaps: the mean of that patient's capped samples.

    With a sign, only the gains, max(x, 0), or only the losses, so that the two cannot cancel.
    """
    samples = restricted(cohort.profiles, cohort.markers.by_chromosome)
    np.clip(samples.values, -cap if sign <= 0 else 0, cap if sign >= 0 else 0, out=samples.values)
    _fill_gaps(*samples, cohort.markers.bounds)
    if len(cohort.patient_names) == samples.n_samples:
        return samples

    order = np.argsort(cohort.patients, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(cohort.patients[order])) + 1)
    return samples.rebuilt([_mean_profile(samples, group) for group in groups])


def aggregate(profiles: Profiles) -> NDArray[np.float64]:
    """The sum over samples at each marker."""
    if profiles.is_matrix:
        return profiles.values.reshape(profiles.n_samples, -1).sum(axis=0, dtype=np.float64)
    values = profiles.values.astype(np.float64)
    # Each stop but a sample's last is a step to the next run; those last ones fall off the end.
    steps = np.bincount(profiles.stops[:-1], np.diff(values), minlength=profiles.n_markers + 1)
    steps[0] = values[profiles.offsets[:-1]].sum()
    return np.cumsum(steps[:-1])


def restricted(profiles: Profiles, kept: Intervals) -> Profiles:
    """A copy with only the kept markers, end to end. Runs are cut where two intervals meet."""
    if profiles.is_matrix:
        matrix = profiles.values.reshape(profiles.n_samples, -1)
        values = np.concatenate([matrix[:, start:stop] for start, stop in kept], axis=1).ravel()
        offsets = np.arange(profiles.n_samples + 1) * size(kept)
        stops = np.arange(1, size(kept) + 1, dtype=np.int32)
        return Profiles(values, offsets, stops, np.zeros(profiles.n_samples, np.int64))
    values, offsets, stops = _clip_runs(*profiles, kept)
    return Profiles(values, offsets, stops, offsets[:-1])


@kernel
def observed_totals(
    values: NDArray, offsets: NDArray, stops: NDArray, stop_offsets: NDArray, within: Intervals
) -> NDArray:
    """For each sample, the sum (row 0) and the number (row 1) of its measurements in a set."""
    totals = np.zeros((2, len(stop_offsets)))
    for sample in range(len(stop_offsets)):
        own_stops = stops[stop_offsets[sample] :][: offsets[sample + 1] - offsets[sample]]
        for row in range(len(within)):
            marker, stop = within[row, 0], within[row, 1]
            run = _run_at(own_stops, marker)
            while marker < stop:
                length = min(own_stops[run], stop) - marker
                value = values[offsets[sample] + run]
                if not np.isnan(value):
                    totals[0, sample] += value * length
                    totals[1, sample] += length
                marker += length
                run += 1
    return totals


def _mean_profile(profiles: Profiles, samples: NDArray) -> tuple[NDArray, NDArray]:
    if len(samples) == 1:
        return profiles.runs(samples[0])
    members = [profiles.runs(sample) for sample in samples]
    stops = np.unique(np.concatenate([own for _, own in members]))
    aligned = [values[np.searchsorted(own, stops)] for values, own in members]
    return np.array(aligned).mean(axis=0), stops


@kernel
def _run_at(stops: NDArray, marker: int) -> int:
    low, high = 0, len(stops) - 1
    while low < high:
        middle = (low + high) // 2
        if stops[middle] <= marker:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _clip_runs(
    values: NDArray, offsets: NDArray, stops: NDArray, stop_offsets: NDArray, kept: Intervals
) -> tuple[NDArray, NDArray, NDArray]:
    n_samples = len(stop_offsets)
    room = len(values) + n_samples * len(kept)
    new_values, new_stops = np.empty(room, np.float32), np.empty(room, np.int32)
    new_offsets = np.zeros(n_samples + 1, np.int64)
    n = 0
    for sample in range(n_samples):
        own_stops = stops[stop_offsets[sample] :][: offsets[sample + 1] - offsets[sample]]
        written = 0
        for row in range(len(kept)):
            marker, stop = kept[row, 0], kept[row, 1]
            run = _run_at(own_stops, marker)
            while marker < stop:
                length = min(own_stops[run], stop) - marker
                written += length
                new_values[n], new_stops[n] = values[offsets[sample] + run], written
                marker += length
                run += 1
                n += 1
        new_offsets[sample + 1] = n
    return new_values[:n], new_offsets, new_stops[:n]


@kernel
def _fill_gaps(
    values: NDArray, offsets: NDArray, stops: NDArray, stop_offsets: NDArray, bounds: NDArray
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
            last = _run_at(own_stops[: len(own)], bounds[chromosome + 1] - 1) + 1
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
    values: NDArray, stops: NDArray, run: int, limit: int, step: int, wanted: int
) -> tuple[float, int]:
    """The sum and the number of up to `wanted` measurements, from a run outwards."""
    total, n = 0.0, 0
    while run != limit and n < wanted:
        if not np.isnan(values[run]):
            length = min(stops[run] - (stops[run - 1] if run else 0), wanted - n)
            total, n = total + values[run] * length, n + length
        run += step
    return total, n
