"""Scores of genes that each have a variable of their own: their copy number.

The model, the adjustment and the formulas are those of `expression.scores`. Only the product of
variable and expression is new, since it is no longer a matrix product.
"""

from dataclasses import dataclass, replace

import numpy as np

from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.regression import Tile, fit_sums, model_rows, residual_tiles
from admire_bridge.expression.core.scores import FORMULA, standardise
from admire_bridge.runtime.jit import kernel, vector_kernel

# From this many degrees of freedom, in all and for each covariate, permuted covariates explain
# nearly the same share of a gene in every order. Fitting them would cost many times the test.
LARGE_STUDY, PER_COVARIATE = 200, 20


@dataclass(frozen=True)
class Strip:
    """Some genes' copy number and expression, with blocks and covariates regressed out of both."""

    genes: np.ndarray
    copies: Tile
    expression: Tile

    @classmethod
    def of(cls, genes: np.ndarray, *tiles: Tile) -> "Strip":
        """A sample's values lie side by side, so that an order picks whole rows. They are kept in
        single precision, and multiplied in double, so that equal sums stay equal."""
        kept = [replace(t, residuals=np.asfortranarray(t.residuals, np.float32)) for t in tiles]
        return cls(genes, *kept)

    def products(self, orders: np.ndarray) -> np.ndarray:
        """Orders x genes: the sum over samples j of copies[order[j]] * expression[j]."""
        xy = np.zeros((len(orders), len(self.genes)))
        _add_products(self.copies.residuals.T, self.expression.residuals.T, orders, xy)
        if (present := self.copies.present) is not None:
            residuals = self.copies.residuals, self.expression.residuals
            _bridge_gaps(*residuals, present, orders, np.argsort(orders, axis=1), xy)
        return xy


@dataclass(frozen=True)
class DosageScorer:
    """Scores the genes that can be tested, in the order of `genes`."""

    design: Design
    strips: list[Strip]
    formula: str = "t"

    @property
    def genes(self) -> np.ndarray:
        return np.concatenate([np.empty(0, int), *(strip.genes for strip in self.strips)])

    def __call__(self, orders: np.ndarray) -> np.ndarray:
        orders = orders.astype(np.int64)
        covariates = len(self.design.nuisance_basis)
        is_large = self.design.degrees_of_freedom >= max(LARGE_STUDY, PER_COVARIATE * covariates)
        rows = model_rows(self.design, orders[:0] if is_large else orders)
        are_moved = (orders != np.arange(orders.shape[1])).any(axis=1)[:, np.newaxis]
        scores, start = np.empty((len(orders), len(self.genes))), 0
        for strip in self.strips:
            x, y = strip.copies, strip.expression
            yy = y.squares[np.newaxis]
            if covariates and is_large:
                yy = yy * (1 - are_moved * covariates / (y.freedom + 1 + covariates))
            elif covariates and y.present is None:  # as `fit_sums`, but spare the contrast
                yy = yy - np.square(rows[:-1] @ y.residuals.T).sum(axis=0)
            elif covariates:
                yy = fit_sums(self.design, y, rows)[2]
            sums = strip.products(orders), x.squares[np.newaxis], yy
            standardise(*sums, y.freedom, FORMULA[self.formula], 0.0, scores, start)
            start += len(x.genes)
        return scores

    def observed(self, formula: str = "t") -> np.ndarray:
        return replace(self, formula=formula)(
            np.arange(len(self.design.blocks))[np.newaxis]
        ).ravel()

    def residuals(self, shape: tuple[int, ...]) -> np.ndarray:
        """(copies, expression) x genes x samples; NaN for what is not in the test."""
        values = np.full((2, *shape), np.nan)
        for strip in self.strips:
            for side, tile in zip(values, (strip.copies, strip.expression), strict=True):
                present = True if tile.present is None else tile.present
                side[strip.genes] = np.where(present, tile.residuals, np.nan)
        return values


def shared_design(blocks: np.ndarray, nuisance: np.ndarray) -> Design:
    """What all genes' models share. Its variable only tells the samples apart."""
    return Design(np.sin(np.arange(len(blocks))), blocks, nuisance)


def dosage_scorer(copies: np.ndarray, expression: np.ndarray, design: Design) -> DosageScorer:
    """From two genes x samples arrays with the same gaps. Constant genes are left out."""
    genes = np.arange(len(copies))
    while len(genes):
        xs, ys = (residual_tiles([values[genes]], design) for values in (copies, expression))
        varying = np.intersect1d(_genes_of(xs), _genes_of(ys))
        if len(varying) == len(genes):  # only then do the tiles of both hold the same genes
            pairs = zip(xs, ys, strict=True)
            return DosageScorer(design, [Strip.of(genes[x.genes], x, y) for x, y in pairs])
        genes = genes[varying]
    return DosageScorer(design, [])


def _genes_of(tiles: list[Tile]) -> np.ndarray:
    return np.concatenate([np.empty(0, int), *(tile.genes for tile in tiles)])


@vector_kernel
def _add_products(x: np.ndarray, y: np.ndarray, orders: np.ndarray, xy: np.ndarray) -> None:
    samples, genes = x.shape
    in_fours = samples - samples % 4  # four samples a step: the sums are read and written less
    for j in range(0, in_fours, 4):
        for k in range(len(orders)):
            a, b, c, d = orders[k, j], orders[k, j + 1], orders[k, j + 2], orders[k, j + 3]
            for g in range(genes):
                xy[k, g] += (
                    np.float64(x[a, g]) * y[j, g]
                    + np.float64(x[b, g]) * y[j + 1, g]
                    + np.float64(x[c, g]) * y[j + 2, g]
                    + np.float64(x[d, g]) * y[j + 3, g]
                )
    for j in range(in_fours, samples):
        for k in range(len(orders)):
            for g in range(genes):
                xy[k, g] += np.float64(x[orders[k, j], g]) * y[j, g]


@kernel
def _bridge_gaps(
    x: np.ndarray,
    y: np.ndarray,
    present: np.ndarray,
    orders: np.ndarray,
    inverses: np.ndarray,
    xy: np.ndarray,
) -> None:
    """A sample that an order sends to a gap follows the order on to the next value.

    That makes of a uniform order of all samples a uniform one of each gene's own.
    """
    for g in range(len(x)):
        for gap in range(x.shape[1]):
            if present[g, gap]:
                continue
            for k in range(len(orders)):
                sample, source = inverses[k, gap], gap
                if present[g, sample]:
                    while not present[g, source]:
                        source = orders[k, source]
                    xy[k, g] += np.float64(x[g, source]) * y[g, sample]
