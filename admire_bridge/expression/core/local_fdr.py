"""The local false discovery rate: pi0 over the density of the p-values."""

import numpy as np

from admire_bridge.expression.core.spline import smoothing_spline
from admire_bridge.numeric.multiple_testing import q_values
from admire_bridge.numeric.types import Floats, Ints

STEPS = 200
MARGIN = 3  # standard errors: a few p-values that are close by chance must not pass for signal
# The local FDR is this many times the q-value at most, however wide the gap after a strong gene.
MOST_OVER_Q = 50

FEWEST_FOR_SPLINE = 100
BINS = 100
NARROWEST_BIN = 1e-8
SPLINE_FREEDOM = 7
SPLINE_POINTS = 256
RIPPLE = 0.05  # how far the spline may fall again as the p-value rises


def monotone(p: Floats, pi0: float, points: Floats) -> Floats:
    """At the points, from sorted p-values. It resolves a handful of genes among any number.

    The gap from a p-value to the next, times their number, estimates 1 / density there without
    counting the gene itself. The gaps are averaged just enough to make them rise, as in
    Grenander's estimate.
    """
    m = len(p)
    ceilings = MOST_OVER_Q * q_values(np.asarray(m * p, float))
    gaps = np.minimum(m * np.diff(p, append=1 + 1 / m), ceilings)
    starts = np.unique(np.geomspace(1, m + 1, STEPS).astype(int).clip(max=m)) - 1
    edges = np.append(starts, m)
    rising = _isotonic(np.append(0, np.cumsum(gaps))[edges], edges)
    # Join the middles of the level stretches: the density has no steps.
    first = np.flatnonzero(np.diff(rising, prepend=-1))
    middles = p[(edges[first] + np.append(edges[first[1:]], m) - 1) // 2]
    curve = np.interp(points, middles, rising[first])
    return np.clip(pi0 * np.minimum(curve, np.interp(points, p, ceilings)), 0, 1)


def _isotonic(sums: Floats, counts: Ints) -> Floats:
    """The rising fit between cumulative sums: the max-min formula, with a margin on each mean."""
    lengths = counts[1:] - counts[:-1, np.newaxis]
    valid, lengths = lengths > 0, np.maximum(lengths, 1)
    means = valid * (sums[1:] - sums[:-1, np.newaxis]) / lengths * (1 + MARGIN / np.sqrt(lengths))
    lowest_from = np.minimum.accumulate(means[:, ::-1], axis=1)[:, ::-1]
    return np.asarray(lowest_from.max(axis=0))


def spline(p: Floats, pi0: float, points: Floats) -> Floats:
    """twilight's estimate, from the percentiles. It cannot see within the lowest hundredth."""
    m = len(p)
    ranks = np.linspace(0, m - 1, min(BINS, m // 5) + 1)
    edges = np.interp(ranks, np.arange(m), p)
    distinct = np.append(np.diff(np.floor(edges / NARROWEST_BIN)) > 0, True)
    edges, ranks = edges[distinct], ranks[distinct]
    if m < FEWEST_FOR_SPLINE or len(edges) <= 2 * SPLINE_FREEDOM:
        return monotone(p, pi0, points)
    centres = (edges[1:] + edges[:-1]) / 2
    inverse_density = np.diff(edges) / np.diff(ranks) * (m - 1)
    even = np.linspace(0, 1, SPLINE_POINTS)
    knots = np.union1d(even, np.quantile(p, even, method="nearest"))
    curve = smoothing_spline(centres, inverse_density, 1 / centres, SPLINE_FREEDOM, knots)
    local_fdr = np.clip(pi0 * curve, 0, 1)
    # A pile of p-values near 1 is dense too, but no evidence: the curve must not follow it down.
    local_fdr = np.maximum(local_fdr, np.maximum.accumulate(local_fdr) - RIPPLE)
    return np.asarray(np.interp(points, knots, local_fdr))
