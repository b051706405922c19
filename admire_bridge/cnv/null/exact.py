"""The calibrated null: Equation 11 for the aggregate's true distribution, not a Gaussian one.

Rare, deep, short segments give the aggregate heavy tails. Shifted samples are independent, so
its distribution is the convolution of theirs. Shifts move markers, not bases, so the null at a
grid point depends on how many markers its kernel averages. It is computed on a ladder of such
numbers, the rungs, and read between them.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.aggregate import restricted
from admire_bridge.cnv.intervals import Intervals
from admire_bridge.cnv.markers import Markers
from admire_bridge.cnv.null import COMMONPLACE
from admire_bridge.cnv.null.convolution import NEGLIGIBLE, distribution_of_sum
from admire_bridge.cnv.profiles import Profiles
from admire_bridge.cnv.scale_space import Scale
from admire_bridge.jit import kernel

# Rung 0 is unsmoothed. Rung r takes the means of blocks of _BLOCKS[r] markers, and smooths those
# with a Gaussian that is one block wide.
_BLOCKS = np.array([1, *4 ** np.arange(15)])
_TAPS = np.exp(-0.5 * np.arange(-3, 4) ** 2)
_TAPS /= _TAPS.sum()
_RUNG_MARKERS = np.append(1, _BLOCKS[1:] / (_TAPS**2).sum())
_FEWEST_BLOCKS = 8
# A sample whose values lie this close is constant, and only moves the mean.
_FLAT = 1e-5

# Bins of a quarter of a sample's typical deviation add 1% to the variance, on the safe side.
_BINS_PER_DEVIATION = 4
_MOST_BINS_PER_SAMPLE = 128
_TABLE_SIZE = 256
_WELL_BEYOND = math.log(1e-9)


class Rung(NamedTuple):
    sd: float
    levels: NDArray[np.float64]
    probability: NDArray[np.float64]
    # Upcrossings of each level, over the whole background.
    upcrossings: NDArray[np.float64]


@dataclass(frozen=True)
class ExactModel:
    markers: Markers
    profiles: Profiles

    def fit(self, background: Intervals) -> "ExactNull | None":
        profiles = restricted(self.profiles, background)
        firsts = profiles.offsets[:-1]
        highest = np.maximum.reduceat(profiles.values, firsts)
        if np.all(highest - np.minimum.reduceat(profiles.values, firsts) <= _FLAT):
            return None
        starts = np.searchsorted(self.markers.bounds, background[:, 0], "right")
        return ExactNull(profiles, len(set(starts)))


class ExactNull:
    def __init__(self, profiles: Profiles, n_chromosomes: int) -> None:
        self.profiles, self.n_chromosomes = profiles, n_chromosomes
        self.top_rung = int(np.sum(_BLOCKS[1:] * _FEWEST_BLOCKS <= profiles.n_markers))
        self.mean = math.nan  # known with the first rung
        self._rungs: dict[int, Rung] = {}
        self._tables: dict[int, NDArray] = {}
        self._tabulated: set[tuple[int, int]] = set()

    def log_expected(self, scale: Scale, points: slice, smoothed: NDArray, sign: int) -> NDArray:
        averaged = scale.effective_markers[points]
        lowest = min(self.top_rung, int(_RUNG_MARKERS.searchsorted(averaged.min() * 1.001)) - 1)
        highest = min(self.top_rung, int(_RUNG_MARKERS.searchsorted(averaged.max() * 0.999)))
        rungs = range(max(lowest, 0), max(highest, lowest) + 1)
        tables = self._tables.setdefault(sign, np.empty((self.top_rung + 1, _TABLE_SIZE + 3)))
        for rung in rungs:
            if (sign, rung) not in self._tabulated:
                tables[rung] = self._tabulate(self.rung(rung), sign)
                self._tabulated.add((sign, rung))
        own = slice(rungs.start, rungs.stop)
        heights = sign * (smoothed - self.mean)
        return _read_tables(heights, averaged, tables[own], _RUNG_MARKERS[own])

    def release(self) -> None:
        del self.profiles
        self._rungs.clear()

    def rung(self, rung: int) -> Rung:
        if rung not in self._rungs:
            self._rungs[rung] = self._convolve(rung)
        return self._rungs[rung]

    def _convolve(self, rung: int) -> Rung:
        n_points = self.profiles.n_markers // int(_BLOCKS[rung])
        values, weights, offsets, self.mean, variance, widest = _series(
            *self.profiles, n_points if rung else 0
        )
        if len(offsets) == 1:  # smoothing has flattened every sample
            return self.rung(rung - 1)
        typical = math.sqrt(variance / (len(offsets) - 1))
        step = max(typical / _BINS_PER_DEVIATION, widest / _MOST_BINS_PER_SAMPLE)
        sums, origin, step = distribution_of_sum(values, weights, offsets, step, 3 if rung else 2)
        probability = sums[0]
        # Right where one sample at a time moves the sum; an upper bound where many do.
        upcrossings = sums[1] / (2 * step)
        if rung:
            # Rice's formula, for many samples moving at once.
            rice = np.sqrt(sums[2] * probability * n_points / (2 * np.pi)) / step
            upcrossings = np.minimum(upcrossings, rice)
        else:
            above, below = np.cumsum(probability[::-1])[::-1], np.cumsum(probability)
            upcrossings = np.minimum(upcrossings, n_points * np.minimum(above, below))
        levels = origin + step * np.arange(len(probability))
        return Rung(math.sqrt(variance), levels, probability, upcrossings)

    def _tabulate(self, rung: Rung, sign: int) -> NDArray[np.float64]:
        """One row: sd; the least and the greatest z of the table; log E at even steps between."""
        z = (sign * rung.levels / rung.sd)[::sign]
        probability, upcrossings = rung.probability[::sign], rung.upcrossings[::sign]
        tail = np.cumsum(probability[::-1])[::-1] - probability / 2
        expected = np.maximum.accumulate((upcrossings + self.n_chromosomes * tail)[::-1])[::-1]
        reliable = tail > NEGLIGIBLE * 1e4
        least = max(0.0, float(np.interp(-COMMONPLACE, -tail, z)))
        greatest = max(z[reliable][-1], least + 1e-3)
        log_expected = np.interp(
            np.linspace(least, greatest, _TABLE_SIZE), z[reliable], np.log(expected[reliable])
        )
        return np.concatenate(([rung.sd, least, greatest], log_expected))


@kernel
def _read_tables(heights: NDArray, averaged: NDArray, tables: NDArray, rungs: NDArray) -> NDArray:
    """Standardise each height by the sd between its two rungs, and blend their log E at that z."""
    last = len(rungs) - 1
    floor = np.inf
    for rung in range(last + 1):
        floor = min(floor, tables[rung, 0] * tables[rung, 1] / 2)
    log_expected = np.empty(len(heights))
    for g in range(len(heights)):
        log_expected[g] = np.inf
        if heights[g] <= floor:
            continue
        low = 0
        while low < last and averaged[g] >= rungs[low + 1]:
            low += 1
        high, share, sd = low, 0.0, tables[low, 0]
        if low < last and averaged[g] > rungs[low]:
            high = low + 1
            share = math.log(averaged[g] / rungs[low]) / math.log(rungs[high] / rungs[low])
            sd *= (tables[high, 0] / sd) ** share
        z = heights[g] / sd
        if z > (1 - share) * tables[low, 1] + share * tables[high, 1]:
            log_expected[g] = (1 - share) * _read(tables[low], z) + share * _read(tables[high], z)
    return log_expected


@kernel
def _read(table: NDArray, z: float) -> float:
    least, greatest, log_expected = table[1], table[2], table[3:]
    if z >= greatest:
        # The tail falls ever faster, so its mean slope so far is on the safe side.
        slope = (log_expected[-1] - log_expected[0]) / max(greatest - least, 1.0)
        if log_expected[-1] > _WELL_BEYOND:
            slope = min(slope, -1.0)  # the table ends early because no shift reaches higher
        return log_expected[-1] + slope * (z - greatest)
    at = max(z - least, 0.0) / (greatest - least) * (len(log_expected) - 1.000001)
    i = int(at)
    return log_expected[i] + (at - i) * (log_expected[i + 1] - log_expected[i])


@kernel
def _series(
    values: NDArray,
    offsets: NDArray,
    stops: NDArray,
    stop_offsets: NDArray,
    n_blocks: int,
) -> tuple[NDArray, NDArray, NDArray, float, float, float]:
    """Each varying sample as a centred cyclic series with weights, smoothed if `n_blocks` > 0.

    Also the mean and the variance of the sum over all samples, and the widest range of one.
    """
    n_samples, n_markers = len(stop_offsets), stops[-1]
    room = min(n_samples * n_blocks, len(values) * (len(_TAPS) + 2)) if n_blocks else len(values)
    series, weights = np.empty(room, np.float32), np.empty(room, np.float32)
    new_offsets = np.zeros(n_samples + 1, np.int64)
    blocks = np.empty(n_blocks + len(_TAPS))
    total_mean, variance, widest, kept = 0.0, 0.0, 0.0, 0
    for sample in range(n_samples):
        own = values[offsets[sample] : offsets[sample + 1]]
        own_stops = stops[stop_offsets[sample] :]
        into, weight = series[new_offsets[kept] :], weights[new_offsets[kept] :]
        mean, start, low, high = 0.0, 0, own[0], own[0]
        for run in range(len(own)):
            mean += own[run] * float(own_stops[run] - start)
            start, low, high = own_stops[run], min(low, own[run]), max(high, own[run])
        mean /= n_markers
        total_mean += mean
        if high - low <= _FLAT:
            continue
        if n_blocks:
            n = _smooth_runs(own, own_stops, n_markers, n_blocks, blocks, into, weight)
        else:
            n, start = len(own), 0
            for run in range(n):
                into[run], weight[run] = own[run], (own_stops[run] - start) / n_markers
                start = own_stops[run]
        low, high, own_variance = into[0], into[0], 0.0
        for i in range(n):
            low, high = min(low, into[i]), max(high, into[i])
            into[i] -= mean
            own_variance += weight[i] * into[i] ** 2
        if high - low > _FLAT or not n_blocks:
            variance, widest = variance + own_variance, max(widest, high - low)
            kept += 1
            new_offsets[kept] = new_offsets[kept - 1] + n
    return series, weights, new_offsets[: kept + 1], total_mean, variance, widest


@kernel
def _smooth_runs(
    values: NDArray,
    stops: NDArray,
    n_markers: int,
    n_blocks: int,
    blocks: NDArray,
    out: NDArray,
    weights: NDArray,
) -> int:
    """Smooth block means around the circle; returns the length of the series.

    Smoothing leaves the inside of a long run as it is, so such a run is cut down to the length
    of the filter, and its middle value carries the weight of the rest.
    """
    reach, per_block = len(_TAPS) // 2, n_markers / n_blocks
    n, block, marker, run = 0, 0, 0, 0
    while block < n_blocks:
        flat = int((stops[run] + 0.25) / per_block) - block
        if flat > len(_TAPS):
            for i in range(n, n + len(_TAPS)):
                blocks[reach + i], weights[i] = values[run], 1 / n_blocks
            weights[n + reach] = (flat - 2 * reach) / n_blocks
            n, block = n + len(_TAPS), block + flat
            marker = int(block * per_block + 0.5)
        else:
            block += 1
            start, stop, total = marker, int(block * per_block + 0.5), 0.0
            while stops[run] < stop:
                total += values[run] * float(stops[run] - marker)
                marker = stops[run]
                run += 1
            total += values[run] * float(stop - marker)
            blocks[reach + n], weights[n] = total / (stop - start), 1 / n_blocks
            n, marker = n + 1, stop
        if marker == stops[run] and marker < n_markers:
            run += 1
    for i in range(reach):
        blocks[i], blocks[reach + n + i] = blocks[n + i], blocks[reach + i]
    for i in range(n):
        total = 0.0
        for tap in range(len(_TAPS)):
            total += _TAPS[tap] * blocks[i + tap]
        out[i] = total
    return n
