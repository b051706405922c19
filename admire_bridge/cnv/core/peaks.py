"""Where in a focal event its target lies, and how stable the event is, by resampling patients."""

import math
from dataclasses import dataclass

import numpy as np

from admire_bridge.cnv.core.event import Event
from admire_bridge.cnv.core.evidence import resolvable
from admire_bridge.cnv.core.intervals import intervals, stretches
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.restriction import observed_totals, restricted, sample_blocks
from admire_bridge.cnv.core.scale_space import Scale, smooth_at
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.jit import vector_kernel

# Heights that differ by less than this part of the summit's are level.
_LEVEL = 1e-6
_BISECTIONS = 12
# In log2, summed over patients. Resampling cannot show that a real breakpoint was misplaced.
PEAK_MARGIN = 1.0


@dataclass(frozen=True)
class Peak:
    # The confidence interval, in marker indices.
    start: int
    stop: int
    # In bases.
    summit: int
    stability: float


@dataclass(frozen=True)
class Resampling:
    """The options of these names."""

    resamples: int
    confidence: float
    min_patients: int
    seed: int


class PeakFinder:
    def __init__(
        self,
        events: list[Event],
        markers: Markers,
        scales: list[tuple[Scale, float]],
        level: float,
        resampling: Resampling,
        margin: float,
    ) -> None:
        """Each scale comes with the width that it demands of an event. `level` is the E-value up
        to which a focal event is reported."""
        self.events, self.markers, self.scales = events, markers, scales
        self.level, self.resampling, self.margin = level, resampling, margin
        n = events[0].fit.search.profiles.n_samples
        rng = np.random.default_rng(resampling.seed)
        draws = rng.multinomial(n, np.full(n, 1 / n), resampling.resamples)
        # Patients x resamples: how often each is drawn.
        self.weights = np.ascontiguousarray(draws.T, np.float64)
        # Each patient's mean on the background, which many events share.
        fits = {event.fit for event in events if not event.broad}
        self.backgrounds = {
            fit: np.divide(*observed_totals(fit.search.profiles, fit.background)) for fit in fits
        }

    def peak(self, event: Event, carriers: Ints) -> Peak:
        start, stop = self._surroundings(event)
        observed = event.sign * (event.fit.search.aggregate[start:stop] - event.fit.null.mean)
        resampled = self._resampled_heights(event, start, stop)
        inside = slice(event.start - start, event.stop - start)
        top = observed[inside].max()
        tie = _LEVEL * abs(top)
        plateaus = stretches(observed[inside] >= top - tie, inside.start)
        first, last = plateaus[np.diff(plateaus).argmax()]
        positions = self.markers.positions[start:stop]
        summit = int(positions[first] + positions[last - 1]) // 2

        # In a resample the summit is the true target. How far it then falls short of the top tells
        # how far below the summit the cohort's own target can lie.
        shortfall = resampled.max(axis=1) - resampled[:, first]
        allowed = np.quantile(shortfall, self.resampling.confidence) + self.margin
        near = np.flatnonzero(observed >= top - allowed - tie)
        drawn = np.count_nonzero(self.weights[carriers], axis=0)
        found = self._passes(event, resampled, start) & (drawn >= self.resampling.min_patients)
        return Peak(start + near[0], start + near[-1] + 1, summit, float(found.mean()))

    def _surroundings(self, event: Event) -> tuple[int, int]:
        """The event and as much again on each side, but not past the valley before a neighbour."""
        low, high = self.markers.by_chromosome[self.markers.chromosome_of(event.start)]
        rivals = [other for other in self.events if other.sign == event.sign]
        left = max([low, *(other.stop for other in rivals if other.stop <= event.start)])
        right = min([high, *(other.start for other in rivals if other.start >= event.stop)])
        heights = event.fit.search.aggregate
        if low < left < event.start:
            left += (event.sign * heights[left : event.start]).argmin()
        if event.stop < right < high:
            right -= (event.sign * heights[event.stop : right])[::-1].argmin()
        return max(left, event.start - event.n_markers), min(right, event.stop + event.n_markers)

    def _resampled_heights(self, event: Event, start: int, stop: int) -> Floats:
        """Resamples x markers: the aggregate above each resample's own mean on the background."""
        profiles, there = event.fit.search.profiles, intervals([start, stop])
        heights = np.zeros((stop - start, self.weights.shape[1]))
        for patients in sample_blocks(profiles, there):
            own = restricted(profiles, there, patients)
            backgrounds, weights = self.backgrounds[event.fit][patients], self.weights[patients]
            if own.is_matrix:
                heights += (own.rows.T - backgrounds) @ weights
            else:
                steps = _weighted_steps(*own, backgrounds, weights)
                heights += np.cumsum(steps, axis=0, out=steps)
        return np.multiply(heights.T, event.sign, order="C")

    def _passes(self, event: Event, resampled: Floats, start: int) -> Bools:
        """Whether each resample passes the cohort's thresholds within the event, on the finest
        scale or on the one where the event is strongest."""
        found = np.zeros(len(resampled), bool)
        for scale, least_width in self.scales:
            points = scale.points(event.start, event.stop)
            own = math.isclose(scale.width, event.scale, rel_tol=1e-6)  # which is float32
            if (least_width and not own) or points.start == points.stop:
                continue
            heights = smooth_at(self.markers, scale, points, resampled, start)
            passed = heights >= self._thresholds(event, scale, points, heights.max())
            if not least_width:
                found |= passed.any(axis=1)
                continue
            positions = scale.positions[points]
            # Borders are trimmed after the test, so an event can be narrower than it demanded.
            least_width = min(least_width, float(positions[-1] - positions[0]))
            for resample in np.flatnonzero(~found):
                levels = np.where(passed[resample], 0.0, np.inf)
                found[resample] = resolvable(levels, positions, least_width).min() == 0
        return found

    def _thresholds(self, event: Event, scale: Scale, points: slice, top: float) -> Floats:
        """The least height at which each grid point is reported; `top` or more if none is."""
        null, log_level = event.fit.null, math.log(self.level) + event.fit.log_share
        step = 1.01 * abs(top) / 2
        heights = np.full(points.stop - points.start, step)
        for _ in range(_BISECTIONS):
            step /= 2
            log_e = null.log_expected(scale, points, null.mean + event.sign * heights, event.sign)
            heights += np.where(log_e <= log_level, -step, step)
        return heights


@vector_kernel
def _weighted_steps(
    values: Floats,
    offsets: Ints,
    stops: Ints,
    stop_offsets: Ints,
    backgrounds: Floats,
    weights: Floats,
) -> Floats:
    """Markers x resamples: the change of the weighted aggregate from the marker before."""
    steps = np.zeros((stops[-1], weights.shape[1]))
    for sample in range(len(stop_offsets)):
        marker, before = 0, backgrounds[sample]
        for run in range(offsets[sample + 1] - offsets[sample]):
            value = values[offsets[sample] + run]
            into, drawn, change = steps[marker], weights[sample], value - before
            for resample in range(len(into)):
                into[resample] += drawn[resample] * change
            marker, before = stops[stop_offsets[sample] + run], value
    return steps
