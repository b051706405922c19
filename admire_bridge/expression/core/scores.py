"""Scores of all genes under a batch of permutations, as matrix products.

A permutation is an `order`: sample j takes the label and covariates of sample order[j]. Blocks and
covariates are first regressed out of each gene, and the whole model is fitted to those residuals
under each order. That is the scheme of Freedman and Lane (1983); without covariates it is the
plain permutation of labels.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from admire_bridge.expression.core.design import COLLINEAR, Design
from admire_bridge.runtime.jit import kernel

TILE_GENES = 1024  # so that a tile's products stay in the cache
ROUNDING = 1e-12  # relative size of what is only rounding error
LEAST_NOISE_LEFT = 0.01
CORRELATIONS = ("pearson", "spearman")


class Scorer(Protocol):
    """All that the pooling and filtering steps need to know of a test."""

    def __call__(self, orders: np.ndarray) -> np.ndarray:
        """A new array of scores, permutations x genes."""


@dataclass(frozen=True)
class Tile:
    """Some genes, with blocks and covariates regressed out."""

    genes: np.ndarray  # their rows in the matrix
    residuals: np.ndarray  # genes x samples, 0 where a value is missing
    squares: np.ndarray  # each gene's sum of squared residuals
    freedom: np.ndarray  # each gene's degrees of freedom in the whole model
    present: np.ndarray | None  # None if no value is missing


@dataclass(frozen=True)
class LinearScorer:
    """Scores the genes that can be tested, in the order of `genes`."""

    design: Design
    tiles: list[Tile]
    score: str
    s0: float = 0.0

    @property
    def genes(self) -> np.ndarray:
        return np.concatenate([np.empty(0, int), *(tile.genes for tile in self.tiles)])

    def __call__(self, orders: np.ndarray) -> np.ndarray:
        rows = model_rows(self.design, orders)
        scores = np.empty((len(orders), sum(len(tile.genes) for tile in self.tiles)))
        start, lost = 0, _noise_lost(self.design, rows)
        for tile in self.tiles:
            xy, xx, yy = fit_sums(self.design, tile, rows)
            if len(rows) > 1:
                # A gene with gaps loses as much out of fewer samples.
                freedom = self.design.degrees_of_freedom if tile.present is None else tile.freedom
                left = np.maximum(1 - lost / (freedom + len(rows)), LEAST_NOISE_LEFT)
                xy, yy = xy / np.sqrt(left), yy / left
            standardise(xy, xx, yy, tile.freedom, FORMULA[self.score], self.s0, scores, start)
            start += len(tile.genes)
        return scores

    def observed(self, score: str | None = None) -> np.ndarray:
        scorer = replace(self, score=score or self.score)
        return scorer(np.arange(len(self.design.variable))[np.newaxis])[0]

    def with_s0(self, s0: float | None) -> Self:
        """Fix the constant of the z score; by default at the median observed standard error."""
        if self.score != "z":
            return self
        return replace(self, s0=float(np.median(self.observed("se"))) if s0 is None else s0)


def model_rows(design: Design, orders: np.ndarray) -> np.ndarray:
    """The permuted model: (covariates, then the contrast) x permutations x samples."""
    return np.vstack([design.nuisance_basis, design.contrast]).take(orders, axis=1)


def _noise_lost(design: Design, rows: np.ndarray) -> np.ndarray:
    """How many samples' worth of noise each order takes from the residuals; 0 as observed.

    The covariates are taken out twice, as observed and as permuted, and each time some noise goes
    with them. t and the correlations do not mind, but z and fc would get too narrow a null unless
    the residuals are scaled back up.
    """
    covariates, once = len(design.nuisance_basis), design.degrees_of_freedom + 1
    overlap = np.square(rows[:-1] @ design.nuisance_basis.T).sum(axis=(0, 2))
    return ((covariates - overlap) / once * (once + covariates))[:, np.newaxis]


def residual_tiles(chunks: Iterable[np.ndarray], design: Design) -> list[Tile]:
    """Prepare a matrix that comes in chunks of rows. Genes that cannot be tested are left out."""
    tiles, start = [], 0
    # Genes with gaps carry a matrix of covariates x covariates for each permutation.
    gapped_genes = max(16, TILE_GENES // (len(design.nuisance_basis) + 1) ** 2)
    for values in chunks:
        gapped = np.isnan(values).any(axis=1)
        whole, rest = np.flatnonzero(~gapped), np.flatnonzero(gapped)
        tiles.append(_whole_tile(start + whole, values[whole], design))
        for first in range(0, len(rest), gapped_genes):
            rows = rest[first : first + gapped_genes]
            tiles.append(_gapped_tile(start + rows, values[rows], design))
        start += len(values)
    return [tile for tile in tiles if len(tile.genes)]


def _whole_tile(genes: np.ndarray, values: np.ndarray, design: Design) -> Tile:
    residuals = design.centred(values)
    if len(basis := design.nuisance_basis):
        residuals -= (residuals @ basis.T) @ basis
    squares = _squares(residuals)
    varies = squares > ROUNDING**2 * _squares(values)
    freedom = np.full(varies.sum(), float(design.degrees_of_freedom))
    return Tile(genes[varies], residuals[varies], squares[varies], freedom, None)


def _gapped_tile(genes: np.ndarray, values: np.ndarray, design: Design) -> Tile:
    """Each gene gets the model of its own samples."""
    present = ~np.isnan(values)
    informative = design.block_sums(present) > 1  # the remaining half of a pair says nothing
    present &= informative[:, design.blocks]
    rows = model_rows(design, np.arange(values.shape[1])[np.newaxis])
    gram = _gram(design, present, rows)[:, :, 0].transpose(2, 0, 1)
    spread, axes = np.linalg.eigh(gram[:, :-1, :-1])
    estimable = spread > COLLINEAR
    inverse = (axes / np.where(estimable, spread, np.inf)[:, np.newaxis]) @ axes.transpose(0, 2, 1)

    def residuals_of(raw: np.ndarray) -> np.ndarray:
        centred = design.centred(raw, present)
        effects = np.einsum("gab,gb->ga", inverse, centred @ design.nuisance_basis.T)
        return design.centred(centred - effects @ design.nuisance_basis, present)

    residuals = residuals_of(values)
    squares = _squares(residuals)
    leverage = _squares(residuals_of(np.broadcast_to(design.contrast, values.shape)))
    freedom = present.sum(axis=1) - informative.sum(axis=1) - estimable.sum(axis=1) - 1.0
    testable = (
        (freedom > 0)
        & (squares > ROUNDING**2 * _squares(np.where(present, values, 0)))
        & (leverage > COLLINEAR * (design.contrast @ design.contrast))
    )
    return Tile(*(part[testable] for part in (genes, residuals, squares, freedom, present)))


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def fit_sums(design: Design, tile: Tile, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    """The sums xy, xx and yy of contrast x and gene y, once the covariates are out of both.

    Each is permutations x genes, or a single row where the permutation makes no difference.
    """
    products = (rows.reshape(-1, rows.shape[2]) @ tile.residuals.T).reshape(*rows.shape[:2], -1)
    length = design.contrast @ design.contrast
    yy = tile.squares[np.newaxis]
    if tile.present is None:
        for explained in products[:-1]:
            yy = yy - explained**2
        return products[-1], np.full((1, len(tile.genes)), length), yy
    # On a gene's own samples the rows are no longer orthonormal: eliminate them one by one.
    gram = _gram(design, tile.present, rows)
    for row in range(len(rows) - 1):
        later = slice(row + 1, None)
        pivot = np.where(gram[row, row] > COLLINEAR, gram[row, row], np.inf)
        yy = yy - products[row] ** 2 / pivot
        products[later] -= gram[later, row] / pivot * products[row]
        gram[later, later] -= (gram[later, row] / pivot)[:, np.newaxis] * gram[row, later]
    # An order that gives all of a gene's samples one label scores 0.
    return products[-1], np.where(gram[-1, -1] > COLLINEAR * length, gram[-1, -1], np.inf), yy


def _gram(design: Design, present: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Inner products of the rows, centred on each gene's samples: rows x rows x orders x genes."""
    weights = present.astype(float)
    gram = (rows[:, np.newaxis] * rows) @ weights.T
    for members, counts in zip(design.members, design.block_sums(present).T, strict=True):
        if ((counts > 0) & (counts < len(members))).any():  # else the rows sum to 0 there
            sums = rows[:, :, members] @ weights[:, members].T
            gram -= sums[:, np.newaxis] * (sums / np.maximum(counts, 1))
    return gram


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
