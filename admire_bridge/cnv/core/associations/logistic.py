"""Firth's logistic regression of many loci on one design.

The penalty, half the log determinant of the information, keeps the estimates finite where one
group has all the carriers, and the likelihood ratio near its chi-squared law in small groups.
"""

import math
from typing import NamedTuple

import numpy as np

from admire_bridge.numeric.types import Bools, Floats

_MOST_STEPS, _LARGEST_STEP, _CONVERGED = 200, 2.0, 1e-5
# Keeps the information invertible at a locus where a whole category is not measured.
_RIDGE = 1e-8


class Fit(NamedTuple):
    # Loci x columns of the design.
    coefficients: Floats
    penalised_log_likelihood: Floats


def design_of(covariates: Floats) -> Floats:
    """Orthogonal columns of unit variance that span a constant and the covariates."""
    n = len(covariates)
    centred = covariates - covariates.mean(axis=0)
    basis, sizes, _ = np.linalg.svd(centred / abs(covariates).max(axis=0).clip(1e-300), False)
    return np.column_stack((np.ones(n), basis[:, sizes > 1e-8] * math.sqrt(n)))


def beyond(design: Floats, variable: Floats) -> Floats:
    """The part of a variable that a design from `design_of` does not explain."""
    residual: Floats = variable - design @ (design.T @ variable) / len(design)
    return residual


def effect_of(
    variable: Floats, design: Floats, carries: Bools, measured: Bools
) -> tuple[Floats, Floats]:
    """For each locus: the log odds ratio for one unit of the variable, and its p-value."""
    own = beyond(design, variable)
    if own.std() <= 1e-6 * variable.std() or not variable.std():
        return np.full(len(carries), np.nan), np.ones(len(carries))
    full = np.column_stack((design, own / own.std()))
    null = fit(full, carries, measured, n_free=design.shape[1])
    free = fit(full, carries, measured, start=null.coefficients)
    gain = (free.penalised_log_likelihood - null.penalised_log_likelihood).clip(0)
    # Where all or none are carriers, the penalty alone would favour the smaller group.
    low, high = (np.where(measured, variable, end * np.inf) for end in (1, -1))
    varies = carries.any(axis=1) & (measured & ~carries).any(axis=1)
    varies &= low.min(axis=1) < high.max(axis=1)
    p = np.array([math.erfc(math.sqrt(half_chi_squared)) for half_chi_squared in gain])
    return np.where(varies, free.coefficients[:, -1] / own.std(), np.nan), np.where(varies, p, 1)


def fit(
    design: Floats,
    carries: Bools,
    measured: Bools,
    n_free: int | None = None,
    start: Floats | None = None,
) -> Fit:
    """By Fisher scoring. Columns after the first `n_free` stay at 0, but count in the penalty."""
    (n, k), free = design.shape, slice(n_free)
    products = (design[:, :, None] * design[:, None, :]).reshape(n, k * k)
    beta = np.zeros((len(carries), k)) if start is None else start.copy()
    best = Fit(beta.copy(), np.full(len(beta), -np.inf))
    steps, rows = np.zeros_like(beta), np.arange(len(beta))
    for _ in range(_MOST_STEPS):
        y, seen, p = carries[rows], measured[rows], chances(beta[rows] @ design.T)
        weights = seen * p * (1 - p)
        information = (weights @ products).reshape(-1, k, k) + _RIDGE * np.eye(k)
        value = (seen * np.log(np.where(y, p, 1 - p))).sum(axis=1)
        value += np.linalg.slogdet(information)[1] / 2
        leverage = weights * (np.linalg.inv(information).reshape(-1, k * k) @ products.T)
        score = (seen * (y - p) + leverage * (0.5 - p)) @ design
        step = np.zeros((len(rows), k))
        step[:, free] = np.linalg.solve(information[:, free, free], score[:, free, None])[..., 0]
        step /= np.maximum(abs(step).max(axis=1, keepdims=True) / _LARGEST_STEP, 1)
        # A step that went too far is taken again at half its length.
        rose = value >= best.penalised_log_likelihood[rows]
        best.coefficients[rows[rose]] = beta[rows[rose]]
        best.penalised_log_likelihood[rows[rose]] = value[rose]
        steps[rows] = np.where(rose[:, None], step, steps[rows] / 2)
        beta = best.coefficients + steps
        rows = rows[abs(steps[rows]).max(axis=1) > _CONVERGED]
        if not len(rows):
            break
    return best


def chances(log_odds: Floats) -> Floats:
    """Never quite 0 or 1."""
    p: Floats = 1 / (1 + np.exp(-log_odds.clip(-30, 30)))
    return p
