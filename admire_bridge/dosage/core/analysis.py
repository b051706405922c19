"""The dosage test on arrays: does each gene's expression rise with its own copy number?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from admire_bridge.dosage.core.scores import DosageScorer, dosage_scorer
from admire_bridge.expression.core import fdr
from admire_bridge.expression.core.counting import TIE, TailCounter
from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.permutations import (
    Permutations,
    Shuffler,
    batch_numbers,
    unique_permutations,
)
from admire_bridge.expression.core.pooled import pooled_p_values
from admire_bridge.expression.core.ranks import normal_scores, ranks
from admire_bridge.numeric.arrays import in_rows
from admire_bridge.runtime.parallel import Mapper

# Ten times what SEP asks of independent genes: neighbours share copy number and regulation.
FEWEST_GENES_FOR_PI0 = 1000
MARGIN_TAIL = 0.05
STRIP_GENES = 256  # so that their copy numbers stay in the cache through a batch of orders
STRIPS_AT_ONCE = 4
PLOTTED_DECIMALS = 3


@dataclass(frozen=True)
class Tested:
    """Arrays have a row for each gene, with NaN for one that could not be tested."""

    statistics: dict[str, np.ndarray]
    points: np.ndarray  # (copies, expression) x genes x patients: adjusted, around the gene's mean
    permutations: int
    pi0: float
    caution: str | None  # why pi0 was not estimated, but set to 1


def analyse(
    read: Callable[[slice], tuple[np.ndarray, np.ndarray]],
    n_genes: int,
    design: Design,
    score: str,
    count: int,
    seed: int,
    mapper: Mapper,
) -> Tested:
    """`read` gives some genes' copies and expression by patient, with NaN in the same places."""
    lines, counts = np.full((3, n_genes), np.nan), np.zeros(n_genes, np.int64)
    points = np.empty((2, n_genes, len(design.blocks)), np.float32)
    groups = [slice(start, start + STRIP_GENES) for start in range(0, n_genes, STRIP_GENES)]
    strips = []
    for first in range(0, len(groups), STRIPS_AT_ONCE):
        some = groups[first : first + STRIPS_AT_ONCE]
        tasks = list(map(read, some))
        fits = mapper(partial(_fit_genes, design, score), tasks)
        for rows, (copies, _), fit in zip(some, tasks, fits, strict=True):
            part, lines[:, rows], points[:, rows] = fit
            counts[rows] = (~np.isnan(copies)).sum(axis=1)
            strips += [replace(strip, genes=rows.start + strip.genes) for strip in part.strips]
    scorer = DosageScorer(_design_for(score, design), strips)
    scores = p = q = np.empty(0)
    used, pi0, caution = 0, 1.0, None
    if len(scorer.genes):
        scores = scorer.observed()
        permutations = unique_permutations(Shuffler(design), count, seed)
        used = len(permutations)
        p, margin = _p_values(scorer, permutations, scores, mapper)
        pi0, caution = _pi0(p, margin, seed, mapper)
        # pi0 comes out low in just those null studies that are close to a false finding. So it
        # adds findings only once Benjamini-Hochberg has made one.
        q = np.maximum(fdr.q_values(p, pi0), fdr.q_values(p, 1).min())
    statistics = dict(zip(("slope", "slope_error", "correlation"), lines, strict=True))
    for name, values in {"p_value": p, "q_value": q, "score": scores}.items():
        statistics[name] = in_rows(values, scorer.genes, n_genes)
    statistics["n_patients"] = counts
    return Tested(statistics, points, used, pi0, caution)


def _design_for(score: str, design: Design) -> Design:
    return replace(design, nuisance=ranks(design.nuisance.T).T) if score == "spearman" else design


def _fit_genes(
    design: Design, score: str, genes: tuple[np.ndarray, np.ndarray]
) -> tuple[DosageScorer, np.ndarray, np.ndarray]:
    """Some genes' scorer; their slopes, errors and correlations; and their adjusted values."""
    copies, expression = genes
    scorer = linear = dosage_scorer(copies, expression, design)
    adjusted = linear.residuals(copies.shape)
    values = np.where(np.isnan(adjusted), np.nan, [copies, expression])
    if score == "normal":
        # Ranking after the adjustment keeps a covariate's effect linear, so all of it goes.
        scorer = dosage_scorer(adjusted[0], normal_scores(adjusted[1]), design)
    elif score == "spearman":
        scorer = dosage_scorer(ranks(values[0]), ranks(values[1]), _design_for(score, design))
    correlated = scorer if score == "spearman" else linear
    counts = np.maximum((~np.isnan(values[0])).sum(axis=1, keepdims=True), 1)
    means = np.nansum(values, axis=2, keepdims=True) / counts
    slopes, t = (in_rows(linear.observed(own), linear.genes, len(copies)) for own in ("fc", "t"))
    errors = slopes / np.where(t == 0, np.nan, t)
    correlations = in_rows(correlated.observed("pearson"), correlated.genes, len(copies))
    lines = np.array([slopes, errors, correlations])
    return scorer, lines, (adjusted + means).round(PLOTTED_DECIMALS)


def _p_values(
    scorer: DosageScorer, permutations: Permutations, scores: np.ndarray, mapper: Mapper
) -> tuple[np.ndarray, float]:
    """The p-values, and how far too low pi0 can come out as correlated genes rise together.

    A gene that is amplified in one tumour and expressed in one has a longer tail than the pool.
    So its p-value is at least that among its own permutations, if another reaches its score.
    """
    task = partial(_count_batch, scorer, permutations, scores, TailCounter(scores))
    in_pool, in_own = np.zeros((2, len(scores)), np.int64)
    falling: list[int] = []
    for pooled, own, not_positive in mapper(task, batch_numbers(permutations)):
        in_pool += pooled
        in_own += own
        falling.extend(not_positive)
    own_p = np.where(in_own > 1, in_own / len(permutations), 0)
    few, usual = np.quantile(falling, [MARGIN_TAIL, 0.5])
    p = np.maximum(pooled_p_values(in_pool, len(permutations)), own_p)
    return p, float(1 - few / max(usual, 1))


def _count_batch(
    scorer: DosageScorer,
    permutations: Permutations,
    observed: np.ndarray,
    counter: TailCounter,
    number: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The scores that reach each gene's, of all genes and of itself; each order's falling genes."""
    scores = scorer(permutations.batch(number))
    own = (scores >= observed - TIE * (np.abs(observed) + 1)).sum(axis=0)
    return counter(scores), own, (scores <= 0).sum(axis=1)


def _pi0(p: np.ndarray, margin: float, seed: int, mapper: Mapper) -> tuple[float, str | None]:
    if len(p) < FEWEST_GENES_FOR_PI0:
        return 1.0, f"it takes {FEWEST_GENES_FOR_PI0:,} genes to estimate it"
    mixture = fdr.fit_mixture(p, None, seed, mapper)
    return min(mixture.pi0 + margin, 1.0), mixture.caution and f"no p-value is above {fdr.TOP}"
