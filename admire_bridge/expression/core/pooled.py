"""P-values and expected scores from the pool of all genes' scores under all permutations.

The pool is never stored: each batch of scores is counted against the sorted observed scores.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from admire_bridge.expression.core.permutations import Permutations, batch_numbers
from admire_bridge.expression.core.scores import Scorer
from admire_bridge.runtime.jit import kernel
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.runtime.progress import tracked

# Scores this close, relative to their size, differ only by rounding and count as ties.
TIE = 1e-11
CELLS_PER_CUT = 8


@dataclass(frozen=True)
class Grid:
    """Cells over all scores from `low` up, about equally full whatever their scale and tails."""

    low: float
    scale: float
    cells: int

    @classmethod
    def over(cls, scores: np.ndarray, cells: int, low: float = 0.0) -> Self:
        above = scores[scores > low] - low
        return cls(float(low), float(np.median(above)) if len(above) else 1.0, cells)

    def cells_of(self, scores: np.ndarray) -> np.ndarray:
        cells = np.empty(scores.shape, np.uint32)
        _locate(scores.ravel(), self.low, self.scale, self.cells, cells.ravel())
        return cells


@kernel
def _locate(scores: np.ndarray, low: float, scale: float, cells: int, out: np.ndarray) -> None:
    for i in range(len(scores)):
        # Every step is monotone, also after rounding, so a larger score never gets a lower cell.
        out[i] = np.int32((cells - 1) * (1 - scale / (max(scores[i] - low, 0.0) + scale)))


class TailCounter:
    """Counts the scores that are at least as large as each of some given ones."""

    def __init__(self, given: np.ndarray) -> None:
        cuts = given - TIE * (np.abs(given) + 0.1 * np.median(np.abs(given)))
        distinct, self._cut_of = np.unique(cuts, return_inverse=True)
        self._grid = Grid.over(distinct, CELLS_PER_CUT * len(distinct), distinct[0])
        cells = self._grid.cells_of(distinct)
        self._cuts_before = np.searchsorted(cells, np.arange(self._grid.cells)).astype(np.uint32)
        self._cuts = np.append(distinct, np.inf)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        passed = np.zeros(len(self._cuts), np.int64)
        _tally(
            scores.ravel(),
            self._grid.cells_of(scores).ravel(),
            self._cuts_before,
            self._cuts,
            passed,
        )
        return np.cumsum(passed[:0:-1])[::-1][self._cut_of]


@kernel
def _tally(
    scores: np.ndarray,
    cells: np.ndarray,
    cuts_before: np.ndarray,
    cuts: np.ndarray,
    passed: np.ndarray,
) -> None:
    """Count in passed[k] the scores that reach exactly k cuts."""
    for i in range(len(scores)):
        k = np.uint64(cuts_before[cells[i]])
        k += np.uint64(cuts[k] <= scores[i])  # most cells hold one cut at most: spare the branch
        while cuts[k] <= scores[i]:
            k += np.uint64(1)
        passed[k] += 1


@dataclass(frozen=True)
class Pooled:
    p_values: np.ndarray
    order_means: np.ndarray  # the mean over the permutations of the lowest score, the next, ...
    tally: Any  # the sum over the batches of what `tally_of` made of their scores


def pool(
    scorer: Scorer,
    permutations: Permutations,
    observed: np.ndarray,
    mapper: Mapper,
    two_sided: bool = True,
    tally_of: Callable[[np.ndarray], Any] = len,
) -> Pooled:
    """Equation 6.2; or Equation 6.4, if `observed` holds the scores of another permutation."""
    counter = TailCounter(np.abs(observed) if two_sided else observed)
    numbers = batch_numbers(permutations)
    task = partial(_pool_batch, scorer, permutations, counter, two_sided, tally_of)
    batches = tracked(mapper(task, numbers), "Permutations", len(numbers))
    counts, sums, tally = next(batches)
    for batch_counts, batch_sums, batch_tally in batches:
        counts += batch_counts
        sums += batch_sums
        tally += batch_tally
    # Each score is in the pool itself, even if rounding hid that for a nearly perfect fit.
    p_values = np.maximum(counts, 1) / (len(observed) * len(permutations))
    return Pooled(p_values, sums / len(permutations), tally)


def _pool_batch(
    scorer: Scorer,
    permutations: Permutations,
    counter: TailCounter,
    two_sided: bool,
    tally_of: Callable[[np.ndarray], Any],
    number: int,
) -> tuple[np.ndarray, np.ndarray, Any]:
    scores = scorer(permutations.batch(number))
    tally = tally_of(scores)
    scores.sort(axis=1)
    sums = scores.sum(axis=0)
    return counter(np.abs(scores, out=scores) if two_sided else scores), sums, tally


def expected_scores(observed: np.ndarray, order_means: np.ndarray) -> np.ndarray:
    """For each gene the mean permuted score of its rank (Tusher et al., 2001). Ties share one."""
    order = np.argsort(observed, kind="stable")
    ranked = observed[order]
    tie_group = np.cumsum(np.diff(ranked, prepend=ranked[0]) > TIE * np.abs(ranked))
    expected = np.empty_like(observed)
    expected[order] = (np.bincount(tie_group, order_means) / np.bincount(tie_group))[tie_group]
    return expected
