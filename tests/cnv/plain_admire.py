"""The published procedure, start to end, on a dense matrix and with no thought for speed.

It shares no code with the package. Markers are evenly spaced on one chromosome.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, ndimage, special


class Event(NamedTuple):
    start: int
    stop: int
    sign: int
    level: int
    e_value: float


def admire(values, widths, alpha, fdr):
    """Equations 13 and 14. `values` is markers x samples, and `widths` are in markers."""

    def detect(n_events):
        return events_in(values, 0, len(values), widths, alpha, n_events * fdr)

    n = 0
    while len(found := detect(n + 1)) > n:
        n = len(found)
    while n and len(found := detect(n)) < n:
        n = len(found)
    return found if n else []


def events_in(values, start, stop, widths, alpha, allowed, level=1, parent_sign=0):
    region = np.zeros(len(values), bool)
    region[start:stop] = True
    background, found = region, []
    for _ in range(10):
        if background.sum() < 8:
            break
        before, found = found, call(values, region, background, widths, alpha, allowed)
        left = region.copy()
        for first, last, *_ in found:
            left[first:last] = False
        if abs(left.sum() / background.sum() - 1) < 0.02 and len(found) == len(before):
            break
        background = left
    events = []
    for first, last, sign, e_value in found:
        ends = {first, last} & {start, stop} - {0, len(values)}
        is_overshoot = sign == -parent_sign and ends
        is_nested = sum(other[0] <= first and last <= other[1] for other in found) > 1
        if not (is_overshoot or is_nested or last - first == stop - start):
            events.append(Event(first, last, sign, level, e_value))
            events += events_in(values, first, last, widths, alpha, allowed, level + 1, sign)
    return events


def call(values, region, background, widths, alpha, allowed):
    """Threshold each scale, drop what is too narrow for it, and unite the rest."""
    share = background.sum() / len(values) / 2
    found = []
    for sign in (1, -1):
        lowest = np.full(len(values), np.inf)
        for width in widths:
            if alpha * width > region.sum():
                continue
            e = expected_events(values, background, width, sign) / share
            for (run,) in ndimage.find_objects(ndimage.label(region & (e <= allowed))[0]):
                if run.stop - 1 - run.start >= alpha * width:
                    # The level at which an excursion first becomes wide enough.
                    span = int(alpha * width) + 1
                    windows = np.lib.stride_tricks.sliding_window_view(e[run], span)
                    lowest[run] = np.minimum(lowest[run], windows.max(axis=1).min())
        for (run,) in ndimage.find_objects(ndimage.label(lowest <= allowed)[0]):
            found.append((run.start, run.stop, sign, lowest[run].min()))
    return found


def expected_events(values, background, width, sign):
    """At each marker, the null events that are expected to be as high: Equations 3 to 11."""
    kept, n = values[background], len(values)
    centred = kept - kept.mean(axis=0)
    lags = range((len(kept) + 1) // 2)
    covariance = [(centred * np.roll(centred, -lag, axis=0)).mean(axis=0).sum() for lag in lags]
    r = linalg.toeplitz(np.pad(covariance, (0, n - len(lags))))
    distance = np.subtract.outer(np.arange(n), np.arange(n))
    k = np.exp(-0.5 * (distance / width) ** 2) if width else np.eye(n)
    smoothed_covariance = k @ r @ k.T
    sd = np.sqrt(np.diag(smoothed_covariance))
    z = sign * (k @ (values.sum(axis=1) - kept.mean(axis=0).sum())) / sd
    rho = (np.diag(smoothed_covariance, 1) / (sd[1:] * sd[:-1]))[background[1:] & background[:-1]]
    slopes = np.sqrt((1 - np.minimum(rho, 1)) / (1 + rho))
    tested, e = special.ndtr(-z) < 0.05, np.full(n, np.inf)
    e[tested] = special.ndtr(-z[tested]) + 2 * special.owens_t(z[tested, None], slopes).sum(axis=1)
    return e
