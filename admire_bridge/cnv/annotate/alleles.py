"""Loss of heterozygosity over arms and genomes, and the doubling of a genome."""

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.regions import DECIMALS, markers_within, patient_means
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.genome.names import are_autosomes
from admire_bridge.numeric.types import Floats, Ints


def arm_loh(arms: pd.DataFrame, cohort: Cohort) -> Floats:
    """Arms x samples: the share of the measured bases that have lost an allele, or NaN."""
    if cohort.copies is None:
        return np.full((len(arms), len(cohort.samples)), np.nan)
    first, stop = markers_within(arms, cohort.markers)
    return _share(*_bases(cohort.copies.loh, cohort.markers, first, stop))


def loh_frequencies(shares: Floats, cohort: Cohort) -> Floats:
    """For each arm, the share of the measured patients who have LOH over most of it."""
    of_patients = patient_means(shares, cohort)
    return _share((of_patients > 0.5).sum(axis=1), (of_patients >= 0).sum(axis=1))


def sample_columns(cohort: Cohort) -> dict[str, object]:
    """What `samples` says of each tumour's copies, as far as the input tells."""
    columns: dict[str, object] = {}
    if cohort.calling is not None:
        columns["called_from"] = cohort.calling.source.tolist()
        columns["neutral_copies"] = cohort.calling.neutral_copies
    if cohort.copies is not None and cohort.has_alleles:
        first, stop = cohort.markers.by_chromosome[are_autosomes(cohort.markers.chromosomes)].T
        loh, duplicated = (
            _share(*_bases(own, cohort.markers, first, stop).sum(axis=1))
            for own in (cohort.copies.loh, cohort.copies.duplicated)
        )
        columns["loh_fraction"] = loh
        columns["genome_doubled"] = np.where(np.isnan(duplicated), np.nan, duplicated > 0.5)
    return columns


def _share(part: Floats, total: Floats) -> Floats:
    shares: Floats = (part / np.where(total > 0, total, np.nan)).round(DECIMALS)
    return shares


def _bases(profiles: Profiles, markers: Markers, first: Ints, stop: Ints) -> Floats:
    """Two of regions x samples: the bases at which a profile is 1, and those that it measures."""
    # A marker stands for the bases up to the next, but for no more than most do: not a centromere.
    steps = np.diff(markers.positions, append=0).clip(1)
    before = np.append(0, np.cumsum(steps.clip(max=np.quantile(steps, 0.999))))
    bases = np.empty((2, len(first), profiles.n_samples))
    for sample in range(profiles.n_samples):
        values, stops = profiles.runs(sample)
        edges = before[np.append(0, stops)]
        for row, counts in enumerate((values == 1, values >= 0)):
            total = np.append(0, np.cumsum(np.diff(edges) * counts))
            low, high = (np.interp(before[end], edges, total) for end in (first, stop))
            bases[row, :, sample] = high - low
    return bases
