"""The calibrated null: Equation 11 for the aggregate's true distribution, not a Gaussian one.

Rare, deep, short segments give the aggregate heavy tails. Shifted samples are independent, so
its distribution is the convolution of theirs. Shifts move markers, not bases, so the null at a
grid point depends on how many markers its kernel averages. It is computed for windows of 1, 3.5,
14, ... markers, and read between them.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from admire_bridge.cnv.core.intervals import Intervals, size
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.null import COMMONPLACE
from admire_bridge.cnv.core.null.convolution import NEGLIGIBLE, distribution_of_sum
from admire_bridge.cnv.core.null.series import Series
from admire_bridge.cnv.core.null.windows import BLOCKS, WINDOW_MARKERS, SamplesOnBackground
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.cnv.core.scale_space import Scale
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.jit import kernel
from admire_bridge.runtime.parallel import Mapper

# Bins of a quarter of a sample's typical deviation add 1% to the variance, on the safe side.
_BINS_PER_DEVIATION = 4
_MOST_BINS_PER_SAMPLE = 128
_TABLE_SIZE = 256
_WELL_BEYOND = math.log(1e-9)


class Distribution(NamedTuple):
    """Of the centred aggregate, smoothed over one window."""

    sd: float
    levels: Floats
    probability: Floats
    # Upcrossings of each level, over the whole background.
    upcrossings: Floats


@dataclass(frozen=True)
class ExactModel:
    markers: Markers
    # The patients, and any probe bias that is shifted with them.
    shifted: list[Profiles]

    def fit(self, background: Intervals, mapper: Mapper = map) -> "ExactNull | None":
        samples = SamplesOnBackground(self.shifted, background, mapper)
        n_chromosomes = self.markers.n_chromosomes_in(background)
        return ExactNull(samples, n_chromosomes) if samples.vary() else None


class ExactNull:
    """A window's null is worked out when a kernel first needs it."""

    def __init__(self, samples: SamplesOnBackground, n_chromosomes: int) -> None:
        self.samples, self.n_chromosomes = samples, n_chromosomes
        self.mean = math.nan  # known with the first window
        # Windows x a row of `_tabulated`, for each direction.
        shape = samples.widest + 1, _TABLE_SIZE + 3
        self._tables = {1: np.full(shape, np.nan), -1: np.full(shape, np.nan)}
        self._distributions: dict[int, Distribution] = {}

    def log_expected(self, scale: Scale, points: slice, smoothed: Floats, sign: int) -> Floats:
        averaged, widest = scale.effective_markers[points], self.samples.widest
        lowest = min(widest, int(WINDOW_MARKERS.searchsorted(averaged.min() * 1.001)) - 1)
        highest = min(widest, int(WINDOW_MARKERS.searchsorted(averaged.max() * 0.999)))
        windows = slice(max(lowest, 0), max(highest, lowest) + 1)
        tables = self._tables_of(windows, sign)
        heights = sign * (smoothed - self.mean)
        return _read_tables(heights, averaged, tables, WINDOW_MARKERS[windows])

    def log_expected_above_mean(self, height: float) -> float:
        """For one height of the unsmoothed aggregate."""
        tables = self._tables_of(slice(0, 1), 1)
        return float(_read_tables(np.array([height]), np.ones(1), tables, WINDOW_MARKERS[:1])[0])

    def _tables_of(self, windows: slice, sign: int) -> Floats:
        tables = self._tables[sign]
        for window in range(windows.start, windows.stop):
            if math.isnan(tables[window, 0]):
                tables[window] = _tabulated(self.distribution(window), sign, self.n_chromosomes)
        return tables[windows]

    def distribution(self, window: int) -> Distribution:
        if window not in self._distributions:
            series = self.samples.series(window)
            self.mean = series.mean
            if len(series.offsets) == 1:  # smoothing has flattened every sample
                self._distributions[window] = self.distribution(window - 1)
            else:
                n_points = size(self.samples.background) // int(BLOCKS[window])
                self._distributions[window] = _convolved(series, n_points, is_smoothed=window > 0)
        return self._distributions[window]

    def release(self) -> None:
        self.samples.release()
        self._distributions = {}


