"""The calls from -2 to 2, which genes and targets share."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.calling import CARRIER_LOG2, COPIES, Thresholds
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.profiles import GAIN, LOSS, Profiles
from admire_bridge.numeric.types import Bools, Floats

# Thresholds are rounded, so that a value exactly at one is never beyond it.
_DECIMALS = 6


def thresholds_of(cohort: Cohort, arm_values: Floats) -> Thresholds:
    plain = thresholds_of_ratios(arm_values)
    if cohort.calling is None:
        return plain
    known = np.array(cohort.calling.thresholds)
    return Thresholds(*np.where(np.isnan(known), plain, known))


def thresholds_of_ratios(arm_values: Floats) -> Thresholds:
    """Where nothing tells the copies, a change is at high level beyond any whole arm."""
    least = np.full(arm_values.shape[1], CARRIER_LOG2)
    up, down = (np.fmax.reduce(sign * arm_values, axis=0, initial=0) for sign in (GAIN, LOSS))
    return Thresholds(least, (up + least).round(_DECIMALS), least, (down + least).round(_DECIMALS))


def calls_of(levels: Floats, thresholds: Thresholds) -> NDArray[np.float32]:
    """For rows x samples: 1 for a gain and 2 for an amplification; -1 and -2 for losses."""
    steps = np.zeros(levels.shape, np.int8)
    for sign, is_beyond in ((GAIN, np.greater), (LOSS, np.less)):
        for threshold in thresholds.towards(sign):
            steps += np.int8(sign) * is_beyond(levels, sign * threshold)
    calls = steps.astype(np.float32)
    np.copyto(calls, np.nan, where=np.isnan(levels))
    return calls


def called_from_copies(cohort: Cohort) -> Bools:
    if cohort.calling is None:
        return np.zeros(len(cohort.samples), bool)
    return np.asarray(cohort.calling.source == COPIES)


def as_called(cohort: Cohort) -> Cohort:
    """With the log2 ratios that the thresholds are for: those of the copies, if they are known."""
    from_copies = called_from_copies(cohort)
    if cohort.copies is None or not from_copies.any():
        return cohort
    profiles = cohort.copies.log_ratios
    if not from_copies.all():
        runs = [(profiles if own else cohort.profiles).runs(s) for s, own in enumerate(from_copies)]
        values, stops = map(np.concatenate, zip(*runs, strict=True))
        profiles = Profiles.from_runs(values, stops, np.cumsum([0, *(len(own) for own, _ in runs)]))
    return replace(cohort, profiles=profiles)
