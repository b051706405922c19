"""Whether two loci are changed in the same patients more often, or less, than burden explains."""

import math

import numpy as np

from admire_bridge.cnv.core.associations.burden import Burden
from admire_bridge.cnv.core.associations.logistic import chances, design_of, fit
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.parallel import Mapper

# The normal law will do near the mean, and for a count of this variance.
_NEAR_MEAN, _LARGE_VARIANCE = 1.5, 100
_MOST_STEPS = 50


def excess_of_pairs(
    carries: Bools, measured: Bools, chromosomes: Ints, burden: Burden, mapper: Mapper = map
) -> tuple[Floats, Floats]:
    """Loci x loci: the patients with both changes less those expected, and its two-sided p-value.

    One locus is held as it is, and each patient carries the other with the chance that their
    burden gives. That burden leaves out the chromosome of the first: within a fixed total, any two
    changes would seem to exclude each other. A pair is tested both ways, and the weaker counts.
    """
    excess, p = np.zeros((len(carries),) * 2), np.ones((len(carries),) * 2)
    design = design_of(burden.covariates())
    overall = fit(design, carries, measured).coefficients @ design.T

    def fill_rows(chromosome: int) -> None:
        design = design_of(burden.covariates(without=chromosome))
        start = overall @ design / len(design)
        log_odds = fit(design, carries, measured, start=start).coefficients @ design.T
        chance, others = chances(log_odds), chromosomes != chromosome
        residuals = measured * (carries - chance)
        theirs, seen, odds, chance = (
            own[others] for own in (residuals, measured, log_odds, chance)
        )
        for held in np.flatnonzero(~others):
            excess[held, others] = theirs @ residuals[held]
            p[held, others] = _two_sided(excess[held, others], seen * residuals[held], odds, chance)

    list(mapper(fill_rows, np.unique(chromosomes)))
    return (excess + excess.T) / 2, np.where(excess * excess.T > 0, np.maximum(p, p.T), 1)


def _two_sided(scores: Floats, weights: Floats, log_odds: Floats, p: Floats) -> Floats:
    """For each row, of the weighted sum of independent calls, with chances p, less its mean."""
    variance = (weights**2 * p * (1 - p)).sum(axis=1).clip(1e-300)
    # Half a patient, since the count moves in whole ones.
    sizes = (abs(scores) - 0.5).clip(0)
    z = sizes / np.sqrt(variance)
    skewed = (z > _NEAR_MEAN) & (variance < _LARGE_VARIANCE)
    upwards = weights[skewed] * np.sign(scores[skewed, None])
    z[skewed] = _by_saddlepoint(sizes[skewed], upwards, log_odds[skewed])
    return np.array([min(math.erfc(own / math.sqrt(2)), 1) for own in z])


def _by_saddlepoint(sizes: Floats, weights: Floats, log_odds: Floats) -> Floats:
    """The normal deviate with the same upper tail, by Barndorff-Nielsen's formula."""
    means = (weights * chances(log_odds)).sum(axis=1)
    tilt = np.zeros(len(sizes))
    for _ in range(_MOST_STEPS):
        tilted = chances(log_odds + weights * tilt[:, None])
        variance = (weights**2 * tilted * (1 - tilted)).sum(axis=1)
        step = (sizes + means - (weights * tilted).sum(axis=1)) / variance
        if (abs(step) < 1e-6).all():
            break
        tilt += step.clip(-1, 1)
    logs = np.logaddexp(0, log_odds + weights * tilt[:, None]) - np.logaddexp(0, log_odds)
    root = np.sqrt(2 * (tilt * (sizes + means) - logs.sum(axis=1)))
    z: Floats = root + np.log(tilt * np.sqrt(variance) / root) / root
    return z
