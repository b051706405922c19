"""What the procedure works with, in marker indices: regions, their fits, and events."""

from dataclasses import dataclass, field

from admire_bridge.cnv.core.evidence import Evidence
from admire_bridge.cnv.core.intervals import Intervals
from admire_bridge.cnv.core.null import Null, NullModel
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.numeric.types import Floats


@dataclass(frozen=True, eq=False)
class Search:
    """One aggregated profile, tested in one or both directions."""

    # One profile a patient; their sum; and the row of each scale that holds it, smoothed.
    profiles: Profiles
    aggregate: Floats
    row: int
    model: NullModel
    signs: tuple[int, ...]
    # Each direction's part of the error budget.
    share: float
    broad_only: bool = False


@dataclass(frozen=True, eq=False)
class Region:
    """Markers that are searched together against one null. No piece crosses a chromosome end."""

    search: Search
    pieces: Intervals
    parent: "Event | None" = None
    # By marker index: the direction of the events that an imprecise border there gives rise to.
    borders: dict[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Masked:
    """An event that was taken out of the null, with its log E until then."""

    start: int
    stop: int
    sign: int
    log_e: float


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
    # For each earlier null, the events that were masked after it.
    masked_before: tuple[list[Masked], ...] = ()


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
    # Whether it is what an imprecise border of the region leaves over.
    at_border: bool

    @property
    def level(self) -> int:
        return self.parent.level + 1 if self.parent else 1

    @property
    def n_markers(self) -> int:
        return self.stop - self.start
