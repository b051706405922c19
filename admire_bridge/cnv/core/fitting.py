"""The iterated null: a region's evidence against what is left of it without its events."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from admire_bridge.cnv.core.event import Fit, Masked, Region
from admire_bridge.cnv.core.evidence import Evidence, gather_evidence
from admire_bridge.cnv.core.intervals import Intervals, clipped, size, stretches
from admire_bridge.cnv.core.method import Method
from admire_bridge.cnv.core.null import Null

FEWEST_MARKERS = 8
MOST_ITERATIONS = 10
# The null has settled when no event comes or goes, and its length changes by less than this part.
SETTLED = 0.02


def iterated_fit(
    method: Method, pieces: Intervals, level: float, fit_on: Callable[[Intervals], Fit | None]
) -> Fit | None:
    """Detect, take the events out of the null, and detect again, until the null settles.

    `fit_on` tests the pieces against the null of a background.
    """
    fit, background = None, pieces
    history: tuple[list[Masked], ...] = ()
    for _ in range(MOST_ITERATIONS):
        tested = fit_on(background) if size(background) >= FEWEST_MARKERS else None
        if tested is None:
            break
        fit = replace(tested, masked_before=history)
        masked = [
            Masked(part.start + first, part.start + last, part.sign, part.strongest(first, last)[0])
            for part in fit.evidence
            for first, last in method.extents(part, level).tolist()
        ]
        background = _unmasked(pieces, masked, fit.evidence, method.least_background)
        change = abs(size(background) / size(fit.background) - 1)
        if change < SETTLED and len(masked) == (len(history[-1]) if history else 0):
            break
        history = (*history, masked)
    return fit


def tested_against(method: Method, region: Region, background: Intervals, null: Null) -> Fit:
    """The E-value of every marker of a region, in each direction."""
    search, positions = region.search, method.markers.positions
    # The nulls of all regions tile the genome, so shares by their length add up to one.
    log_share = math.log(search.share * size(background) / len(positions))
    evidence = []
    for start, stop in region.pieces.tolist():
        scales = method.resolving_scales(method.broad_length(start) if search.broad_only else 0.0)
        bases = positions[stop - 1] - positions[start]
        scales = [(scale, demand) for scale, demand in scales if demand <= bases]
        for sign in search.signs:
            evidence.append(gather_evidence(null, scales, search.row, start, stop, sign, log_share))
    null.release()
    return Fit(search, null, background, log_share, evidence)


def _unmasked(
    pieces: Intervals, events: list[Masked], evidence: list[Evidence], least_left: float
) -> Intervals:
    """The region less its events, or less their strongest parts if they are most of it."""
    if not events:
        return pieces
    first, last = pieces[0, 0], pieces[-1, 1]
    masked = np.zeros(last - first, bool)
    for event in events:
        masked[event.start - first : event.stop - first] = True
    most = int(size(pieces) * (1 - least_left))
    if np.count_nonzero(masked) > most:
        log_e = np.full(last - first, np.inf, np.float32)
        for part in evidence:
            own = log_e[part.start - first :][: len(part.log_e)]
            np.minimum(own, part.log_e, out=own)
        masked &= log_e < np.partition(log_e[masked], most)[most]
    free = stretches(~masked, first)
    return np.concatenate([clipped(free, start, stop) for start, stop in pieces])
