"""The iterated null: a region's evidence against what is left of it without its events."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from admire_bridge.cnv.core.borders import prominent_peaks
from admire_bridge.cnv.core.event import Fit
from admire_bridge.cnv.core.evidence import Evidence, gather_evidence
from admire_bridge.cnv.core.intervals import Intervals, clipped, intervals, size, stretches
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.methods import Method, Search
from admire_bridge.cnv.core.null import Null
from admire_bridge.cnv.core.scale_space import Scale
from admire_bridge.runtime.parallel import Mapper

FEWEST_MARKERS = 8
MOST_ITERATIONS = 10
# The null has settled when no event comes or goes, and its length changes by less than this part.
SETTLED = 0.02
# In markers. The evidence of a larger region takes too much memory to keep.
_MOST_REMEMBERED = 10_000


@dataclass(frozen=True)
class Fitter:
    markers: Markers
    method: Method
    # The options alpha and broad_length.
    alpha: float
    longest_focal: float
    # Where masking follows the error level, each round of the FDR loop fits its regions again.
    _remembered: dict[tuple[Search, bytes, bytes], Fit] = field(default_factory=dict)

    def fit(
        self, level: float, region: tuple[Search, Intervals], mapper: Mapper = map
    ) -> Fit | None:
        """Detect, take the events out of the null, and detect again, until the null settles."""
        search, pieces = region
        fit, background = None, pieces
        history: list[list[tuple[int, int, int, float]]] = []
        for _ in range(MOST_ITERATIONS):
            tested = self._test(search, pieces, background, mapper)
            if tested is None:
                break
            fit, evidence = replace(tested, masked_before=history), tested.evidence
            masked = [
                (part.start + first, part.start + last, part.sign, part.log_e[first:last].min())
                for part in evidence
                for first, last in self.extents(part, level).tolist()
            ]
            background = self._unmasked(pieces, intervals([m[:2] for m in masked]), evidence)
            change = abs(size(background) / size(fit.background) - 1)
            if change < SETTLED and len(masked) == (len(history[-1]) if history else 0):
                break
            history = [*history, masked]
        return fit

    def _test(
        self, search: Search, pieces: Intervals, background: Intervals, mapper: Mapper
    ) -> Fit | None:
        """The pieces against the null of one background."""
        key = search, pieces.tobytes(), background.tobytes()
        if key in self._remembered:
            return self._remembered[key]
        null = search.model.fit(background, mapper) if size(background) >= FEWEST_MARKERS else None
        if null is None:
            return None
        # The nulls of all regions tile the genome, so shares by their length add up to one.
        log_share = math.log(search.share * size(background) / len(self.markers))
        evidence = list(self._evidence(search, pieces, null, log_share))
        null.release()
        fit = Fit(search, null, background, log_share, evidence, [])
        if self.method.mask_level is None and size(pieces) <= _MOST_REMEMBERED:
            self._remembered[key] = fit
        return fit

    def _evidence(
        self, search: Search, pieces: Intervals, null: Null, log_share: float
    ) -> Iterator[Evidence]:
        for start, stop in pieces.tolist():
            scales = self.scales(self.broad_length(start) if search.broad_only else 0.0)
            bases = self.markers.positions[stop - 1] - self.markers.positions[start]
            scales = [(scale, demand) for scale, demand in scales if demand <= bases]
            for sign in search.signs:
                yield gather_evidence(null, scales, search.row, start, stop, sign, log_share)

    def scales(self, least_width: float = 0.0) -> list[tuple[Scale, float]]:
        """The scales worth testing for events this wide, and the width that each one demands."""
        scales = self.method.scales
        demands = [0.0] + [self.alpha * scale.width for scale in scales[1:]]
        first = max(i for i, demand in enumerate(demands) if demand <= least_width)
        return [(scales[i], max(demands[i], least_width)) for i in range(first, len(scales))]

    def broad_length(self, marker: int) -> float:
        span = self.markers.spans[self.markers.chromosome_of(marker)]
        return min(self.longest_focal, float(span) / 2)

    def extents(self, evidence: Evidence, level: float) -> Intervals:
        if self.method.own_borders:
            return prominent_peaks(evidence.log_e, math.log(level))
        return stretches(evidence.log_e <= math.log(level))

    def _unmasked(
        self, pieces: Intervals, events: Intervals, evidence: list[Evidence]
    ) -> Intervals:
        """The region less its events, or less their strongest parts if they are most of it."""
        if not len(events):
            return pieces
        first, last = pieces[0, 0], pieces[-1, 1]
        masked = np.zeros(last - first, bool)
        for start, stop in events - first:
            masked[start:stop] = True
        most = int(size(pieces) * (1 - self.method.least_background))
        if np.count_nonzero(masked) > most:
            log_e = np.full(last - first, np.inf, np.float32)
            for part in evidence:
                own = log_e[part.start - first :][: len(part.log_e)]
                np.minimum(own, part.log_e, out=own)
            masked &= log_e < np.partition(log_e[masked], most)[most]
        free = stretches(~masked, first)
        return np.concatenate([clipped(free, start, stop) for start, stop in pieces])
