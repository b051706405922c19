"""Samples whose noise was cut into segments."""

import numpy as np

from admire_bridge.cnv.core.artefacts.shared_noise import FEWEST_CHROMOSOMES
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.numeric.arrays import weighted_medians
from admire_bridge.numeric.types import Bools, Ints

# Times the cohort's upper quartile.
TOO_MANY_SEGMENTS = 5


def oversegmented(cohort: Cohort) -> Bools:
    """Judged by the median chromosome: noise is everywhere, but a tumour shatters only a few."""
    n_chromosomes, measured = len(cohort.markers.chromosomes), ~np.isnan(cohort.profiles.values)
    if n_chromosomes < FEWEST_CHROMOSOMES:
        return np.zeros(len(cohort.samples), bool)
    cells = _cells(cohort)[measured]
    segments = np.bincount(cells, minlength=len(cohort.samples) * n_chromosomes)
    typical = np.median(segments.reshape(-1, n_chromosomes).clip(1), axis=1)
    too_many: Bools = typical > TOO_MANY_SEGMENTS * max(np.quantile(typical, 0.75), 2)
    return too_many


def flattened(cohort: Cohort, samples: Bools) -> Profiles:
    """These samples keep only the median of each chromosome."""
    profiles = cohort.profiles
    runs = np.repeat(samples, np.diff(profiles.offsets)) & ~np.isnan(profiles.values)
    cells, values = _cells(cohort)[runs], profiles.values.copy()
    n_markers = np.diff(profiles.stops, prepend=0)[runs] % profiles.n_markers
    n_cells = len(samples) * len(cohort.markers.chromosomes)
    values[runs] = weighted_medians(cells, values[runs], n_markers, n_cells)[cells]
    return profiles._replace(values=values)


def _cells(cohort: Cohort) -> Ints:
    """For each run, a number for its sample and chromosome."""
    profiles, bounds = cohort.profiles, cohort.markers.bounds
    sample = np.repeat(np.arange(profiles.n_samples), np.diff(profiles.offsets))
    return sample * (len(bounds) - 1) + bounds.searchsorted(profiles.stops) - 1
