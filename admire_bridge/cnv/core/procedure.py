"""The detection procedure: fit the null, get the E-values, call the events, go inside."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Protocol

from admire_bridge.cnv.core.event import Event, Fit, Region
from admire_bridge.cnv.core.method import Method
from admire_bridge.numeric.types import Floats


class Runner(Protocol):
    """Carries out the costly steps, which it may remember or do side by side."""

    def fit(self, region: Region, mask_level: float) -> Fit | None:
        """As `fitting.iterated_fit`."""

    def are_carried(self, events: list[Event]) -> Iterable[bool]:
        """Whether enough patients carry each event."""

    def each(
        self, search: Callable[[Region, "Runner"], list[Event]], regions: list[Region]
    ) -> list[Event]:
        """The events of all the regions."""


@dataclass(frozen=True)
class Detection:
    """One pass over the genome, at thresholds that `allowed` null events of each family pass."""

    method: Method
    allowed: Floats

    def events(self, runner: Runner) -> list[Event]:
        return runner.each(self.events_in, self.method.outermost())

    def events_in(self, region: Region, runner: Runner) -> list[Event]:
        method, level = self.method, float(self.allowed.max())
        fit = runner.fit(region, method.mask_level(level))
        candidates = method.candidates(region, fit, level) if fit else []
        significant = [event for event in candidates if method.is_significant(event, self.allowed)]
        called = [event for event in significant if method.is_plausible(event)]
        events = list(compress(called, runner.are_carried(called)))
        inner = method.next_regions(region, events, significant)
        return events + runner.each(self.events_in, inner)
