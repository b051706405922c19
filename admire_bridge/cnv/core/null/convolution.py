"""The distribution of a sum of independently shifted samples, and how often it crosses a level.

A distribution is three histograms on one grid: the probability of each level; the absolute steps
between neighbouring positions, spread over the levels that they cross; and the same weighted by
the size of the step. For a sum of two, the probabilities convolve, and a step of either is seen
at every level of the other:

    (a, b, c) + (F, C, D) = (a * F,  b * F + a * C,  c * F + a * D)

The convolutions are direct. All their terms are positive, so the tails keep full precision, which
a Fourier transform's do not.
"""

import numpy as np

from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.jit import kernel, vector_kernel

NEGLIGIBLE = 1e-20
# Samples are added in groups, and groups on a coarser grid, so that the cost is linear in their
# number. The spread of a group is _COARSER times that of a sample, so no precision is lost.
_COARSER = 4
_GROUP = _COARSER**2
_LAST_GROUP = 3 * _GROUP
# In a larger cohort, all but this many of the widest-ranging samples count as draws from their
# mean distribution. That keeps the variance, and makes the tail slightly heavier.
MOST_EXACT = 96


def distribution_of_sum(
    points: Floats, offsets: Ints, step: float, n_rows: int
) -> tuple[Floats, float, float]:
    """Sum the samples of a `Series`.

    Returns the first `n_rows` histograms, the level of their first bin, and the width of a bin.
    """
    lows, highs, modes = _extents(points, offsets)
    n_alike = max(len(lows) - MOST_EXACT, 0)
    order = np.argsort(highs - lows, kind="stable") if n_alike else np.arange(len(lows))
    return _sum(points, offsets, order, n_alike, lows, highs, modes, step, n_rows)


@kernel
def _sum(
    points: Floats,
    offsets: Ints,
    order: Ints,
    n_alike: int,
    lows: Floats,
    highs: Floats,
    modes: Floats,
    step: float,
    n_rows: int,
) -> tuple[Floats, float, float]:
    """The first `n_alike` samples of the order share one distribution."""
    n = len(order)
    parts: list[Floats] = []
    origins: list[float] = []
    for first in range(n):
        if 0 < first < n_alike:
            parts.append(parts[0])
            origins.append(origins[0])
        else:
            samples = order[first : max(n_alike, first + 1)]
            part, origin = _mean_histograms(
                points, offsets, samples, lows, highs, modes, step, n_rows
            )
            parts.append(part)
            origins.append(origin)
    while True:
        group = n if n <= _LAST_GROUP else _GROUP
        for first in range(0, n, group):
            if first and first + group <= n_alike:
                parts[first // group], origins[first // group] = parts[0], origins[0]
                continue
            total, origin = parts[first], origins[first]
            for other in range(first + 1, min(first + group, n)):
                total, dropped = _add(total, parts[other])
                origin += origins[other] + dropped * step
            if group == n:
                return total, origin, step
            parts[first // group], origins[first // group] = _coarsened(total), origin
        n, n_alike, step = (n + group - 1) // group, n_alike // group, step * _COARSER


@kernel
def _extents(points: Floats, offsets: Ints) -> Floats:
    """Three rows: each sample's lowest value, its highest, and that of its longest run."""
    extents = np.empty((3, len(offsets) - 1))
    for sample in range(len(offsets) - 1):
        heaviest = offsets[sample]
        low = high = points[heaviest, 0]
        for i in range(offsets[sample], offsets[sample + 1]):
            low, high = min(low, points[i, 0]), max(high, points[i, 0])
            heaviest = i if points[i, 1] > points[heaviest, 1] else heaviest
        extents[0, sample], extents[1, sample], extents[2, sample] = low, high, points[heaviest, 0]
    return extents


@kernel
def _mean_histograms(
    points: Floats,
    offsets: Ints,
    samples: Ints,
    lows: Floats,
    highs: Floats,
    modes: Floats,
    step: float,
    n_rows: int,
) -> tuple[Floats, float]:
    low, high = np.inf, -np.inf
    for sample in samples:
        low, high = min(low, lows[sample]), max(high, highs[sample])
    below = np.ceil(-low / step) + 1
    sums, origin = np.zeros((int(below + high / step) + 4, 3)), 0.0
    for sample in samples:
        # The longest run falls on a bin exactly, so that most of a quiet sample is not blurred.
        own = modes[sample] - (np.floor(modes[sample] / step + 0.5) + below) * step
        _enter(points[offsets[sample] : offsets[sample + 1]], own, 1 / step, sums)
        origin += own / len(samples)
    histograms = np.zeros((n_rows, len(sums) - 1))
    for row in range(n_rows):
        running = 0.0
        for i in range(len(sums) - 1):
            running += sums[i, row]
            histograms[row, i] = (max(running, 0.0) * step if row else sums[i, 0]) / len(samples)
    return histograms, origin


@kernel
def _enter(points: Floats, origin: float, per_level: float, sums: Floats) -> None:
    """Each value is shared between two bins, which keeps the mean. A step is entered as a rise at
    its lower end and a fall at its upper end, and a running sum then fills what lies between."""
    for i in range(len(points)):
        at = (points[i, 0] - origin) * per_level
        bin_ = np.uint64(at)
        share = at - bin_
        sums[bin_, 0] += points[i, 1] * (1 - share)
        sums[bin_ + np.uint64(1), 0] += points[i, 1] * share
        rises, rise_sizes = points[i, 2], points[i, 3]
        bin_ = np.uint64(at + 0.5)
        share = at + 0.5 - bin_
        sums[bin_, 1] += rises * (1 - share)
        sums[bin_, 2] += rise_sizes * (1 - share)
        sums[bin_ + np.uint64(1), 1] += rises * share
        sums[bin_ + np.uint64(1), 2] += rise_sizes * share


@vector_kernel
def _add(x: Floats, y: Floats) -> tuple[Floats, int]:
    """The distribution of the sum without its negligible ends, and the bins dropped below."""
    n_rows, n = x.shape
    total = np.zeros((n_rows, n + y.shape[1] - 1))
    probability = x[0]
    for row in range(n_rows):
        own = x[row]
        for j in range(y.shape[1]):
            into, level, steps = total[row, j:], y[0, j], y[row, j] if row else 0.0
            if level > 0 or steps > 0:
                for i in range(n):
                    into[i] += own[i] * level + probability[i] * steps
    first, last = 0, total.shape[1]
    while total[0, first] + total[1, first] < NEGLIGIBLE:
        first += 1
    while total[0, last - 1] + total[1, last - 1] < NEGLIGIBLE:
        last -= 1
    kept = np.zeros((n_rows, last - first))
    for row in range(n_rows):
        source, into = total[row, first:], kept[row]
        for i in range(last - first):
            into[i] = source[i]
    return kept, first


@kernel
def _coarsened(x: Floats) -> Floats:
    coarse = np.zeros((len(x), (x.shape[1] - 1) // _COARSER + 2))
    for row in range(len(x)):
        for i in range(x.shape[1]):
            share = i % _COARSER / _COARSER
            coarse[row, i // _COARSER] += x[row, i] * (1 - share)
            coarse[row, i // _COARSER + 1] += x[row, i] * share
    return coarse
