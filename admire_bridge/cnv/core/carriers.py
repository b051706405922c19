"""Which samples carry an event."""

from collections.abc import Callable

import numpy as np

from admire_bridge.cnv.core.event import Event
from admire_bridge.cnv.core.intervals import Intervals, clipped, intervals
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.numeric.types import Floats

CARRIER_LOG2 = 0.1


def own_background(event: Event, markers: Markers) -> Intervals:
    """What a sample's level in the event is compared with; nothing for an outermost broad one."""
    if event.parent is None and event.broad:
        return intervals([])
    chromosome = markers.by_chromosome[markers.chromosome_of(event.start)]
    return clipped(event.fit.background, *chromosome)


def amplitudes(
    start: int, stop: int, background: Intervals, totals: Callable[[Intervals], Floats]
) -> Floats:
    """Each sample's mean on some markers, less its mean on the rest of the background.

    `totals` gives the sum and the number of each sample's measurements in a set of markers, so a
    sample with a gap over an event does not carry it.
    """
    with np.errstate(invalid="ignore"):
        inside: Floats = np.divide(*totals(intervals([start, stop])))
    total, count = totals(background) - totals(clipped(background, start, stop))
    inside -= np.where(count > 0, total, 0) / np.maximum(count, 1)
    return inside
