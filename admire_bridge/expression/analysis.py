"""The steps of differential expression: read, compute, and tabulate."""

import math
import warnings
from collections import deque
from copy import deepcopy
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from admire_bridge.expression import tables
from admire_bridge.expression.core import fdr
from admire_bridge.expression.core.filtering import filter_rounds
from admire_bridge.expression.core.permutations import (
    BalancedShuffler,
    Listed,
    Permutations,
    Shuffler,
    unique_permutations,
)
from admire_bridge.expression.core.pooled import expected_scores, pool
from admire_bridge.expression.core.scores import LinearScorer
from admire_bridge.expression.core.survey import survey
from admire_bridge.expression.findings import (
    EFFECT_SIZES,
    GENES,
    PERMUTATION_MAP,
    PERMUTATIONS,
    TwilightFindings,
)
from admire_bridge.expression.options import PermutationOptions, SepOptions, TwilightOptions
from admire_bridge.expression.read.columns import split_own_columns
from admire_bridge.expression.read.lists import read_p_values, read_permutations
from admire_bridge.expression.read.study import read_study
from admire_bridge.expression.study import Study
from admire_bridge.numeric.arrays import in_rows
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import AdmireWarning, InputError
from admire_bridge.runtime.options import RunOptions
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.runtime.progress import tracked
from admire_bridge.runtime.reporting import reporting
from admire_bridge.runtime.workers import workers

MOST_FILTERED = 20_000


def twilight(matrix: object, labels: object, options: dict[str, Any]) -> TwilightFindings:
    options, own_columns = split_own_columns(options)
    given, audit = TwilightOptions.given(options), Audit()
    _refuse_conflicts(given)
    with workers(given) as mapper:
        study = read_study(matrix, labels, own_columns, given, audit)
        # Spearman's scorer holds ranks, so its slopes take a pass of their own.
        slopes = _slopes(study, study.scorer("fc")) if given.score == "spearman" else None
        scorer = _scorer(study, given, audit)
        scheme, permutations = _permutations(study, scorer, given, audit, mapper)
        observed = scorer.observed()
        pooled = pool(scorer, permutations, observed, reporting(mapper, "Permutations"))
        test, parts, departures = _describe(
            study, scorer, scheme, permutations, given, mapper, pooled.order_means
        )
        if given.filter or given.keep_permutations:
            orders = permutations.sample(len(permutations))
            parts[PERMUTATIONS] = tables.permutations(study, orders)

        present, means = study.expression.present_and_mean
        genes = pd.DataFrame({"gene": study.expression.genes})
        genes["score"], genes["expected"], genes["p_value"] = (
            in_rows(values, scorer.genes, len(genes))
            for values in (observed, expected_scores(observed, pooled.order_means), pooled.p_values)
        )
        genes["log_fold_change"] = _slopes(study, scorer) if slopes is None else slopes
        genes["mean_expression"], genes["n_samples"] = means, present
        test["confidence_line"] = float(np.quantile(departures, given.line_confidence))
        genes["candidate"] = (genes["score"] - genes["expected"]).abs() > test["confidence_line"]
        facts, sep_parts = _sep(genes, given, mapper)
    record = _record("twilight", given, audit) | {"test": test, "sep": facts}
    return TwilightFindings(record, sep_parts | parts)


def filter_permutations(
    matrix: object, labels: object, options: dict[str, Any]
) -> TwilightFindings:
    options, own_columns = split_own_columns(options)
    given, audit = PermutationOptions.given(options), Audit()
    with workers(given) as mapper:
        study = read_study(matrix, labels, own_columns, given, audit)
        scorer = _scorer(study, given, audit)
        scheme, permutations = _filtered(study, scorer, given, mapper)
        test, parts, _ = _describe(study, scorer, scheme, permutations, given, mapper)
    parts[PERMUTATIONS] = tables.permutations(study, permutations.orders)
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
        record["sep"], sep_parts = _sep(genes, given, mapper)
    return TwilightFindings(record, parts | sep_parts)


def _refuse_conflicts(given: TwilightOptions) -> None:
    sources = {
        "filter": given.filter,
        "balanced": given.balanced,
        "permutation_file": given.permutation_file is not None,
    }
    if len(chosen := [name for name, on in sources.items() if on]) > 1:
        raise InputError(f"{' and '.join(chosen)} each decide on the permutations. Use one.")
    plain = given.score in ("z", "t", "fc") and not given.adjust
    if given.balanced and not (plain and (given.paired or given.block is None)):
        raise InputError(
            "Balanced permutations are for two groups or for pairs, without covariates or other "
            "blocks. Leave out balanced."
        )


def _scorer(study: Study, given: PermutationOptions, audit: Audit) -> LinearScorer:
    scorer = study.scorer(given.score)
    if not len(scorer.genes):
        raise InputError("No gene can be tested: each is constant or lacks too many values.")
    names, (present, _) = study.expression.genes, study.expression.present_and_mean
    tested = np.isin(np.arange(len(names)), scorer.genes)
    whole = present == len(study.expression.samples)
    for key, which, what in [
        ("constant_genes", whole & ~tested, "genes not tested, as they are constant"),
        ("sparse_genes", ~whole & ~tested, "genes not tested, as too few of their values vary"),
        ("incomplete_genes", ~whole & tested, "genes tested without their missing values"),
    ]:
        audit.count(key, which.sum(), what, names[which])
    return scorer.with_s0(given.s0)


