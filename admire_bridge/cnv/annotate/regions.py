"""The markers in regions of the genome, and the samples' values over them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.annotate.reference import chromosome_numbers
from admire_bridge.cnv.core.aggregate import aggregates_of
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.genome.chromosomes import loci
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.parallel import Mapper

# Of the log2 ratios in the tables of genes and arms.
DECIMALS = 3
# A marker says nothing of a gene that is farther off than this, in bases and in typical steps.
_FAR_BASES, _FAR_STEPS = 1_000_000, 5


def loci_of(regions: pd.DataFrame, markers: Markers) -> tuple[Ints, Ints]:
    """Each row's start and end as loci, which compare across chromosomes."""
    number = chromosome_numbers(regions["chrom"], markers)
    return loci(number, regions["start"].to_numpy()), loci(number, regions["end"].to_numpy())


def markers_within(regions: pd.DataFrame, markers: Markers) -> tuple[Ints, Ints]:
    """The markers first:stop of each row."""
    numbers = np.repeat(np.arange(len(markers.chromosomes)), np.diff(markers.bounds))
    grid = loci(numbers, markers.positions)
    low, high = loci_of(regions, markers)
    return grid.searchsorted(low), grid.searchsorted(high, side="right")


def markers_of_genes(genes: pd.DataFrame, markers: Markers) -> tuple[Ints, Ints]:
    """As `markers_within`, but a gene without a marker takes its flanking ones."""
    first, stop = markers_within(genes, markers)
    low, high = markers.by_chromosome[chromosome_numbers(genes["chrom"], markers)].T
    has_none = first == stop
    return np.maximum(first - has_none, low), np.minimum(stop + has_none, high)


def markers_near_genes(genes: pd.DataFrame, markers: Markers) -> tuple[Ints, Ints]:
    """As `markers_of_genes`, without flanking markers that lie far away. That can leave none."""
    first, stop = markers_of_genes(genes, markers)
    far = max(_FAR_BASES, _FAR_STEPS * markers.spans.sum() / len(markers))
    start, end = genes["start"].to_numpy(), genes["end"].to_numpy()

    def is_far(marker: Ints) -> Bools:
        position = markers.positions[marker]
        beyond: Bools = np.maximum(start - position, position - end) > far
        return beyond

    near = first + is_far(first)
    return near, np.maximum(stop - is_far(stop - 1), near)


def cohort_profile(profiles: Profiles, cap: float, mapper: Mapper = map) -> NDArray[np.float64]:
    """The sum over the samples at each marker, where a missing value counts as no change."""

    def capped(values: Floats) -> list[Floats]:
        values = values.clip(-cap, cap)
        values[np.isnan(values)] = 0
        return [values]

    sums: NDArray[np.float64] = aggregates_of(capped, profiles, mapper)[0]
    return sums


def patient_means(values: Floats, cohort: Cohort) -> NDArray[np.float64]:
    """From rows x samples to rows x patients, over the samples that have a value."""
    return np.asarray(pd.DataFrame(values.T).groupby(cohort.patients).mean(), float).T
