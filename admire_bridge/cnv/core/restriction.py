"""Profiles on a set of markers."""

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.intervals import Intervals, intervals, size, span
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime import scratch
from admire_bridge.runtime.jit import kernel, vector_kernel


def sample_blocks(profiles: Profiles, kept: Intervals) -> list[slice]:
    """The samples in blocks that are small enough to be `restricted` to these markers at once."""
    runs_each = len(profiles.values) * size(kept) // (profiles.n_samples * profiles.n_markers)
    return scratch.blocks(profiles.n_samples, runs_each)


def restricted(profiles: Profiles, kept: Intervals, samples: slice = slice(None)) -> Profiles:
    """A copy with only the kept markers, end to end. Runs are cut where two intervals meet."""
    if profiles.is_matrix:
        rows = profiles.rows[samples]
        copy = np.empty((len(rows), size(kept)), np.float32)
        for few in scratch.few_at_a_time(rows, len(rows), span(kept)):
            pieces = [rows[few, start:stop] for start, stop in kept.tolist()]
            np.concatenate(pieces, axis=1, out=copy[few])
        return Profiles.from_rows(copy)
    first, last, _ = samples.indices(profiles.n_samples)
    values, offsets, stops, stop_offsets = profiles
    values, offsets, stops = _clip_runs(
        values, offsets[first : last + 1], stops, stop_offsets[samples], kept
    )
    return Profiles(values, offsets, stops, offsets[:-1])


def observed_totals(profiles: Profiles, within: Intervals) -> Floats:
    """For each sample, the sum (row 0) and the number (row 1) of its measurements in a set."""
    if not len(within):
        return np.zeros((2, profiles.n_samples))
    if not profiles.is_matrix:
        return _run_totals(*profiles, within)
    parts = scratch.few_at_a_time(profiles.values, profiles.n_samples, span(within))
    return np.hstack([_row_totals(profiles.rows[few], within) for few in parts])


def sample_means(
    profiles: Profiles, first: Ints, stop: Ints, samples: Ints | None = None
) -> Floats:
    """Regions x samples: the mean over the measured ones of the markers first:stop, or NaN."""
    chosen = np.arange(profiles.n_samples) if samples is None else samples.astype(np.int64)
    means = np.empty((len(first), len(chosen)))
    regions = intervals(np.column_stack((first, stop)))
    for few in scratch.few_at_a_time(profiles.values, len(chosen), span(regions)):
        _fill_means(*profiles, chosen, few.start, few.stop, regions, means)
    return means


@vector_kernel
def sum_over_markers(values: Floats, stops: Ints) -> float:
    """Of one sample's runs, which have no gaps."""
    total, later, later_stops = values[0] * float(stops[0]), values[1:], stops[1:]
    for run in range(len(later)):
        total += later[run] * float(np.int32(later_stops[run] - stops[run]))
    return float(total)


@kernel
def run_at(stops: Ints, marker: int) -> int:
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
    values: Floats, offsets: Ints, stops: Ints, stop_offsets: Ints, kept: Intervals
) -> tuple[NDArray[np.float32], NDArray[np.int64], NDArray[np.int32]]:
    n_samples = len(stop_offsets)
    room = offsets[-1] - offsets[0] + n_samples * len(kept)
    new_values, new_stops = np.empty(room, np.float32), np.empty(room, np.int32)
    new_offsets = np.zeros(n_samples + 1, np.int64)
    n = 0
    for sample in range(n_samples):
        own_stops = stops[stop_offsets[sample] :][: offsets[sample + 1] - offsets[sample]]
        written = 0
        for row in range(len(kept)):
            marker, stop = kept[row, 0], kept[row, 1]
            run = run_at(own_stops, marker)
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
def _run_totals(
    values: Floats, offsets: Ints, stops: Ints, stop_offsets: Ints, within: Intervals
) -> Floats:
    totals = np.zeros((2, len(stop_offsets)))
    for sample in range(len(stop_offsets)):
        own = values[offsets[sample] : offsets[sample + 1]]
        own_stops = stops[stop_offsets[sample] :][: len(own)]
        for row in range(len(within)):
            start, stop = within[row, 0], within[row, 1]
            total, count = _total_of_runs(own, own_stops, run_at(own_stops, start), start, stop)
            totals[0, sample] += total
            totals[1, sample] += count
    return totals


@kernel
def _row_totals(rows: Floats, within: Intervals) -> Floats:
    totals = np.zeros((2, len(rows)))
    for sample in range(len(rows)):
        for row in range(len(within)):
            total, count = _total_of_markers(rows[sample][within[row, 0] : within[row, 1]])
            totals[0, sample] += total
            totals[1, sample] += count
    return totals


@kernel
def _fill_means(
    values: Floats,
    offsets: Ints,
    stops: Ints,
    stop_offsets: Ints,
    samples: Ints,
    first: int,
    last: int,
    regions: Ints,
    means: Floats,
) -> None:
    for column in range(first, last):
        own = values[offsets[samples[column]] : offsets[samples[column] + 1]]
        own_stops, run = stops[stop_offsets[samples[column]] :][: len(own)], 0
        for row in range(len(regions)):
            start, stop = regions[row, 0], regions[row, 1]
            if len(own) == stops[-1]:
                total, count = _total_of_markers(own[start:stop])
                means[row, column] = total / count
                continue
            # Regions mostly come in order, and many lie in one run.
            if own_stops[run] <= start or (run and start < own_stops[run - 1]):
                run = run_at(own_stops, start)
            if start < stop <= own_stops[run]:
                means[row, column] = own[run]
            else:
                total, count = _total_of_runs(own, own_stops, run, start, stop)
                means[row, column] = total / count


@kernel
def _total_of_runs(
    values: Floats, stops: Ints, run: int, marker: int, stop: int
) -> tuple[float, int]:
    total, count = 0.0, 0
    while marker < stop:
        length = min(stops[run], stop) - marker
        if not np.isnan(values[run]):
            total, count = total + values[run] * length, count + length
        marker, run = marker + length, run + 1
    return total, count


@vector_kernel
def _total_of_markers(values: Floats) -> tuple[float, int]:
    total, count = 0.0, 0
    for i in range(len(values)):
        measured = not np.isnan(values[i])
        total += values[i] if measured else 0.0
        count += measured
    return total, count


def sample_lowest(profiles: Profiles, first: Ints, stop: Ints) -> Floats:
    """Regions x samples: the lowest of the measured values at the markers first:stop, or NaN."""
    return _lowest(*profiles, first.astype(np.int64), stop.astype(np.int64))


@kernel
def _lowest(
    values: Floats, offsets: Ints, stops: Ints, stop_offsets: Ints, first: Ints, stop: Ints
) -> Floats:
    lowest = np.empty((len(first), len(stop_offsets)))
    for sample in range(len(stop_offsets)):
        own = values[offsets[sample] : offsets[sample + 1]]
        own_stops = stops[stop_offsets[sample] :][: len(own)]
        for row in range(len(first)):
            marker, run, least = first[row], run_at(own_stops, first[row]), np.nan
            while marker < stop[row]:
                if np.isnan(least) or own[run] < least:
                    least = own[run]
                marker, run = own_stops[run], run + 1
            lowest[row, sample] = least
    return lowest
