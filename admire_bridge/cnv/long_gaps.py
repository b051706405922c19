"""What the null takes a sample to be where it has long gaps."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.aggregate import observed_totals, restricted
from admire_bridge.cnv.cohort import Cohort
from admire_bridge.cnv.intervals import intervals

# The part of a chromosome's markers that a sample may lack before its null would be too narrow.
MOST_MISSING = 0.1


def with_gaps_copied(cohort: Cohort) -> Cohort:
    """The cohort to shift, in which long gaps repeat what the sample has on that chromosome.

    The aggregate has a flat mean in a gap. Shifting that flat stretch around would make the null
    calmer than the aggregate is where every sample was measured.
    """
    chromosomes = cohort.markers.by_chromosome
    measured = np.array([observed_totals(*cohort.profiles, intervals(c))[1] for c in chromosomes])
    gappy = (measured > 0) & (measured < (1 - MOST_MISSING) * np.diff(chromosomes))
    if not gappy.any():
        return cohort
    profiles = restricted(cohort.profiles, chromosomes)
    samples = []
    for sample in range(profiles.n_samples):
        values, stops = profiles.runs(sample)
        for start, stop in chromosomes[gappy[:, sample]]:
            first, last = stops.searchsorted([start, stop], "right")
            own = _repeated(
                np.repeat(values[first:last], np.diff(stops[first:last], prepend=start))
            )
            changes = (own[1:] != own[:-1]) | profiles.is_matrix
            ends = np.flatnonzero(np.append(changes, True))
            values = np.concatenate((values[:first], own[ends], values[last:]))
            stops = np.concatenate((stops[:first], start + ends + 1, stops[last:]))
        samples.append((values, stops))
    return replace(cohort, profiles=profiles.rebuilt(samples))


def _repeated(values: NDArray) -> NDArray:
    missing = np.isnan(values)
    # From the first gap on, so that a gap resembles its neighbourhood.
    values[missing] = np.resize(np.roll(values[~missing], -missing.argmax()), missing.sum())
    return values
