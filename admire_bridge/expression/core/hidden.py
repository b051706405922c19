"""Hidden factors: unrecorded causes, such as batches, that move many genes together.

They are the principal components of the genes that are not differential. Those are known only once
the factors are, so a first guess comes from the residuals: a gene that loads on a factor differs
between the groups in proportion (Wang, Zhao, Hastie and Owen, 2017), and a differential gene does
not keep to that. Where no gene is differential, the factors do not depend on the labels, and can
be adjusted for like any covariate.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, fdtrc

from admire_bridge.expression.core.design import COLLINEAR, Design
from admire_bridge.expression.core.regression import ROUNDING
from admire_bridge.expression.core.seeds import Stream, generator
from admire_bridge.expression.core.variances import variance_prior
from admire_bridge.expression.core.weighted import weighted_fit
from admire_bridge.numeric.multiple_testing import q_values
from admire_bridge.numeric.types import Bools, Floats

FEWEST_GENES = 100
MOST_FACTORS = 10
FREEDOM_PER_FACTOR = 3
EDGE_MARGIN = 1.2  # over the largest eigenvalue that independent genes give
BIWEIGHT = 4.685  # Tukey's, in standard errors
ROUNDS = 30
DIFFERENTIAL = 0.2  # a q-value
SPARE_AXES = 15  # they make the first ones converge
ITERATIONS = 8


@dataclass(frozen=True)
class Factors:
    values: Floats  # samples x factors, the strongest first, each with a mean square of 1
    shares: Floats  # of the variance of the average gene that is not differential
    correlations: Floats  # with the tested regressors, from 0 to 1
    p_values: Floats  # of those correlations


def hidden_factors(values: Floats, design: Design, count: int | None = None) -> Factors:
    """From genes x samples, with NaN for a gap. By default as many as stand out from the noise."""
    samples, freedom = values.shape[1], design.degrees_of_freedom
    fit = weighted_fit(values, np.ones((1, samples)), design)
    varies = (fit.residuals**2).sum(axis=1) > ROUNDING * np.nansum(values**2, axis=1)
    nothing = Factors(np.empty((samples, 0)), np.empty(0), np.empty(0), np.empty(0))
    if varies.sum() < FEWEST_GENES:
        return nothing
    values, residuals, explained = values[varies], fit.residuals[varies], fit.explained[varies]
    most = min(freedom // FREEDOM_PER_FACTOR, MOST_FACTORS) if count is None else count
    shares, axes = _principal_axes(residuals, min(most + SPARE_AXES, freedom))
    count = _standing_out(shares[:most], freedom, len(residuals)) if count is None else count
    if not count:
        return nothing

    effects = explained @ design.tested_basis.T
    means = np.nanmean(values, axis=1)
    differential = _differential(residuals, effects, axes[:, :count], means, freedom)
    if (~differential).sum() < FEWEST_GENES:
        return nothing
    controls = (residuals + explained)[~differential]
    shares, axes = _principal_axes(controls, min(count + SPARE_AXES, freedom + len(design.tested)))
    tied = np.minimum(((design.tested_basis @ axes[:, :count]) ** 2).sum(axis=0), 1)
    p_values = betainc(freedom / 2, len(design.tested) / 2, 1 - tied)
    return Factors(axes[:, :count] * np.sqrt(samples), shares[:count], np.sqrt(tied), p_values)


def _differential(
    residuals: Floats, effects: Floats, axes: Floats, means: Floats, freedom: int
) -> Bools:
    """The genes whose effects their loadings on the residuals' axes do not account for."""
    loadings, left = residuals @ axes, freedom - axes.shape[1]
    squares = np.maximum((residuals**2).sum(axis=1) - (loadings**2).sum(axis=1), 0)
    prior = variance_prior(squares / left, np.full(len(squares), float(left)), means)
    variances = (squares + prior.freedom * prior.variances) / (left + prior.freedom)
    errors = np.sqrt(np.maximum(variances, ROUNDING * (residuals**2).sum(axis=1)))[:, np.newaxis]
    slopes = _robust_slopes(loadings / errors, effects / errors)
    misses = (((effects - loadings @ slopes) / errors) ** 2).mean(axis=1)
    terms = effects.shape[1]
    p = fdtrc(terms, left + prior.freedom, misses / (1 + np.sum(slopes**2) / terms))
    return np.asarray(q_values(p * len(p)) <= DIFFERENTIAL)


def _principal_axes(rows: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest shares of the average row's variance along an axis, and the axes as columns.

    Subspace iteration takes time in proportion to the samples, where a full SVD takes their square.
    """
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    axes = rows.T @ generator(0, Stream.FACTORS).normal(size=(len(rows), count))
    for _ in range(ITERATIONS):
        axes = np.linalg.qr(rows.T @ (rows @ axes))[0]
    places = rows @ axes
    squares, turn = np.linalg.eigh(places.T @ places / len(rows))
    axes = axes @ turn[:, ::-1]
    return squares[::-1], axes * np.sign(axes[np.abs(axes).argmax(axis=0), range(count)])


def _standing_out(shares: Floats, freedom: int, genes: int) -> int:
    """The number of shares beyond the Marchenko-Pastur edge of the variance that is left."""
    for count, share in enumerate(shares):
        left, axes = 1 - shares[:count].sum(), freedom - count
        if share <= EDGE_MARGIN * max(left, COLLINEAR) / axes * (1 + np.sqrt(axes / genes)) ** 2:
            return count
    return len(shares)


def _robust_slopes(loadings: Floats, effects: Floats) -> Floats:
    """Regress the genes' effects on their loadings, both with noise of variance 1.

    Differential genes are the outliers of this regression.
    """
    slopes = np.zeros((loadings.shape[1], effects.shape[1]))
    for step in range(ROUNDS):
        misses = np.linalg.norm(effects - loadings @ slopes, axis=1)
        if step < ROUNDS // 2:  # least absolute deviations give the biweight its start
            weights = 1 / np.maximum(misses, 1)
        else:
            scale = np.sqrt(effects.shape[1] + np.sum(slopes**2))
            weights = np.maximum(1 - (misses / scale / BIWEIGHT) ** 2, 0) ** 2
        weighted = loadings.T * weights
        slopes = np.linalg.lstsq(weighted @ loadings, weighted @ effects)[0]
    return slopes
