"""A closer look at up to 1,000 of the permutations: the confidence line and the two maps."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from admire_bridge.expression.core import filtering
from admire_bridge.expression.core.counting import Grid
from admire_bridge.expression.core.permutations import Permutations, in_batches
from admire_bridge.expression.core.scores import Scorer
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.parallel import Mapper

SURVEYED = 1000
LEVELS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Survey:
    """A row for each permutation, the observed one first."""

    orders: np.ndarray
    ks: np.ndarray  # the distance of its p-values from uniform
    p_distributions: np.ndarray  # the share of its p-values up to each of LEVELS
    departures: np.ndarray  # how far its sorted scores get from the expected ones


def survey(
    scorer: Scorer, permutations: Permutations, mapper: Mapper, order_means: np.ndarray | None
) -> Survey:
    orders = permutations.sample(SURVEYED)
    grid = filtering.grid_for(scorer, orders)
    batches = mapper(partial(_survey_batch, scorer, grid, order_means), in_batches(orders))
    shares, departures = map(np.concatenate, zip(*batches, strict=True))
    p_values = np.append(0, filtering.pooled_distribution(shares)[::-1])
    p_distributions = np.array([np.interp(LEVELS, p_values, np.append(0, s[::-1])) for s in shares])
    return Survey(orders, filtering.ks_distances(shares), p_distributions, departures)


def _survey_batch(
    scorer: Scorer, grid: Grid, order_means: np.ndarray | None, orders: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    scores = scorer(orders)
    shares = filtering.distributions(scores, grid)
    if order_means is None:
        return shares, np.empty(0)
    scores.sort(axis=1)
    scores -= order_means
    return shares, np.abs(scores, out=scores).max(axis=1)


def plane(rows: Floats) -> Floats:
    """Classical multidimensional scaling of the Euclidean distances between rows, to 2 axes.

    Between two labellings by 0 and 1, the squared distance is the Hamming distance.
    """
    centred: Floats = rows - rows.mean(axis=0)
    if rows.shape[1] <= len(rows):
        directions: Floats = np.linalg.eigh(centred.T @ centred)[1]
        return centred @ directions[:, :-3:-1]
    spread, axes = np.linalg.eigh(centred @ centred.T)
    coordinates: Floats = axes * np.sqrt(np.maximum(spread, 0))
    return coordinates[:, :-3:-1]
