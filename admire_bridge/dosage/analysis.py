"""The dosage test on arrays: does each gene's expression rise with its own copy number?"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from admire_bridge.dosage.options import DosageOptions
from admire_bridge.dosage.scores import DosageScorer, dosage_scorer, normal_scores, ranks
from admire_bridge.expression.core import fdr
from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.permutations import Shuffler, unique_permutations
from admire_bridge.expression.core.pooled import TIE, pool
from admire_bridge.expression.tables import in_rows
from admire_bridge.runtime.parallel import Mapper

# Ten times what SEP asks of independent genes: neighbours share copy number and regulation.
FEWEST_GENES_FOR_PI0 = 1000
MARGIN_TAIL = 0.05
STRIP_GENES = 256  # so that their copy numbers stay in the cache through a batch of orders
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
    copies: np.ndarray, expression: np.ndarray, design: Design, given: DosageOptions, mapper: Mapper
) -> Tested:
    """Both arrays are genes x patients, with NaN in the same places."""
    slopes, correlations = np.full((2, len(copies)), np.nan)
    points = np.empty((2, *copies.shape), np.float32)
    groups = [slice(start, start + STRIP_GENES) for start in range(0, len(copies), STRIP_GENES)]
    tasks = [(copies[rows], expression[rows]) for rows in groups]
    fits, strips = mapper(partial(_fit_genes, design, given.score), tasks), []
    for rows, fit in zip(groups, fits, strict=True):
        part, slopes[rows], correlations[rows], points[:, rows] = fit
        strips += [replace(strip, genes=rows.start + strip.genes) for strip in part.strips]
    scorer = DosageScorer(_design_for(given.score, design), strips)
    scores = p = q = np.empty(0)
    count, pi0, caution = 0, 1.0, None
    if len(scorer.genes):
        scores = scorer.observed()
        permutations = unique_permutations(Shuffler(design), given.permutations, given.seed)
        count, tally_of = len(permutations), partial(_Tally.of, scores - TIE * (np.abs(scores) + 1))
        pooled = pool(scorer, permutations, scores, mapper, two_sided=False, tally_of=tally_of)
        tally = pooled.tally
        p = np.maximum(pooled.p_values, tally.own_p_values)
        pi0, caution = _pi0(p, tally.pi0_margin, given.seed, mapper)
        # pi0 is low in just those null runs that are near a call: it may not make the first call.
        q = np.maximum(fdr.q_values(p, pi0), fdr.q_values(p, 1).min())
    statistics = {"slope": slopes, "correlation": correlations}
    for name, values in {"p_value": p, "q_value": q, "score": scores}.items():
        statistics[name] = in_rows(values, scorer.genes, len(copies))
    statistics["n_patients"] = (~np.isnan(copies)).sum(axis=1)
    return Tested(statistics, points, count, pi0, caution)


def _design_for(score: str, design: Design) -> Design:
    return replace(design, nuisance=ranks(design.nuisance.T).T) if score == "spearman" else design


def _fit_genes(
    design: Design, score: str, genes: tuple[np.ndarray, np.ndarray]
) -> tuple[DosageScorer, np.ndarray, np.ndarray, np.ndarray]:
    """Some genes' scorer, slopes, correlations and adjusted values."""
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
    return (
        scorer,
        in_rows(linear.observed("fc"), linear.genes, len(copies)),
        in_rows(correlated.observed("pearson"), correlated.genes, len(copies)),
        (adjusted + means).round(PLOTTED_DECIMALS),
    )


@dataclass
class _Tally:
    """What the pool cannot tell of the permuted scores."""

    reached: np.ndarray  # for each gene, the orders that reach its observed score
    falling: list[int]  # for each order, the genes without a positive score

    @classmethod
    def of(cls, cuts: np.ndarray, scores: np.ndarray) -> Self:
        return cls((scores >= cuts).sum(axis=0), (scores <= 0).sum(axis=1).tolist())

    def __iadd__(self, other: Self) -> Self:
        self.reached += other.reached
        self.falling += other.falling
        return self

    @property
    def own_p_values(self) -> np.ndarray:
        """Each gene's p-value among its own permutations; 0 if no other order reaches its score.

        A gene that is amplified in one tumour and expressed in one has a longer tail than the pool.
        """
        return np.where(self.reached > 1, self.reached / len(self.falling), 0)

    @property
    def pi0_margin(self) -> float:
        """How far too low pi0 can come out, because correlated genes rise together by chance."""
        few, usual = np.quantile(self.falling, [MARGIN_TAIL, 0.5])
        return float(1 - few / max(usual, 1))


def _pi0(p: np.ndarray, margin: float, seed: int, mapper: Mapper) -> tuple[float, str | None]:
    if len(p) < FEWEST_GENES_FOR_PI0:
        return 1.0, f"it takes {FEWEST_GENES_FOR_PI0:,} genes to estimate it"
    mixture = fdr.fit_mixture(p, None, seed, mapper)
    return min(mixture.pi0 + margin, 1.0), mixture.caution and f"no p-value is above {fdr.TOP}"
