"""From a study to the scores of its genes, with a count of those that cannot be tested."""

from dataclasses import dataclass

import numpy as np

from admire_bridge.expression.core.hidden import Factors, hidden_factors
from admire_bridge.expression.core.moderated import Sequencing, fit_weighting, moderated_test
from admire_bridge.expression.core.scores import Scorer
from admire_bridge.expression.options import PermutationOptions
from admire_bridge.expression.study import Study
from admire_bridge.numeric.arrays import in_rows
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError

LEAST_FREEDOM_LEFT = 2


@dataclass(frozen=True)
class Scored:
    """The genes that can be tested, in the order of `genes`."""

    genes: Ints
    scorer: Scorer
    scores: Floats
    effects: Floats  # genes x tested regressors
    s0: float = 0.0
    theoretical_p: Floats | None = None


def with_hidden_factors(study: Study, given: PermutationOptions) -> tuple[Study, Factors]:
    """The factors are always looked for, and adjusted for on request."""
    most = study.design.degrees_of_freedom - LEAST_FREEDOM_LEFT
    if given.hidden_factors is not None and given.hidden_factors > most:
        raise InputError(
            f"These samples allow {max(most, 0)} hidden factors, not {given.hidden_factors}."
        )
    factors = hidden_factors(study.pilot, study.design, given.hidden_factors)
    if given.hidden:
        study = study.adjusted_for(factors.values)
        if study.design.confounded:
            raise InputError(
                f"The hidden factors determine {study.question.name}, so nothing is left to test. "
                "Ask for fewer with hidden_factors, or leave out hidden."
            )
    return study, factors


def score_genes(study: Study, given: PermutationOptions, audit: Audit) -> Scored:
    scored = _moderated(study) if given.score == "moderated" else _as_twilight(study, given)
    names, (present, _) = study.expression.genes, study.expression.present_and_mean
    tested = np.isin(np.arange(len(names)), scored.genes)
    whole, few_reads = present == len(study.expression.samples), study.too_few_reads
    failed = ~tested & ~few_reads
    for key, which, what in [
        ("low_count_genes", few_reads, "genes not tested, as they have too few reads"),
        ("constant_genes", whole & failed, "genes not tested, as they are constant"),
        ("sparse_genes", ~whole & failed, "genes not tested, as too few of their values vary"),
        ("incomplete_genes", ~whole & tested, "genes tested without their missing values"),
    ]:
        audit.count(key, which.sum(), what, names[which])
    return scored


def _moderated(study: Study) -> Scored:
    sequencing = None
    if study.expression.transform == "log-cpm":
        depths = study.expression.depths
        noise = study.by_unit(depths.mean() / depths[np.newaxis])[0] / np.bincount(study.units)
        sequencing = Sequencing(depths, noise)
    weighting = fit_weighting(study.pilot, study.design, sequencing)
    test = moderated_test(study.chunks(), study.design, weighting)
    _refuse_no_genes(test.genes)
    return Scored(test.genes, test, test.scores, test.effects, theoretical_p=test.p_values)


def _as_twilight(study: Study, given: PermutationOptions) -> Scored:
    # Spearman's scorer holds ranks, so its slopes take a pass of their own.
    linear = study.scorer("fc" if given.score == "spearman" else given.score)
    _refuse_no_genes(linear.genes)
    slopes = in_rows(linear.observed("fc"), linear.genes, len(study.expression.genes))
    scorer = study.scorer("spearman") if given.score == "spearman" else linear.with_s0(given.s0)
    _refuse_no_genes(scorer.genes)
    effects = slopes[scorer.genes, np.newaxis]
    return Scored(scorer.genes, scorer, scorer.observed(), effects, scorer.s0)


def _refuse_no_genes(genes: Ints) -> None:
    if not len(genes):
        raise InputError(
            "No gene can be tested: each is constant, lacks too many values or has too few reads."
        )
