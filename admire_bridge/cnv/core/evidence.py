"""Multi-scale detection: the union over scales, with the resolution filter alpha.

Instead of thresholding once for each error level, every marker gets the lowest level at which
some scale would cover it with an event of sufficient resolution. The events at any level are
then the stretches of markers at or below it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.null import Null
from admire_bridge.cnv.core.scale_space import Scale
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.jit import kernel


@dataclass(frozen=True)
class Evidence:
    """For one direction, at the markers from `start` on, all on one chromosome."""

    start: int
    sign: int
    # The log of the expected number of null events, genome-wide, at least this strong.
    log_e: NDArray[np.float32]
    # The kernel width that gave it.
    width: NDArray[np.float32]

    def strongest(self, first: int, last: int) -> tuple[float, float]:
        """The lowest log E among some of its markers, and the kernel width that gave it."""
        peak = first + self.log_e[first:last].argmin()
        return float(self.log_e[peak]), float(self.width[peak])


def gather_evidence(
    null: Null,
    scales: list[tuple[Scale, float]],
    row: int,
    start: int,
    stop: int,
    sign: int,
    log_share: float,
) -> Evidence:
    """Unite the scales, each given with the least width, in bases, that an event on it needs.

    `row` picks the aggregated profile. `log_share` is the part of the genome-wide error budget
    that this search may spend.
    """
    log_e = np.full(stop - start, np.inf, np.float32)
    width = np.zeros(stop - start, np.float32)
    for scale, least_width in scales:
        points = scale.points(start, stop)
        positions = scale.positions[points]
        if len(positions) and positions[-1] - positions[0] >= least_width:
            levels = null.log_expected(scale, points, scale.smoothed[row, points], sign)
            resolved = resolvable(levels, positions, least_width)
            edges = scale.edges[points.start : points.stop + 1]
            _keep_lowest(resolved, edges, start, scale.width, log_e, width)
    return Evidence(start, sign, log_e - np.float32(log_share), width)


@kernel
def resolvable(levels: Floats, positions: Ints, least_width: float) -> Floats:
    """Raise each level to the lowest at which the excursion around it spans `least_width`."""
    if least_width <= 0:
        return levels
    n = len(levels)
    raised = np.empty(n)
    # The window from i to j is the shortest wide enough; the queue holds its falling maxima.
    queue, head, tail, j = np.empty(n, np.int64), 0, 0, -1
    from_left = np.inf
    for i in range(n):
        if levels[i] == np.inf:
            raised[i] = from_left = np.inf
            continue
        if j < i:
            head, tail, j = 0, 0, i - 1
        while head < tail and queue[head] < i:
            head += 1
        while j + 1 < n and (j < i or positions[j] - positions[i] < least_width):
            if levels[j + 1] == np.inf:
                break
            j += 1
            while head < tail and levels[queue[tail - 1]] <= levels[j]:
                tail -= 1
            queue[tail] = j
            tail += 1
        window = levels[queue[head]] if positions[j] - positions[i] >= least_width else np.inf
        raised[i] = from_left = min(window, max(from_left, levels[i]))
    return raised


@kernel
def _keep_lowest(
    levels: Floats, edges: Ints, start: int, width: float, log_e: Floats, widths: Floats
) -> None:
    for g in range(len(levels)):
        if levels[g] < np.inf:
            for marker in range(max(edges[g] - start, 0), min(edges[g + 1] - start, len(log_e))):
                if levels[g] < log_e[marker]:
                    log_e[marker], widths[marker] = levels[g], width
