"""The published null: a Gaussian process with the cohort's moments (Equations 3 to 12).

The variance of a smoothed value, k'rk, is a sum over lags of the autocovariance times the
kernel's own lagged products. Both change slowly with the lag, so lags are pooled in log-spaced
bins, and the kernels' side, which no masking changes, is computed once.
"""

import math
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.intervals import Intervals, size
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.null import COMMONPLACE
from admire_bridge.cnv.core.null.moments import moments
from admire_bridge.cnv.core.null.tiled_moments import FEWEST_MARKERS, TiledMoments, suits_tiles
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.cnv.core.scale_space import GAUSSIAN, Scale, dot, weigh
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.jit import kernel, vector_kernel
from admire_bridge.runtime.parallel import Mapper

# Lag bin b is _LAG_EDGES[b]:_LAG_EDGES[b + 1]: 0, 1, 2, 3, 4, 5, 6-7, 8-10, ...
_LAG_EDGES = np.unique(np.round(np.sqrt(2) ** np.arange(-4, 63))).astype(np.int64)

# Tables of the expected number of events, by threshold; past them it falls as exp(-t^2 / 2).
_THRESHOLDS = np.linspace(NormalDist().inv_cdf(1 - COMMONPLACE), 12, 105)
_SCALED_TAIL = np.array([math.erfc(t / 2**0.5) / 2 * math.exp(t * t / 2) for t in _THRESHOLDS])
# Two standard normals with correlation cos(2 phi) straddle t upwards with probability
# 2 T(t, tan phi), Owen's T: the integral from 0 to phi of exp(-t^2 / (2 cos^2 x)) / pi.
_ANGLES = np.linspace(0, np.pi / 2, 257)
_MIDDLES = (_ANGLES[1:] + _ANGLES[:-1]) / 2
_SCALED_CROSSING = np.cumsum(
    np.pad(np.exp(-np.outer(_THRESHOLDS**2 / 2, np.tan(_MIDDLES) ** 2)), ((0, 0), (1, 0))), axis=1
) * (_ANGLES[1] / np.pi)


class GaussianModel:
    def __init__(
        self, markers: Markers, profiles: Profiles, scales: list[Scale], mapper: Mapper
    ) -> None:
        self.markers, self.profiles = markers, profiles
        geometries = mapper(self._geometry, scales)
        self.geometry = {s.width: g for s, g in zip(scales, geometries, strict=True)}
        self.tiled = None
        if profiles.is_matrix and len(markers) >= 4 * FEWEST_MARKERS:
            self.tiled = TiledMoments(profiles, _LAG_EDGES, mapper)

    def _geometry(self, scale: Scale) -> NDArray[np.float32]:
        longest = int(np.max(np.append(scale.lasts[1:], scale.lasts[-1]) - scale.firsts))
        edges = _LAG_EDGES[: np.searchsorted(_LAG_EDGES, longest) + 1]
        positions = self.markers.positions
        return _kernel_products(
            positions, scale.positions, scale.firsts, scale.lasts, scale.width, GAUSSIAN, edges
        )

    def fit(self, background: Intervals, mapper: Mapper = map) -> "GaussianNull | None":
        # Past half a turn, a cyclic lag comes back towards zero and tells nothing new.
        most_bins = max(geometry.shape[2] for geometry in self.geometry.values())
        n_bins = min(most_bins, int(np.searchsorted(_LAG_EDGES, size(background) / 2)))
        edges = _LAG_EDGES[: n_bins + 1]
        if self.tiled and suits_tiles(background):
            mean, covariance = self.tiled.moments(background, edges, mapper)
        else:
            mean, covariance = moments(self.profiles, background, edges, mapper)
        if covariance[0] < 1e-12:
            return None
        covariance = np.pad(covariance, (0, most_bins - n_bins))
        return GaussianNull(self.markers, self.geometry, background, mean, covariance)


