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

from admire_bridge.cnv.aggregate import restricted
from admire_bridge.cnv.intervals import Intervals, size
from admire_bridge.cnv.markers import Markers
from admire_bridge.cnv.null import COMMONPLACE
from admire_bridge.cnv.profiles import Profiles
from admire_bridge.cnv.scale_space import GAUSSIAN, Scale, dot, weigh
from admire_bridge.jit import kernel
from admire_bridge.parallel import Mapper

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

    def _geometry(self, scale: Scale) -> NDArray[np.float32]:
        longest = int(np.max(np.append(scale.lasts[1:], scale.lasts[-1]) - scale.firsts))
        edges = _LAG_EDGES[: np.searchsorted(_LAG_EDGES, longest) + 1]
        positions = self.markers.positions
        return _kernel_products(
            positions, scale.positions, scale.firsts, scale.lasts, scale.width, GAUSSIAN, edges
        )

    def fit(self, background: Intervals) -> "GaussianNull | None":
        # Past half a turn, a cyclic lag comes back towards zero and tells nothing new.
        most_bins = max(geometry.shape[2] for geometry in self.geometry.values())
        n_bins = min(most_bins, int(np.searchsorted(_LAG_EDGES, size(background) / 2)))
        mean, covariance = _moments(
            *restricted(self.profiles, background), _LAG_EDGES[: n_bins + 1]
        )
        if covariance[0] < 1e-12:
            return None
        covariance = np.pad(covariance, (0, most_bins - n_bins))
        return GaussianNull(self, background, mean, covariance)


@dataclass
class GaussianNull:
    model: GaussianModel
    background: Intervals
    mean: float
    # sigma^2 r, averaged over each bin of lags (Equation 3).
    covariance: NDArray[np.float64]
    _tables: dict[float, NDArray] = field(default_factory=dict)

    def z_scores(self, scale: Scale, points: slice, smoothed: NDArray) -> NDArray[np.float64]:
        """H_w of Equation 9."""
        products = self.model.geometry[scale.width][0, points]
        return (smoothed - self.mean) / _deviations(products, self.covariance)

    def log_events_above(self, scale: Scale, thresholds: NDArray) -> NDArray[np.float64]:
        """Equation 11, with its integral as the sum of crossings between adjacent grid points.

        That is exact for the grid on which events are called, and stays so across marker gaps.
        """
        if scale.width not in self._tables:
            pieces = np.searchsorted(scale.centres, self.background)
            products = self.model.geometry[scale.width]
            steps = _steps_by_angle(products, self.covariance, pieces, len(_ANGLES))
            starts = np.searchsorted(self.model.markers.bounds, self.background[:, 0], "right")
            scaled = len(set(starts)) * _SCALED_TAIL + (_SCALED_CROSSING * steps).sum(axis=1)
            self._tables[scale.width] = np.log(scaled)
        return np.interp(thresholds, _THRESHOLDS, self._tables[scale.width]) - thresholds**2 / 2

    def log_expected(self, scale: Scale, points: slice, smoothed: NDArray, sign: int) -> NDArray:
        z = sign * self.z_scores(scale, points, smoothed)
        # A kernel about as long as the background would average the shifts away.
        tested = (z > _THRESHOLDS[0]) & (scale.effective_markers[points] < size(self.background))
        log_expected = np.full(len(z), np.inf)
        if tested.any():
            log_expected[tested] = self.log_events_above(scale, z[tested])
        return log_expected

    def release(self) -> None:
        pass  # it holds moments only


@kernel
def _deviations(products: NDArray, covariance: NDArray) -> NDArray:
    """The square root of k'rk for each row of kernel products; infinite where none is left."""
    deviations = np.empty(len(products))
    for g in range(len(products)):
        variance = dot(products[g], covariance)
        deviations[g] = math.sqrt(variance) if variance > 0 else np.inf
    return deviations


@kernel
def _steps_by_angle(products: NDArray, covariance: NDArray, pieces: NDArray, n: int) -> NDArray:
    """Count the steps between adjacent grid points by phi = arccos(correlation) / 2."""
    counts = np.zeros(n)
    for piece in range(len(pieces)):
        first = pieces[piece, 0]
        sd = _deviations(products[0, first : pieces[piece, 1]], covariance)
        for i in range(len(sd) - 1):
            step_variance = dot(products[1, first + i], covariance)
            sine_squared = (step_variance - (sd[i + 1] - sd[i]) ** 2) / (4 * sd[i] * sd[i + 1])
            if sine_squared > 0:
                at = math.asin(math.sqrt(min(sine_squared, 0.9999))) * 2 / np.pi * (n - 1)
                counts[int(at)] += 1 - at % 1
                counts[int(at) + 1] += at % 1
    return counts


