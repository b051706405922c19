"""From p-values to pi0, q-values and the local false discovery rate."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from admire_bridge.expression.core.design import Floats
from admire_bridge.expression.core.exclusion import choose_penalty, exclude
from admire_bridge.expression.core.seeds import Stream, generator
from admire_bridge.expression.core.spline import smoothing_spline
from admire_bridge.numeric import multiple_testing
from admire_bridge.runtime.parallel import Mapper

RUNS = 10
FEWEST_P_VALUES = 100
LONG_LIST = 2000  # from here on, SEP takes under 0.05 of uniform p-values for differential
OVERFIT = 0.5  # about what it takes from nulls beside real signal, in units of sqrt(pi0 / m)
UNIFORMITY_LEVEL = 0.05
MOST_SEARCHED = 65_000  # SEP's time grows with almost the square of this
TOP = 0.95  # among complete p-values some lie above this
BINS = 100
NARROWEST_BIN = 1e-8
SPLINE_FREEDOM = 7
CURVE_POINTS = 256
RIPPLE = 0.05  # how far the local FDR may fall again as the p-value rises


@dataclass(frozen=True)
class Mixture:
    """The split of the p-values into null and differential. Arrays follow the input's order."""

    pi0: float
    penalty: float | None
    left_out: np.ndarray  # the share of SEP's runs in which each p-value was left out
    local_fdr: np.ndarray
    caution: str | None  # why pi0 was not estimated, but set to 1


@dataclass(frozen=True)
class Intervals:
    """Bootstrap mean, lower bound and upper bound, along the first axis."""

    pi0: np.ndarray
    local_fdr: np.ndarray


def q_values(p: np.ndarray, pi0: float) -> np.ndarray:
    """Storey and Tibshirani (2003); with pi0 = 1, Benjamini and Hochberg."""
    return multiple_testing.q_values(pi0 * p * len(p))


def fit_mixture(p: np.ndarray, penalty: float | None, seed: int, mapper: Mapper) -> Mixture:
    order = np.argsort(p, kind="stable")
    spread = _spread_ties(p[order])
    pi0, left_out = 1.0, np.zeros(len(p))
    if (caution := _caution(spread)) is None:
        if penalty is None:
            penalty = choose_penalty(spread, seed, mapper)
        runs = mapper(partial(_run, spread, penalty, seed), range(RUNS))
        out = 1 - np.mean(list(runs), axis=0)
        pi0 = _cautious_pi0(spread, 1 - float(out.mean()))
        # Where pi0 was raised, the largest p-values among those left out are not differential.
        left_out[order] = np.diff(np.minimum(np.cumsum(out), (1 - pi0) * len(p)), prepend=0)
    points = _curve_points(p)
    local_fdr = np.interp(p, points, _local_fdr(spread, pi0, points))
    return Mixture(pi0, penalty, left_out, local_fdr, caution)


def bootstrap(
    p: np.ndarray, mixture: Mixture, count: int, confidence: float, seed: int, mapper: Mapper
) -> Intervals:
    """Percentile intervals from resampled p-values, which treats the genes as independent."""
    points = _curve_points(p)
    penalty = None if mixture.caution else mixture.penalty
    task = partial(_resampled, _spread_ties(np.sort(p)), penalty, points, seed)
    draws = np.array(list(mapper(task, range(count))))
    bounds = np.quantile(draws, [(1 - confidence) / 2, (1 + confidence) / 2], axis=0)
    summary = np.vstack([draws.mean(axis=0), bounds])
    return Intervals(summary[:, 0], np.array([np.interp(p, points, row[1:]) for row in summary]))


def _run(p: np.ndarray, penalty: float, seed: int, number: int) -> np.ndarray:
    return _left_in(p, penalty, generator(seed, Stream.EXCLUSION, number))


