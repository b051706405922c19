"""Scores of all genes under a batch of permutations, as matrix products.

A permutation is an `order`: sample j takes the label and covariates of sample order[j]. Blocks and
covariates are first regressed out of each gene, and the whole model is fitted to those residuals
under each order. That is the scheme of Freedman and Lane (1983); without covariates it is the
plain permutation of labels.
"""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.regression import ROUNDING, Tile, fit_sums, model_rows
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.jit import kernel

LEAST_NOISE_LEFT = 0.01
CORRELATIONS = ("pearson", "spearman")


class Scorer(Protocol):
    """All that the pooling and filtering steps need to know of a test."""

    def __call__(self, orders: np.ndarray) -> np.ndarray:
        """A new array of scores, permutations x genes."""


@dataclass(frozen=True)
class LinearScorer:
    """Scores the genes that can be tested, in the order of `genes`."""

    design: Design
    tiles: list[Tile]
    score: str
    s0: float = 0.0
    prior_freedom: float = 0.0  # of the tiles' `prior_squares`

    @property
    def genes(self) -> np.ndarray:
        return np.concatenate([np.empty(0, int), *(tile.genes for tile in self.tiles)])

    def __call__(self, orders: np.ndarray) -> np.ndarray:
        rows = model_rows(self.design, orders)
        scores = np.empty((len(orders), sum(len(tile.genes) for tile in self.tiles)))
        start, lost = 0, _noise_lost(self.design, rows)
        for tile in self.tiles:
            xy, xx, yy = fit_sums(self.design, tile, rows)
            if len(self.design.nuisance_basis):
                # A gene with gaps loses as much out of fewer samples.
                freedom = self.design.degrees_of_freedom if tile.present is None else tile.freedom
                left = np.maximum(1 - lost / (freedom + len(rows)), LEAST_NOISE_LEFT)
                xy, yy = xy / np.sqrt(left), yy / left
            if tile.prior_squares is not None:
                yy = yy + tile.prior_squares
            total_freedom = tile.freedom + self.prior_freedom
            standardise(xy, xx, yy, total_freedom, FORMULA[self.score], self.s0, scores, start)
            start += len(tile.genes)
        terms = len(self.design.tested)
        return scores if terms == 1 else scores**2 / terms  # F, from the t of the best combination

    def observed(self, score: str | None = None) -> np.ndarray:
        scorer = replace(self, score=score or self.score)
        return scorer(np.arange(len(self.design.variable))[np.newaxis]).ravel()

    def with_s0(self, s0: float | None) -> Self:
        """Fix the constant of the z score; by default at the median observed standard error."""
        if self.score != "z":
            return self
        return replace(self, s0=float(np.median(self.observed("se"))) if s0 is None else s0)


def _noise_lost(design: Design, rows: np.ndarray) -> np.ndarray:
    """How many samples' worth of noise each order takes from the residuals; 0 as observed.

    The covariates are taken out twice, as observed and as permuted, and each time some noise goes
    with them. t and the correlations do not mind, but the others would get too narrow a null unless
    the residuals are scaled back up.
    """
    covariates, once = len(design.nuisance_basis), design.degrees_of_freedom + len(design.tested)
    overlap: Floats = np.square(rows[:covariates] @ design.nuisance_basis.T).sum(axis=(0, 2))
    return ((covariates - overlap) / once * (once + covariates))[:, np.newaxis]


_SLOPE, _STUDENTISED, _STANDARD_ERROR, _CORRELATION = range(4)
FORMULA = {
    "fc": _SLOPE,
    "t": _STUDENTISED,
    "z": _STUDENTISED,
    "se": _STANDARD_ERROR,
} | dict.fromkeys(CORRELATIONS, _CORRELATION)


@kernel
def standardise(
    xy: np.ndarray,
    xx: np.ndarray,
    yy: np.ndarray,
    freedom: np.ndarray,
    formula: int,
    s0: float,
    scores: np.ndarray,
    start: int,
) -> None:
    """Turn the sums of `fit_sums` into scores, and write them to the columns from `start` on."""
    for order in range(len(xy)):
        sxy, sxx, syy = xy[order], xx[order % len(xx)], yy[order % len(yy)]
        out = scores[order, start:]
        for gene in range(len(sxy)):
            slope = sxy[gene] / sxx[gene]
            total = max(syy[gene], 1e-300)
            # A perfect fit gets a huge score, not an infinite one.
            unexplained = max(total - slope * sxy[gene], ROUNDING * total)
            if formula == _SLOPE:
                out[gene] = slope
            elif formula == _CORRELATION:
                out[gene] = sxy[gene] / np.sqrt(sxx[gene] * total)
            else:
                error = max(np.sqrt(unexplained / (freedom[gene] * sxx[gene])), 1e-300)
                out[gene] = slope / (error + s0) if formula == _STUDENTISED else error
