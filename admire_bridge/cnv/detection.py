"""The detection procedure: the iterated null, and recursion into the events found."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.borders import (
    grown_to_half_height,
    prominent_peaks,
    widened,
    without_overshoot,
)
from admire_bridge.cnv.event import Event, Fit
from admire_bridge.cnv.evidence import Evidence, gather_evidence
from admire_bridge.cnv.intervals import Intervals, clipped, intervals, size, stretches
from admire_bridge.cnv.markers import Markers
from admire_bridge.cnv.methods import Method, Search
from admire_bridge.cnv.null import Null
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.scale_space import Scale
from admire_bridge.parallel import Mapper
from admire_bridge.progress import tracked

FEWEST_MARKERS = 8
MOST_ITERATIONS = 10
# The null has settled when no event comes or goes, and its length changes by less than this part.
SETTLED = 0.02


@dataclass(frozen=True)
class Region:
    """Markers that are searched together against one null. No piece crosses a chromosome end."""

    search: Search
    pieces: Intervals
    parent: Event | None = None
    # By marker index: the direction of the events that an imprecise border there gives rise to.
    borders: dict[int, int] = field(default_factory=dict)


@dataclass
class Detector:
    markers: Markers
    method: Method
    options: CnvOptions
    is_carried: Callable[[Event], bool]
    mapper: Mapper
    _fits: dict[tuple[Search, bytes], Fit | None] = field(default_factory=dict)

    def family_of(self, event: Event) -> int:
        return int(self.method.families_apart and event.broad)

    def events(self, allowed: NDArray[np.float64]) -> list[Event]:
        """The events at thresholds that `allowed` null events of each family would pass.

        The genome is searched first, then each event found, level by level, until none is left.
        """
        if self.method.mask_level is None:
            self._fits.clear()
        chromosomes, apart = self.markers.by_chromosome, self.markers.own_background
        genome = Region(self.method.genome_search, chromosomes[~apart])
        unanchored = self.method.unanchored_search
        regions = [genome, *(Region(unanchored, intervals(row)) for row in chromosomes[apart])]
        events: list[Event] = []
        while regions:
            searches = self.mapper(partial(self._search, allowed=allowed), regions)
            searches = tracked(searches, "Searching", len(regions))
            outermost, regions = regions[0] is genome, []
            for found, inner in searches:
                events += found
                regions += inner
            if outermost:
                for start, stop in genome.pieces:
                    regions += self._beside(events, start, stop)
        return events

    def _search(self, region: Region, allowed: NDArray) -> tuple[list[Event], list[Region]]:
        """A region's events, and the regions of the next level."""
        key = region.search, region.pieces.tobytes()
        if key not in self._fits:
            self._fits[key] = self._iterate_null(region, self.method.mask_level or allowed.max())
        fit = self._fits[key]
        events, inner = [], []
        mask_level = self.method.mask_level or 0.0
        level = max(allowed.max(), mask_level)
        for event, at_border in self._candidates(region, fit, level) if fit else []:
            passes = math.exp(event.log_e) <= allowed[self.family_of(event)]
            if not (passes or math.exp(event.log_e) <= mask_level):
                continue
            # Without a zero, the gain of one arm cannot be told from the loss of the other.
            unanchored = self.markers.own_background[self.markers.chromosome_of(event.start)]
            artefact = at_border or (unanchored and event.broad) or self._is_only_a_gap(event)
            if passes and not artefact and self.is_carried(event):
                events.append(event)
                inner += self._inside(region, event, parent=event)
            elif unanchored or (self.method.own_borders and not region.search.broad_only):
                # Not reported, but it is out of the null, and a real event may lie in it.
                inner += self._inside(region, event, region.parent)
        return events, inner

    def _is_only_a_gap(self, event: Event) -> bool:
        """Where gains and losses are summed, a stretch of a gain that is merely not gained looks
        like a loss. A real one goes clearly below the gain's own background."""
        parent, search = event.parent, event.fit.search
        summed = len(search.signs) == 2
        if not (self.method.own_borders and summed and parent and parent.sign != event.sign):
            return False
        outside = np.concatenate([search.aggregate[slice(*row)] for row in parent.fit.background])
        height = search.aggregate[event.start : event.stop].mean() - outside.mean()
        return bool(event.sign * height <= 2 * outside.std())

    def _inside(self, region: Region, event: Event, parent: Event | None) -> list[Region]:
        """An event is the background of those nested in it."""
        if parent and parent.level == self.options.max_level:
            return []
        # Where the event overshoots, the outside shows as an event of the other direction.
        borders = {event.start: -event.sign, event.stop: -event.sign}
        if parent is not event:
            borders |= region.borders
        searches = self.method.chromosome_searches if region.search.broad_only else [region.search]
        pieces = intervals([event.start, event.stop])
        return [Region(search, pieces, parent, borders) for search in searches]

    def _beside(self, broad: list[Event], start: int, stop: int) -> list[Region]:
        """What the broad events leave of a chromosome is the background of its other events."""
        free = np.ones(stop - start, bool)
        borders: dict[int, int] = {}
        for event in broad:
            if start <= event.start < stop:
                free[event.start - start : event.stop - start] = False
                # Where the event falls short, its rest shows as an event of the same direction.
                borders |= {event.start: event.sign, event.stop: event.sign}
        pieces = stretches(free, start)
        return [Region(search, pieces, None, borders) for search in self.method.chromosome_searches]

    def _iterate_null(self, region: Region, level: float) -> Fit | None:
        """Detect, take the events out of the null, and detect again, until the null settles."""
        fit, background = None, region.pieces
        history: list[list[tuple[int, int, int, float]]] = []
        for _ in range(MOST_ITERATIONS):
            enough = size(background) >= FEWEST_MARKERS
            null = region.search.model.fit(background) if enough else None
            if null is None:
                break
            # The nulls of all regions tile the genome, so shares by their length add up to one.
            log_share = math.log(region.search.share * size(background) / len(self.markers))
            evidence = list(self._evidence(region, null, log_share))
            null.release()
            fit = Fit(region.search, null, background, log_share, evidence, history)
            masked = [
                (part.start + first, part.start + last, part.sign, part.log_e[first:last].min())
                for part in evidence
                for first, last in self._extents(part, level).tolist()
            ]
            background = self._unmasked(region.pieces, intervals([m[:2] for m in masked]), evidence)
            change = abs(size(background) / size(fit.background) - 1)
            if change < SETTLED and len(masked) == (len(history[-1]) if history else 0):
                break
            history = [*history, masked]
        return fit

    def _evidence(self, region: Region, null: Null, log_share: float) -> Iterator[Evidence]:
        search = region.search
        for start, stop in region.pieces.tolist():
            scales = self.scales(self._broad_length(start) if search.broad_only else 0.0)
            for sign in search.signs:
                yield gather_evidence(null, scales, search.row, start, stop, sign, log_share)

    def scales(self, least_width: float = 0.0) -> list[tuple[Scale, float]]:
        """The scales worth testing for events this wide, and the width that each one demands."""
        scales = self.method.scales
        demands = [0.0] + [self.options.alpha * scale.width for scale in scales[1:]]
        first = max(i for i, demand in enumerate(demands) if demand <= least_width)
        return [(scales[i], max(demands[i], least_width)) for i in range(first, len(scales))]

    def _broad_length(self, marker: int) -> float:
        span = self.markers.spans[self.markers.chromosome_of(marker)]
        return min(self.options.broad_length, float(span) / 2)

    def _extents(self, evidence: Evidence, level: float) -> Intervals:
        if self.method.own_borders:
            return prominent_peaks(evidence.log_e, math.log(level))
        return stretches(evidence.log_e <= math.log(level))

    def _unmasked(
        self, pieces: Intervals, events: Intervals, evidence: list[Evidence]
    ) -> Intervals:
        """The region less its events, or less their strongest parts if they are most of it."""
        if not len(events):
            return pieces
        first, last = pieces[0, 0], pieces[-1, 1]
        masked = np.zeros(last - first, bool)
        for start, stop in events - first:
            masked[start:stop] = True
        most = int(size(pieces) * (1 - self.method.least_background))
        if np.count_nonzero(masked) > most:
            log_e = np.full(last - first, np.inf, np.float32)
            for part in evidence:
                own = log_e[part.start - first :][: len(part.log_e)]
                np.minimum(own, part.log_e, out=own)
            masked &= log_e < np.partition(log_e[masked], most)[most]
        free = stretches(~masked, first)
        return np.concatenate([clipped(free, start, stop) for start, stop in pieces])

    def _candidates(self, region: Region, fit: Fit, level: float) -> list[tuple[Event, bool]]:
        """The events that reach `level`, and for each whether it is an artefact of a border."""
        candidates = [
            (event, at_border)
            for evidence in fit.evidence
            for event, at_border in self._events_in(evidence, region, fit, level)
            # Nothing stands out from a background that it fills.
            if (event.broad if region.search.broad_only else event.n_markers < size(region.pieces))
        ]
        # A gain on a fine scale within a loss on a coarse one belongs to the next level.
        starts, stops = intervals([(event.start, event.stop) for event, _ in candidates]).T
        return [
            (event, at_border)
            for event, at_border in candidates
            if np.count_nonzero((starts <= event.start) & (event.stop <= stops)) == 1
        ]

    def _events_in(
        self, evidence: Evidence, region: Region, fit: Fit, level: float
    ) -> Iterator[tuple[Event, bool]]:
        extents = self._extents(evidence, level)
        if not len(extents):
            return
        own, sign = slice(evidence.start, evidence.start + len(evidence.log_e)), evidence.sign
        heights = sign * (region.search.aggregate[own] - fit.null.mean)
        positions = self.markers.positions[own]
        if self.method.own_borders:
            extents = widened(extents, evidence.log_e)
        if self.method.joins_fragments:
            extents = grown_to_half_height(extents, evidence.log_e, heights)
        for first, last in extents.tolist():
            part = slice(first, last)
            peak = first + evidence.log_e[part].argmin()
            start, stop = own.start + first, own.start + last
            at_border = any(
                region.borders.get(end) == sign and end not in self.markers.bounds
                for end in (start, stop)
            )
            if self.method.own_borders:
                kept = without_overshoot(heights[part], positions[part], evidence.width[part])
                start, stop = start + kept[0], start + kept[1]
            low, high = self.markers.limits(start, stop)
            broad = high - low + 1 >= self._broad_length(start)
            log_e, scale = float(evidence.log_e[peak]), float(evidence.width[peak])
            if self.method.mask_level:
                log_e = max(log_e, float(fit.log_e_when_masked(start, stop, sign)))
            event = Event(start, stop, sign, broad, log_e, scale, fit, region.parent)
            yield event, at_border