def _slopes(study: Study, scorer: LinearScorer) -> np.ndarray:
    """The log fold change between the groups, or per unit of the covariate."""
    return in_rows(scorer.observed("fc"), scorer.genes, len(study.expression.genes))


def _permutations(
    study: Study, scorer: LinearScorer, given: TwilightOptions, audit: Audit, mapper: Mapper
) -> tuple[str, Permutations]:
    if (source := given.permutation_file) is not None:
        listed = source.permutations if isinstance(source, TwilightFindings) else source
        return "given", Listed(read_permutations(listed, study, audit))
    if given.filter:
        return _filtered(study, scorer, given, mapper)
    shuffler = (BalancedShuffler if given.balanced else Shuffler)(study.design)
    scheme = "complete" if shuffler.possible <= given.permutations else "random"
    permutations = unique_permutations(shuffler, given.permutations, given.seed)
    return "balanced" if given.balanced else scheme, permutations


def _filtered(
    study: Study, scorer: LinearScorer, given: PermutationOptions, mapper: Mapper
) -> tuple[str, Listed]:
    shuffler = Shuffler(study.design)
    if min(given.permutations, shuffler.possible) > MOST_FILTERED:
        raise InputError(f"Filtering keeps at most {MOST_FILTERED:,} permutations. Ask for fewer.")
    if given.filter_draws < given.filter_step:
        raise InputError("filter_draws must be at least filter_step.")
    if too_few := shuffler.possible <= given.permutations:
        _warn(
            f"There are only {shuffler.possible:,} permutations, so none was filtered out: all are "
            "used, ranked by how uniform their p-values are. To filter, ask for fewer."
        )
    sizes = given.permutations, given.filter_step, given.filter_draws
    rounds = filter_rounds(scorer, shuffler, *sizes, given.seed, mapper)
    total = 1 if too_few else math.ceil((given.permutations - 1) / given.filter_step)
    (orders,) = deque(tracked(rounds, "Filtering", total), maxlen=1)
    return "complete" if too_few else "filtered", Listed(orders)


def _describe(
    study: Study,
    scorer: LinearScorer,
    scheme: str,
    permutations: Permutations,
    given: PermutationOptions,
    mapper: Mapper,
    order_means: np.ndarray | None = None,
) -> tuple[dict[str, Any], dict[str, pd.DataFrame], np.ndarray]:
    """The facts of the test, its map, and the permutations' departures from `order_means`."""
    surveys = {}
    if scheme == "filtered":
        unfiltered = unique_permutations(Shuffler(study.design), len(permutations), given.seed)
        surveys["random"] = survey(scorer, unfiltered, mapper, None)
    used = surveys[scheme] = survey(scorer, permutations, mapper, order_means)
    samples = len(study.expression.samples)
    test: dict[str, Any] = {"variable": study.variable_name, "samples": samples}
    if study.groups:
        cases = int(study.design.variable.sum())
        test |= {"baseline": study.groups[0], "baseline_samples": samples - cases}
        test |= {"case": study.groups[1], "case_samples": cases}
    test |= {"score": given.score, "s0": scorer.s0, "genes": len(scorer.genes)}
    test |= {"permutations": len(permutations), "scheme": scheme}
    test["median_ks"] = float(np.median(used.ks[1:]))
    return test, {PERMUTATION_MAP: tables.permutation_map(study, surveys)}, used.departures


def _sep(
    genes: pd.DataFrame, given: SepOptions, mapper: Mapper
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """SEP's facts and tables, for genes with a `p_value` and perhaps a `log_fold_change`."""
    tested = np.flatnonzero(genes["p_value"].notna())
    p = genes["p_value"].to_numpy()[tested]
    mixture = fdr.fit_mixture(p, given.penalty, given.seed, reporting(mapper, "SEP"))
    if mixture.caution:
        _warn(f"pi0 is taken as 1, since {mixture.caution}.")
    facts: dict[str, Any] = {"pi0": mixture.pi0, "penalty": mixture.penalty}
    facts["caution"] = mixture.caution
    columns = {"q_value": fdr.q_values(p, mixture.pi0), "local_fdr": mixture.local_fdr}
    if given.bootstrap:
        shown = reporting(mapper, "Bootstrap")
        bounds = fdr.bootstrap(p, mixture, given.bootstrap, given.confidence, given.seed, shown)
        for place, name in enumerate(("mean", "lower", "upper")):
            facts[f"pi0_{name}"] = float(bounds.pi0[place])
            columns[f"local_fdr_{name}"] = bounds.local_fdr[place]
    facts |= {"bootstrap": given.bootstrap, "confidence": given.confidence, "seed": given.seed}
    genes = genes.assign(**{n: in_rows(c, tested, len(genes)) for n, c in columns.items()})
    parts = {GENES: genes[[name for name in tables.GENE_COLUMNS if name in genes]]}
    if "log_fold_change" in genes:
        fold_changes = genes["log_fold_change"].to_numpy()[tested]
        parts[EFFECT_SIZES] = tables.effect_sizes(fold_changes, mixture.left_out)
    return facts, parts


def _record(function: str, given: RunOptions, audit: Audit) -> dict[str, Any]:
    return {"function": function, "options": given.record(), "seed": given.seed, **asdict(audit)}


def _warn(message: str) -> None:
    warnings.warn(message, AdmireWarning, stacklevel=5)
