"""Which samples carry an event."""

from collections.abc import Callable

import numpy as np

from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.event import Event
from admire_bridge.cnv.core.intervals import Intervals, clipped, intervals
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.restriction import sample_means
from admire_bridge.numeric.arrays import medians_in_place
from admire_bridge.numeric.types import Floats, Ints

# Bases to either side. A change of more than this length would set their median itself.
SURROUNDINGS = 10_000_000
_BINS_AROUND = 41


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


def levels_around(first: Ints, stop: Ints, cohort: Cohort) -> Floats:
    """Loci x samples: the median of the surroundings, above which a change is focal."""
    markers, levels = cohort.markers, np.empty((len(first), len(cohort.samples)))
    for row, marker in enumerate((first + stop) // 2):
        low, high = markers.by_chromosome[markers.chromosome_of(marker)]
        cuts = markers.positions[marker] + np.linspace(-1, 1, _BINS_AROUND + 1) * SURROUNDINGS
        edges = np.unique(low + markers.positions[low:high].searchsorted(cuts))
        means = sample_means(cohort.profiles, edges[:-1], edges[1:])
        levels[row] = medians_in_place(means.T.copy())
    return levels