@kernel
def _kernel_products(
    positions: NDArray,
    centres: NDArray,
    firsts: NDArray,
    lasts: NDArray,
    width: float,
    gaussian: NDArray,
    edges: NDArray,
) -> NDArray:
    """By lag bin, the sum of k_i k_j: [0] of each kernel, [1] of its difference from the next."""
    products = np.zeros((2, len(centres), len(edges) - 1), np.float32)
    here, there, running = np.empty(edges[-1]), np.empty(edges[-1]), np.empty(2 * edges[-1] + 1)
    for g in range(len(centres)):
        n = lasts[g] - firsts[g]
        weigh(positions[firsts[g] : lasts[g]], centres[g], width, gaussian, here)
        _sum_by_lag(here[:n], edges, running, products[0, g])
        if g + 1 < len(centres):
            weigh(positions[firsts[g + 1] : lasts[g + 1]], centres[g + 1], width, gaussian, there)
            both, shift = lasts[g + 1] - firsts[g], firsts[g + 1] - firsts[g]
            for i in range(shift, both):
                here[i] = (here[i] if i < n else 0.0) - there[i - shift]
            _sum_by_lag(here[:both], edges, running, products[1, g])
    return products


@kernel
def _sum_by_lag(x: NDArray, edges: NDArray, running: NDArray, out: NDArray) -> None:
    n = len(x)
    running[0] = 0.0
    for i in range(2 * n):
        running[i + 1] = running[i] + (x[i] if i < n else 0.0)
    below = dot(x, running)
    for b in range(len(out)):
        if edges[b] >= n:
            break
        up_to = dot(x, running[min(edges[b + 1], n) :])
        out[b] = (up_to - below) * (2 if b else 1)  # every lag but 0 comes with both signs
        below = up_to


@kernel
def _moments(
    values: NDArray, offsets: NDArray, stops: NDArray, stop_offsets: NDArray, edges: NDArray
) -> tuple[float, NDArray]:
    """Equation 3: the sum of the samples' means, and of their cyclic autocovariances by lag bin."""
    n = stops[-1]
    total_mean, up_to = 0.0, np.zeros(len(edges))
    for sample in range(len(stop_offsets)):
        own = values[offsets[sample] : offsets[sample + 1]]
        own_stops = stops[stop_offsets[sample] :][: len(own)]
        mean, start = 0.0, 0
        for run in range(len(own)):
            mean += own[run] * ((own_stops[run] - start) / n)
            start = own_stops[run]
        total_mean += mean
        if len(own) == n:
            _add_lagged_markers(own, mean, edges, up_to)
        elif len(own) > 1:
            _add_lagged_runs(own, own_stops, mean, edges, up_to)
    covariance = np.empty(len(edges) - 1)
    for b in range(len(covariance)):
        covariance[b] = (up_to[b + 1] - up_to[b]) / (n * (edges[b + 1] - edges[b]))
    return total_mean, covariance


@kernel
def _add_lagged_markers(values: NDArray, mean: float, lags: NDArray, up_to: NDArray) -> None:
    """Add the sum over i of x[i] X[i + lag], where X is the running sum of the centred x."""
    n = len(values)
    x, running = np.empty(n), np.empty(n + lags[-1])
    total = 0.0
    for i in range(n):
        x[i], running[i] = values[i] - mean, total
        total += x[i]
    for i in range(lags[-1]):
        running[n + i] = running[i]
    for b in range(len(lags)):
        up_to[b] += dot(x, running[lags[b] :])


@kernel
def _add_lagged_runs(
    values: NDArray, stops: NDArray, mean: float, lags: NDArray, up_to: NDArray
) -> None:
    """The same sum a run at a time: X rises evenly within a run, so its sum has a closed form."""
    n_runs, n = len(values), stops[-1]
    for b in range(len(lags)):
        # The second pointer runs `lag` markers ahead, around the circle.
        ahead, ahead_stop, at, running, total = 0, int(stops[0]), 0, 0.0, 0.0
        for run in range(-1, n_runs):
            weight = values[run] - mean if run >= 0 else 0.0
            target = lags[b] + (stops[run] if run >= 0 else 0)
            while at < target:
                if at == ahead_stop:
                    ahead = (ahead + 1) % n_runs
                    ahead_stop = stops[ahead] + at // n * n
                length, slope = min(ahead_stop, target) - at, values[ahead] - mean
                total += weight * length * (running + slope * (length - 1) / 2)
                running += slope * length
                at += length
        up_to[b] += total
