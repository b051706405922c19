"""From p-values to pi0, q-values and the local false discovery rate."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

from admire_bridge.expression.core.exclusion import choose_penalty, exclude
from admire_bridge.expression.core.local_fdr import monotone
from admire_bridge.expression.core.seeds import Stream, generator
from admire_bridge.numeric import multiple_testing
from admire_bridge.numeric.types import Bools, Floats
from admire_bridge.runtime.parallel import Mapper

RUNS = 10
FEWEST_P_VALUES = 100
LONG_LIST = 2000  # from here on, SEP takes under 0.05 of uniform p-values for differential
OVERFIT = 0.5  # about what it takes from nulls beside real signal, in units of sqrt(pi0 / m)
UNIFORMITY_LEVEL = 0.05
TOP = 0.95  # among complete p-values some lie above this
CURVE_POINTS = 256
WIDTH_LEVEL = 0.25  # the share of the p-values by which the width of their scores is judged
WIDTH_CONFIDENCE = 0.95

# From sorted p-values and pi0, the local FDR at some points.
Curve = Callable[[Floats, float, Floats], Floats]


@dataclass(frozen=True)
class LocalModel:
    """How pi0 and the p-values give the false discovery rates."""

    curve: Curve = monotone
    width: float = 1.0  # the null scores may be this many times wider than the p-values assume

    def cautious(self, pi0: float) -> float:
        """Wider null scores leave fewer p-values near 1, which is where pi0 is read."""
        return min(pi0 * self.width, 1.0)

    def fdr(self, p: Floats, pi0: float, points: Floats) -> Floats:
        """The local FDR at the points, from sorted p-values."""
        if _short_and_uniform(p):
            return np.ones(len(points))
        return self.curve(self._widened(p), self.cautious(pi0), self._widened(points))

    def _widened(self, p: Floats) -> Floats:
        return p if self.width == 1 else np.asarray(2 * ndtr(ndtri(p / 2) / self.width))


@dataclass(frozen=True)
class Mixture:
    """The split of the p-values into null and differential. Arrays follow the input's order."""

    pi0: float
    penalty: float | None
    left_out: np.ndarray  # the share of SEP's runs in which each p-value was left out
    local: LocalModel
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


def fit_mixture(
    p: Floats, penalty: float | None, seed: int, mapper: Mapper, local: LocalModel | None = None
) -> Mixture:
    local, order = local or LocalModel(), np.argsort(p, kind="stable")
    spread = _spread_ties(p[order])
    pi0, left_out = 1.0, np.zeros(len(p))
    if (caution := _caution(spread)) is None:
        if penalty is None:
            penalty = choose_penalty(spread, seed, mapper)
        runs = mapper(partial(_run, spread, penalty, seed), range(RUNS))
        out = 1 - np.mean(list(runs), axis=0)
        pi0 = _corrected_pi0(spread, 1 - float(out.mean()))
        # Where pi0 was raised, the largest p-values among those left out are not differential.
        left_out[order] = np.diff(np.minimum(np.cumsum(out), (1 - pi0) * len(p)), prepend=0)
    return Mixture(pi0, penalty, left_out, local, local.fdr(spread, pi0, p), caution)


def bootstrap(
    p: Floats, mixture: Mixture, count: int, confidence: float, seed: int, mapper: Mapper
) -> Intervals:
    """Percentile intervals from resampled p-values, which treats the genes as independent."""
    even = np.linspace(0, 1, CURVE_POINTS)
    shares = np.append(even, np.geomspace(1 / len(p), 1, CURVE_POINTS))
    points = np.union1d(even, np.quantile(p, shares, method="nearest"))
    penalty = None if mixture.caution else mixture.penalty
    task = partial(_resampled, _spread_ties(np.sort(p)), penalty, mixture.local, points, seed)
    draws = np.array(list(mapper(task, range(count))))
    bounds = np.quantile(draws, [(1 - confidence) / 2, (1 + confidence) / 2], axis=0)
    summary = np.vstack([draws.mean(axis=0), bounds])
    return Intervals(summary[:, 0], np.array([np.interp(p, points, row[1:]) for row in summary]))


def _run(p: Floats, penalty: float, seed: int, number: int) -> Bools:
    return exclude(p, penalty, generator(seed, Stream.EXCLUSION, number))[0]


def _resampled(
    p: Floats, penalty: float | None, local: LocalModel, points: Floats, seed: int, number: int
) -> Floats:
    """pi0 of one resample, followed by its local FDR curve."""
    rng = generator(seed, Stream.BOOTSTRAP, number)
    resample = np.sort(rng.choice(p, len(p)))
    pi0 = 1.0
    if penalty is not None:
        pi0 = _corrected_pi0(resample, exclude(resample, penalty, rng)[0].mean())
    # A resample repeats p-values, and repeats would pass for a peak of the density.
    return np.append(pi0, local.fdr(_spread_ties(resample), pi0, points))


def _caution(p: np.ndarray) -> str | None:
    if len(p) < FEWEST_P_VALUES:
        return f"it takes {FEWEST_P_VALUES} p-values to estimate it, and there are {len(p)}"
    if p[-1] < TOP:
        return (
            f"the largest p-value is {p[-1]:.3g}. If the genes were selected by their p-values, "
            "the false discovery rates are too low: give the p-values of all genes"
        )
    return None


def _corrected_pi0(p: np.ndarray, left_in: float) -> float:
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


def chance_width(p: Floats, levels: Floats, permuted_shares: Floats) -> float:
    """How much of the widening of the scores may be chance, as a factor of at least 1.

    Correlated genes rise together, so the scores of one labelling can all be wider than usual.
    `permuted_shares` holds, for each permutation, the share of its p-values up to each level.
    """
    permuted = [np.interp(WIDTH_LEVEL, shares, levels) for shares in permuted_shares]
    lowest = max(np.quantile(p, WIDTH_LEVEL), np.quantile(permuted, 1 - WIDTH_CONFIDENCE))
    return max(float(ndtri(lowest / 2) / ndtri(WIDTH_LEVEL / 2)), 1.0)
