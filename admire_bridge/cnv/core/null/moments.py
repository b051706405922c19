"""Equation 3: the mean and the autocovariance of a sum of samples that are shifted at random.

Both are sums over the samples. The autocovariance is averaged over bins of lags, between `edges`.
With X the running sum of a sample x, the products at lags below L sum to x[i] (X[i + L] - X[i]).
"""

from functools import partial

import numpy as np

from admire_bridge.cnv.core.intervals import Intervals, size
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.cnv.core.restriction import restricted, sample_blocks, sum_over_markers
from admire_bridge.cnv.core.scale_space import dot
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.jit import kernel
from admire_bridge.runtime.parallel import Mapper

_STRETCH = 2048


def moments(
    profiles: Profiles, background: Intervals, edges: Ints, mapper: Mapper = map
) -> tuple[float, Floats]:
    blocks = sample_blocks(profiles, background)
    task = partial(_of_block, profiles, background, edges)
    means, up_to = zip(*(mapper if len(blocks) > 1 else map)(task, blocks), strict=True)
    return sum(means), np.diff(np.sum(up_to, axis=0)) / (size(background) * np.diff(edges))


def _of_block(
    profiles: Profiles, background: Intervals, edges: Ints, samples: slice
) -> tuple[float, Floats]:
    return _centred_products(*restricted(profiles, background, samples), edges)


@kernel
def _centred_products(
    values: Floats, offsets: Ints, stops: Ints, stop_offsets: Ints, edges: Ints
) -> tuple[float, Floats]:
    total_mean, up_to = 0.0, np.zeros(len(edges))
    for sample in range(len(stop_offsets)):
        own = values[offsets[sample] : offsets[sample + 1]]
        own_stops = stops[stop_offsets[sample] :][: len(own)]
        mean = sum_over_markers(own, own_stops) / stops[-1]
        total_mean += mean
        if len(own) == stops[-1]:
            add_lagged_markers(own, len(own), mean, edges, up_to)
        elif len(own) > 1:
            _add_lagged_runs(own, own_stops, mean, edges, up_to)
    return total_mean, up_to


@kernel
def add_lagged_markers(values: Floats, n: int, mean: float, lags: Ints, up_to: Floats) -> None:
    """Add x[i] X[i + lag] over the first n markers, where x is the centred values on a circle."""
    longest = lags[-1]
    # A stretch of x, and X from there to the longest lag beyond, stay in the cache for all lags.
    x, running = np.empty(min(n, _STRETCH)), np.empty(longest + min(n, longest + 8 * _STRETCH))
    first, known, total = 0, 0, 0.0  # running[0] is X[first], and X is known up to `known`
    for start in range(0, n, _STRETCH):
        length = min(_STRETCH, n - start)
        wanted = start + length + longest
        if wanted - first > len(running):
            for i in range(known - start):
                running[i] = running[start - first + i]
            first = start
        while known < wanted:
            source, into = values[known % len(values) :][: wanted - known], running[known - first :]
            for i in range(len(source)):
                into[i] = total
                total += source[i] - mean
            known += len(source)
        source = values[start:]
        for i in range(length):
            x[i] = source[i] - mean
        for b in range(len(lags)):
            up_to[b] += dot(x[:length], running[start - first + lags[b] :])


@kernel
def _add_lagged_runs(values: Floats, stops: Ints, mean: float, lags: Ints, up_to: Floats) -> None:
    """The same sum a run at a time: X rises evenly within a run, so its sum has a closed form."""
    n_runs, n = len(values), stops[-1]
    for b in range(len(lags)):
        # The second pointer runs `lag` markers ahead, around the circle.
        ahead, ahead_stop, at, running, total = 0, int(stops[0]), 0, 0.0, 0.0
        for run in range(-1, n_runs):
            weight = values[run] - mean if run >= 0 else 0.0
            target = lags[b] + (stops[run] if run >= 0 else 0)
            while at < target:
                if at == ahead_stop:
                    ahead = (ahead + 1) % n_runs
                    ahead_stop = stops[ahead] + at // n * n
                length, slope = min(ahead_stop, target) - at, values[ahead] - mean
                total += weight * length * (running + slope * (length - 1) / 2)
                running += slope * length
                at += length
        up_to[b] += total
