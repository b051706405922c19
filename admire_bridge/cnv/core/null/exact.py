"""The calibrated null: Equation 11 for the aggregate's true distribution, not a Gaussian one.

Rare, deep, short segments give the aggregate heavy tails. Shifted samples are independent, so
its distribution is the convolution of theirs. Shifts move markers, not bases, so the null at a
grid point depends on how many markers its kernel averages. It is computed on a ladder of such
numbers, the rungs, and read between them.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.intervals import Intervals, size
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.null import COMMONPLACE
from admire_bridge.cnv.core.null.convolution import NEGLIGIBLE, distribution_of_sum
from admire_bridge.cnv.core.null.series import FLAT, TAPS, Series, joined, series_of
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.cnv.core.restriction import restricted, sample_blocks
from admire_bridge.cnv.core.scale_space import Scale
from admire_bridge.runtime.jit import kernel
from admire_bridge.runtime.parallel import Mapper

# Rung 0 is unsmoothed. Rung r takes the means of blocks of _BLOCKS[r] markers, and smooths those.
_BLOCKS = np.array([1, *4 ** np.arange(15)])
_RUNG_MARKERS = np.append(1, _BLOCKS[1:] / (TAPS**2).sum())
_FEWEST_BLOCKS = 8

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
    # The patients, and any stand-ins that are shifted with them.
    shifted: list[Profiles]

    def fit(self, background: Intervals, mapper: Mapper = map) -> "ExactNull | None":
        null = ExactNull(self, background, mapper)
        return null if any(map(_varies, null.samples())) else None

    def block(self, background: Intervals, block: tuple[int, slice]) -> Profiles:
        return restricted(self.shifted[block[0]], background, block[1])


def _varies(profiles: Profiles) -> bool:
    firsts = profiles.offsets[:-1]
    highest = np.maximum.reduceat(profiles.values, firsts)
    return bool(np.any(highest - np.minimum.reduceat(profiles.values, firsts) > FLAT))


def _on_rung(profiles: Profiles, rung: int, pooled: bool) -> Series:
    return series_of(profiles, profiles.n_markers // int(_BLOCKS[rung]) if rung else 0, pooled)


def _pooled_on_rungs(
    model: ExactModel, background: Intervals, rungs: range, block: tuple[int, slice]
) -> list[Series]:
    profiles = model.block(background, block)
    return [_on_rung(profiles, rung, pooled=True) for rung in rungs]


class ExactNull:
    def __init__(self, model: ExactModel, background: Intervals, mapper: Mapper) -> None:
        self.model, self.background, self.mapper = model, background, mapper
        starts = np.searchsorted(model.markers.bounds, background[:, 0], "right")
        self.n_markers, self.n_chromosomes = size(background), len(set(starts))
        self.top_rung = int(np.sum(_BLOCKS[1:] * _FEWEST_BLOCKS <= self.n_markers))
        self.mean = math.nan  # known with the first rung
        self._blocks = [
            (number, samples)
            for number, profiles in enumerate(model.shifted)
            for samples in sample_blocks(profiles, background)
        ]
        # The samples on the background are kept if they are few, and otherwise streamed.
        self._held: list[Profiles] = []
        if len(self._blocks) == len(model.shifted):
            self._held = list(self.samples())
        self._streamed: dict[int, list[Series]] = {}
        self._rungs: dict[int, Rung] = {}
        self._tables: dict[int, NDArray] = {}
        self._tabulated: set[tuple[int, int]] = set()

    def samples(self) -> Iterable[Profiles]:
        return self._held or map(partial(self.model.block, self.background), self._blocks)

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
        self.mapper, self._held, self._streamed, self._rungs = map, [], {}, {}

    def rung(self, rung: int) -> Rung:
        if rung not in self._rungs:
            self._rungs[rung] = self._convolve(rung)
        return self._rungs[rung]

    def _series(self, rung: int) -> Series:
        if self._held:
            return joined([_on_rung(profiles, rung, pooled=False) for profiles in self._held])
        if rung not in self._streamed:
            # One pass serves the higher rungs too: they cost little, and are asked for next.
            known = [other for other in [*self._streamed, *self._rungs] if other > rung]
            rungs = range(rung, min(known, default=self.top_rung + 1))
            task = partial(_pooled_on_rungs, self.model, self.background, rungs)
            parts = zip(*self.mapper(task, self._blocks), strict=True)
            self._streamed |= zip(rungs, map(list, parts), strict=True)
        return joined(self._streamed.pop(rung))

    def _convolve(self, rung: int) -> Rung:
        n_points = self.n_markers // int(_BLOCKS[rung])
        points, offsets, self.mean, variance, widest = self._series(rung)
        if len(offsets) == 1:  # smoothing has flattened every sample
            return self.rung(rung - 1)
        typical = math.sqrt(variance / (len(offsets) - 1))
        step = max(typical / _BINS_PER_DEVIATION, widest / _MOST_BINS_PER_SAMPLE)
        sums, origin, step = distribution_of_sum(points, offsets, step, 3 if rung else 2)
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
