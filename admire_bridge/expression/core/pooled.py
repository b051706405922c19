"""P-values and expected scores from the pool of all genes' scores under all permutations.

The pool is never stored: each batch of scores is counted against the sorted observed scores.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from admire_bridge.expression.core.counting import TIE, TailCounter
from admire_bridge.expression.core.permutations import Permutations, batch_numbers
from admire_bridge.expression.core.scores import Scorer
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.parallel import Mapper

SORTED_BATCHES = 16  # the expected scores gain nothing from more, and sorting is slow


@dataclass(frozen=True)
class Pooled:
    p_values: np.ndarray
    order_means: np.ndarray  # the mean over the permutations of the lowest score, the next, ...


def pool(
    scorer: Scorer, permutations: Permutations, observed: np.ndarray, mapper: Mapper
) -> Pooled:
    """Equation 6.2; or Equation 6.4, if `observed` holds the scores of another permutation."""
    numbers = batch_numbers(permutations)
    stride = max(len(numbers) // SORTED_BATCHES, 1)
    task = partial(_pool_batch, scorer, permutations, TailCounter(np.abs(observed)), stride)
    counts, sums, rows = np.zeros(len(observed), np.int64), np.zeros(len(observed)), 0
    for batch_counts, batch_sums, batch_rows in mapper(task, numbers):
        counts += batch_counts
        sums += batch_sums
        rows += batch_rows
    return Pooled(pooled_p_values(counts, len(permutations)), sums / rows)


def pooled_p_values(counts: NDArray[np.int64], permutations: int) -> Floats:
    """From the number of scores in the pool that reach each gene's."""
    # Each score is in the pool itself, even if rounding hid that for a nearly perfect fit.
    return np.maximum(counts, 1).astype(np.float64) / (len(counts) * permutations)


def among_others(p: Floats, observed: Floats, permutations: int) -> Floats:
    """The pooled p-values without the observed labelling's own part of the pool. They can be 0."""
    sizes = np.abs(observed)
    others = np.round(p * len(p) * permutations) - TailCounter(sizes)(sizes)
    return np.asarray(np.maximum(others, 0) / (len(p) * (permutations - 1)))


def _pool_batch(
    scorer: Scorer, permutations: Permutations, counter: TailCounter, stride: int, number: int
) -> tuple[NDArray[np.int64], Floats | float, int]:
    """The counts; and for every `stride`-th batch the sum of its sorted rows, and their number."""
    scores = scorer(permutations.batch(number))
    if number % stride:
        return counter(np.abs(scores, out=scores)), 0.0, 0
    scores.sort(axis=1)
    sums = scores.sum(axis=0)
    return counter(np.abs(scores, out=scores)), sums, len(scores)


def expected_scores(observed: np.ndarray, order_means: np.ndarray) -> np.ndarray:
    """For each gene the mean permuted score of its rank (Tusher et al., 2001). Ties share one."""
    order = np.argsort(observed, kind="stable")
    ranked = observed[order]
    tie_group = np.cumsum(np.diff(ranked, prepend=ranked[0]) > TIE * np.abs(ranked))
    expected = np.empty_like(observed)
    expected[order] = (np.bincount(tie_group, order_means) / np.bincount(tie_group))[tie_group]
    return expected
