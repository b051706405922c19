"""Samples that list only their alterations, in tables that do not say what a gap means."""

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.read.measurements import Segments
from admire_bridge.cnv.read.tidying import are_bins
from admire_bridge.genome.chromosomes import loci
from admire_bridge.numeric.arrays import how_many, union
from admire_bridge.numeric.types import Bools
from admire_bridge.runtime.errors import InputError

_NEUTRAL = 0.1
# Of what a list of alterations covers, at most this share is neutral.
_STRAY_SHARE = 0.02
# A complete profile covers at least this share of what the most complete one does.
_COMPLETE = 0.9


def lists_among_profiles(segments: Segments, unexplained: Bools) -> Bools:
    """The samples that lack both their neutral stretches and the bases that complete ones cover."""
    segments = segments.take(segments.chromosomes.is_autosome(segments.chrom))
    listed = segments.per_sample(segments.length)
    neutral = segments.per_sample(segments.length * (np.abs(segments.value) < _NEUTRAL))
    has_neutral = neutral > _STRAY_SHARE * listed
    if not has_neutral.any():
        return np.zeros(len(listed), bool)
    complete = np.median(listed[has_neutral])
    is_partial: Bools = (listed > 0) & (listed < _COMPLETE * complete)
    # Where no sample is complete, nothing tells what the gaps of any mean.
    return unexplained & is_partial & ~has_neutral & (complete > _autosomes(segments) / 2)


def _autosomes(segments: Segments) -> int:
    reach = np.array(segments.chromosomes.reach)
    return int(reach[segments.chromosomes.is_autosome(np.arange(len(reach)))].sum())


def refuse_unexplained_gaps(segments: Segments, unexplained: NDArray[np.bool_]) -> None:
    """Stop if the samples whose gaps nobody explained seem to list only their alterations."""
    segments = segments.take(
        unexplained[segments.sample] & segments.chromosomes.is_autosome(segments.chrom)
    )
    if not len(segments):
        return
    length = segments.length
    listed = segments.per_sample(length)
    typical = np.median(listed[listed > 0])
    genome = _autosomes(segments)
    if typical > 0.8 * genome:
        return
    near_zero = length[np.abs(segments.value) < _NEUTRAL].sum() / length.sum()
    if near_zero > 0.3 or are_bins(segments):
        return
    start, end = union(loci(segments.chrom, segments.start), loci(segments.chrom, segments.end))
    share = typical / (end - start + 1).sum()
    is_one_region = share > 0.9 and how_many(listed > 0) > 1 and near_zero > 0
    if (near_zero < _STRAY_SHARE and not is_one_region) or share < 0.5:
        raise InputError(
            f"The input seems to list only altered segments: a typical sample covers "
            f"{typical / genome:.0%} of the genome, and {near_zero:.0%} of that is near neutral. "
            "If so, give --gaps neutral; if its gaps were not measured, --gaps missing."
        )