def _left_in(p: np.ndarray, penalty: float, rng: np.random.Generator) -> np.ndarray:
    """One run of SEP. In a very long list every few sorted p-values share one decision."""
    stride = -(-len(p) // MOST_SEARCHED)
    return exclude(p[::stride].copy(), penalty, rng)[0].repeat(stride)[: len(p)]


def _resampled(
    p: np.ndarray, penalty: float | None, points: np.ndarray, seed: int, number: int
) -> np.ndarray:
    """pi0 of one resample, followed by its local FDR curve."""
    rng = generator(seed, Stream.BOOTSTRAP, number)
    resample = np.sort(rng.choice(p, len(p)))
    pi0 = 1.0
    if penalty is not None:
        pi0 = _cautious_pi0(resample, _left_in(resample, penalty, rng).mean())
    return np.append(pi0, _local_fdr(resample, pi0, points))


def _caution(p: np.ndarray) -> str | None:
    if len(p) < FEWEST_P_VALUES:
        return f"it takes {FEWEST_P_VALUES} p-values to estimate it, and there are {len(p)}"
    if p[-1] < TOP:
        return (
            f"the largest p-value is {p[-1]:.3g}. If the genes were selected by their p-values, "
            "the false discovery rates are too low: give the p-values of all genes"
        )
    return None


def _cautious_pi0(p: np.ndarray, left_in: float) -> float:
    """SEP also leaves out chance clusters. Give back what that costs a short list over a long."""
    if _short_and_uniform(p):
        return 1.0
    pi0 = max(left_in, lowest_pi0(p))
    allowance = OVERFIT * math.sqrt(pi0) * max(len(p) ** -0.5 - LONG_LIST**-0.5, 0)
    return min(pi0 + allowance, 1.0)


def _short_and_uniform(p: np.ndarray) -> bool:
    """Whether a short sorted list has neither a few very small p-values (Simes's test) nor a broad
    surplus of small ones (the one-sided Kolmogorov-Smirnov test, by Massart's bound)."""
    m = len(p)
    shares = np.arange(1, m + 1) / m
    simes, smirnov = (p / shares).min(), math.exp(-2 * m * (shares - p).max() ** 2)
    return m < LONG_LIST and min(simes, smirnov) > UNIFORMITY_LEVEL


def _spread_ties(p: Floats) -> Floats:
    """Spread equal p-values down to the next lower one, which makes a discrete null uniform."""
    values, first, ties = np.unique(p, return_index=True, return_counts=True)
    still_to_come: Floats = np.repeat(first + ties - 1, ties) - np.arange(len(p))
    return p - still_to_come * np.repeat(np.diff(values, prepend=0) / ties, ties)


def lowest_pi0(p: np.ndarray) -> float:
    """The lowest pi0 that any cut-off supports: the share above it, over the share expected.

    SEP also leaves out a surplus of large p-values, which is no sign of differential expression.
    """
    cutoffs = np.linspace(0, TOP, 96)
    above = np.maximum(len(p) - np.searchsorted(p, cutoffs), 1)
    return float((above / len(p) / (1 - cutoffs)).min())


def _curve_points(p: np.ndarray) -> np.ndarray:
    even = np.linspace(0, 1, CURVE_POINTS)
    return np.union1d(even, np.quantile(p, even, method="nearest"))


def _local_fdr(p: np.ndarray, pi0: float, points: np.ndarray) -> np.ndarray:
    """pi0 / density of the sorted p-values, at the points."""
    if _short_and_uniform(p):
        return np.ones(len(points))
    m = len(p)
    ranks = np.linspace(0, m - 1, min(BINS, m // 5) + 1)
    edges = np.interp(ranks, np.arange(m), p)
    distinct = np.append(np.diff(np.floor(edges / NARROWEST_BIN)) > 0, True)
    edges, ranks = edges[distinct], ranks[distinct]
    if m >= FEWEST_P_VALUES and len(edges) > 2 * SPLINE_FREEDOM:
        centres = (edges[1:] + edges[:-1]) / 2
        inverse_density = np.diff(edges) / np.diff(ranks) * (m - 1)
        curve = smoothing_spline(centres, inverse_density, 1 / centres, SPLINE_FREEDOM, points)
    else:  # too little for a spline: Grenander's estimate of a falling density
        from scipy.optimize import isotonic_regression

        steps = isotonic_regression(m * np.diff(p, prepend=0)).x
        curve = np.append(steps, np.inf)[np.searchsorted(p, points)]
    local_fdr: Floats = np.clip(pi0 * curve, 0, 1)
    # A pile of p-values near 1 is dense too, but no evidence: the curve must not follow it down.
    return np.maximum(local_fdr, np.maximum.accumulate(local_fdr) - RIPPLE)
