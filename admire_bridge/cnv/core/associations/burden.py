"""How much of each patient's genome is changed. An unstable genome carries more of everything."""

from typing import NamedTuple, Self

import numpy as np

from admire_bridge.cnv.core.carriers import CARRIER_LOG2
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.restriction import sample_means
from admire_bridge.numeric.types import Floats

# Bins of about a megabase in a mammal: the same for segments and for probes.
_BINS = 3000


class Burden(NamedTuple):
    """Chromosomes x patients, in bins. A patient is the mean of their samples."""

    measured: Floats
    gained: Floats
    lost: Floats
    # Changes of level from one bin to the next.
    steps: Floats

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        markers, sizes = cohort.markers, np.bincount(cohort.patients)
        width = max(markers.spans.sum() // _BINS, 1)
        counts = np.zeros((len(cls._fields), len(markers.chromosomes), len(sizes)))
        for chromosome, (first, stop) in enumerate(markers.by_chromosome):
            starts = first + np.unique(markers.positions[first:stop] // width, return_index=True)[1]
            means = sample_means(cohort.profiles, starts, np.append(starts[1:], stop))
            is_step = abs(np.diff(means, axis=0)) > CARRIER_LOG2
            kinds = ~np.isnan(means), means > CARRIER_LOG2, means < -CARRIER_LOG2, is_step
            for kind, bins in enumerate(kinds):
                counts[kind, chromosome] = np.bincount(cohort.patients, bins.sum(axis=0)) / sizes
        return cls(*counts)

    def covariates(self, without: int | None = None) -> Floats:
        """Patients x 3: the log odds that a bin is gained, is lost, and ends in a step.

        If a patient's changes fell anywhere alike, the first two would be the log odds of carrying
        any one. The tested locus counts too: without it, they would be a noisy measure of the
        burden, and what they missed would pass for an association (as in the Rasch model).
        """
        kept = np.arange(len(self.measured)) != without
        measured, *counts = (own[kept].sum(axis=0) for own in self)
        return np.column_stack([np.log((own + 1) / (measured - own + 1)) for own in counts])
