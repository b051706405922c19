"""Weighted least squares, with weights of its own for each gene."""

from dataclasses import dataclass

import numpy as np

from admire_bridge.expression.core.design import COLLINEAR, Design
from admire_bridge.numeric.types import Floats


@dataclass(frozen=True)
class Fit:
    """A row for each gene. Residuals are whitened: times the root of their weight, 0 at a gap."""

    effects: Floats  # the coefficient of each tested regressor
    explained: Floats  # the part of the whitened values that the tested regressors explain
    residuals: Floats


def weighted_fit(values: Floats, weights: Floats, design: Design) -> Fit:
    """`values` is genes x samples, with NaN for a gap. `weights` may be one row for all genes."""
    if (gaps := np.isnan(values)).any():
        values, weights = np.where(gaps, 0, values), np.where(gaps, 0, weights)
    totals = np.maximum(design.block_sums(weights), COLLINEAR)

    def centred(rows: Floats) -> Floats:
        return rows - design.by_sample(design.block_sums(weights * rows) / totals)

    lengths = np.linalg.norm(design.contrasts, axis=1)
    rows = np.vstack([design.nuisance_basis, design.contrasts / lengths[:, np.newaxis]])
    sums = np.stack([design.block_sums(weights * row) for row in rows], axis=1)
    gram = np.stack([weights @ (rows * row).T for row in rows], axis=1)
    gram -= (sums / totals[:, np.newaxis]) @ sums.transpose(0, 2, 1)
    gram += COLLINEAR * np.eye(len(rows))  # a gene's gaps can take away a whole category
    values = centred(values)
    products = (weights * values) @ rows.T

    def coefficients(count: int) -> Floats:
        inverse = np.linalg.inv(gram[:, :count, :count])
        return np.asarray(inverse @ products[:, :count, np.newaxis])[:, :, 0]

    covariates = len(design.nuisance_basis)
    full = coefficients(len(rows))
    fitted = centred(full @ rows)
    untested = centred(coefficients(covariates) @ rows[:covariates]) if covariates else 0
    roots = np.sqrt(weights)
    effects = full[:, covariates:] / lengths
    return Fit(effects, roots * (fitted - untested), roots * (values - fitted))
