"""Gaussian smoothing in base pairs over unevenly spaced markers (Equation 4)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.markers import Markers
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.jit import kernel, vector_kernel

Indices = NDArray[np.int32]

REACH = 4  # kernel widths; the weight beyond is below 0.0004
_TABLE_STEPS = 4096  # per kernel width
GAUSSIAN = np.exp(-0.5 * (np.arange(REACH * _TABLE_STEPS + 1) / _TABLE_STEPS) ** 2)


@dataclass(frozen=True)
class Scale:
    """One kernel width, evaluated on a grid with a step of half that width.

    The grid points are markers, so none lies in a gap, where the kernel would hold no data.
    """

    width: float
    # Grid point g is marker centres[g], at positions[g], and stands for edges[g]:edges[g + 1].
    centres: Indices
    positions: NDArray[np.int64]
    edges: Indices
    # Its kernel holds the markers firsts[g]:lasts[g], all on its own chromosome.
    firsts: Indices
    lasts: Indices
    # (sum of k)^2 / sum of k^2: how many markers the kernel averages, in effect.
    effective_markers: Floats
    # The kernel-weighted mean, F_w / m_w, of each aggregated profile: profiles x grid points.
    smoothed: Floats

    def points(self, start: int, stop: int) -> slice:
        """The grid points among markers start:stop."""
        # In the centres' own type, or NumPy would convert them all.
        return slice(*self.centres.searchsorted(np.array([start, stop], np.int32)).tolist())


def smooth_at(
    markers: Markers, scale: Scale, points: slice, profiles: Floats, start: int
) -> Floats:
    """Smooth other profiles, rows over the markers from `start` on, at some of a scale's points."""
    positions = markers.positions[start : start + profiles.shape[1]]
    centres, firsts, lasts = (
        np.clip(own[points] - start, 0, len(positions)).astype(np.int32)
        for own in (scale.centres, scale.firsts, scale.lasts)
    )
    return _weighted_means(positions, profiles, centres, firsts, lasts, scale.width, GAUSSIAN)[1]


def mean_spacing(markers: Markers) -> float:
    gaps = len(markers) - len(markers.chromosomes)
    return max(1.0, float(markers.spans.sum()) / max(1, gaps))


def kernel_widths(markers: Markers, smallest: float, largest: float) -> list[float]:
    """The ladder of scales, each twice the last. Width 0 is the unsmoothed profile."""
    widths = [smallest]
    # A kernel narrower than the marker spacing would only repeat the unsmoothed test.
    width = max(2 * smallest, mean_spacing(markers))
    while width <= largest:
        widths.append(width)
        width *= 2
    return widths


def smooth(markers: Markers, aggregates: Floats, width: float) -> Scale:
    """Smooth each row of `aggregates`, within chromosomes."""
    if not width:  # the markers themselves, which need no copy
        edges, ones = np.arange(len(markers) + 1, dtype=np.int32), np.ones(len(markers))
        each = edges[:-1]
        return Scale(width, each, markers.positions, edges, each, edges[1:], ones, aggregates)
    edges, centres, firsts, lasts = _lay_grid(markers.positions, markers.bounds, width)
    effective, smoothed = _weighted_means(
        markers.positions, aggregates, centres, firsts, lasts, width, GAUSSIAN
    )
    positions = markers.positions[centres]
    return Scale(width, centres, positions, edges, firsts, lasts, effective, smoothed)


@kernel
def _lay_grid(
    positions: Ints, bounds: Ints, width: float
) -> tuple[Indices, Indices, Indices, Indices]:
    edges = np.empty(len(positions) + 1, np.int32)
    centres = np.empty(len(positions), np.int32)
    firsts, lasts = np.empty(len(positions), np.int32), np.empty(len(positions), np.int32)
    n = 0
    for chromosome in range(len(bounds) - 1):
        start = first = last = bounds[chromosome]
        end = bounds[chromosome + 1]
        while start < end:
            stop = start + 1
            while stop < end and positions[stop] - positions[start] < width / 2:
                stop += 1
            centre = (start + stop - 1) // 2
            while first < centre and positions[centre] - positions[first] >= REACH * width:
                first += 1
            last = max(last, centre + 1)
            while last < end and positions[last] - positions[centre] < REACH * width:
                last += 1
            edges[n], centres[n], firsts[n], lasts[n] = start, centre, first, last
            start = stop
            n += 1
    edges[n] = len(positions)
    return edges[: n + 1].copy(), centres[:n].copy(), firsts[:n].copy(), lasts[:n].copy()


@kernel
def weigh(positions: Ints, centre: int, width: float, gaussian: Floats, out: Floats) -> None:
    """The kernel coefficients of the markers at `positions`, scaled to sum to one."""
    per_base = _TABLE_STEPS / width if width > 0 else 0.0
    total = 0.0
    for i in range(len(positions)):
        out[i] = gaussian[np.uint64(abs(positions[i] - centre) * per_base + 0.5)]
        total += out[i]
    for i in range(len(positions)):
        out[i] *= 1 / total


@kernel
def _weighted_means(
    positions: Ints,
    aggregates: Floats,
    centres: Ints,
    firsts: Ints,
    lasts: Ints,
    width: float,
    gaussian: Floats,
) -> tuple[Floats, Floats]:
    effective = np.empty(len(centres))
    smoothed = np.empty((len(aggregates), len(centres)))
    buffer = np.empty(len(positions))
    for g in range(len(centres)):
        weights = buffer[: lasts[g] - firsts[g]]
        weigh(positions[firsts[g] : lasts[g]], positions[centres[g]], width, gaussian, weights)
        effective[g] = 1 / dot(weights, weights)
        for row in range(len(aggregates)):
            smoothed[row, g] = dot(weights, aggregates[row, firsts[g] :])
    return effective, smoothed


@vector_kernel
def dot(x: Floats, y: Floats) -> float:
    """Over the length of x. NumPy's dot would need SciPy's BLAS inside a kernel."""
    total = 0.0
    for i in range(len(x)):
        total += x[i] * y[i]
    return total
