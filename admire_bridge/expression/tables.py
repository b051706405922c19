"""The tables and facts of a result, from the arrays of the numeric core."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from admire_bridge.expression.core.hidden import Factors
from admire_bridge.expression.core.survey import LEVELS, Survey, plane
from admire_bridge.expression.findings import VALUE_ROWS, VALUE_SAMPLES, VALUES
from admire_bridge.expression.options import PermutationOptions
from admire_bridge.expression.scoring import Scored
from admire_bridge.expression.study import Study
from admire_bridge.numeric.arrays import in_rows
from admire_bridge.numeric.types import Floats

TIED_LEVEL = 0.05  # for all hidden factors together
MOST_VALUES = 2_000_000
EFFECT_BINS = 100
LEVELS_PER_BIN = 5
GENE_COLUMNS = (
    *("gene", "score", "expected", "p_value", "q_value", "local_fdr", "log_fold_change"),
    *("mean_expression", "candidate", "n_samples"),
    *("local_fdr_mean", "local_fdr_lower", "local_fdr_upper"),
)


def genes(study: Study, scored: Scored, expected: Floats, p: Floats, line: float) -> pd.DataFrame:
    """With several effects, `log_fold_change` is the largest, and each has a column of its own."""
    largest = np.abs(scored.effects).argmax(axis=1)
    columns = {"score": scored.scores, "expected": expected, "p_value": p}
    columns["log_fold_change"] = scored.effects[np.arange(len(largest)), largest]
    if len(names := study.question.effects) > 1:
        headings = (f"log_fold_change_{name}" for name in names)
        columns |= dict(zip(headings, scored.effects.T, strict=True))
    table = pd.DataFrame({"gene": study.expression.genes})
    table = table.assign(**{n: in_rows(c, scored.genes, len(table)) for n, c in columns.items()})
    table["n_samples"], table["mean_expression"] = study.expression.present_and_mean
    table["candidate"] = (table["score"] - table["expected"]).abs() > line
    return table


def in_order(genes: pd.DataFrame) -> pd.DataFrame:
    fixed = [name for name in GENE_COLUMNS if name in genes]
    return genes[fixed + [name for name in genes if name not in fixed]]


def test_facts(
    study: Study, scored: Scored, scheme: str, count: int, used: Survey, given: PermutationOptions
) -> dict[str, object]:
    question, variable = study.question, study.design.variable
    facts: dict[str, object] = {"variable": question.name, "samples": len(variable)}
    facts |= {"question": question.kind, "effects": list(question.effects)}
    if question.groups:
        sizes = np.bincount(variable.astype(int), minlength=len(question.groups)).tolist()
        facts |= {"groups": list(question.groups), "group_samples": sizes}
    if question.kind == "two groups":
        facts |= {"baseline": question.groups[0], "baseline_samples": sizes[0]}
        facts |= {"case": question.groups[1], "case_samples": sizes[1]}
    facts |= {"score": given.score, "s0": scored.s0, "genes": len(scored.genes)}
    facts |= {"permutations": count, "scheme": scheme}
    return facts | {"median_ks": float(np.median(used.ks[1:]))}


def labelled_samples(study: Study) -> pd.DataFrame:
    variable, groups = study.design.variable[study.units], study.question.groups
    labels = np.array(groups, object)[variable.astype(int)] if groups else variable
    return pd.DataFrame({"sample": study.expression.samples, "label": labels})


def values(study: Study, p: Floats) -> dict[str, pd.DataFrame]:
    """The log expression of the most significant genes, as many as a report can hold."""
    samples = labelled_samples(study)
    rows = np.sort(np.argsort(p, kind="stable")[: MOST_VALUES // len(samples)])
    logs = study.expression.logs(rows).astype(np.float32).ravel()
    return {
        VALUES: pd.DataFrame({"value": logs}),
        VALUE_ROWS: pd.DataFrame({"row": rows}),
        VALUE_SAMPLES: samples,
    }


def factors(study: Study, found: Factors) -> pd.DataFrame:
    """A row for each sample, so that the table can join a sample sheet."""
    columns = {f"factor_{n}": values[study.units] for n, values in enumerate(found.values.T, 1)}
    return labelled_samples(study).assign(**columns)


def factor_facts(found: Factors, adjusted: bool) -> dict[str, object]:
    return {
        "adjusted": adjusted,
        "shares": found.shares.tolist(),
        "correlations": found.correlations.tolist(),
        "p_values": found.p_values.tolist(),
        "tied": (found.p_values * len(found.p_values) <= TIED_LEVEL).tolist(),
    }


def effect_sizes(fold_changes: np.ndarray, left_out: np.ndarray) -> pd.DataFrame:
    known = np.isfinite(fold_changes)
    genes, edges = np.histogram(fold_changes[known], EFFECT_BINS)
    differential = np.histogram(fold_changes[known], edges, weights=left_out[known])[0]
    return pd.DataFrame(
        {"lower": edges[:-1], "upper": edges[1:], "genes": genes, "differential": differential}
    )


def permutations(study: Study, orders: np.ndarray) -> pd.DataFrame:
    """The labels under each order; with covariates, the column number of each label's source."""
    if study.design.nuisance.size:
        cells = orders.astype(np.int32) + 1
    else:
        cells = study.design.variable.astype(np.int32 if study.question.groups else float)[orders]
    return pd.DataFrame(cells, columns=study.samples)


def permutation_map(study: Study, surveys: Mapping[str, Survey]) -> pd.DataFrame:
    """All the sets share one map of p-value distributions, and one of labellings."""
    sets = surveys.values()
    distributions = np.concatenate([survey.p_distributions for survey in sets])
    by_p = plane(distributions)
    if by_p[:, 0] @ distributions.mean(axis=1) > 0:
        by_p[:, 0] *= -1  # as in the thesis: an excess of small p-values lies to the left
    by_label = plane(study.design.variable[np.concatenate([survey.orders for survey in sets])])
    shares = np.diff(distributions[:, ::LEVELS_PER_BIN]).T
    bins = (f"p_to_{upper:.2f}" for upper in LEVELS[LEVELS_PER_BIN::LEVELS_PER_BIN])
    return pd.DataFrame(
        {
            "set": [name for name, survey in surveys.items() for _ in survey.ks],
            "observed": np.concatenate([np.arange(len(survey.ks)) == 0 for survey in sets]),
            "ks": np.concatenate([survey.ks for survey in sets]),
            "p_map_x": by_p[:, 0],
            "p_map_y": by_p[:, 1],
            "label_map_x": by_label[:, 0],
            "label_map_y": by_label[:, 1],
            **dict(zip(bins, shares, strict=True)),
        }
    )
