"""The default test: a weighted linear model for each gene, with moderated variances.

The weights bring every value to one scale, whatever its depth and its group's variance. What is
left of a gene can then be permuted, and the permutations tell how long the tails of the score are.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtrc, fdtri, stdtr, stdtrit

from admire_bridge.expression.core import counts
from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.regression import ROUNDING, Tile, residual_tiles
from admire_bridge.expression.core.scores import LinearScorer
from admire_bridge.expression.core.variances import (
    ClassVariances,
    Spread,
    fit_spread,
    variance_prior,
)
from admire_bridge.expression.core.weighted import weighted_fit
from admire_bridge.numeric.multiple_testing import q_values
from admire_bridge.numeric.types import Bools, Floats, Ints

CLEAR_EFFECT = 0.05  # a q-value
SMALLEST_P = 1e-300


@dataclass(frozen=True)
class Sequencing:
    """What the precision of log counts depends on."""

    depths: Floats  # of the libraries
    noise: Floats  # each sample's counting variance, relative to a library of the mean depth


@dataclass(frozen=True)
class Weighting:
    """The part of the weights that is learnt from many genes."""

    spread: Spread
    sequencing: Sequencing | None = None
    dispersion: float = 0.0

    def of(self, values: Floats) -> Floats:
        if self.sequencing is None:
            return self.spread.weights
        reads = counts.mean_reads(np.nanmean(values, axis=1), self.sequencing.depths)
        by_depth = counts.precision_weights(reads, self.sequencing.noise, self.dispersion)
        return self.spread.weights * by_depth


def fit_weighting(values: Floats, design: Design, sequencing: Sequencing | None) -> Weighting:
    """From a few thousand genes that stand for all."""
    present = ~np.isnan(values)
    residuals = weighted_fit(values, np.ones((1, values.shape[1])), design).residuals
    dispersion = 0.0
    if sequencing is not None and len(values):
        variances = (residuals**2).sum(axis=1) / design.degrees_of_freedom
        reads = counts.mean_reads(np.nanmean(values, axis=1), sequencing.depths)
        dispersion = counts.common_dispersion(variances, reads, sequencing.noise)
        weights = counts.precision_weights(reads, sequencing.noise, dispersion)
        residuals = weighted_fit(values, weights, design).residuals
    return Weighting(fit_spread(residuals, present, design), sequencing, dispersion)


@dataclass(frozen=True)
class ModeratedTest:
    """The genes that can be tested, in the order of `genes`. It is a `Scorer`."""

    permuted: LinearScorer
    scores: Floats  # t, or F for several tested regressors
    p_values: Floats  # from the t or F distribution
    effects: Floats  # genes x tested regressors

    @property
    def genes(self) -> Ints:
        return self.permuted.genes

    def __call__(self, orders: Ints) -> Floats:
        scores = self.permuted(orders)
        scores[(orders == np.arange(orders.shape[1])).all(axis=1)] = self.scores
        return scores


@dataclass(frozen=True)
class _Fitted:
    """Some genes: a tile of their whitened values, and what the scores need of the fit."""

    tile: Tile
    means: Floats
    effects: Floats
    explained: Floats  # sums of squares
    unexplained: Floats
    doubt: Floats  # what the gene's own variance ratios add to 1 / degrees of freedom


def moderated_test(chunks: Iterable[Floats], design: Design, weighting: Weighting) -> ModeratedTest:
    """`chunks` holds the rows of the matrix, a few at a time, with NaN for a gap."""
    parts: list[_Fitted] = []
    start = 0
    for values in chunks:
        parts += _fit_chunk(values, start, design, weighting)
        start += len(values)
    terms = len(design.tested)
    if not parts:
        nothing = np.empty(0)
        return ModeratedTest(LinearScorer(design, [], "t"), nothing, nothing, np.empty((0, terms)))
    means, effects, explained, unexplained, doubt = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("means", "effects", "explained", "unexplained", "doubt")
    )
    own_freedom = np.concatenate([part.tile.freedom for part in parts])
    prior = variance_prior(unexplained / own_freedom, own_freedom, means)
    freedom = own_freedom + prior.freedom
    squares = np.maximum(unexplained + prior.freedom * prior.variances, ROUNDING * explained)
    f = explained / terms / (squares / freedom)

    # Welch (1951): with variances that are estimated group by group, F has a longer tail.
    welch_f = f / (1 + 2 * (terms - 1) / (terms + 2) * terms * doubt)
    welch_freedom = 1 / (1 / freedom + 3 * terms / (terms + 2) * doubt)
    # The permuted scores have no such tail, so the score is the one with the same p without it.
    if terms == 1:
        p = np.maximum(2 * stdtr(welch_freedom, -np.sqrt(welch_f)), SMALLEST_P)
        scores = np.sign(effects[:, 0]) * np.where(p > SMALLEST_P, -stdtrit(freedom, p / 2), f**0.5)
    else:
        p = np.maximum(fdtrc(terms, welch_freedom, welch_f), SMALLEST_P)
        scores = np.where(p > SMALLEST_P, 1 / fdtri(freedom, terms, p), f)

    tiles, start = [], 0
    clear = q_values(p * len(p)) <= CLEAR_EFFECT
    for part in parts:
        rows = slice(start, start := start + len(part.means))
        tile = _for_permuting(part, clear[rows], design)
        tiles.append(replace(tile, prior_squares=prior.freedom * prior.variances[rows]))
    return ModeratedTest(LinearScorer(design, tiles, "t", 0.0, prior.freedom), scores, p, effects)


def _fit_chunk(values: Floats, start: int, design: Design, weighting: Weighting) -> list[_Fitted]:
    present = ~np.isnan(values)
    rows = np.flatnonzero(present.any(axis=1))
    values, present, spread = values[rows], present[rows], weighting.spread
    weights = weighting.of(values)
    fit = weighted_fit(values, weights, design)
    unexplained = (fit.residuals**2).sum(axis=1)
    doubt: Floats = np.zeros(len(rows))
    if len(spread.shared) > 1:
        own = spread.of_genes(fit.residuals, present, design)
        fit = weighted_fit(values, weights * ((1 / own.ratios) @ spread.membership.T), design)
        # The new residuals would understate it, since the weights were fitted to them.
        unexplained = own.levels * own.freedom.sum(axis=1)
        doubt = _doubt(own, spread, design)

    whitened = fit.explained + fit.residuals
    varies = (whitened**2).sum(axis=1) > ROUNDING**2 * np.nansum(values**2, axis=1)
    whitened[~(present & varies[:, np.newaxis])] = np.nan
    means = np.nanmean(values, axis=1)
    explained = (fit.explained**2).sum(axis=1)
    return [
        _Fitted(
            replace(tile, genes=start + rows[tile.genes]),
            *(each[tile.genes] for each in (means, fit.effects, explained, unexplained, doubt)),
        )
        for tile in residual_tiles([whitened], design)
    ]


def _doubt(own: ClassVariances, spread: Spread, design: Design) -> Floats:
    """Satterthwaite's term: a class may count for more in the effect than in the variance."""
    leverage = (design.tested_basis**2).sum(axis=0) @ spread.membership
    in_effect = own.ratios * spread.shared * leverage
    in_effect /= in_effect.sum(axis=1, keepdims=True)
    in_variance = own.freedom / np.maximum(own.freedom.sum(axis=1, keepdims=True), ROUNDING)
    return np.asarray(((in_effect - in_variance) ** 2 / (own.freedom + spread.freedom)).sum(axis=1))


def _for_permuting(part: _Fitted, clear: Bools, design: Design) -> Tile:
    """Take the clear effects out, since they would widen the null of every other gene."""
    tile = part.tile
    values = tile.residuals[clear]
    if tile.present is not None:
        values[~tile.present[clear]] = np.nan
    tile.residuals[clear] = weighted_fit(values, np.ones((1, values.shape[1])), design).residuals
    # Each gene keeps its variance, which the prior is weighed against.
    usual = part.unexplained / tile.freedom * len(design.tested)
    squares = part.unexplained + np.where(clear, usual, part.explained)
    lengths = np.linalg.norm(tile.residuals, axis=1)
    tile.residuals[:] *= (np.sqrt(squares) / np.where(lengths > 0, lengths, 1))[:, np.newaxis]
    return replace(tile, squares=squares)
