"""The default method: the exact null, and each focal event against its own chromosome."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from admire_bridge.cnv.core import borders
from admire_bridge.cnv.core.aggregate import aggregate, patient_profiles
from admire_bridge.cnv.core.artefacts.cleaning import DROPOUT, blind_spot_at
from admire_bridge.cnv.core.artefacts.variants import are_dropouts
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.event import Event, Fit, Region, Search
from admire_bridge.cnv.core.evidence import Evidence
from admire_bridge.cnv.core.intervals import Intervals, stretches
from admire_bridge.cnv.core.long_gaps import with_gaps_copied
from admire_bridge.cnv.core.method import Method, Settings
from admire_bridge.cnv.core.null.exact import ExactModel
from admire_bridge.cnv.core.probe_noise import probe_bias, probe_noise
from admire_bridge.cnv.core.profiles import GAIN, LOSS
from admire_bridge.runtime.parallel import Mapper

CAP = 1.5
# This part of the error budget is for the genome-wide search for broad events, and the rest for
# the searches within chromosomes. Gains and losses get half of each.
GENOME_SHARE = 0.2
# Masking weaker events would cut off the null's tail, and the threshold would keep falling.
MASK_LEVEL = 0.05


class Calibrated(Method):
    # Focal events, broad ones and artefacts. Neither of the others may pay for false focal events.
    n_families = 3
    least_background = 0.5

    def __init__(self, cohort: Cohort, settings: Settings, mapper: Mapper) -> None:
        self.segmented, self.blind_spots = cohort.segmented, cohort.blind_spots
        self.has_known_genome = cohort.has_known_genome
        # Clipping a matrix's noise itself would cost power.
        noise = 0 if cohort.segmented else round(3 * probe_noise(cohort.profiles), 2)
        self.cap = settings.cap or CAP + noise
        sides = _sides(cohort)
        tracks = [patient_profiles(cohort, self.cap, side, mapper) for side in sides]
        aggregates = np.array([aggregate(track, mapper) for track in tracks])
        super().__init__(cohort.markers, aggregates, settings, mapper)

        shifted = tracks
        if (whole := with_gaps_copied(cohort, mapper)) is not cohort:
            shifted = [patient_profiles(whole, self.cap, side, mapper) for side in sides]
        bias = [] if cohort.segmented else probe_bias(shifted[0], aggregates[0])

        def search(row: int, *signs: int, share: float = 1 - GENOME_SHARE) -> Search:
            model = ExactModel(cohort.markers, [shifted[row], *bias, *cohort.leftover_noise])
            return Search(tracks[row], aggregates[row], row, model, signs, share / 2)

        signs = cohort.directions
        self.genome_search = replace(search(0, *signs, share=GENOME_SHARE), broad_only=True)
        # Where each sample has a zero of its own, it lies further from that at the chromosome's
        # ends, which gains or losses alone would take for recurrence.
        self.own_search = search(0, *signs)
        self.chromosome_searches = (
            [search(1, GAIN), search(2, LOSS)] if len(sides) > 1 else [self.own_search]
        )

    def family_of(self, event: Event) -> int:
        return 2 if self.artefact(event) else int(event.broad)

    def artefact(self, event: Event) -> str | None:
        if event.broad or self.settings.keep_artefacts:
            return None
        # Segments have been judged one by one, and their common part may well be short.
        if not self.segmented and (event.parent is None or event.parent.broad):
            low, high = self.markers.limits(event.start, event.stop)
            is_short = are_dropouts(np.array(high - low), np.array(event.n_markers))
            if is_short or (self.has_known_genome and _is_one_probe(event)):
                return DROPOUT
        return blind_spot_at(event.start, event.stop, self.blind_spots)

    def mask_level(self, level: float) -> float:
        return MASK_LEVEL

    def extents(self, evidence: Evidence, level: float) -> Intervals:
        return borders.prominent_peaks(evidence.log_e, math.log(level))

    def delimit(self, region: Region, fit: Fit, part: Evidence, level: float) -> Iterator[Event]:
        """Borders follow from an event's own strength, so they do not move with the FDR."""
        extents = self.extents(part, level)
        if not len(extents):
            return
        own, sign = slice(part.start, part.start + len(part.log_e)), part.sign
        heights = sign * (region.search.aggregate[own] - fit.null.mean)
        positions = self.markers.positions[own]
        if not self.segmented:  # noisy probes pass the threshold only here and there
            extents = borders.grown_to_half_height(extents, part.log_e, heights)
        for first, last in extents.tolist():
            wide, origin = slice(first, last), part.start + first
            at_border = self.touches_border(region, origin, part.start + last, sign)
            kept = borders.without_overshoot(heights[wide], positions[wide], part.width[wide])
            start, stop = origin + kept[0], origin + kept[1]
            log_e, scale = part.strongest(first, last)
            log_e = max(log_e, _log_e_when_masked(fit, start, stop, sign))
            broad = self.is_broad(start, stop)
            yield Event(start, stop, sign, broad, log_e, scale, fit, region.parent, at_border)

    def is_plausible(self, event: Event) -> bool:
        return super().is_plausible(event) and not _is_only_a_gap(event)

    def next_regions(
        self, region: Region, events: list[Event], significant: list[Event]
    ) -> list[Region]:
        if not region.search.broad_only:
            return super().next_regions(region, events, significant)
        searches = self.chromosome_searches
        within = [r for event in events for r in self.inside(region, event, True, searches)]
        return within + [r for piece in region.pieces for r in self._beside(events, *piece)]

    def _beside(self, broad: list[Event], start: int, stop: int) -> list[Region]:
        """What the broad events leave of a chromosome is the background of its other events."""
        free = np.ones(stop - start, bool)
        ends: dict[int, int] = {}
        for event in broad:
            if start <= event.start < stop:
                free[event.start - start : event.stop - start] = False
                # Where the event falls short, its rest shows as an event of the same direction.
                ends |= {event.start: event.sign, event.stop: event.sign}
        pieces = stretches(free, start)
        return [Region(search, pieces, None, ends) for search in self.chromosome_searches]


def _sides(cohort: Cohort) -> list[int]:
    """Gains and losses cancel in a sum, but splitting noisy probes at zero costs more power."""
    return [0, GAIN, LOSS] if cohort.segmented and len(cohort.directions) > 1 else [0]


def _log_e_when_masked(fit: Fit, start: int, stop: int, sign: int) -> float:
    """An event's log E against the last null that still held it; -inf if it was never masked.

    Once its own segments are out of the null, even a marginal event looks overwhelming.
    """
    for masked in fit.masked_before:
        same = [m.log_e for m in masked if m.sign == sign and m.start < stop and start < m.stop]
        if same:
            return min(same)
    return -math.inf


def _is_one_probe(event: Event) -> bool:
    """A tumour's change would reach the neighbours in some samples; a misplaced clone does not."""
    around = event.fit.search.aggregate[max(event.start - 1, 0) : event.stop + 1]
    heights = np.sort(event.sign * (around - event.fit.null.mean))
    return event.n_markers == 1 and bool(heights[-2] < heights[-1] / 4)


def _is_only_a_gap(event: Event) -> bool:
    """Where gains and losses are summed, a stretch of a gain that is merely not gained looks like
    a loss. A real one goes clearly below the gain's own background."""
    parent, search = event.parent, event.fit.search
    if not (len(search.signs) == 2 and parent and parent.sign != event.sign):
        return False
    outside = np.concatenate([search.aggregate[slice(*row)] for row in parent.fit.background])
    height = search.aggregate[event.start : event.stop].mean() - outside.mean()
    return bool(event.sign * height <= 2 * outside.std())
