"""The detection procedure: the events of a region, and recursion into those found."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.borders import (
    grown_to_half_height,
    widened,
    without_overshoot,
)
from admire_bridge.cnv.core.event import Event, Fit
from admire_bridge.cnv.core.evidence import Evidence
from admire_bridge.cnv.core.fitting import Fitter
from admire_bridge.cnv.core.intervals import Intervals, intervals, size, stretches
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.methods import Method, Search
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.runtime.progress import tracked

# A region with more than this part of the markers is split by samples; the others go whole.
LARGE_REGION = 0.25


@dataclass(frozen=True)
class Region:
    """Markers that are searched together against one null. No piece crosses a chromosome end."""

    search: Search
    pieces: Intervals
    parent: Event | None = None
    # By marker index: the direction of the events that an imprecise border there gives rise to.
    borders: dict[int, int] = field(default_factory=dict)

    @property
    def key(self) -> tuple[Search, bytes]:
        return self.search, self.pieces.tobytes()


# A region's events, and the regions of the next level.
Found = tuple[list[Event], list[Region]]


@dataclass
class Detector:
    markers: Markers
    method: Method
    options: CnvOptions
    is_carried: Callable[[Event], bool]
    # For the fits, perhaps on a cluster; and for what is quick enough to stay in this process.
    mapper: Mapper
    threads: Mapper
    _fits: dict[tuple[Search, bytes], Fit | None] = field(default_factory=dict)

    @cached_property
    def fitter(self) -> Fitter:
        return Fitter(self.markers, self.method, self.options.alpha, self.options.broad_length)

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
            self._fit_all(regions, self.method.mask_level or allowed.max())
            searches = self._search_all(regions, allowed)
            outermost, regions = regions[0] is genome, []
            for found, inner in searches:
                events += found
                regions += inner
            if outermost:
                for start, stop in genome.pieces:
                    regions += self._beside(events, start, stop)
        return events

    def _fit_all(self, regions: list[Region], level: float) -> None:
        new = {r.key: (r.search, r.pieces) for r in regions if r.key not in self._fits}
        large = [key for key in new if self._is_large(new[key][1])]
        small = [key for key in new if key not in large]
        fit = partial(self.fitter.fit, level)
        fits = chain(
            (fit(new[key], self.mapper) for key in large), self.mapper(fit, map(new.get, small))
        )
        self._fits |= zip(large + small, tracked(fits, "Searching", len(new)), strict=True)

    def _search_all(self, regions: list[Region], allowed: NDArray) -> Iterator[Found]:
        """Threads take the regions, or else the events of a few large ones."""
        if any(self._is_large(region.pieces) for region in regions):
            return (self._search(region, allowed, self.threads) for region in regions)
        return self.threads(partial(self._search, allowed=allowed, mapper=map), regions)

    def _is_large(self, pieces: Intervals) -> bool:
        return size(pieces) > LARGE_REGION * len(self.markers)

    def _search(self, region: Region, allowed: NDArray, mapper: Mapper) -> Found:
        fit = self._fits[region.key]
        events, inner = [], []
        mask_level = self.method.mask_level or 0.0
        level = max(allowed.max(), mask_level)
        candidates = self._candidates(region, fit, level) if fit else []
        are_carried = mapper(self.is_carried, [event for event, _ in candidates])
        for (event, at_border), is_carried in zip(candidates, are_carried, strict=True):
            passes = math.exp(event.log_e) <= allowed[self.family_of(event)]
            if not (passes or math.exp(event.log_e) <= mask_level):
                continue
            # Without a zero, the gain of one arm cannot be told from the loss of the other.
            unanchored = self.markers.own_background[self.markers.chromosome_of(event.start)]
            artefact = at_border or (unanchored and event.broad) or self._is_only_a_gap(event)
            if passes and not artefact and is_carried:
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
        extents = self.fitter.extents(evidence, level)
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
            broad = high - low + 1 >= self.fitter.broad_length(start)
            log_e, scale = float(evidence.log_e[peak]), float(evidence.width[peak])
            if self.method.mask_level:
                log_e = max(log_e, float(fit.log_e_when_masked(start, stop, sign)))
            event = Event(start, stop, sign, broad, log_e, scale, fit, region.parent)
            yield event, at_border
