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


@kernel
def distribution_of_sum(
    points: Floats, offsets: Ints, step: float, n_rows: int
) -> tuple[Floats, float, float]:
    """Sum the samples of a `Series`.

    Returns the first `n_rows` histograms, the level of their first bin, and the width of a bin.
    """
    parts, origins = [], []
    for sample in range(len(offsets) - 1):
        part, origin = _histograms(points[offsets[sample] : offsets[sample + 1]], step, n_rows)
        parts.append(part)
        origins.append(origin)
    n = len(parts)
    while True:
        group = n if n <= _LAST_GROUP else _GROUP
        for first in range(0, n, group):
            total, origin = parts[first], origins[first]
            for other in range(first + 1, min(first + group, n)):
                total, dropped = _add(total, parts[other])
                origin += origins[other] + dropped * step
            if group == n:
                return total, origin, step
            parts[first // group], origins[first // group] = _coarsened(total), origin
        n, step = (n + group - 1) // group, step * _COARSER


@kernel
def _histograms(points: Floats, step: float, n_rows: int) -> tuple[Floats, float]:
    values, weights = points[:, 0], points[:, 1]
    low, high, heaviest = float(values[0]), float(values[0]), 0
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
        heaviest = i if weights[i] > weights[heaviest] else heaviest
    # The longest run falls on a bin exactly, so that most of a quiet sample is not blurred.
    per_level = 1 / step
    low = min(low, values[heaviest] - np.ceil((values[heaviest] - low) * per_level) * step)
    n_bins = int((high - low) * per_level) + 3
    # Each value is shared between two bins, which keeps the mean. A step is entered as a rise at
    # its lower end and a fall at its upper end, and the running sum then fills what lies between.
    sums = np.zeros((n_bins, 3))
    for i in range(len(values)):
        at = (values[i] - low) * per_level
        bin_ = np.uint64(at)
        share = at - bin_
        sums[bin_, 0] += weights[i] * (1 - share)
        sums[bin_ + np.uint64(1), 0] += weights[i] * share
        rises, rise_sizes = points[i, 2], points[i, 3]
        bin_ = np.uint64(at + 0.5)
        share = at + 0.5 - bin_
        sums[bin_, 1] += rises * (1 - share)
        sums[bin_, 2] += rise_sizes * (1 - share)
        sums[bin_ + np.uint64(1), 1] += rises * share
        sums[bin_ + np.uint64(1), 2] += rise_sizes * share
    histograms = np.zeros((n_rows, n_bins - 1))
    for row in range(n_rows):
        running = 0.0
        for i in range(n_bins - 1):
            running += sums[i, row]
            histograms[row, i] = max(running, 0.0) * step if row else sums[i, 0]
    return histograms, low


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
