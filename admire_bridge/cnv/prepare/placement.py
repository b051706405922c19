"""Segments and probes, placed on markers."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.prepare.joining import joined_values
from admire_bridge.cnv.prepare.tracks import Dense, Runs
from admire_bridge.cnv.read.measurements import MarkerList, Probes, Segments
from admire_bridge.genome.chromosomes import POSITION_BITS, POSITION_MASK, Chromosomes, loci
from admire_bridge.genome.mixed_builds import refuse_markers_of_another_build
from admire_bridge.numeric.arrays import bases_within, distinct, how_many, starts_run, union
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import AdmireWarning, InputError
from admire_bridge.runtime.parallel import Mapper

Regions = tuple[NDArray[np.int64], NDArray[np.int64]]

SPACING = 10_000
FEWEST_ADDED = 10_000
MOST_ADDED = 300_000
# With counts, the most that a platform is believed to have.
MOST_COUNTED = 3_000_000

_ONLY_SHARED = "where X resembles Y, which is never analysed. Add other chromosomes."


def probes_of_bins(bins: Segments, audit: Audit) -> Probes:
    """Single bins on a shared grid are a matrix, with a probe in the middle of each."""
    middles = loci(bins.chrom, (bins.start + bins.end) // 2)
    grid = distinct(middles)
    values = np.full((len(bins.samples), len(grid)), np.nan, np.float32)
    values[bins.altered_only] = 0
    values[bins.sample, np.searchsorted(grid, middles)] = bins.value
    audit.understood["markers"] = f"{len(grid):,} single bins, read as unsegmented probes"
    return Probes(bins.samples, bins.chromosomes, grid, values)


def place_probes(probes: Probes, excluded: Regions, audit: Audit, mapper: Mapper) -> Dense:
    dense = Dense(probes.loci, probes.values, mapper)
    kept = _usable(probes.loci, probes.chromosomes, excluded, audit)
    dense.keep(np.ones(len(probes.samples), bool), kept)
    return dense


def place_segments(
    segments: Segments, markers: MarkerList | None, excluded: Regions, join: int, audit: Audit
) -> Runs:
    chromosomes = segments.chromosomes
    start, end = loci(segments.chrom, segments.start), loci(segments.chrom, segments.end)
    count = segments.count
    if np.mean(count <= 1) > 0.9:
        count = np.full(len(count), np.nan)  # a placeholder, or bins on grids of their own
        join = 0 if markers is None else join
    if markers is None:
        grid, first, stop = _inferred_markers(start, end, _platform_size(segments, count), audit)
    else:
        grid = _listed_markers(markers, chromosomes, audit)
        first, stop = np.searchsorted(grid, start), np.searchsorted(grid, end, side="right")
        _report_mismatch(segments, grid, first, stop, audit)
    kept = _usable(grid, chromosomes, excluded, audit)
    renumbered = np.append(0, np.cumsum(kept))
    before, first, stop = stop - first, renumbered[first], renumbered[stop]
    count = np.ceil(count * ((stop - first) / np.maximum(before, 1)))
    if markers is not None:
        count = np.where(np.isnan(count), stop - first, count)
    shared = _mostly_shared_with_y(segments)
    if shared.all():
        raise InputError(f"Every segment lies mostly {_ONLY_SHARED}")
    rows = (stop > first) & ~shared
    if not rows.any():
        given = ["--markers"] * (markers is not None) + ["--exclude"] * bool(len(excluded[0]))
        raise InputError(f"No segment holds a marker. Check {' and '.join(given) or 'the input'}.")
    placed = replace(segments, count=count).take(rows)
    value = joined_values(placed, join, audit)
    first, stop = first[rows], stop[rows]
    opens = np.flatnonzero(~placed.follows() | starts_run(value) | (first != np.roll(stop, 1)))
    closes = np.append(opens[1:], len(value)) - 1
    n_samples = len(segments.samples)
    probes = np.add.reduceat(np.nan_to_num(placed.count), opens)
    return Runs(
        grid[kept],
        n_samples,
        placed.sample[opens],
        first[opens],
        stop[closes],
        value[opens],
        probes,
    )


def _platform_size(segments: Segments, count: Floats) -> float | None:
    """The number of markers of a typical sample, if the samples tell."""
    totals = segments.per_sample(count)
    totals = totals[totals > 0]
    return min(float(np.median(totals)), MOST_COUNTED) if len(totals) else None


def _inferred_markers(
    start: Ints, end: Ints, platform_size: float | None, audit: Audit
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """Every segment end, and more at even steps; and each segment's markers first:stop."""
    both = np.append(start, end)
    order = np.argsort(both)
    is_new = starts_run(both[order])
    ends = both[order[is_new]]
    first, last = union(start, end)
    before = np.append(0, np.cumsum(last - first + 1))
    covered = int(before[-1])
    if platform_size is None:
        n_added = min(max(covered // SPACING, min(FEWEST_ADDED, covered)), MOST_ADDED)
    else:
        n_added = min(max(int(platform_size) - len(ends), 0), covered // SPACING)
    steps = ((np.arange(n_added) + 0.5) * (covered / max(n_added, 1))).astype(np.int64)
    within = np.searchsorted(before, steps, side="right") - 1
    grid = distinct(np.append(ends, first[within] + steps - before[within]))
    audit.understood["markers"] = (
        f"inferred: {len(ends):,} segment ends and {len(grid) - len(ends):,} at even steps"
    )
    marker = np.empty(len(both), np.int64)
    marker[order] = np.searchsorted(grid, ends)[np.cumsum(is_new) - 1]
    return grid, marker[: len(start)], marker[len(start) :] + 1


def _listed_markers(
    markers: MarkerList, chromosomes: Chromosomes, audit: Audit
) -> NDArray[np.int64]:
    grid = markers.loci(chromosomes)
    what = "markers left out that have no position on the cohort's chromosomes"
    audit.count("unplaced_markers", how_many(grid < 0), what)
    audit.understood["markers"] = f"{len(grid):,} listed"
    if (grid < 0).all():
        raise InputError(
            f"No marker lies on a chromosome of the segments ({', '.join(chromosomes.names[:3])}); "
            f"the markers have {', '.join(markers.labels[:3])}. Check --markers."
        )
    grid = np.sort(grid[grid >= 0])
    last = grid[np.roll(starts_run(grid >> POSITION_BITS), -1)].tolist()
    reach = {chromosomes.bare[locus >> POSITION_BITS]: locus & POSITION_MASK for locus in last}
    refuse_markers_of_another_build(reach, chromosomes.builds)
    return grid


def _report_mismatch(segments: Segments, grid: Ints, first: Ints, stop: Ints, audit: Audit) -> None:
    holds = stop > first
    start, end = (loci(segments.chrom, side)[holds] for side in (segments.start, segments.end))
    off = how_many(grid[first[holds]] != start) + how_many(grid[stop[holds] - 1] != end)
    audit.count("ends_between_markers", off, "segment ends moved inwards to the nearest marker")
    what = "segments left out that hold no marker"
    audit.count("segments_without_markers", how_many(~holds), what, segments.samples_at(~holds))
    if (lost := segments.length[~holds].sum() / segments.length.sum()) > 0.1:
        message = f"Segments with {lost:.0%} of the measured bases hold no marker and are left out."
        warnings.warn(f"{message} Check --markers.", AdmireWarning, stacklevel=2)


def _shared_with_y(chromosomes: Chromosomes) -> Regions:
    first, last = np.array(chromosomes.x_of_unknown_dosage(), np.int64).reshape(-1, 2).T
    return union(loci(chromosomes.x or 0, first), loci(chromosomes.x or 0, last))


def _mostly_shared_with_y(segments: Segments) -> NDArray[np.bool_]:
    """Such a segment can reach a little past the region, and would carry its value there."""
    mostly: NDArray[np.bool_] = segments.chrom == segments.chromosomes.x
    on_x = segments.take(mostly)
    first, last = loci(on_x.chrom, on_x.start), loci(on_x.chrom, on_x.end)
    mostly[mostly] = (
        2 * bases_within(first, last, *_shared_with_y(segments.chromosomes)) > on_x.length
    )
    return mostly


def _usable(
    grid: Ints, chromosomes: Chromosomes, excluded: Regions, audit: Audit
) -> NDArray[np.bool_]:
    usable = np.ones(len(grid), bool)
    for key, what, (first, last) in [
        ("excluded_markers", "markers left out by the exclusion list", excluded),
        (
            "pseudoautosomal",
            "markers left out where X resembles Y",
            _shared_with_y(chromosomes),
        ),
    ]:
        if len(first):
            inside = np.searchsorted(first, grid, side="right") > np.searchsorted(last, grid)
            audit.count(key, how_many(inside & usable), what)
            usable &= ~inside
            if not usable.any() and key == "excluded_markers":
                raise InputError("No marker is left. Check --exclude.")
    if not usable.any():
        others = " that --exclude leaves" if len(excluded[0]) else ""
        raise InputError(f"Every marker{others} lies {_ONLY_SHARED}")
    return usable
