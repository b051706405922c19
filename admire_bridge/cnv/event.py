"""An event, as the detection procedure finds it: in marker indices."""

from dataclasses import dataclass

from admire_bridge.cnv.intervals import Intervals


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
    # The markers of the null that it was tested against.
    background: Intervals
    # The nearest reported event that it lies in.
    parent: "Event | None"

    @property
    def level(self) -> int:
        return self.parent.level + 1 if self.parent else 1

    @property
    def n_markers(self) -> int:
        return self.stop - self.start
