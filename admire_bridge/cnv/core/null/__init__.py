"""The cyclic-shift null (Equation 2): what the aggregate looks like where nothing recurs."""

from typing import Protocol

from admire_bridge.cnv.core.intervals import Intervals
from admire_bridge.cnv.core.scale_space import Scale
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.parallel import Mapper

# A height that the null passes at more than this share of its positions is never an event,
# however many false events the FDR loop could afford.
COMMONPLACE = 0.05


class Null(Protocol):
    # The mean of the aggregate.
    mean: float

    def log_expected(self, scale: Scale, points: slice, smoothed: Floats, sign: int) -> Floats:
        """At each grid point, the log of the number of events that are expected, over the null's
        own markers, to be as high (sign 1) or as low (sign -1) as `smoothed` is there."""

    def release(self) -> None:
        """Free what is not needed to ask again about the same grid points."""


class NullModel(Protocol):
    def fit(self, background: Intervals, mapper: Mapper = map) -> Null | None:
        """The null of shifting each sample around these markers; None if no sample varies.

        The mapper gets the blocks of samples, if there are several.
        """
