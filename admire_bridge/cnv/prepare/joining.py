"""Segments of very few markers are mostly artefacts, and are joined to a neighbour."""

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.read.measurements import Segments
from admire_bridge.runtime.audit import Audit

# A segment without a count, such as a neutral gap, keeps its value when another joins it.
_UNCOUNTED = 1e12


def joined_values(segments: Segments, most_markers: int, audit: Audit) -> NDArray[np.float64]:
    """Each segment's value once every short one has joined the neighbour nearest in value.

    Joined segments take their mean, weighted by markers. It repeats until none is short, or the
    short one is alone on its chromosome.
    """
    if not most_markers or not (segments.count <= most_markers).any():
        return segments.value
    value, follows = segments.value, segments.follows()
    count: NDArray[np.number] = np.nan_to_num(segments.count, nan=_UNCOUNTED)
    group = np.arange(len(value))
    while True:
        to_left = np.where(follows, np.abs(value - np.roll(value, 1)), np.inf)
        to_right = np.roll(to_left, -1)
        short = (count <= most_markers) & (follows | np.roll(follows, -1))
        if not short.any():
            break
        joins_left = (short & (to_left <= to_right)) | np.roll(short & (to_left > to_right), 1)
        merged = np.cumsum(~joins_left) - 1
        weight = np.maximum(count, 1e-9)
        # As a change to the first value, so that a segment that nothing joins stays exact.
        leading = value[~joins_left]
        value = leading + np.bincount(merged, (value - leading[merged]) * weight) / np.bincount(
            merged, weight
        )
        count, follows, group = np.bincount(merged, count), follows[~joins_left], merged[group]
    what = f"segments of at most {most_markers} markers joined to a neighbour"
    audit.count("joined_segments", len(group) - len(value), what)
    return value[group]
