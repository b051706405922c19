"""Lists of alterations, completed with the neutral stretches that they leave out."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.read.measurements import MINOR, MarkerList, Segments
from admire_bridge.cnv.read.tidying import in_order
from admire_bridge.genome import builds
from admire_bridge.genome.chromosomes import POSITION_MASK, loci
from admire_bridge.genome.names import bare_name, in_genome_order, is_minor_contig
from admire_bridge.numeric.arrays import how_many, union
from admire_bridge.runtime.limits import MAX_POSITION, refuse_past_limit

# Callers stop short of the telomeres. So short a tip that no sample lists was not measured.
_UNMEASURED_TIP = 3_000_000
_UNMEASURED_STRETCH = 1_000_000


def with_neutral_gaps(segments: Segments, markers: MarkerList | None) -> Segments:
    """Fill the gaps up to the ends of the markers, of the build, or else of the cohort."""
    if not segments.altered_only.any():
        return segments
    if segments.altered_only.all():
        segments = _with_unaltered_chromosomes(segments, markers)
    first, last = _extents(segments, markers)
    chromosomes = segments.chromosomes
    filled = np.repeat(segments.altered_only[:, None], len(first), axis=1) & (first <= last)
    if (x := chromosomes.x) is not None:
        # A man's X can be listed as one long loss; what that leaves out is not at two copies.
        listed = segments.per_sample(segments.length * (segments.chrom == x))
        filled[:, x] &= 2 * listed < last[x] - first[x]
    refuse_past_limit(how_many(filled), "segments")
    sample, chrom = np.nonzero(filled)
    # A post on either side of each chromosome makes its tips gaps like any other.
    posts = np.append(first[chrom] - 1, last[chrom] + 1)
    fence = replace(
        segments.take(np.zeros(len(posts), int)),
        sample=np.tile(sample, 2),
        chrom=np.tile(chrom, 2),
        start=posts,
        end=posts,
    )
    fenced = in_order(segments.take(filled[segments.sample, segments.chrom]).joined_with(fence))
    start, end = np.roll(fenced.end, 1) + 1, fenced.start - 1
    gaps = replace(fenced, start=start, end=end).take(fenced.follows() & (start <= end))
    if not segments.altered_only.all():
        gaps = _where_measured(gaps, segments)
    gaps = gaps.as_neutral()
    if gaps.copies is not None and segments.copies is not None:
        # A caller that tells the alleles lists copy-neutral LOH among its alterations.
        tells_alleles = segments.per_sample(segments.copies[:, MINOR] >= 0) > 0
        gaps.copies[tells_alleles[gaps.sample], MINOR] = 1
    return in_order(segments.joined_with(gaps))


def _where_measured(gaps: Segments, listed: Segments) -> Segments:
    """Complete profiles show where the platform has no markers, as around a centromere."""
    first, last = union(loci(listed.chrom, listed.start), loci(listed.chrom, listed.end))
    apart = first[1:] - last[:-1] > _UNMEASURED_STRETCH
    first, last = first[np.append(True, apart)], last[np.append(apart, True)]
    start, end = loci(gaps.chrom, gaps.start), loci(gaps.chrom, gaps.end)
    lowest, stop = np.searchsorted(last, start), np.searchsorted(first, end, side="right")
    rows = np.repeat(np.arange(len(gaps)), stop - lowest)
    stretch = lowest[rows] + np.arange(len(rows)) - np.searchsorted(rows, rows)
    return replace(
        gaps.take(rows),
        start=np.maximum(start[rows], first[stretch]) & POSITION_MASK,
        end=np.minimum(end[rows], last[stretch]) & POSITION_MASK,
    )


def _with_unaltered_chromosomes(segments: Segments, markers: MarkerList | None) -> Segments:
    old = segments.chromosomes
    if markers is not None:
        others = {bare_name(label) for label in markers.labels if label}
    else:
        others = set(builds.sizes(old.builds[0])) if old.builds else set()
    # Nothing says that the caller looked at X and Y.
    numbered = builds.numbered_sex_chromosomes(old.builds[0]) if old.builds else {}
    others = {n for n in others if not is_minor_contig(n)} - {"X", "Y", *numbered}
    reach = dict.fromkeys(others, 0) | dict(zip(old.bare, old.reach, strict=True))
    bare = tuple(in_genome_order(reach))
    new = replace(old, bare=bare, reach=tuple(reach[name] for name in bare))
    return replace(segments, chromosomes=new, chrom=new.numbers(old.bare)[segments.chrom])


def _extents(
    segments: Segments, markers: MarkerList | None
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first and last measured base of each chromosome."""
    chromosomes = segments.chromosomes
    first = np.full(len(chromosomes.bare), MAX_POSITION + 1)
    last = np.zeros(len(first), np.int64)
    np.minimum.at(first, segments.chrom, segments.start)
    np.maximum.at(last, segments.chrom, segments.end)
    if markers is not None:
        placed = markers.loci(chromosomes)
        numbers = chromosomes.numbers(markers.labels)[markers.codes][placed >= 0]
        np.minimum.at(first, numbers, placed[placed >= 0] & POSITION_MASK)
        np.maximum.at(last, numbers, placed[placed >= 0] & POSITION_MASK)
    elif segments.altered_only.all():
        size = np.array(
            [
                min((builds.size_of(name, build) for build in chromosomes.builds), default=0)
                for name in chromosomes.bare
            ]
        )
        first[first > _UNMEASURED_TIP] = 1
        last = np.where(size - last > _UNMEASURED_TIP, size, last)
    return first, last
