"""A segmented profile as a stack of changes, each with a length and a height of its own.

An amplicon on a gained arm is two changes: a long, low one and a short one on top of it. Every
stretch that stands above both of its neighbours is cut down to the higher one, until the
chromosome is flat.
"""

from typing import NamedTuple

import numpy as np

from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.jit import kernel

# Values that agree this closely are one level.
_DECIMALS = 6


class Changes(NamedTuple):
    """Of one direction, with levels that count in that direction. They come sample by sample."""

    sample: Ints
    # Markers, and the runs of the profiles, as in a slice.
    start: Ints
    stop: Ints
    first_run: Ints
    stop_run: Ints
    # The bases between the sample's measurements to either side: the most that it can span.
    length: Ints
    # It leads from the base to the top. A whole chromosome has the base -inf.
    base: Floats
    top: Floats

    @property
    def height(self) -> Floats:
        return self.top - self.base

    def between(self, low: float, high: float) -> Floats:
        """The part of the height that lies between two levels."""
        part: Floats = self.top.clip(low, high) - self.base.clip(low, high)
        return part

    def take(self, rows: Bools | Ints) -> "Changes":
        return Changes._make(column[rows] for column in self)


def changes_of(profiles: Profiles, markers: Markers, sign: int) -> Changes:
    """No measured run may cross a chromosome end. Gaps are bridged."""
    places, levels = _stack(*profiles, markers.bounds, markers.positions, sign)
    return Changes._make((*places, *levels))


def coverage(start: Ints, stop: Ints, weights: Floats, n: int) -> Floats:
    """At each of n places, the sum of the weights of the slices that hold it."""
    steps = np.bincount(start, weights, n + 1) - np.bincount(stop, weights, n + 1)
    return np.cumsum(steps[:-1], dtype=np.float64)


def lowered(profiles: Profiles, changes: Changes, by: Floats, sign: int) -> Profiles:
    """The same runs, with some of the height of each change taken away."""
    taken = coverage(changes.first_run, changes.stop_run, by, len(profiles.values))
    values = profiles.values - sign * taken.round(_DECIMALS + 3)
    return profiles._replace(values=values.astype(np.float32))


def without_needless_breaks(profiles: Profiles, markers: Markers) -> Profiles:
    """Neighbouring runs of one level and one chromosome become one."""
    is_end = np.zeros(len(markers) + 1, bool)
    is_end[markers.bounds] = True
    is_level = np.abs(np.diff(profiles.values, append=np.nan)) < 10.0**-_DECIMALS
    kept = is_end[profiles.stops] | ~is_level
    offsets = np.append(0, np.cumsum(kept))[profiles.offsets]
    return Profiles.from_runs(profiles.values[kept], profiles.stops[kept], offsets)


def stacked(sample: Ints, start: Ints, stop: Ints, heights: Floats, n_markers: int) -> Profiles:
    """A profile for each sample that has a change: the sum of its changes."""
    _, number = np.unique(sample, return_inverse=True)
    origin, origins = number * (n_markers + 1), np.arange(number.max() + 1) * (n_markers + 1)
    places = np.concatenate((origin + start, origin + stop, origins, origins + n_markers))
    breaks, which = np.unique(places, return_inverse=True)
    values = np.cumsum(
        np.bincount(which[: 2 * len(start)], np.append(heights, -heights), len(breaks))
    )
    owner, marker = np.divmod(breaks, n_markers + 1)
    runs = np.flatnonzero(marker < n_markers)
    offsets = np.append(0, np.cumsum(np.bincount(owner[runs])))
    return Profiles.from_runs(values[runs].astype(np.float32), marker[runs + 1], offsets)


@kernel
def _stack(
    values: Floats,
    offsets: Ints,
    stops: Ints,
    stop_offsets: Ints,
    bounds: Ints,
    positions: Ints,
    sign: int,
) -> tuple[Ints, Floats]:
    places, levels = np.empty((6, len(values)), np.int64), np.empty((2, len(values)))
    # The changes that have begun, lowest first: level; start, first run and the marker before.
    level, begun = np.empty(len(values) + 1), np.empty((len(values) + 1, 3), np.int64)
    level[0], n = -np.inf, 0
    for sample in range(len(stop_offsets)):
        run, marker = offsets[sample], 0
        for chromosome in range(len(bounds) - 1):
            depth, stop, end = 0, marker, bounds[chromosome + 1]
            while marker < end or depth:
                value = sign * values[run] if marker < end else -np.inf
                if not np.isnan(value):
                    start, first_run, before = marker, run, stop - 1 if depth else marker
                    while level[depth] > value:
                        start, first_run, before = begun[depth, 0], begun[depth, 1], begun[depth, 2]
                        places[0, n], places[1, n], places[2, n] = sample, start, stop
                        places[3, n], places[4, n] = first_run, run
                        places[5, n] = positions[min(marker, end - 1)] - positions[before] + 1
                        levels[0, n], levels[1, n] = max(value, level[depth - 1]), level[depth]
                        n, depth = n + 1, depth - 1
                    if value > level[depth]:
                        depth += 1
                        level[depth] = value
                        begun[depth, 0], begun[depth, 1], begun[depth, 2] = start, first_run, before
                if marker < end:
                    marker = stops[stop_offsets[sample] + run - offsets[sample]]
                    stop = stop if np.isnan(value) else marker
                    run += 1
    return places[:, :n], levels[:, :n]
