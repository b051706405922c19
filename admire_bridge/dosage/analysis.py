"""The dosage test on arrays: does each gene's expression rise with its own copy number?"""

from dataclasses import dataclass, replace
from threading import Lock

import numpy as np

from admire_bridge.dosage.options import DosageOptions
from admire_bridge.dosage.scores import DosageScorer, dosage_scorer, normal_scores, ranks, residuals
from admire_bridge.expression import fdr
from admire_bridge.expression.design import Design
from admire_bridge.expression.permutations import Shuffler, unique_permutations
from admire_bridge.expression.pooled import TIE, pool
from admire_bridge.expression.scores import Scorer
from admire_bridge.expression.tables import in_rows
from admire_bridge.parallel import Mapper

# Ten times what SEP asks of independent genes: neighbours share copy number and regulation.
FEWEST_GENES_FOR_PI0 = 1000


@dataclass(frozen=True)
class Tested:
    """Arrays have a row for each gene, with NaN for one that could not be tested."""

    statistics: dict[str, np.ndarray]
    copies: np.ndarray  # genes x patients, adjusted, around each gene's own mean
    expression: np.ndarray
    permutations: int
    pi0: float
    caution: str | None  # why pi0 was not estimated, but set to 1


def analyse(
    copies: np.ndarray, expression: np.ndarray, design: Design, given: DosageOptions, mapper: Mapper
) -> Tested:
    """Both arrays are genes x patients, with NaN in the same places."""
    linear = dosage_scorer(copies, expression, design)
    x, y = (residuals(linear, side, copies.shape) for side in ("copies", "expression"))
    scorer = linear
    if given.score == "normal":
        # Ranking after the adjustment keeps a covariate's effect linear, so all of it goes.
        scorer = dosage_scorer(x, normal_scores(y), design)
    elif given.score == "spearman":
        ranked_design = replace(design, nuisance=ranks(design.nuisance.T).T)
        copies_in_test = np.where(np.isnan(x), np.nan, copies)
        expression_in_test = np.where(np.isnan(x), np.nan, expression)
        scorer = dosage_scorer(ranks(copies_in_test), ranks(expression_in_test), ranked_design)

    scores = p = q = np.empty(0)
    count, pi0, caution = 0, 1.0, None
    if len(scorer.genes):
        scores = scorer.observed()
        p, count = _p_values(scorer, scores, given, mapper)
        pi0, caution = _pi0(p, given.seed, mapper)
        q = fdr.q_values(p, pi0)
    correlated = scorer if given.score == "spearman" else linear
    statistics = {
        "slope": in_rows(linear.observed("fc"), linear.genes, len(x)),
        "correlation": in_rows(correlated.observed("pearson"), correlated.genes, len(x)),
        "p_value": in_rows(p, scorer.genes, len(x)),
        "q_value": in_rows(q, scorer.genes, len(x)),
        "score": in_rows(scores, scorer.genes, len(x)),
        "n_patients": (~np.isnan(copies)).sum(axis=1),
    }
    for adjusted, values in ((x, copies), (y, expression)):
        adjusted += (np.nansum(values, axis=1) / np.maximum(statistics["n_patients"], 1))[:, None]
    return Tested(statistics, x, y, count, pi0, caution)


class _OwnTally:
    """A scorer that also counts, for each gene, the orders that reach its own observed score."""

    def __init__(self, scorer: Scorer, observed: np.ndarray) -> None:
        self._scorer, self._lock = scorer, Lock()
        self._cuts = observed - TIE * (np.abs(observed) + 1)
        self.reached = np.zeros(len(observed), np.int64)

    def __call__(self, orders: np.ndarray) -> np.ndarray:
        scores = self._scorer(orders)
        with self._lock:
            self.reached += (scores >= self._cuts).sum(axis=0)
        return scores


def _p_values(
    scorer: DosageScorer, observed: np.ndarray, given: DosageOptions, mapper: Mapper
) -> tuple[np.ndarray, int]:
    """One-sided pooled p-values, and the number of permutations behind them.

    A gene that is amplified in one tumour and expressed in one has a longer tail than the pool.
    So where other orders reach a gene's score, its p-value is at least its own permutation p-value.
    """
    permutations = unique_permutations(Shuffler(scorer.design), given.permutations, given.seed)
    tally = _OwnTally(scorer, observed)
    pooled = pool(tally, permutations, observed, mapper, two_sided=False).p_values
    own = np.where(tally.reached > 1, tally.reached / len(permutations), 0)
    return np.maximum(pooled, own), len(permutations)


def _pi0(p: np.ndarray, seed: int, mapper: Mapper) -> tuple[float, str | None]:
    if len(p) < FEWEST_GENES_FOR_PI0:
        return 1.0, f"it takes {FEWEST_GENES_FOR_PI0:,} genes to estimate it"
    mixture = fdr.fit_mixture(p, None, seed, mapper)
    return mixture.pi0, mixture.caution and f"no p-value is above {fdr.TOP}"
