"""Each sample around the circle of a background's markers, smoothed, as points to be binned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.cnv.core.restriction import sum_over_markers
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.jit import finite_kernel, kernel

# Block means are smoothed with a Gaussian that is one block wide.
TAPS = np.exp(-0.5 * np.arange(-3, 4) ** 2)
TAPS /= TAPS.sum()
_REACH = len(TAPS) // 2
# A sample whose values lie this close is constant, and only moves the mean.
FLAT = 1e-5
# Pooled points span a quarter of the narrowest bin that they can be put in, or less.
POOLED_LEVELS = 512
_TILE = 512


class Series(NamedTuple):
    """Some samples, of which those that vary have the points[offsets[s]:offsets[s + 1]].

    A point is four numbers: a value, less the sample's mean; its share of the circle; how many of
    the steps to its neighbours rise, less those that fall; and the sum of those steps.
    """

    points: NDArray[np.float32]
    offsets: NDArray[np.int64]
    # The mean and the variance of the sum over the samples, and the widest range of one.
    mean: float
    variance: float
    widest: float


def series_of(profiles: Profiles, n_blocks: int, pooled: bool) -> Series:
    """Smoothed in `n_blocks` blocks, unless that is 0.

    All but a point's value add up, so points of nearly one value can be `pooled`. A sample of
    millions of markers then takes a few hundred.
    """
    longest = int(np.diff(profiles.offsets).max())
    room = len(profiles.values)
    if n_blocks:
        longest = min(n_blocks, longest * (len(TAPS) + 2))
        room = min(profiles.n_samples * n_blocks, room * (len(TAPS) + 2))
    most = POOLED_LEVELS if pooled else longest
    points = np.empty((min(room, profiles.n_samples * most), 4), np.float32)
    # The series and its block means have room for the neighbours around the circle at both ends.
    series, weights = np.empty((2, longest + 2), np.float32)
    blocks = np.empty(longest + 2 * _REACH)
    offsets, *moments = _fill_points(*profiles, n_blocks, most, blocks, series, weights, points)
    return Series(points[: offsets[-1]], offsets, *moments)


def joined(parts: Sequence[Series]) -> Series:
    if len(parts) == 1:
        return parts[0]
    points, offsets, means, variances, widths = zip(*parts, strict=True)
    ends = np.cumsum(np.concatenate([[0], *map(np.diff, offsets)]))
    return Series(np.concatenate(points), ends, sum(means), sum(variances), max(widths))


@kernel
def _fill_points(
    values: Floats,
    offsets: Ints,
    stops: Ints,
    stop_offsets: Ints,
    n_blocks: int,
    most: int,
    blocks: Floats,
    series: Floats,
    weights: Floats,
    points: Floats,
) -> tuple[NDArray[np.int64], float, float, float]:
    n_markers = stops[-1]
    ends = np.zeros(len(stop_offsets) + 1, np.int64)
    total_mean, total_variance, widest, kept = 0.0, 0.0, 0.0, 0
    for sample in range(len(stop_offsets)):
        own = values[offsets[sample] : offsets[sample + 1]]
        own_stops = stops[stop_offsets[sample] :]
        mean = sum_over_markers(own, own_stops) / n_markers
        total_mean += mean
        if _is_flat(own):
            continue
        n = len(own)
        if not n_blocks:
            _copy_runs(own, own_stops, n_markers, series[1:], weights)
        else:
            if n == n_markers:
                n = _block_means_of_markers(own, n_blocks, blocks[_REACH:], weights)
            else:
                n = _block_means_of_runs(own, own_stops, n_markers, n_blocks, blocks, weights)
            _smooth_around(blocks, series[1 : n + 1])
            if _is_flat(series[1 : n + 1]):
                continue
        low, high, variance = _centre(series[1 : n + 1], weights, mean)
        total_variance, widest = total_variance + variance, max(widest, high - low)
        series[0], series[n + 1] = series[n], series[1]
        if n <= most:
            _list_points(series[: n + 2], weights, points[ends[kept] :].reshape(-1))
        else:
            n = _pool_points(series[: n + 2], weights, low, high, points[ends[kept] :])
        kept += 1
        ends[kept] = ends[kept - 1] + n
    return ends[: kept + 1], total_mean, total_variance, widest


@kernel
def _is_flat(values: Floats) -> bool:
    low = high = values[0]
    for value in values:
        low, high = min(low, value), max(high, value)
        if high - low > FLAT:
            return False
    return True


@kernel
def _copy_runs(values: Floats, stops: Ints, n_markers: int, out: Floats, weights: Floats) -> None:
    weights[0] = stops[0] / n_markers
    later_weights, later_stops = weights[1:], stops[1:]
    for run in range(len(values)):
        out[run] = values[run]
    for run in range(len(values) - 1):
        later_weights[run] = np.int32(later_stops[run] - stops[run]) / n_markers


@finite_kernel
def _block_means_of_markers(values: Floats, n_blocks: int, out: Floats, weights: Floats) -> int:
    for block in range(n_blocks):
        out[block], weights[block] = values[block], 1 / n_blocks
    per_block, start = len(values) / n_blocks, np.uint64(0)
    for block in range(n_blocks if per_block > 1 else 0):
        stop, total = np.uint64((block + 1) * per_block + 0.5), 0.0
        for marker in range(start, stop):
            total += values[marker]
        out[block], start = total / (stop - start), stop
    return n_blocks


@kernel
def _block_means_of_runs(
    values: Floats,
    stops: Ints,
    n_markers: int,
    n_blocks: int,
    blocks: Floats,
    weights: Floats,
) -> int:
    """Returns the length of the series, which starts at blocks[_REACH].

    Smoothing leaves the inside of a long run as it is, so such a run is cut down to the length
    of the filter, and its middle value carries the weight of the rest.
    """
    per_block = n_markers / n_blocks
    n, block, marker, run = 0, 0, 0, 0
    while block < n_blocks:
        flat = int((stops[run] + 0.25) / per_block) - block
        if flat > len(TAPS):
            for i in range(n, n + len(TAPS)):
                blocks[_REACH + i], weights[i] = values[run], 1 / n_blocks
            weights[n + _REACH] = (flat - 2 * _REACH) / n_blocks
            n, block = n + len(TAPS), block + flat
            marker = int(block * per_block + 0.5)
        else:
            block += 1
            start, stop, total = marker, int(block * per_block + 0.5), 0.0
            while stops[run] < stop:
                total += values[run] * float(stops[run] - marker)
                marker = stops[run]
                run += 1
            total += values[run] * float(stop - marker)
            blocks[_REACH + n], weights[n] = total / (stop - start), 1 / n_blocks
            n, marker = n + 1, stop
        if marker == stops[run] and marker < n_markers:
            run += 1
    return n


@finite_kernel
def _smooth_around(blocks: Floats, out: Floats) -> None:
    n = len(out)
    for i in range(_REACH):
        blocks[i], blocks[_REACH + n + i] = blocks[n + i], blocks[_REACH + i]
    for i in range(n):
        total = 0.0
        for tap in range(len(TAPS)):
            total += TAPS[tap] * blocks[i + tap]
        out[i] = total


@finite_kernel
def _centre(series: Floats, weights: Floats, mean: float) -> tuple[float, float, float]:
    """Subtract the mean; returns the least and the greatest value left, and the variance."""
    variance = 0.0
    for i in range(len(series)):
        series[i] -= mean
        variance += weights[i] * series[i] * series[i]
    low = high = series[0]
    for i in range(len(series)):
        low, high = min(low, series[i]), max(high, series[i])
    return low, high, variance


@finite_kernel
def _list_points(series: Floats, weights: Floats, points: Floats) -> None:
    """Of all but the first and the last value, which are the neighbours around the circle."""
    before, here, after = series[:-2], series[1:-1], series[2:]
    for i in range(len(here)):
        left, right = before[i] - here[i], after[i] - here[i]
        rises = np.float32(left > 0) + np.float32(right > 0)
        falls = np.float32(left < 0) + np.float32(right < 0)
        points[4 * i], points[4 * i + 1] = here[i], weights[i]
        points[4 * i + 2], points[4 * i + 3] = rises - falls, left + right


@kernel
def _pool_points(series: Floats, weights: Floats, low: float, high: float, points: Floats) -> int:
    """A point for each narrow level that has any, at their mean value; returns their number."""
    sums = np.zeros((POOLED_LEVELS, 4))
    per_level = (POOLED_LEVELS - 1) / (high - low)
    listed, levels = np.empty((_TILE, 4), np.float32), np.empty(_TILE, np.uint32)
    for start in range(0, len(series) - 2, _TILE):
        tile = series[start : start + _TILE + 2]
        _list_points(tile, weights[start:], listed.reshape(-1))
        values = tile[1:-1]
        for i in range(len(values)):
            levels[i] = np.int32((values[i] - low) * per_level)
        for i in range(len(values)):
            level, value, weight = levels[i], listed[i, 0], listed[i, 1]
            sums[level, 0] += value * weight
            sums[level, 1] += weight
            sums[level, 2] += listed[i, 2]
            sums[level, 3] += listed[i, 3]
    n = 0
    for level in range(POOLED_LEVELS):
        if sums[level, 1] > 0:
            sums[level, 0] /= sums[level, 1]
            for column in range(4):
                points[n, column] = sums[level, column]
            n += 1
    return n
