"""Scores and pooled p-values against least squares and the equations, written out plainly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import admire_bridge as ab
from admire_bridge.expression.core.counting import TailCounter
from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.permutations import Listed, Shuffler
from admire_bridge.expression.core.pooled import pool
from admire_bridge.expression.core.regression import residual_tiles
from admire_bridge.expression.core.scores import LinearScorer


def residuals(model, y):
    return y - model @ np.linalg.lstsq(model, y)[0]


def freedman_lane(y, design, order, score):
    seen = ~np.isnan(y)
    reduced = np.column_stack([np.eye(design.blocks.max() + 1)[design.blocks], design.nuisance])
    y = residuals(reduced[order][seen], residuals(reduced[seen], y[seen]))
    once = residuals(reduced, np.eye(len(order)))
    lost = 1 - np.trace(residuals(reduced[order], once)) / np.trace(once)
    blocks = design.blocks.max() + 1
    y /= np.sqrt(1 - lost * (len(order) - blocks) / (seen.sum() - len(set(design.blocks[seen]))))
    x = residuals(reduced[order][seen], design.variable[order][seen])
    slope = x @ y / (x @ x)
    freedom = seen.sum() - np.linalg.matrix_rank(reduced[seen]) - 1
    error = np.sqrt(np.sum((y - slope * x) ** 2) / freedom / (x @ x))
    correlation = x @ y / np.sqrt((x @ x) * (y @ y))
    return {"fc": slope, "t": slope / error, "pearson": correlation}[score]


@given(
    st.integers(0, 10**6),
    st.sampled_from([1, 3, 12]),
    st.integers(0, 2),
    st.sampled_from(["fc", "t", "pearson"]),
)
def test_every_design_is_least_squares_on_the_values_present(seed, blocks, covariates, score):
    rng = np.random.default_rng(seed)
    design = Design(
        np.repeat([0.0, 1], 12), np.arange(24) % blocks, rng.normal(size=(24, covariates))
    )
    values = rng.normal(5, size=(8, 24))
    for gene in range(4):
        values[2 * gene, rng.choice(24, gene + 1)] = np.nan
    scorer = LinearScorer(design, residual_tiles(np.split(values, 2), design), score)
    orders = np.vstack([np.arange(24), Shuffler(design).draw(rng, 3)])
    plain = [[freedman_lane(values[g], design, o, score) for g in scorer.genes] for o in orders]
    assert len(scorer.genes) == 8
    assert_allclose(scorer(orders), plain, rtol=1e-8, atol=1e-10)


@given(st.lists(st.integers(-20, 20), min_size=2, max_size=60), st.sampled_from([1e-9, 0.1, 1e9]))
def test_tail_counts_with_ties_signs_and_any_scale(numbers, scale):
    scores = np.array(numbers) * scale
    cuts = scores[::2]
    assert_array_equal(TailCounter(cuts)(scores), (scores >= cuts[:, np.newaxis]).sum(axis=1))


@pytest.mark.parametrize("permutation", [0, 70])
def test_equations_6_2_and_6_4(permutation):
    scores = np.random.default_rng(0).standard_cauchy((100, 50))
    rows = Listed(np.arange(100))
    pooled = pool(scores.__getitem__, rows, scores[permutation], map)
    size = np.abs(scores)
    assert_array_equal(pooled.p_values, [np.mean(size >= s) for s in size[permutation]])
    assert_allclose(pooled.order_means, np.sort(scores).mean(axis=0))


def test_gaps_constant_genes_and_ties(data, run):
    matrix = data.matrix.copy()
    matrix.iloc[0, [1, 9, 10]] = np.nan
    matrix.iloc[1] = 0.1
    matrix.iloc[2] = np.nan
    matrix.iloc[3, 8:] = np.nan
    matrix.iloc[4] = matrix.iloc[5] + 50
    matrix.iloc[6] = np.repeat([1.0, 2.0], 8)
    matrix.iloc[7, 3:13] = np.nan
    result = run(matrix, score="t")
    genes, first = result.genes, matrix.iloc[0]
    t = stats.ttest_ind(first.iloc[8:], first.iloc[:8], nan_policy="omit").statistic
    assert genes["score"][0] == pytest.approx(t)
    assert list(np.flatnonzero(genes["q_value"].isna())) == [1, 2, 3, 7]
    assert genes["p_value"][4] == genes["p_value"][5]
    assert genes["expected"][4] == genes["expected"][5]
    assert genes["p_value"].idxmin() == 6
    counts = {key: change["count"] for key, change in result.record["changes"].items()}
    assert counts == {"constant_genes": 1, "sparse_genes": 3, "incomplete_genes": 1}
    assert run(matrix, min_present=0.3).genes["p_value"].notna()[7]


def test_spearman_reports_slopes_of_the_values(data, run):
    genes = run(labels="response", score="spearman").genes
    x, y = data.samples["response"], data.matrix.iloc[0]
    assert genes["score"][0] == pytest.approx(stats.spearmanr(x, y).statistic)
    assert genes["log_fold_change"][0] == pytest.approx(stats.linregress(x, y).slope)


def test_z_with_s0_of_0_is_t(run):
    assert run(s0=0).genes.equals(run(score="t").genes)


@pytest.mark.parametrize("score", ["z", "t", "fc"])
@pytest.mark.parametrize("missing", [0, 0.05])
def test_many_covariates_do_not_narrow_the_null(score, missing, run):
    rng = np.random.default_rng(0)
    values = np.where(rng.random((3000, 30)) < missing, np.nan, rng.normal(size=(3000, 30)))
    genes = run(values, [0, 1] * 15, adjust=rng.normal(size=(30, 10)), score=score).genes
    assert (genes["p_value"] <= 0.1).mean() == pytest.approx(0.1, abs=0.017)


def test_adjusting_makes_confounded_null_genes_uniform(run):
    rng = np.random.default_rng(0)
    group = np.repeat([0, 1], 10)
    purity = rng.normal(2 * group)
    values = rng.normal(size=(3000, 20)) + np.outer(rng.normal(size=3000), purity)
    assert (run(values, group).genes["p_value"] <= 0.05).mean() > 0.3
    assert stats.kstest(run(values, group, adjust=purity).genes["p_value"], "uniform").pvalue > 0.01


@pytest.mark.parametrize("options", [{"permutations": 300}, {"filter": True, "filter_draws": 200}])
def test_the_seed_fixes_the_result_whatever_the_threads(options, run):
    matrix = ab.simulate_expression(genes=1100, samples=16).matrix
    common = {"bootstrap": 5, "penalty": None, "adjust": "response", **options}
    one, three = (run(matrix, threads=threads, **common) for threads in (1, 3))
    assert all(table.equals(three.tables[name]) for name, table in one.tables.items())
    assert not one.genes.equals(run(matrix, seed=2, **common).genes)
