"""Counting millions of permuted scores against the observed ones, without sorting them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from admire_bridge.runtime.jit import kernel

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