@dataclass
class GaussianNull:
    markers: Markers
    # By kernel width: the `_kernel_products`.
    geometry: dict[float, NDArray[np.float32]]
    background: Intervals
    mean: float
    # sigma^2 r, averaged over each bin of lags (Equation 3).
    covariance: Floats
    _tables: dict[float, Floats] = field(default_factory=dict)

    def z_scores(self, scale: Scale, points: slice, smoothed: Floats) -> Floats:
        """H_w of Equation 9; 0 where no variance is left."""
        products = self.geometry[scale.width][0, points]
        return _standardised(smoothed - self.mean, products, self.covariance)

    def log_events_above(self, scale: Scale, thresholds: Floats) -> Floats:
        """Equation 11, with its integral as the sum of crossings between adjacent grid points.

        That is exact for the grid on which events are called, and stays so across marker gaps.
        """
        if scale.width not in self._tables:
            pieces = scale.centres.searchsorted(self.background.astype(np.int32))
            products = self.geometry[scale.width]
            steps = _steps_by_angle(products, self.covariance, pieces, len(_ANGLES))
            n_chromosomes = self.markers.n_chromosomes_in(self.background)
            scaled = n_chromosomes * _SCALED_TAIL + np.einsum("ta,a", _SCALED_CROSSING, steps)
            self._tables[scale.width] = np.log(scaled)
        return np.interp(thresholds, _THRESHOLDS, self._tables[scale.width]) - thresholds**2 / 2

    def log_expected(self, scale: Scale, points: slice, smoothed: Floats, sign: int) -> Floats:
        z = sign * self.z_scores(scale, points, smoothed)
        # A kernel about as long as the background would average the shifts away.
        tested = np.flatnonzero(z > _THRESHOLDS[0])
        tested = tested[scale.effective_markers[points][tested] < size(self.background)]
        log_expected = np.full(len(z), np.inf)
        if len(tested):
            log_expected[tested] = self.log_events_above(scale, z[tested])
        return log_expected

    def release(self) -> None:
        pass  # it holds moments only


@vector_kernel
def _variances(products: Floats, covariance: Floats) -> Floats:
    """k'rk for each row of kernel products."""
    variances = np.empty(len(products))
    for g in range(len(products)):
        variance = 0.0
        for b in range(products.shape[1]):
            variance += products[g, b] * covariance[b]
        variances[g] = variance
    return variances


@kernel
def _standardised(heights: Floats, products: Floats, covariance: Floats) -> Floats:
    variances = _variances(products, covariance)
    for g in range(len(heights)):
        heights[g] = heights[g] / math.sqrt(variances[g]) if variances[g] > 0 else 0.0
    return heights


@kernel
def _steps_by_angle(products: Floats, covariance: Floats, pieces: Ints, n: int) -> Floats:
    """Count the steps between adjacent grid points by phi = arccos(correlation) / 2."""
    counts = np.zeros(n)
    for piece in range(len(pieces)):
        first, last = pieces[piece, 0], pieces[piece, 1]
        sd = np.sqrt(_variances(products[0, first:last], covariance))
        step_variances = _variances(products[1, first:last], covariance)
        for i in range(len(sd) - 1):
            sine_squared = (step_variances[i] - (sd[i + 1] - sd[i]) ** 2) / (4 * sd[i] * sd[i + 1])
            if sine_squared > 0 and min(sd[i], sd[i + 1]) > 0:
                at = math.asin(math.sqrt(min(sine_squared, 0.9999))) * 2 / np.pi * (n - 1)
                counts[int(at)] += 1 - (at - int(at))
                counts[int(at) + 1] += at - int(at)
    return counts


@kernel
def _kernel_products(
    positions: Ints,
    centres: Ints,
    firsts: Ints,
    lasts: Ints,
    width: float,
    gaussian: Floats,
    edges: Ints,
) -> Floats:
    """By lag bin, the sum of k_i k_j: [0] of each kernel, [1] of its difference from the next."""
    products = np.zeros((2, len(centres), len(edges) - 1), np.float32)
    here, there, running = np.empty(edges[-1]), np.empty(edges[-1]), np.empty(2 * edges[-1] + 1)
    weigh(positions[firsts[0] : lasts[0]], centres[0], width, gaussian, there)
    for g in range(len(centres)):
        n, here, there = lasts[g] - firsts[g], there, here
        _sum_by_lag(here[:n], edges, running, products[0, g])
        if g + 1 < len(centres):
            weigh(positions[firsts[g + 1] : lasts[g + 1]], centres[g + 1], width, gaussian, there)
            both, shift = lasts[g + 1] - firsts[g], firsts[g + 1] - firsts[g]
            added, shared = here[n:both], here[shift:both]
            for i in range(len(added)):
                added[i] = 0.0
            for i in range(len(shared)):
                shared[i] -= there[i]
            _sum_by_lag(here[:both], edges, running, products[1, g])
    return products


@kernel
def _sum_by_lag(x: Floats, edges: Ints, running: Floats, out: Floats) -> None:
    n = len(x)
    total, beyond = 0.0, running[n:]
    for i in range(n):
        running[i] = total
        total += x[i]
    for i in range(n + 1):
        beyond[i] = total
    below = dot(x, running)
    for b in range(len(out)):
        if edges[b] >= n:
            break
        up_to = dot(x, running[min(edges[b + 1], n) :])
        out[b] = (up_to - below) * (2 if b else 1)  # every lag but 0 comes with both signs
        below = up_to
