"""From segments as they were listed to segments in order, without repeats or overlaps."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.read.measurements import Segments
from admire_bridge.genome.chromosomes import POSITION_BITS, POSITION_MASK, loci
from admire_bridge.numeric.arrays import distinct, how_many, starts_run
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule

_FEWEST_BINS = 200
_FEWEST_PROBES = 50
_LONGEST_PROBE = 100
_SHORTEST_GENOME = 1_000_000


def in_order(segments: Segments) -> Segments:
    """Sorted on every column, so that the order of the input leaves no trace."""
    group = segments.sample * len(segments.chromosomes.bare) + segments.chrom
    if group.max() >= 2 ** (63 - POSITION_BITS):
        group = np.unique(group, return_inverse=True)[1]
    key = loci(group, segments.start)
    if (key[1:] > key[:-1]).all():
        return segments
    order = np.argsort(key, kind="stable")
    repeats = ~starts_run(key[order])
    tied = repeats | np.roll(repeats, -1)
    rows = order[tied]
    columns = (segments.count, segments.value, segments.end, key)
    order[tied] = rows[np.lexsort([column[rows] for column in columns])]
    return segments.take(order)


def tidy(segments: Segments, audit: Audit) -> Segments:
    segments = _without_repeats(in_order(segments), audit)
    segments = _without_overlaps(segments, audit)
    return _with_bins_merged(segments, audit)


def are_bins(segments: Segments) -> bool:
    """Whether the rows are single bins or probes, on a grid that the samples share."""
    rows = segments.per_sample()
    counts = segments.count[~np.isnan(segments.count)]
    if len(counts):
        if (counts == 1).mean() < 0.9:
            return False
    elif how_many(rows > 0) < 3 or rows.max() < _FEWEST_BINS:
        return False
    grid = distinct(loci(segments.chrom, segments.start))
    return bool(len(grid) <= 1.5 * np.median(rows[rows > 0]) and rows.max() >= 50)


def _without_repeats(segments: Segments, audit: Audit) -> Segments:
    """Drop exact repeats, and average the values given for one and the same segment."""
    same_place = segments.follows() & ~starts_run(segments.start) & ~starts_run(segments.end)
    if not same_place.any():
        return segments
    exact = same_place & ~starts_run(segments.value)
    audit.count(
        "duplicate_rows", exact.sum(), "duplicate rows left out", segments.samples_at(exact)
    )
    segments, same_place = segments.take(~exact), same_place[~exact]
    _refuse_two_profiles(segments)
    what = "rows averaged with another value for the same segment"
    audit.count("conflicting_rows", same_place.sum(), what, segments.samples_at(same_place))
    place = np.cumsum(~same_place) - 1
    mean = np.bincount(place, segments.value) / np.bincount(place)
    return replace(segments.take(~same_place), value=mean)


def _overlaps(segments: Segments) -> NDArray[np.int64]:
    """How many bases of each segment the earlier ones of its sample cover."""
    offsets = segments.offsets()
    reach = np.append(0, np.maximum.accumulate(offsets + segments.end)[:-1]) - offsets
    overlap: NDArray[np.int64] = np.maximum(np.minimum(reach, segments.end) - segments.start + 1, 0)
    return overlap


def _refuse_two_profiles(segments: Segments) -> None:
    overlap = _overlaps(segments)
    twice = segments.per_sample(overlap)
    once = segments.per_sample(segments.length) - twice
    # A list of broad and focal calls overlaps too, but not nearly everywhere.
    doubled = (twice > 0.8 * once) & (segments.per_sample(overlap > 1) >= 5)
    if doubled.any():
        raise InputError(
            broken_rule(
                "A sample's name must stand for one profile, not for several that overlap",
                [segments.samples[sample] for sample in np.flatnonzero(doubled)],
                "Give each profile its own name, or name the samples' column with --sample-column.",
                "sample",
            )
        )


def _without_overlaps(segments: Segments, audit: Audit) -> Segments:
    """A shared border base goes to the earlier segment; any other overlap to the shorter one."""
    overlap = _overlaps(segments)
    if not overlap.any():
        return segments
    _refuse_two_profiles(segments)
    touching = (overlap == 1) & (segments.end > segments.start)
    what = "starts moved by one base, off the end of the segment before"
    audit.count("one_base_overlaps", touching.sum(), what)
    segments = replace(segments, start=segments.start + touching)
    overlapping = (overlap > 0) & ~touching
    if not overlapping.any():
        return segments
    what = "overlaps given to the shorter segment"
    audit.count("overlaps", overlapping.sum(), what, segments.samples_at(overlapping))
    segments = in_order(segments)
    overlapping = _overlaps(segments) > 0
    involved = overlapping | np.roll(overlapping, -1)
    pieces = (
        _shortest_on_top(segments.take(involved)) if involved.any() else segments.take(involved)
    )
    return in_order(segments.take(~involved).joined_with(pieces))


def _shortest_on_top(segments: Segments) -> Segments:
    offsets = segments.offsets()
    first, stop = offsets + segments.start, offsets + segments.end + 1
    cuts = distinct(np.append(first, stop))
    owner = np.full(len(cuts), -1)
    longest_first = np.argsort(-segments.length, kind="stable")
    spans = (np.searchsorted(cuts, side[longest_first]).tolist() for side in (first, stop))
    for row, begin, end in zip(longest_first.tolist(), *spans, strict=True):
        owner[begin:end] = row
    changes = starts_run(owner)
    cuts, owner = cuts[changes] & POSITION_MASK, owner[changes]
    owned = np.flatnonzero(owner >= 0)
    whole = segments.take(owner[owned])
    pieces = replace(whole, start=cuts[owned], end=cuts[owned + 1] - 1)
    return replace(pieces, count=np.ceil(whole.count * (pieces.length / whole.length)))


def _with_bins_merged(segments: Segments, audit: Audit) -> Segments:
    """Bins that carry the value of their segment become that segment."""
    repeated = segments.follows() & ~starts_run(segments.value)
    if repeated.mean() < 0.5 or not are_bins(segments):
        return segments
    if segments.copies is not None:
        for copies in np.nan_to_num(segments.copies, nan=-1).T:
            repeated &= ~starts_run(copies)
    if (segments.length > 1).any():
        repeated &= segments.start == np.roll(segments.end, 1) + 1
    if repeated.mean() < 0.5:
        return segments
    first = np.flatnonzero(~repeated)
    stop = np.append(first[1:], len(segments))
    audit.count("merged_bins", len(segments), "bins merged into segments of equal value")
    merged = segments.take(first)
    return replace(merged, end=segments.end[stop - 1], count=(stop - first).astype(float))


def refuse_scattered_probes(segments: Segments) -> None:
    """Single probes are a matrix if the samples share them, and otherwise of no use."""
    rows = segments.per_sample()
    are_probes = (rows >= _FEWEST_PROBES) & (
        segments.per_sample(segments.length <= _LONGEST_PROBE) > 0.9 * rows
    )
    if are_probes.any() and segments.end.max() > _SHORTEST_GENOME and not are_bins(segments):
        rule = "The rows are single probes at differing positions, and the samples must share them"
        names = [segments.samples[sample] for sample in np.flatnonzero(are_probes)]
        fix = "Segment each sample first, or give one matrix on the probes that all have."
        raise InputError(broken_rule(rule, names, fix, "sample"))
