"""Waves and capture bias: one pattern along the genome, which each sample has more or less of.

It gives itself away as a hidden factor does. What a sample does at one place can be predicted from
its other chromosomes, and that holds on every chromosome. A subtype of tumours, which shares a few
loci, does not pass for it.
"""

import numpy as np

from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.restriction import sample_means
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.jit import kernel

MOST_FACTORS = 6
FEWEST_CHROMOSOMES = 8
FEWEST_PATIENTS = 10
# On the median chromosome, the correlation between two samples that have the factor.
LEAST_CORRELATION = 0.06
# Once one factor has shown that the platform has waves, weaker ones count too.
FURTHER_CORRELATION = 0.015
# There, how much more they vary along it than unrelated samples would, in times their own variance.
LEAST_EXCESS = 1.0
# What is longer than half of this is a sample's broad profile, and no wave.
BASELINE_BASES = 15_000_000
# Larger changes count as this large, so that amplicons do not make a factor.
WAVE_LOG2 = 0.3
# The same, once the factors are known and their patterns are sought.
HIGHEST_WAVE = 1.0
_COARSE_BINS = 4000
_MOST_VALUES = 2**22
_ITERATIONS = 12


class SharedNoise:
    """The factors of a cohort, of which there are mostly none."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort, self.step = cohort, -(-len(cohort.markers) // _COARSE_BINS)
        n_chromosomes = len(cohort.markers.chromosomes)
        # Chromosomes x samples x factors: each chromosome's part of the samples' strengths.
        self.parts: Floats = np.zeros((n_chromosomes, len(cohort.samples), 0))
        # Factors are sought in one sample of each patient, or a patient would be one.
        self.unrelated = np.unique(cohort.patients, return_index=True)[1]
        if n_chromosomes >= FEWEST_CHROMOSOMES and len(self.unrelated) >= FEWEST_PATIENTS:
            ripples = [self._ripples(number, self.step)[1] for number in range(n_chromosomes)]
            self.parts = _strengths(ripples, self.unrelated)

    @property
    def n_factors(self) -> int:
        return int(self.parts.shape[2])

    def predicted(self, chromosome: int) -> tuple[Ints, Floats, Floats]:
        """The edges of fine bins; and bins x samples: the noise that other chromosomes foretell,
        and the broad profile that it lies on."""
        n_markers = np.diff(self.cohort.markers.bounds)[chromosome]
        step = min(self.step, -(-n_markers * len(self.cohort.samples) // _MOST_VALUES))
        edges, ripples, baselines = self._ripples(chromosome, step)
        strengths = self.parts.sum(axis=0) - self.parts[chromosome]
        # With an intercept, so that what recurs whatever the strength is not taken for noise.
        fitted = strengths[self.unrelated]
        slopes = ripples[:, self.unrelated] @ np.linalg.pinv(fitted - fitted.mean(axis=0)).T
        return edges, slopes @ strengths.T, baselines

    def _ripples(self, chromosome: int, step: int) -> tuple[Ints, Floats, Floats]:
        """The edges of bins; and bins x samples: the ripples, and the running medians."""
        markers, profiles = self.cohort.markers, self.cohort.profiles
        start, stop = markers.by_chromosome[chromosome]
        coarse = edges = np.append(np.arange(start, stop, self.step), stop)
        means = sample_means(profiles, coarse[:-1], coarse[1:])
        reach = BASELINE_BASES / 2 * len(means) / max(markers.spans[chromosome], 1)
        baselines = _running_medians(np.ascontiguousarray(means.T), max(round(reach), 1)).T
        if step < self.step:
            edges = np.append(np.arange(start, stop, step), stop)
            means = sample_means(profiles, edges[:-1], edges[1:])
            baselines = baselines[(edges[:-1] - start) // self.step]
        ripples = (means - baselines).astype(np.float32).clip(-HIGHEST_WAVE, HIGHEST_WAVE)
        ripples[np.isnan(ripples)] = 0
        return edges, ripples, np.nan_to_num(baselines)


def _strengths(ripples: list[Floats], unrelated: Ints) -> Floats:
    """From the leading factors that most chromosomes show. Each chromosome is bins x samples."""
    centred = [own[:, unrelated].clip(-WAVE_LOG2, WAVE_LOG2) for own in ripples]
    for own in centred:
        own -= own.mean(axis=1, keepdims=True)
    variances = [np.einsum("bs,bs->s", own, own) for own in centred]
    factors = _leading_factors(centred, np.sum(variances, axis=0))
    patterns = [own @ factors for own in centred]
    alone = np.array([own @ factors**2 for own in variances])
    together = np.array([(pattern**2).sum(axis=0) for pattern in patterns])
    excess = np.median((together - alone) / np.maximum(alone, 1e-12), axis=0)
    n_carriers = 1 / (factors**4).sum(axis=0)
    correlation = np.where(excess > LEAST_EXCESS, excess / n_carriers, 0)
    is_noise = (correlation > FURTHER_CORRELATION) & (correlation.max() > LEAST_CORRELATION)
    return np.array([own.T @ p[:, is_noise] for own, p in zip(ripples, patterns, strict=True)])


def _leading_factors(centred: list[Floats], variances: Floats) -> Floats:
    """Samples x factors: eigenvectors of the samples' products with one another.

    A sample's product with itself is left out, or one rough sample would be a factor.
    """
    rng = np.random.default_rng(0)  # only a start, so the user's seed does not change it
    basis = rng.standard_normal((len(variances), 2 * MOST_FACTORS), np.float32)

    def products(vectors: Floats) -> Floats:
        total: Floats = (
            sum(own.T @ (own @ vectors) for own in centred) - variances[:, None] * vectors
        )
        return total

    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(products(basis))[0]
    rotation = np.linalg.eigh(basis.T @ products(basis))[1]
    factors: Floats = basis @ rotation[:, ::-1][:, :MOST_FACTORS]
    return factors


@kernel
def _running_medians(rows: Floats, reach: int) -> Floats:
    """Of the measured values within `reach` to either side."""
    medians, window = np.empty_like(rows), np.empty(2 * reach + 2)
    for sample in range(len(rows)):
        row, n = rows[sample], 0
        for centre in range(-reach, len(row)):
            coming = row[centre + reach] if centre + reach < len(row) else np.nan
            going = row[centre - reach - 1] if centre > reach else np.nan
            if coming != going and not np.isnan(coming):
                at, n = n, n + 1
                while at and window[at - 1] > coming:
                    window[at], at = window[at - 1], at - 1
                window[at] = coming
            if coming != going and not np.isnan(going):
                n -= 1
                for at in range(n):
                    window[at] = window[at + 1] if window[at] >= going else window[at]
            if centre >= 0:
                medians[sample, centre] = window[n // 2] if n else np.nan
    return medians