def _convolved(series: Series, n_points: int, is_smoothed: bool) -> Distribution:
    points, offsets, _, variance, widest = series
    typical = math.sqrt(variance / (len(offsets) - 1))
    step = max(typical / _BINS_PER_DEVIATION, widest / _MOST_BINS_PER_SAMPLE)
    n_rows = 3 if is_smoothed else 2
    sums, origin, step = distribution_of_sum(points, offsets, step, n_rows)
    probability = sums[0]
    # Right where one sample at a time moves the sum; an upper bound where many do.
    upcrossings = sums[1] / (2 * step)
    if is_smoothed:
        # Rice's formula, for many samples moving at once.
        rice = np.sqrt(sums[2] * probability * n_points / (2 * np.pi)) / step
        upcrossings = np.minimum(upcrossings, rice)
    else:
        above, below = np.cumsum(probability[::-1])[::-1], np.cumsum(probability)
        upcrossings = np.minimum(upcrossings, n_points * np.minimum(above, below))
    levels = origin + step * np.arange(len(probability))
    return Distribution(math.sqrt(variance), levels, probability, upcrossings)


def _tabulated(null: Distribution, sign: int, n_chromosomes: int) -> Floats:
    """One row: sd; the least and the greatest z of the table; log E at even steps between."""
    z = (sign * null.levels / null.sd)[::sign]
    probability, upcrossings = null.probability[::sign], null.upcrossings[::sign]
    tail = np.cumsum(probability[::-1])[::-1] - probability / 2
    expected = np.maximum.accumulate((upcrossings + n_chromosomes * tail)[::-1])[::-1]
    reliable = tail > NEGLIGIBLE * 1e4
    least = max(0.0, float(np.interp(-COMMONPLACE, -tail, z)))
    greatest = max(z[reliable][-1], least + 1e-3)
    log_expected = np.interp(
        np.linspace(least, greatest, _TABLE_SIZE), z[reliable], np.log(expected[reliable])
    )
    return np.concatenate(([null.sd, least, greatest], log_expected))


@kernel
def _read_tables(heights: Floats, averaged: Floats, tables: Floats, windows: Floats) -> Floats:
    """Standardise each height by the sd between its two windows, and blend their log E there."""
    last = len(windows) - 1
    floor = np.inf
    for window in range(last + 1):
        floor = min(floor, tables[window, 0] * tables[window, 1] / 2)
    log_expected = np.empty(len(heights))
    for g in range(len(heights)):
        log_expected[g] = np.inf
        if heights[g] <= floor:
            continue
        low = 0
        while low < last and averaged[g] >= windows[low + 1]:
            low += 1
        high, share, sd = low, 0.0, tables[low, 0]
        if low < last and averaged[g] > windows[low]:
            high = low + 1
            share = math.log(averaged[g] / windows[low]) / math.log(windows[high] / windows[low])
            sd *= (tables[high, 0] / sd) ** share
        z = heights[g] / sd
        if z > (1 - share) * tables[low, 1] + share * tables[high, 1]:
            log_expected[g] = (1 - share) * _read(tables[low], z) + share * _read(tables[high], z)
    return log_expected


@kernel
def _read(table: Floats, z: float) -> float:
    least, greatest, log_expected = table[1], table[2], table[3:]
    if z >= greatest:
        # The tail falls ever faster, so its mean slope so far is on the safe side.
        slope = (log_expected[-1] - log_expected[0]) / max(greatest - least, 1.0)
        if log_expected[-1] > _WELL_BEYOND:
            slope = min(slope, -1.0)  # the table ends early because no shift reaches higher
        return float(log_expected[-1] + slope * (z - greatest))
    at = max(z - least, 0.0) / (greatest - least) * (len(log_expected) - 1.000001)
    i = int(at)
    return float(log_expected[i] + (at - i) * (log_expected[i + 1] - log_expected[i]))
