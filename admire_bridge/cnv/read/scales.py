"""What a column of values means, and its conversion to log2 ratios."""

import numpy as np

from admire_bridge.cnv.core.copies import DEEPEST_LOSS
from admire_bridge.cnv.read.options import SCALES
from admire_bridge.numeric.arrays import how_many
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError

LARGEST_LOG_RATIO = 100

_CHOOSE = f"Say what they are with --value-scale ({', '.join(SCALES)})"
_FEWEST_TO_DOUBT = 10
_HIGHEST_TYPICAL_COPIES = 10


def settled_scale(values: Floats, weights: Floats | Ints, declared: str | None, where: str) -> str:
    """The scale that a column's name declares or its finite values prove; else an error.

    Log ratios lie around 0, and linear ratios and copies around 1 or more.
    """
    if not len(values):
        return declared or "log2"
    total = weights.sum()
    high, negative = weights[values > 0.5].sum() / total, weights[values < 0].sum() / total
    is_linear = high > 0.75 and (values < 0).mean() < 0.02
    span = f"The values in {where} run from {values.min():g} to {values.max():g}"
    if declared in ("ratio", "copies"):
        if negative <= 0.1:
            return declared
        raise InputError(f"{span}, but {SCALES[declared]} are not negative. {_CHOOSE}.")
    if declared is not None:
        if not is_linear or len(values) < _FEWEST_TO_DOUBT:
            return declared
        raise InputError(f"{span}, but {SCALES[declared]} would lie around 0. {_CHOOSE}.")
    if (values == np.round(values)).all():
        if is_linear and np.median(values) <= _HIGHEST_TYPICAL_COPIES:
            return "copies"
    elif high < 0.5 and (negative > 0 or high < 0.25):
        return "log2"
    raise InputError(
        f"{span}, which does not tell their scale. {_CHOOSE}, or choose another --value-column."
    )


def without_infinities(values: Floats, audit: Audit) -> None:
    """In log ratios, minus infinity is zero copies, and plus infinity a reference without reads."""
    if np.isinf(values).any():
        lowest, highest = np.isneginf(values), np.isposinf(values)
        values[lowest], values[highest] = DEEPEST_LOSS, np.nan
        _count_zeros(how_many(lowest), audit)
        audit.count("infinite_values", how_many(highest), "infinite values read as missing")


def as_log2(values: Floats, scale: str, baseline: Floats | float, audit: Audit) -> Floats:
    """Log2 ratios; `baseline` is the ploidy for absolute copies."""
    if scale in ("log2", "log10"):
        return values * float(np.log2(10)) if scale == "log10" else values
    with np.errstate(over="ignore"):
        ratios = values / baseline
    _count_zeros(how_many(ratios < 2**DEEPEST_LOSS), audit)
    log2: Floats = np.log2(np.clip(ratios, 2**DEEPEST_LOSS, 2.0**LARGEST_LOG_RATIO))
    return log2


def _count_zeros(n: int, audit: Audit) -> None:
    audit.count("zero_copies", n, f"values at or near zero copies read as log2 {DEEPEST_LOSS:g}")
