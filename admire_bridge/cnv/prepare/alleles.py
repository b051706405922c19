"""The segments' absolute copies on the cohort's markers, and their LOH as a signal."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.copies import Copies, loh_of, whole
from admire_bridge.cnv.prepare.tracks import Runs
from admire_bridge.cnv.read.measurements import MINOR, TOTAL, Probes, Segments
from admire_bridge.genome.chromosomes import loci
from admire_bridge.numeric.arrays import starts_run, weighted_medians
from admire_bridge.numeric.types import Bools, Floats
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError

Sexes = NDArray[np.str_]
# Stands for NaN while copies pass through code that would drop their runs.
_UNKNOWN = -1
_MOST_COPIES = 1e6


def loh_signal(read: Segments | Probes, sexes: Sexes, audit: Audit) -> Segments:
    """LOH as a loss: -1 where an allele is gone, and 0 where both are there."""
    if isinstance(read, Segments) and read.copies is not None:
        loh = loh_of(_minor(read, read.copies, sexes))
        known = ~np.isnan(loh)
        what = "segments read as gaps, whose alleles are unknown, or on X or Y of a possible man"
        audit.count("no_alleles", (~known).sum(), what)
        audit.understood["signal"] = "loss of heterozygosity, reported as a loss"
        if known.any():
            return replace(read, value=0 - loh.astype(float)).take(known)
    raise InputError(
        "--signal loh needs the copies of both alleles, and the input has none. Give the segments "
        "of a caller such as ASCAT, FACETS or PURPLE, or a table with total_cn and minor_cn."
    )


def neutral_copies(segments: Segments) -> Floats:
    """The whole number nearest to each sample's ploidy; NaN for a sample without copies."""
    if segments.copies is None or segments.ploidy is None:
        return np.full(len(segments.samples), np.nan)
    total = segments.copies[:, TOTAL]
    medians = _medians(segments, total, segments.chromosomes.is_autosome(segments.chrom))
    ploidy = np.where(np.isnan(segments.ploidy), medians, segments.ploidy)
    return np.where(segments.per_sample(total >= 0) > 0, np.maximum(whole(ploidy), 1), np.nan)


def place_copies(
    segments: Segments, sexes: Sexes, grid: NDArray[np.int64], kept: Bools
) -> Copies | None:
    """Of the `kept` samples, on markers at the loci `grid`. No segment is joined to another."""
    if segments.copies is None:
        return None
    total = segments.copies[:, TOTAL]
    figures = [total, _minor(segments, segments.copies, sexes), _neutral(segments, total, sexes)]
    first = grid.searchsorted(loci(segments.chrom, segments.start))
    stop = grid.searchsorted(loci(segments.chrom, segments.end), side="right")
    rows = np.flatnonzero((first < stop) & kept[segments.sample])
    sample, first, stop = segments.sample[rows], first[rows], stop[rows]
    figures = [np.nan_to_num(own[rows].clip(max=_MOST_COPIES), nan=_UNKNOWN) for own in figures]
    differs = np.any([starts_run(own) for own in (sample, *figures)], axis=0)
    opens = np.flatnonzero(differs | (first != np.roll(stop, 1)))
    closes = np.append(opens[1:], len(rows)) - 1
    places, everywhere = (sample[opens], first[opens], stop[closes]), np.ones(len(grid), bool)
    profiles = [
        Runs(grid, len(kept), *places, own[opens].astype(float), own[opens]).profiles(
            kept, everywhere
        )
        for own in figures
    ]
    for own in profiles:
        own.values[own.values == _UNKNOWN] = np.nan
    return Copies._make(profiles)


def _single_in_men(segments: Segments) -> Bools:
    """The segments of Y, and those of X that lie mostly outside its pseudoautosomal regions."""
    chromosomes, middle = segments.chromosomes, (segments.start + segments.end) // 2
    single: Bools = ~chromosomes.is_autosome(segments.chrom)
    for first, last in chromosomes.pseudoautosomal():
        single &= ~((segments.chrom == chromosomes.x) & (first <= middle) & (middle <= last))
    return single


def _minor(segments: Segments, copies: Floats, sexes: Sexes) -> Floats:
    has_two = (sexes == "female")[segments.sample] & (segments.chrom == segments.chromosomes.x)
    return np.where(_single_in_men(segments) & ~has_two, np.nan, copies[:, MINOR])


def _neutral(segments: Segments, total: Floats, sexes: Sexes) -> Floats:
    """A man has half the ploidy of X and Y. Of an unknown sex, the sample's own X tells."""
    neutral = neutral_copies(segments)
    single, sample = _single_in_men(segments), segments.sample
    own = _medians(segments, total, single & (segments.chrom == segments.chromosomes.x))
    of_men = np.fmax(np.minimum(whole(own), np.ceil(neutral / 2)), np.floor(neutral / 2))
    of_sex = np.select([sexes == "female", sexes == "male"], [neutral, of_men], whole(own))
    return np.where(single, np.maximum(of_sex, 1)[sample], neutral[sample])


def _medians(segments: Segments, total: Floats, rows: Bools) -> Floats:
    rows = rows & ~np.isnan(total)
    n_samples = len(segments.samples)
    return weighted_medians(segments.sample[rows], total[rows], segments.length[rows], n_samples)
