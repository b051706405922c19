"""An event, as the detection procedure finds it: in marker indices."""

import math
from dataclasses import dataclass

from admire_bridge.cnv.core.evidence import Evidence
from admire_bridge.cnv.core.intervals import Intervals
from admire_bridge.cnv.core.methods import Search
from admire_bridge.cnv.core.null import Null


@dataclass(frozen=True, eq=False)
class Fit:
    """A null, and a region's evidence against it."""

    search: Search
    null: Null
    # The markers that the null was estimated on.
    background: Intervals
    # The region's part of the genome-wide error budget.
    log_share: float
    evidence: list[Evidence]
    # For each earlier null, the events that were masked after it: start, stop, sign and log E.
    masked_before: list[list[tuple[int, int, int, float]]]

    def log_e_when_masked(self, start: int, stop: int, sign: int) -> float:
        """An event's log E against the last null that still held it; -inf if it was never masked.

        Once its own segments are out of the null, even a marginal event looks overwhelming.
        """
        for events in self.masked_before:
            same = [
                e for first, last, s, e in events if s == sign and first < stop and start < last
            ]
            if same:
                return min(same)
        return -math.inf


@dataclass(frozen=True, eq=False)
class Event:
    start: int
    stop: int
    sign: int
    broad: bool
    # The log of the expected number of null events, genome-wide, that are at least this strong.
    log_e: float
    # The kernel width at which it is strongest.
    scale: float
    # What it was tested against.
    fit: Fit
    # The nearest reported event that it lies in.
    parent: "Event | None"

    @property
    def level(self) -> int:
        return self.parent.level + 1 if self.parent else 1

    @property
    def n_markers(self) -> int:
        return self.stop - self.start
