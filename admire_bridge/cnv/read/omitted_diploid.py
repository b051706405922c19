"""Tables of both alleles from which every segment with one copy of each has been taken out."""

from dataclasses import replace

import numpy as np

from admire_bridge.cnv.core.copies import whole
from admire_bridge.cnv.read.measurements import MINOR, TOTAL, Segments
from admire_bridge.genome.chromosomes import POSITION_BITS, POSITION_MASK, loci
from admire_bridge.numeric.arrays import union
from admire_bridge.numeric.types import Ints
from admire_bridge.runtime.audit import Audit

_DIPLOID = (2.0, 1.0)
_FEWEST_SEGMENTS = 200
# Shorter gaps also lie between any two segments, and where a platform has few probes.
_SHORTEST = 1_000_000
# Complete profiles differ by less than this share of the genome.
_LEAST_OMITTED = 0.05


def with_omitted_diploid(segments: Segments, audit: Audit) -> tuple[Segments, Ints]:
    """For segments whose values are copies. Also, for each row, a given row of its sample.

    As gaps, those stretches would make a tumour's losses its neutral level, and LOH its rule.
    """
    as_given = segments, np.arange(len(segments))
    if segments.copies is None:
        return as_given
    total, minor = whole(segments.copies[:, TOTAL]), whole(segments.copies[:, MINOR])
    rows = np.flatnonzero(segments.chromosomes.is_autosome(segments.chrom))
    if (minor[rows] >= 0).sum() < _FEWEST_SEGMENTS or ((total == 2) & (minor != 0))[rows].any():
        return as_given
    start, end = loci(segments.chrom, segments.start), loci(segments.chrom, segments.end)
    measured = union(start[rows], end[rows])
    rows = rows[np.argsort(segments.sample[rows], kind="stable")]
    of_samples = np.split(rows, np.flatnonzero(np.diff(segments.sample[rows])) + 1)
    gaps = [_left_of(measured, union(start[own], end[own])) for own in of_samples]
    first, last = map(np.concatenate, zip(*gaps, strict=True))
    if (last - first).sum() < _LEAST_OMITTED * segments.length[rows].sum():
        return as_given
    like = np.repeat([own[0] for own in of_samples], [len(own) for own, _ in gaps])
    added = replace(
        segments.take(like),
        chrom=first >> POSITION_BITS,
        start=first & POSITION_MASK,
        end=last & POSITION_MASK,
        count=np.full(len(like), np.nan),
        value=np.full(len(like), _DIPLOID[TOTAL]),
        copies=np.tile(_DIPLOID, (len(like), 1)),
    )
    what = "samples' long gaps read as one copy of each allele, which the input never lists"
    fix = "If they were not measured, give --gaps missing."
    audit.warn("omitted_diploid", what, segments.samples_at(like), fix)
    return segments.joined_with(added), np.append(as_given[1], like)


def _left_of(measured: tuple[Ints, Ints], listed: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
    """The long stretches of one union that another, which lies within it, leaves out."""
    first = np.sort(np.append(measured[0], listed[1] + 1))
    last = np.sort(np.append(measured[1], listed[0] - 1))
    is_long = last - first >= _SHORTEST
    return first[is_long], last[is_long]
