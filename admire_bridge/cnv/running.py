"""The procedure's costly steps, remembered between the rounds of the FDR loop, and on threads."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

import numpy as np

from admire_bridge.cnv.core.calling import CARRIER_LOG2
from admire_bridge.cnv.core.carriers import amplitudes, own_background
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.event import Event, Fit, Region, Search
from admire_bridge.cnv.core.fitting import iterated_fit, tested_against
from admire_bridge.cnv.core.intervals import Intervals, size
from admire_bridge.cnv.core.method import Method
from admire_bridge.cnv.core.null import Null
from admire_bridge.cnv.core.procedure import Runner
from admire_bridge.cnv.core.restriction import observed_totals
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.runtime.progress import tracked

# Threads share the samples of a region with more than this part of the markers. Other regions go
# to one thread each, with all that lies in them.
_LARGE_REGION = 0.25
# Totals over this part of the markers are kept: many events share such a background.
_LONG_BACKGROUND = 0.005
# In markers. The evidence of a larger region takes too much memory to keep for every background.
_SMALL_REGION = 10_000


class Carriers:
    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self._amplitudes: dict[tuple[int, int, bytes], Floats] = {}
        self._long_totals: dict[bytes, Floats] = {}

    def amplitudes(self, event: Event) -> Floats:
        background = own_background(event, self.cohort.markers)
        key = event.start, event.stop, background.tobytes()
        if key not in self._amplitudes:
            self._amplitudes[key] = amplitudes(event.start, event.stop, background, self._totals)
        return self._amplitudes[key]

    def samples(self, event: Event) -> Bools:
        return event.sign * self.amplitudes(event) > CARRIER_LOG2

    def patients(self, event: Event) -> Ints:
        return np.flatnonzero(np.bincount(self.cohort.patients[self.samples(event)]))

    def _totals(self, within: Intervals) -> Floats:
        if size(within) < _LONG_BACKGROUND * len(self.cohort.markers):
            return observed_totals(self.cohort.profiles, within)
        if (key := within.tobytes()) not in self._long_totals:
            self._long_totals[key] = observed_totals(self.cohort.profiles, within)
        return self._long_totals[key]


@dataclass(frozen=True)
class RememberingRunner:
    method: Method
    carriers: Carriers
    min_patients: int
    mapper: Mapper
    # Only the calling thread may report progress.
    is_outermost: bool = True
    # By mask level, of which only the latest is kept, and by region.
    _fits: dict[float, dict[tuple[Search, bytes], Fit | None]] = field(default_factory=dict)
    # Where the mask level follows the FDR loop, most backgrounds still come up again.
    _nulls: dict[tuple[Search, bytes, bytes], Null | None] = field(default_factory=dict)
    _tests: dict[tuple[Search, bytes, bytes], Fit | None] = field(default_factory=dict)

    def fit(self, region: Region, mask_level: float) -> Fit | None:
        for earlier in self._fits.keys() - {mask_level}:
            self._fits.pop(earlier, None)
        fits, key = self._fits.setdefault(mask_level, {}), (region.search, region.pieces.tobytes())
        if key not in fits:
            fits[key] = iterated_fit(
                self.method, region.pieces, mask_level, partial(self._test, region)
            )
        return fits[key]

    def are_carried(self, events: list[Event]) -> Iterable[bool]:
        return [
            len(own) >= self.min_patients for own in self.mapper(self.carriers.patients, events)
        ]

    def each(
        self, search: Callable[[Region, Runner], list[Event]], regions: list[Region]
    ) -> list[Event]:
        most = _LARGE_REGION * len(self.method.markers)
        large = [region for region in regions if size(region.pieces) > most]
        small = [region for region in regions if size(region.pieces) <= most]
        alone = replace(self, mapper=map, is_outermost=False)
        on_threads = self.mapper(lambda region: search(region, alone), small)
        if self.is_outermost:
            on_threads = tracked(on_threads, "Searching", len(small))
        return list(chain(*(search(region, self) for region in large), *on_threads))

    def _test(self, region: Region, background: Intervals) -> Fit | None:
        key = region.search, background.tobytes(), region.pieces.tobytes()
        if key in self._tests:
            return self._tests[key]
        if key not in self._nulls:
            self._nulls[key] = region.search.model.fit(background, self.mapper)
        null = self._nulls[key]
        fit = None if null is None else tested_against(self.method, region, background, null)
        if size(region.pieces) <= _SMALL_REGION:
            self._tests[key] = fit
        return fit
