"""Permutation filtering (Table 6.1): keep the permutations whose p-values are most uniform.

A permutation's p-values (Equation 6.4) are uniform as far as its absolute scores are distributed
like the pool's. So each permutation is reduced once to that distribution function, on a fine grid,
and the pool's is their mean.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from admire_bridge.expression.core.counting import Grid
from admire_bridge.expression.core.permutations import Shuffler, in_batches
from admire_bridge.expression.core.scores import Scorer
from admire_bridge.expression.core.seeds import Stream, generator
from admire_bridge.runtime.jit import kernel
from admire_bridge.runtime.parallel import Mapper

CELLS = 4096
PILOT = 8  # permutations that show the scale of the scores


def grid_for(scorer: Scorer, orders: np.ndarray) -> Grid:
    return Grid.over(np.abs(scorer(orders[:PILOT])), CELLS)


def distributions(scores: np.ndarray, grid: Grid) -> np.ndarray:
    """For each permutation, the share of its absolute scores in each cell or above."""
    shares = np.zeros((len(scores), grid.cells), np.float32)
    for row, out in zip(scores, shares, strict=True):
        _upper_shares(grid.cells_of(np.abs(row)), out)
    return shares


@kernel
def _upper_shares(cells: np.ndarray, shares: np.ndarray) -> None:
    for cell in cells:
        shares[cell] += 1
    above = 0.0
    for cell in range(len(shares) - 1, -1, -1):
        above += shares[cell]
        shares[cell] = above / len(cells)


def pooled_distribution(shares: np.ndarray) -> np.ndarray:
    """The p-value at the lower edge of each cell."""
    return np.asarray(shares.mean(axis=0, dtype=float))


def ks_distances(shares: np.ndarray) -> np.ndarray:
    """Each permutation's Kolmogorov-Smirnov distance of its p-values from uniform."""
    pooled = pooled_distribution(shares).astype(np.float32)
    distances = [np.abs(batch - pooled).max(axis=1) for batch in in_batches(shares)]
    return np.concatenate(distances, dtype=float)


def filter_rounds(
    scorer: Scorer, shuffler: Shuffler, count: int, step: int, draws: int, seed: int, mapper: Mapper
) -> Iterator[np.ndarray]:
    """After each round the observed order and the best others, the most uniform first.

    The last round has `count` orders.
    """
    if shuffler.possible <= count:  # nothing to choose: rank them all, in one round
        count = step = draws = shuffler.possible
    rng = generator(seed, Stream.FILTERING)
    grid = grid_for(scorer, shuffler.draw(rng, PILOT))
    kept, kept_shares = shuffler.observed[:0], np.empty((0, CELLS), np.float32)
    for size in [*range(step, count - 1, step), count - 1]:
        new = shuffler.distinct(rng, draws, np.concatenate([shuffler.observed, kept]))
        new_shares = mapper(partial(_scan_batch, scorer, grid), in_batches(new))
        shares = np.concatenate([kept_shares, *new_shares])
        best = np.argsort(ks_distances(shares), kind="stable")[:size]
        kept, kept_shares = np.concatenate([kept, new])[best], shares[best]
        yield np.concatenate([shuffler.observed, kept])


def _scan_batch(scorer: Scorer, grid: Grid, orders: np.ndarray) -> np.ndarray:
    return distributions(scorer(orders), grid)
