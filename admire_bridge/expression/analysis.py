"""The steps of differential expression: read, compute, and tabulate."""

import warnings
from copy import deepcopy
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from admire_bridge.expression import nulls, tables
from admire_bridge.expression.core import fdr, local_fdr
from admire_bridge.expression.core.permutations import Permutations, Shuffler, unique_permutations
from admire_bridge.expression.core.pooled import expected_scores, pool
from admire_bridge.expression.core.survey import LEVELS, Survey, survey
from admire_bridge.expression.findings import (
    EFFECT_SIZES,
    FACTORS,
    GENES,
    PERMUTATION_MAP,
    PERMUTATIONS,
    TwilightFindings,
)
from admire_bridge.expression.options import (
    MOST_PERMUTATIONS,
    PermutationOptions,
    SepOptions,
    TwilightOptions,
)
from admire_bridge.expression.read.columns import split_own_columns
from admire_bridge.expression.read.lists import read_p_values
from admire_bridge.expression.read.study import read_study
from admire_bridge.expression.scoring import Scored, score_genes, with_hidden_factors
from admire_bridge.expression.study import Study
from admire_bridge.numeric.arrays import in_rows
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import AdmireWarning
from admire_bridge.runtime.options import RunOptions
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.runtime.reporting import reporting
from admire_bridge.runtime.workers import workers

CURVES = {"monotone": local_fdr.monotone, "spline": local_fdr.spline}


def twilight(matrix: object, labels: object, options: dict[str, Any]) -> TwilightFindings:
    options, own_columns = split_own_columns(options)
    given, audit = TwilightOptions.given(options), Audit()
    nulls.refuse_conflicts(given)
    with workers(given) as mapper:
        study = read_study(matrix, labels, own_columns, given, audit)
        study, factors = with_hidden_factors(study, given)
        scored = score_genes(study, given, audit)
        scheme, permutations = nulls.chosen_permutations(study, scored.scorer, given, audit, mapper)
        pooled = pool(scored.scorer, permutations, scored.scores, reporting(mapper, "Permutations"))
        surveys = _surveys(study, scored, scheme, permutations, given, mapper, pooled.order_means)

        null, p = nulls.p_values(study.design, scored, pooled.p_values, len(permutations), given)
        test = tables.test_facts(study, scored, scheme, len(permutations), surveys[scheme], given)
        test["null"] = null
        test["labellings"] = min(nulls.labellings(study.design), MOST_PERMUTATIONS)
        line = float(np.quantile(surveys[scheme].departures, given.line_confidence))
        test["confidence_line"] = line
        if given.score == "moderated":
            test["chance_width"] = fdr.chance_width(p, LEVELS, surveys[scheme].p_distributions[1:])
        expected = expected_scores(scored.scores, pooled.order_means)
        genes = tables.genes(study, scored, expected, p, line)
        facts, parts = _sep(genes, test, given, mapper)
        parts[PERMUTATION_MAP] = tables.permutation_map(study, surveys)
    if given.filter or given.keep_permutations:
        parts[PERMUTATIONS] = tables.permutations(study, permutations.sample(len(permutations)))
    parts |= tables.values(study, genes["p_value"].to_numpy())
    if factors.values.size:
        parts[FACTORS] = tables.factors(study, factors)
    hidden = tables.factor_facts(factors, given.hidden)
    record = _record("twilight", given, audit) | {"test": test, "hidden": hidden, "sep": facts}
    return TwilightFindings(record, parts)


def filter_permutations(
    matrix: object, labels: object, options: dict[str, Any]
) -> TwilightFindings:
    options, own_columns = split_own_columns(options)
    given, audit = PermutationOptions.given(options), Audit()
    with workers(given) as mapper:
        study = read_study(matrix, labels, own_columns, given, audit)
        if given.hidden:
            study, _ = with_hidden_factors(study, given)
        scored = score_genes(study, given, audit)
        scheme, found = nulls.filtered_permutations(study.design, scored.scorer, given, mapper)
        surveys = _surveys(study, scored, scheme, found, given, mapper)
        parts = {PERMUTATION_MAP: tables.permutation_map(study, surveys)}
    test = tables.test_facts(study, scored, scheme, len(found), surveys[scheme], given)
    parts[PERMUTATIONS] = tables.permutations(study, found.orders)
    return TwilightFindings(_record("filter_permutations", given, audit) | {"test": test}, parts)


