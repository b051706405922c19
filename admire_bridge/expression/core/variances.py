"""What all genes together say about the variance of each: empirical Bayes, at two levels.

A gene's variance scatters around a trend in its mean expression (Smyth, 2004). Within a gene, the
variance of each class of samples scatters around a ratio that all genes share. Both scatters are
scaled inverse chi-square laws, whose degrees of freedom say how far a gene is drawn to the rest.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, polygamma

from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.seeds import Stream, generator
from admire_bridge.numeric.types import Bools, Floats

MOST_FREEDOM = 1000.0  # stands for no scatter at all
FEWEST_GENES = 20  # to learn anything from
GENES_PER_TREND_TERM = 100
TREND_DEGREE = 4
LEAST_SHARE = 1e-3  # of the usual variance: equal values would have no logarithm
ROUNDS = 20
SHUFFLES = 8
SHUFFLED_VALUES = 500_000  # about; a large study needs few genes for its ratios


@dataclass(frozen=True)
class Prior:
    variances: Floats  # of each gene, before its own residuals are seen
    freedom: float


def variance_prior(variances: Floats, freedom: Floats, means: Floats) -> Prior:
    """Match the mean and the variance of the log variances, as in Smyth's section 6.2."""
    if len(variances) < FEWEST_GENES or np.median(variances) == 0:
        return Prior(variances, 0.0)
    logs = np.log(np.maximum(variances, LEAST_SHARE * np.median(variances)))
    logs -= _log_bias(freedom)
    degree = min(len(logs) // GENES_PER_TREND_TERM, TREND_DEGREE)
    ranks = np.searchsorted(np.sort(means), means) / len(means)
    powers = np.polynomial.legendre.legvander(2 * ranks - 1, degree)
    trend = powers @ np.linalg.lstsq(powers, logs)[0]
    scatter = np.sum((logs - trend) ** 2) / (len(logs) - degree - 1)
    prior_freedom = min(_freedom_for(scatter - _log_variance(freedom).mean()), len(logs))
    return Prior(np.exp(trend + _log_bias(np.array(prior_freedom))), prior_freedom)


@dataclass(frozen=True)
class Spread:
    """How the variance differs between the classes of samples."""

    membership: Floats  # samples x classes, 0 or 1
    shared: Floats  # each class's variance, relative to the others, in the average gene
    freedom: float  # of the scatter of the genes' own ratios around those

    @property
    def weights(self) -> Floats:
        return np.asarray(self.membership @ (1 / self.shared))[np.newaxis]

    def of_genes(self, residuals: Floats, present: Bools, design: Design) -> "ClassVariances":
        """From residuals that are whitened by the shared ratios."""
        squares, freedom = _class_squares(residuals, present, self.membership, design)
        precision = 1 / (freedom + self.freedom)
        levels = _quotient((precision * squares).sum(axis=1), (precision * freedom).sum(axis=1))
        ratios = (self.freedom + _quotient(squares, levels[:, np.newaxis])) * precision
        return ClassVariances(levels, ratios, freedom)


@dataclass(frozen=True)
class ClassVariances:
    """A gene's variance in a class is its level, times the shared ratio, times its own."""

    levels: Floats
    ratios: Floats  # genes x classes
    freedom: Floats  # genes x classes


def fit_spread(residuals: Floats, present: Bools, design: Design) -> Spread:
    classes = np.zeros(len(design.blocks), int) if design.classes is None else design.classes
    membership = np.eye(classes.max() + 1)[classes]
    squares, freedom = _class_squares(residuals, present, membership, design)
    telling = freedom.max(axis=0, initial=0) > 0.5
    genes = (freedom[:, telling] > 0.5).all(axis=1) & (squares[:, telling].sum(axis=1) > 0)
    shared = np.ones(len(telling))
    if telling.sum() < 2:
        return Spread(membership, shared, MOST_FREEDOM)
    if genes.sum() < FEWEST_GENES:  # each gene on its own, nearly as in Welch's test
        return Spread(membership, shared, 1.0)
    shared[telling] = _shared_ratios(squares[genes][:, telling], freedom[genes][:, telling])
    some = np.flatnonzero(genes)[:: max(genes.sum() * len(classes) // SHUFFLED_VALUES, 1)]
    whitened = residuals[some] / np.sqrt(shared[classes])
    scatter = _scatter_of_ratios(whitened, present[some], membership[:, telling], design)
    return Spread(membership, shared, _freedom_for(scatter))


def _shared_ratios(squares: Floats, freedom: Floats) -> Floats:
    """Those at which each class has, on average, its fair share of a gene's sum of squares."""
    ratios = np.ones(squares.shape[1])
    for _ in range(ROUNDS):
        pooled = (squares / ratios).sum(axis=1) / freedom.sum(axis=1)
        ratios = np.maximum((squares / freedom / pooled[:, np.newaxis]).mean(axis=0), LEAST_SHARE)
        ratios /= ratios.mean()
    return ratios


def _scatter_of_ratios(
    residuals: Floats, present: Bools, membership: Floats, design: Design
) -> float:
    """The variance, from gene to gene, of a class's true log variance.

    Estimated ratios also scatter by chance, and far more with outliers than normal theory says.
    Shuffling the residuals among the classes shows by how much.
    """
    first, second = np.triu_indices(membership.shape[1], 1)

    def scatter(residuals: Floats, present: Bools) -> Floats:
        squares, freedom = _class_squares(residuals, present, membership, design)
        variances = _quotient(squares, freedom)
        least = LEAST_SHARE * variances.mean(axis=1, keepdims=True) + np.finfo(float).tiny
        logs = np.log(np.maximum(variances, least))
        covariance = np.cov(logs.T)
        own = np.diag(covariance)
        return np.asarray(own[first] + own[second] - 2 * covariance[first, second])

    rng, by_chance = generator(0, Stream.VARIANCES), []
    free = np.flatnonzero(design.leverages < 1 - LEAST_SHARE)
    for _ in range(SHUFFLES):
        order = np.arange(len(membership))
        order[free] = rng.permutation(free)
        scales = np.sqrt(np.maximum(1 - design.leverages[order], LEAST_SHARE))
        refitted = design.adjusted(residuals[:, order] / scales)
        refitted -= (refitted @ design.tested_basis.T) @ design.tested_basis
        by_chance.append(scatter(refitted, present[:, order]))
    chance = np.maximum(np.mean(by_chance, axis=0), LEAST_SHARE)
    excess = np.average(scatter(residuals, present) - chance, weights=chance**-2)
    return float(excess / 2)  # a ratio scatters for both of its classes


def _class_squares(
    residuals: Floats, present: Bools, membership: Floats, design: Design
) -> tuple[Floats, Floats]:
    """Genes x classes: the sums of squares, and their degrees of freedom."""
    shares = np.maximum(1 - design.leverages, 0)
    return residuals**2 @ membership, (present * shares) @ membership


def _quotient(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, np.inf)


def _log_bias(freedom: Floats) -> Floats:
    """The mean log of an estimated variance, less the log of the true one."""
    return np.asarray(digamma(freedom / 2) - np.log(freedom / 2))


def _log_variance(freedom: Floats) -> Floats:
    distinct, places = np.unique(freedom, return_inverse=True)  # polygamma is slow
    return np.asarray(polygamma(1, distinct / 2))[places].reshape(freedom.shape)


def _freedom_for(log_variance: float) -> float:
    """The degrees of freedom at which the log of a chi-square has this variance."""
    candidates = np.geomspace(MOST_FREEDOM, 0.1, 400)
    return float(np.interp(log_variance, _log_variance(candidates), candidates))
