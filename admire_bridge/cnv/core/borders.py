"""Where an event begins and ends."""

import math

import numpy as np

from admire_bridge.cnv.core.intervals import Intervals, intervals
from admire_bridge.cnv.core.scale_space import REACH
from admire_bridge.numeric.spread import spread_of
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.jit import kernel

# A peak extends to where the E-value is this many times its own, and at least to where it is 1.
PROMINENCE = 4.0
_LOG_PROMINENCE = math.log(PROMINENCE)
# The log likelihood ratio that makes a dip in noisy probes a valley between two events.
VALLEY = 20.0


@kernel
def prominent_peaks(log_e: Floats, log_level: float) -> Intervals:
    """The extent of each peak that reaches a level. The extent does not depend on that level.

    A peak that runs into a stronger one on the way out is only a bump on that one's slope.
    """
    n = len(log_e)
    extents = np.empty((n // 2 + 1, 2), np.int64)
    found, peak = 0, 0
    while peak < n:
        start, stop, height = peak, peak + 1, log_e[peak]
        if height <= log_level and (peak == 0 or log_e[peak - 1] > height):
            border = max(height + _LOG_PROMINENCE, 0.0)
            while stop < n and height <= log_e[stop] <= border:
                stop += 1
            if stop == n or log_e[stop] > border:
                while start > 0 and height < log_e[start - 1] <= border:
                    start -= 1
                if start == 0 or log_e[start - 1] > border:
                    extents[found, 0], extents[found, 1] = start, stop
                    found += 1
        peak = stop
    return extents[:found]


def grown_to_half_height(extents: Intervals, log_e: Floats, heights: Floats) -> Intervals:
    """Extend each event, strongest first, while the heights average over half of its own.

    The events that one reaches on the way are its fragments. It stops at a valley that is much
    likelier to be background than event.
    """
    variance = spread_of(heights) ** 2
    grown: list[tuple[int, int]] = []
    for start, stop in sorted(extents.tolist(), key=lambda row: log_e[row[0] : row[1]].min()):
        if any(first < stop and start < last for first, last in grown):
            continue
        left = max((last for _, last in grown if last <= start), default=0)
        right = min((first for first, _ in grown if first >= stop), default=len(heights))
        height = max(heights[start:stop].mean(), 0.0)
        before, after = heights[left:start][::-1], heights[stop:right]
        reaches = [_best_reach(side, height, variance) for side in (before, after)]
        grown.append((start - reaches[0], stop + reaches[1]))
    return intervals(sorted(grown))


@kernel
def _best_reach(heights: Floats, height: float, variance: float) -> int:
    reach, most, excess = 0, 0.0, 0.0
    for i in range(len(heights)):
        excess += heights[i] - height / 2
        # The log likelihood ratio of "event up to here" against "background", times the variance.
        support = height * excess
        if most - support > VALLEY * variance:
            break
        if support > most:
            reach, most = i + 1, support
    return reach


@kernel
def without_overshoot(heights: Floats, positions: Ints, widths: Floats) -> tuple[int, int]:
    """Take back what smoothing added to an event, given its unsmoothed heights over the null.

    Each border moves in, by no more than the reach of the kernel that drew it, to the point where
    the heights change from the background's to the event's.
    """
    n = len(heights)
    halfway = 0.0
    for height in heights:
        halfway += max(height, 0.0) / (2 * n)
    start, stop = 0, n
    shortfall = most = 0.0
    for i in range(n - 1):
        if positions[i] - positions[0] >= REACH * widths[0]:
            break
        shortfall += halfway - heights[i]
        if shortfall > most:
            start, most = i + 1, shortfall
    shortfall = most = 0.0
    for i in range(n - 1, start, -1):
        if positions[n - 1] - positions[i] >= REACH * widths[n - 1]:
            break
        shortfall += halfway - heights[i]
        if shortfall > most:
            stop, most = i, shortfall
    return start, stop
