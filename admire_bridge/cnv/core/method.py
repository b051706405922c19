"""The parts that a method supplies to the procedure, and those that both methods share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from admire_bridge.cnv.core.event import Event, Fit, Region, Search
from admire_bridge.cnv.core.evidence import Evidence
from admire_bridge.cnv.core.intervals import Intervals, intervals, size
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.scale_space import Scale, kernel_widths, smooth
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.parallel import Mapper


@dataclass(frozen=True)
class Settings:
    """The options of these names."""

    cap: float | None
    alpha: float
    min_kernel: float
    max_kernel: float | None
    max_level: int | None
    broad_length: float
    keep_artefacts: bool


class Method(ABC):
    # Each family of events has a false discovery rate of its own.
    n_families: ClassVar[int]
    # The least part of a region that stays in its null.
    least_background: ClassVar[float]

    # The size to which log2 ratios are clipped.
    cap: float
    # Over the autosomes, and over a chromosome that is its own background.
    genome_search: Search
    own_search: Search

    def __init__(
        self, markers: Markers, aggregates: Floats, settings: Settings, mapper: Mapper
    ) -> None:
        self.markers, self.settings = markers, settings
        largest = settings.max_kernel
        if largest is None:
            largest = markers.spans.max() / settings.alpha
        widths = kernel_widths(markers, settings.min_kernel, largest)
        self.scales = list(mapper(partial(smooth, markers, aggregates), widths))

    @abstractmethod
    def family_of(self, event: Event) -> int: ...

    @abstractmethod
    def mask_level(self, level: float) -> float:
        """The E-value up to which events leave the null, when those up to `level` are reported."""

    @abstractmethod
    def extents(self, evidence: Evidence, level: float) -> Intervals:
        """The stretches of the evidence that reach an E-value."""

    @abstractmethod
    def delimit(self, region: Region, fit: Fit, part: Evidence, level: float) -> Iterator[Event]:
        """The events of one direction in one piece of a region."""

    def artefact(self, event: Event) -> str | None:
        """Why a recurrent event is set aside, if it is."""
        return None

    def outermost(self) -> list[Region]:
        chromosomes, apart = self.markers.by_chromosome, self.markers.own_background
        on_their_own = [Region(self.own_search, intervals(row)) for row in chromosomes[apart]]
        return [Region(self.genome_search, chromosomes[~apart]), *on_their_own]

    def candidates(self, region: Region, fit: Fit, level: float) -> list[Event]:
        """The outermost events that reach this level."""
        events = [
            event
            for part in fit.evidence
            for event in self.delimit(region, fit, part, level)
            # Nothing stands out from a background that it fills.
            if (event.broad if region.search.broad_only else event.n_markers < size(region.pieces))
        ]
        # A gain on a fine scale within a loss on a coarse one belongs to the next level.
        starts, stops = intervals([(event.start, event.stop) for event in events]).T
        return [e for e in events if np.count_nonzero((starts <= e.start) & (e.stop <= stops)) == 1]

    def is_significant(self, event: Event, allowed: Floats) -> bool:
        return bool(math.exp(event.log_e) <= allowed[self.family_of(event)])

    def is_plausible(self, event: Event) -> bool:
        # Without a common zero, the gain of one arm cannot be told from the loss of the other.
        return not (event.at_border or (event.broad and self.lacks_zero(event)))

    def lacks_zero(self, event: Event) -> bool:
        return bool(self.markers.own_background[self.markers.chromosome_of(event.start)])

    def next_regions(
        self, region: Region, events: list[Event], significant: list[Event]
    ) -> list[Region]:
        """Where to search next, once the `events` among a region's significant ones are called."""
        parents = [event for event in events if not self.artefact(event)]
        # An arm of X is not reported without the sexes, but an event may lie in it.
        entered = [event for event in significant if event in parents or self.lacks_zero(event)]
        return [r for e in entered for r in self.inside(region, e, e in parents, [region.search])]

    def inside(
        self, region: Region, event: Event, is_reported: bool, searches: list[Search]
    ) -> list[Region]:
        """An event is the background of those nested in it."""
        parent = event if is_reported else region.parent
        if parent and parent.level == self.settings.max_level:
            return []
        # Where the event overshoots, the outside shows as an event of the other direction.
        borders = {event.start: -event.sign, event.stop: -event.sign}
        if not is_reported:
            borders |= region.borders
        pieces = intervals([event.start, event.stop])
        return [Region(search, pieces, parent, borders) for search in searches]

    def touches_border(self, region: Region, start: int, stop: int, sign: int) -> bool:
        ends = [end for end in (start, stop) if region.borders.get(end) == sign]
        return any(end not in self.markers.bounds for end in ends)

    def is_broad(self, start: int, stop: int) -> bool:
        low, high = self.markers.limits(start, stop)
        return high - low + 1 >= self.broad_length(start)

    def broad_length(self, marker: int) -> float:
        span = self.markers.spans[self.markers.chromosome_of(marker)]
        return min(self.settings.broad_length, float(span) / 2)

    def resolving_scales(self, least_width: float = 0.0) -> list[tuple[Scale, float]]:
        """The scales worth testing for events this wide, and the width that each one demands."""
        scales = self.scales
        demands = [0.0] + [self.settings.alpha * scale.width for scale in scales[1:]]
        first = max(i for i, demand in enumerate(demands) if demand <= least_width)
        return [(scales[i], max(demands[i], least_width)) for i in range(first, len(scales))]
