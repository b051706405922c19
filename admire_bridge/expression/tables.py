"""The tables of a result, from the arrays of the numeric core."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from admire_bridge.expression.core.survey import LEVELS, Survey, plane
from admire_bridge.expression.study import Study

EFFECT_BINS = 100
LEVELS_PER_BIN = 5
GENE_COLUMNS = (
    *("gene", "score", "expected", "p_value", "q_value", "local_fdr", "log_fold_change"),
    *("mean_expression", "candidate", "n_samples"),
    *("local_fdr_mean", "local_fdr_lower", "local_fdr_upper"),
)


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
        cells = study.design.variable.astype(np.int32 if study.groups else float)[orders]
    return pd.DataFrame(cells, columns=study.expression.samples)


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
