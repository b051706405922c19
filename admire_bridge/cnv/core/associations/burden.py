"""How much of each patient's genome is changed. An unstable genome carries more of everything."""

from typing import NamedTuple, Self

import numpy as np

from admire_bridge.cnv.core.calling import CARRIER_LOG2
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.restriction import sample_means
from admire_bridge.numeric.types import Floats

# Bins of about a megabase in a mammal: the same for segments and for probes.
_BINS = 3000
# Added to the shares, so that the quietest genomes do not set the slopes alone.
_LEAST_SHARE, _LEAST_STEPS = 0.01, 0.001
_PATIENTS_A_COVARIATE = 10


class Burden(NamedTuple):
    """Chromosomes x patients, in bins. A patient is the mean of their samples."""

    measured: Floats
    gained: Floats
    lost: Floats
    # Changes of level from one bin to the next.
    steps: Floats

    @classmethod
    def of(cls, cohort: Cohort, gain_from: Floats, loss_from: Floats) -> Self:
        """With each sample's thresholds for a change."""
        markers, sizes = cohort.markers, np.bincount(cohort.patients)
        width = max(markers.spans.sum() // _BINS, 1)
        counts = np.zeros((len(cls._fields), len(markers.chromosomes), len(sizes)))
        for chromosome, (first, stop) in enumerate(markers.by_chromosome):
            starts = first + np.unique(markers.positions[first:stop] // width, return_index=True)[1]
            means = sample_means(cohort.profiles, starts, np.append(starts[1:], stop))
            is_step = abs(np.diff(means, axis=0)) > CARRIER_LOG2
            kinds = ~np.isnan(means), means > gain_from, -means > loss_from, is_step
            for kind, bins in enumerate(kinds):
                counts[kind, chromosome] = np.bincount(cohort.patients, bins.sum(axis=0)) / sizes
        return cls(*counts)

    def covariates(self, without: int | None = None) -> Floats:
        """Patients x covariates: the log odds that a bin is gained and is lost, that a chromosome
        is changed (and its square), and that a bin ends in a step. Few patients get fewer of them.

        If a patient's changes fell anywhere alike, the first two would be the log odds of carrying
        any one. The tested locus counts too: without it, they would be a noisy measure of the
        burden, and what they missed would pass for an association (as in the Rasch model).
        """
        kept = np.arange(len(self.measured)) != without
        measured, gained, lost, steps = (own[kept] for own in self)
        bins = measured.sum(axis=0).clip(1)
        chromosomes = (measured > 0).sum(axis=0).clip(1)
        changed = _log_odds((gained + lost > 0).sum(axis=0) / chromosomes, 1 / chromosomes)
        columns = [
            _log_odds(gained.sum(axis=0) / bins, _LEAST_SHARE),
            _log_odds(lost.sum(axis=0) / bins, _LEAST_SHARE),
            changed,
            _log_odds(steps.sum(axis=0) / bins, _LEAST_STEPS),
            changed**2,
        ]
        return np.column_stack(columns[: max(len(bins) // _PATIENTS_A_COVARIATE, 2)])


def _log_odds(share: Floats, least: Floats | float) -> Floats:
    log_odds: Floats = np.log((share + least) / (1 - share + least))
    return log_odds
