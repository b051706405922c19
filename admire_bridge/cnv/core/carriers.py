"""Which samples carry an event."""

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.event import Event
from admire_bridge.cnv.core.intervals import Intervals, clipped, intervals, size
from admire_bridge.cnv.core.restriction import observed_totals

CARRIER_LOG2 = 0.1
# Totals over this part of the markers are kept: many events share such a background.
_LONG = 0.005


class Carriers:
    """Measured values only: a sample with a gap over an event does not carry it."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self._amplitudes: dict[tuple[int, int, bytes], NDArray[np.float64]] = {}
        self._long_totals: dict[bytes, NDArray] = {}

    def amplitudes(self, event: Event) -> NDArray[np.float64]:
        """Each sample's mean in the event; for a nested or focal one, less its background's."""
        markers = self.cohort.markers
        chromosome = markers.by_chromosome[markers.chromosome_of(event.start)]
        background = clipped(event.fit.background, *chromosome)
        if event.parent is None and event.broad:
            background = background[:0]
        key = event.start, event.stop, background.tobytes()
        if key not in self._amplitudes:
            with np.errstate(invalid="ignore"):
                inside = np.divide(*self._total(intervals([event.start, event.stop])))
            overlap = clipped(background, event.start, event.stop)
            total, count = self._total(background) - self._total(overlap)
            self._amplitudes[key] = inside - np.where(count > 0, total, 0) / np.maximum(count, 1)
        return self._amplitudes[key]

    def of(self, event: Event) -> NDArray[np.bool_]:
        return event.sign * self.amplitudes(event) > CARRIER_LOG2

    def patients(self, event: Event) -> NDArray[np.int64]:
        return np.flatnonzero(np.bincount(self.cohort.patients[self.of(event)]))

    def _total(self, within: Intervals) -> NDArray:
        if size(within) < _LONG * len(self.cohort.markers):
            return observed_totals(self.cohort.profiles, within)
        if (key := within.tobytes()) not in self._long_totals:
            self._long_totals[key] = observed_totals(self.cohort.profiles, within)
        return self._long_totals[key]