def sep(p: object, options: dict[str, Any]) -> TwilightFindings:
    given, audit = SepOptions.given(options), Audit()
    if isinstance(p, TwilightFindings) and GENES in p.tables:
        record, parts = deepcopy(p.record), p.tables
        genes = p.genes.loc[:, ~p.genes.columns.str.startswith("local_fdr_")]
    else:
        genes = read_p_values(p, audit)
        record, parts = _record("sep", given, audit), {}
    with workers(given) as mapper:
        record["sep"], sep_parts = _sep(genes, record.get("test", {}), given, mapper)
    return TwilightFindings(record, parts | sep_parts)


def _surveys(
    study: Study,
    scored: Scored,
    scheme: str,
    permutations: Permutations,
    given: PermutationOptions,
    mapper: Mapper,
    order_means: Floats | None = None,
) -> dict[str, Survey]:
    """By the name of the scheme. Filtered permutations are shown beside random ones."""
    surveys = {}
    if scheme == "filtered":
        unfiltered = unique_permutations(Shuffler(study.design), len(permutations), given.seed)
        surveys["random"] = survey(scored.scorer, unfiltered, mapper, None)
    return surveys | {scheme: survey(scored.scorer, permutations, mapper, order_means)}


def _sep(
    genes: pd.DataFrame, test: dict[str, Any], given: SepOptions, mapper: Mapper
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """SEP's facts and tables, for genes with a `p_value` and perhaps a `log_fold_change`.

    `test` holds the facts of our own test, and nothing for p-values from elsewhere.
    """
    tested = np.flatnonzero(genes["p_value"].notna())
    p = genes["p_value"].to_numpy()[tested]
    local = fdr.LocalModel(CURVES[given.local_fdr], test.get("chance_width", 1.0))
    mixture = fdr.fit_mixture(p, given.penalty, given.seed, reporting(mapper, "SEP"), local)
    # Our own p-values are those of all genes, so there is nothing that the user could mend.
    if mixture.caution and not test:
        warnings.warn(f"pi0 is taken as 1, since {mixture.caution}.", AdmireWarning, stacklevel=4)
    facts: dict[str, Any] = {"pi0": mixture.pi0, "penalty": mixture.penalty}
    # A few labellings cannot show how far chance can lower pi0, so the q-values do not rely on it.
    relied_on = 1.0 if test.get("null") == "theory" else local.cautious(mixture.pi0)
    facts |= {"cautious_pi0": relied_on, "caution": mixture.caution}
    columns = {"q_value": fdr.q_values(p, relied_on), "local_fdr": mixture.local_fdr}
    if given.bootstrap:
        draws = given.bootstrap, given.confidence, given.seed
        bounds = fdr.bootstrap(p, mixture, *draws, reporting(mapper, "Bootstrap"))
        for place, name in enumerate(("mean", "lower", "upper")):
            facts[f"pi0_{name}"] = float(bounds.pi0[place])
            columns[f"local_fdr_{name}"] = bounds.local_fdr[place]
    facts |= {"bootstrap": given.bootstrap, "confidence": given.confidence, "seed": given.seed}
    genes = genes.assign(**{n: in_rows(c, tested, len(genes)) for n, c in columns.items()})
    parts = {GENES: tables.in_order(genes)}
    if "log_fold_change" in genes:
        fold_changes = genes["log_fold_change"].to_numpy()[tested]
        parts[EFFECT_SIZES] = tables.effect_sizes(fold_changes, mixture.left_out)
    return facts, parts


def _record(function: str, given: RunOptions, audit: Audit) -> dict[str, Any]:
    return {"function": function, "options": given.record(), "seed": given.seed, **asdict(audit)}
