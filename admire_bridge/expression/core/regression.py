"""Least squares for many genes at once, each on the samples in which it has a value."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from admire_bridge.expression.core.design import COLLINEAR, Design
from admire_bridge.numeric.types import Floats

TILE_GENES = 1024  # so that a tile's products stay in the cache
ROUNDING = 1e-12  # relative size of what is only rounding error


@dataclass(frozen=True)
class Tile:
    """Some genes, with blocks and covariates regressed out."""

    genes: np.ndarray  # their rows in the matrix
    residuals: np.ndarray  # genes x samples, 0 where a value is missing
    squares: np.ndarray  # each gene's sum of squared residuals
    freedom: np.ndarray  # each gene's degrees of freedom in the whole model
    present: np.ndarray | None  # None if no value is missing
    prior_squares: np.ndarray | None = None  # what a prior of the variances adds to `squares`


def model_rows(design: Design, orders: np.ndarray) -> np.ndarray:
    """The permuted model: (covariates, then what is tested) x permutations x samples."""
    tested = design.contrasts if len(design.tested) == 1 else design.tested_basis
    return np.vstack([design.nuisance_basis, tested]).take(orders, axis=1)


def residual_tiles(chunks: Iterable[np.ndarray], design: Design) -> list[Tile]:
    """Prepare a matrix that comes in chunks of rows. Genes that cannot be tested are left out."""
    tiles, start = [], 0
    # Genes with gaps carry a matrix of covariates x covariates for each permutation.
    gapped_genes = max(16, TILE_GENES // (len(design.nuisance_basis) + len(design.tested)) ** 2)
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
    residuals = design.adjusted(values)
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
    covariates, terms = len(design.nuisance_basis), len(design.tested)
    spread, axes = np.linalg.eigh(gram[:, :covariates, :covariates])
    estimable = spread > COLLINEAR
    inverse = (axes / np.where(estimable, spread, np.inf)[:, np.newaxis]) @ axes.transpose(0, 2, 1)

    def residuals_of(raw: np.ndarray) -> np.ndarray:
        centred = design.centred(raw, present)
        effects = np.einsum("gab,gb->ga", inverse, centred @ design.nuisance_basis.T)
        return design.centred(centred - effects @ design.nuisance_basis, present)

    residuals = residuals_of(values)
    squares = _squares(residuals)
    left = [residuals_of(np.broadcast_to(row, values.shape)) for row in design.tested_basis]
    leverage = np.linalg.eigvalsh(np.einsum("agi,bgi->gab", left, left))[:, 0]
    freedom = present.sum(axis=1) - informative.sum(axis=1) - estimable.sum(axis=1) - float(terms)
    testable = (
        (freedom > 0)
        & (squares > ROUNDING**2 * _squares(np.where(present, values, 0)))
        & (leverage > COLLINEAR)
    )
    return Tile(*(part[testable] for part in (genes, residuals, squares, freedom, present)))


def _squares(rows: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->i", rows, rows)
    return squares


def fit_sums(design: Design, tile: Tile, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    """The sums xy, xx and yy of contrast x and gene y, once the covariates are out of both.

    Each is permutations x genes, or a single row where the permutation makes no difference. With
    several tested regressors, x is the unit vector among their combinations that fits y best.
    """
    products = (rows.reshape(-1, rows.shape[2]) @ tile.residuals.T).reshape(*rows.shape[:2], -1)
    covariates, single = len(design.nuisance_basis), len(design.tested) == 1
    length = design.contrasts[0] @ design.contrasts[0] if single else 1.0
    pivots = np.ones((len(rows), 1, len(tile.genes)))
    pivots[-1] = length
    if tile.present is not None:
        # On a gene's own samples the rows are no longer orthogonal: eliminate them one by one.
        gram, pivots = _gram(design, tile.present, rows), np.empty_like(products)
        for row in range(len(rows)):
            # An order that gives all of a gene's samples one label scores 0.
            least = COLLINEAR * (length if row == len(rows) - 1 else 1)
            pivot = pivots[row] = np.where(gram[row, row] > least, gram[row, row], np.inf)
            later = slice(row + 1, None)
            products[later] -= gram[later, row] / pivot * products[row]
            gram[later, later] -= (gram[later, row] / pivot)[:, np.newaxis] * gram[row, later]
    yy = tile.squares[np.newaxis]
    for row in range(covariates):
        yy = yy - products[row] ** 2 / pivots[row]
    if single:
        return products[-1], pivots[-1], yy
    explained = (products[covariates:] ** 2 / pivots[covariates:]).sum(axis=0)
    return np.sqrt(explained), np.ones((1, len(tile.genes))), yy


def _gram(design: Design, present: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Inner products of the rows, centred on each gene's samples: rows x rows x orders x genes."""
    weights = present.astype(float)
    gram: Floats = (rows[:, np.newaxis] * rows) @ weights.T
    for members, counts in zip(design.members, design.block_sums(present).T, strict=True):
        if ((counts > 0) & (counts < len(members))).any():  # else the rows sum to 0 there
            sums = rows[:, :, members] @ weights[:, members].T
            gram -= sums[:, np.newaxis] * (sums / np.maximum(counts, 1))
    return gram
