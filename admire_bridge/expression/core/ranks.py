"""Ranks within rows that may have gaps."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from admire_bridge.runtime.jit import kernel


def ranks(rows: np.ndarray) -> np.ndarray:
    """Each row's ranks from 1. Ties share their mean, and NaN stays.

    scipy.stats.rankdata takes two to four times as long, and half a second to import.
    """
    ranked = np.full(rows.shape, np.nan)
    # NumPy sorts much faster without NaN.
    filled = np.ascontiguousarray(np.where(np.isnan(rows), np.inf, rows))
    _rank(filled, np.argsort(filled, axis=1), ranked)
    return ranked


def normal_scores(rows: np.ndarray) -> np.ndarray:
    """Van der Waerden's scores: the normal quantile of rank / (n + 1)."""
    scores, counts = ranks(rows), (~np.isnan(rows)).sum(axis=1)
    for n in np.unique(counts).tolist():
        scores[counts == n] = _quantiles(n)[np.fmax(2 * scores[counts == n], 0).astype(np.int32)]
    return scores


@lru_cache(256)
def _quantiles(n: int) -> np.ndarray:
    """The score of each rank among n, at twice the rank, which is whole; NaN at 0."""
    return np.append(np.nan, list(map(NormalDist().inv_cdf, np.arange(1, 2 * n + 1) / (2 * n + 2))))


@kernel
def _rank(rows: np.ndarray, orders: np.ndarray, ranked: np.ndarray) -> None:
    for gene in range(len(rows)):
        row, order, first = rows[gene], orders[gene], 0
        while first < len(row) and row[order[first]] < np.inf:
            stop = first + 1
            while stop < len(row) and row[order[stop]] == row[order[first]]:
                stop += 1
            for place in range(first, stop):
                ranked[gene, order[place]] = (first + stop + 1) / 2
            first = stop
