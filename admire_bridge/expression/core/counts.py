"""Read counts: which genes have enough, how deep each sample is, and how precise each value."""

import numpy as np

from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.variances import variance_prior
from admire_bridge.numeric.types import Bools, Floats

PRIOR_COUNT = 2
ENOUGH_READS = 10
LARGE_GROUP = 10
SHARE_OF_LARGE_GROUP = 0.7
TRIMMED = 0.3  # at each end of the log ratios
LEAST_DISPERSION = 1e-4
MODE_ROUNDS = 50


def has_enough_reads(counts: Floats, depths: Floats, smallest_group: float) -> Bools:
    """The rule of Chen, Lun and Smyth (2016), which does not look at who is in which group."""
    beyond = max(smallest_group - LARGE_GROUP, 0)
    needed = smallest_group - (1 - SHARE_OF_LARGE_GROUP) * beyond
    at_median_depth = counts * (np.median(depths) / depths)
    return np.asarray((at_median_depth >= ENOUGH_READS).sum(axis=1) >= needed - 1e-6)


def effective_depths(counts: Floats, depths: Floats) -> Floats:
    """Library sizes under which most genes do not change: the trimmed mean of M-values (Robinson
    and Oshlack, 2010), against the average sample. `counts` has well expressed genes."""
    ratios = np.log((counts[(counts >= 0).all(axis=1)] + 0.5) / depths)
    if not len(ratios):
        return depths
    ratios = np.sort(ratios - ratios.mean(axis=1, keepdims=True), axis=0)
    cut = int(TRIMMED * len(ratios))
    factors = ratios[cut : len(ratios) - cut].mean(axis=0)
    return np.asarray(depths * np.exp(factors - factors.mean()))


def common_shift(values: Floats, design: Design) -> Floats:
    """For each sample, the log fold change that the unchanged genes still show.

    Trimming leaves a bias when most changes go one way, and a large study takes that for a change
    in every gene. So look for the mode of the genes' effects, by mean shift.
    """
    values = values[~np.isnan(values).any(axis=1)]
    adjusted = design.adjusted(values)
    effects = adjusted @ design.tested_basis.T
    squares = ((adjusted - effects @ design.tested_basis) ** 2).sum(axis=1)
    if not (varies := squares > 0).any():
        return np.zeros(values.shape[1])
    effects, squares, freedom = effects[varies], squares[varies], design.degrees_of_freedom
    means = values[varies].mean(axis=1)
    prior = variance_prior(squares / freedom, np.full(len(squares), float(freedom)), means)
    if not prior.freedom:  # too few genes to say that most are unchanged
        return np.zeros(values.shape[1])
    variances = (squares + prior.freedom * prior.variances) / (freedom + prior.freedom)
    mode = np.median(effects, axis=0)
    for _ in range(MODE_ROUNDS):
        distances = ((effects - mode) ** 2).sum(axis=1) / variances
        mode = np.average(
            effects, axis=0, weights=np.exp(-(distances - distances.min()) / 4) / variances
        )
    return np.asarray(mode @ design.tested_basis)


def log_cpm(counts: Floats, depths: Floats) -> Floats:
    """log2 counts per million, whose mean does not depend on the depth.

    All samples get one prior count at the mean depth, so that 0 reads are the same in all. The
    logarithm of a noisier count is lower on average; the last term gives that back.
    """
    noise = depths.mean() / depths
    scaled = counts * noise
    shifted = scaled + PRIOR_COUNT
    logs = np.log(shifted * (1e6 / depths.mean())) + (noise - 1) * scaled / (2 * shifted**2)
    return np.asarray(logs / np.log(2))


def plain_log_cpm(counts: Floats, depths: Floats) -> Floats:
    return np.asarray(np.log2(1e6 * (counts / depths + PRIOR_COUNT / depths.mean())))


def mean_reads(log_means: Floats, depths: Floats) -> Floats:
    """Each gene's typical count at the mean depth, from the mean of its `log_cpm`."""
    return np.asarray(np.maximum(2**log_means * depths.mean() / 1e6 - PRIOR_COUNT, 1))


def common_dispersion(variances: Floats, reads: Floats, noise: Floats) -> float:
    """The squared biological coefficient of variation of the median well expressed gene."""
    high = reads >= np.median(reads)
    beyond_counting = variances[high] * np.log(2) ** 2 - noise.mean() / reads[high]
    return max(float(np.median(beyond_counting)), LEAST_DISPERSION)


def precision_weights(reads: Floats, noise: Floats, dispersion: float) -> Floats:
    """Genes x samples: the inverse variance of a log count, relative to the gene's mean variance.

    `noise` is each sample's counting variance, relative to one of the mean depth.
    """
    variances = noise / reads[:, np.newaxis] + dispersion
    return np.asarray(variances.mean(axis=1, keepdims=True) / variances)
