"""P-values and expected scores from the pool of all genes' scores under all permutations.

The pool is never stored: each batch of scores is counted against the sorted observed scores.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from admire_bridge.expression.core.counting import TIE, TailCounter
from admire_bridge.expression.core.design import Floats
from admire_bridge.expression.core.permutations import Permutations, batch_numbers
from admire_bridge.expression.core.scores import Scorer
from admire_bridge.runtime.parallel import Mapper


@dataclass(frozen=True)
class Pooled:
    p_values: np.ndarray
    order_means: np.ndarray  # the mean over the permutations of the lowest score, the next, ...


def pool(
    scorer: Scorer, permutations: Permutations, observed: np.ndarray, mapper: Mapper
) -> Pooled:
    """Equation 6.2; or Equation 6.4, if `observed` holds the scores of another permutation."""
    task = partial(_pool_batch, scorer, permutations, TailCounter(np.abs(observed)))
    batches = mapper(task, batch_numbers(permutations))
    counts, sums = next(batches)
    for batch_counts, batch_sums in batches:
        counts += batch_counts
        sums += batch_sums
    return Pooled(pooled_p_values(counts, len(permutations)), sums / len(permutations))


def pooled_p_values(counts: NDArray[np.int64], permutations: int) -> Floats:
    """From the number of scores in the pool that reach each gene's."""
    # Each score is in the pool itself, even if rounding hid that for a nearly perfect fit.
    return np.maximum(counts, 1).astype(np.float64) / (len(counts) * permutations)


def _pool_batch(
    scorer: Scorer, permutations: Permutations, counter: TailCounter, number: int
) -> tuple[np.ndarray, np.ndarray]:
    scores = scorer(permutations.batch(number))
    scores.sort(axis=1)
    sums = scores.sum(axis=0)
    return counter(np.abs(scores, out=scores)), sums


def expected_scores(observed: np.ndarray, order_means: np.ndarray) -> np.ndarray:
    """For each gene the mean permuted score of its rank (Tusher et al., 2001). Ties share one."""
    order = np.argsort(observed, kind="stable")
    ranked = observed[order]
    tie_group = np.cumsum(np.diff(ranked, prepend=ranked[0]) > TIE * np.abs(ranked))
    expected = np.empty_like(observed)
    expected[order] = (np.bincount(tie_group, order_means) / np.bincount(tie_group))[tie_group]
    return expected
