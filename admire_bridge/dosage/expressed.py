"""Which rows of a matrix are expressed at all."""

from collections.abc import Iterator

import numpy as np

from admire_bridge.expression.read.matrix import LARGEST_LOG
from admire_bridge.expression.study import Expression
from admire_bridge.numeric.types import Bools, Floats, Ints

# Of the patients. A target's gene may be deleted in most, or silent unless it is amplified.
LEAST_SHARE, LEAST_SHARE_IN_TARGET = 0.5, 0.1


def are_expressed(
    expression: Expression, rows: Ints, in_target: Bools, least_per_million: float
) -> Bools:
    """For some rows. Parts per million mean the same in counts, in TPM and in their logarithms."""
    totals = np.sum([np.nansum(chunk, axis=0) for chunk in _amounts(expression)], axis=0)
    least = least_per_million * totals / 1e6
    counts = [((c >= least).sum(axis=1), (c >= 0).sum(axis=1)) for c in _amounts(expression)]
    enough, present = np.hstack(counts)[:, rows]
    return np.asarray(enough >= np.where(in_target, LEAST_SHARE_IN_TARGET, LEAST_SHARE) * present)


def _amounts(expression: Expression) -> Iterator[Floats]:
    """The rows on a linear scale, a few at a time."""
    lowest, highest = (own.reduce(expression.values, axis=None) for own in (np.fmin, np.fmax))
    are_logs = expression.transform in (None, "as-is") and highest <= LARGEST_LOG
    for chunk in expression.raw_chunks():
        # Logarithms that start at 0 are of the amount plus 1.
        yield np.exp2(chunk) - (lowest == 0) if are_logs else chunk.clip(0)
