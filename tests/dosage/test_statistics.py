"""The numeric core, against models that are fitted one gene and one order at a time."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from admire_bridge.dosage.core.analysis import analyse
from admire_bridge.dosage.core.scores import dosage_scorer, shared_design
from admire_bridge.dosage.options import DosageOptions
from admire_bridge.expression.core.permutations import Shuffler
from admire_bridge.expression.core.ranks import normal_scores, ranks


def plain(samples):
    return shared_design(np.zeros(samples, int), np.empty((samples, 0)))


def run(x, y, design=None, **options):
    given = DosageOptions(**options)
    design = design or plain(x.shape[1])
    return analyse(
        lambda some: (x[some], y[some]),
        len(x),
        design,
        given.score,
        given.permutations,
        given.seed,
        map,
    )


def left_by(others, values):
    return values - others @ np.linalg.lstsq(others, values, rcond=None)[0]


def fitted(x, y, others):
    """The slope, its t and the partial correlation."""
    x, y = left_by(others, x), left_by(others, y)
    r = x @ y / np.sqrt((x @ x) * (y @ y))
    freedom = len(x) - np.linalg.matrix_rank(others) - 1
    return x @ y / (x @ x), r * np.sqrt(freedom / (1 - r**2)), r


@pytest.fixture
def study():
    rng = np.random.default_rng(0)
    blocks, purity = np.arange(31) % 2, rng.random((31, 1))
    x, y = rng.normal(size=(2, 70, 31)) + 3 * purity.T + blocks
    return x, y, shared_design(blocks, purity), np.column_stack([blocks, 1 - blocks, purity])


@pytest.mark.parametrize("score", ["pearson", "normal", "spearman"])
def test_each_gene_gets_the_regression_on_its_own_samples(study, score):
    x, y, design, others = study
    gaps = np.random.default_rng(1).random(x.shape) < 0.03
    x[gaps] = y[gaps] = np.nan
    found = run(x, y, design, score=score, permutations=5).statistics
    for gene, has in enumerate(~gaps):
        own_x, own_y, model = x[gene, has], y[gene, has], others[has]
        slope, t, r = fitted(own_x, own_y, model)
        if score == "normal":
            quantiles = stats.rankdata(left_by(model, own_y)) / (has.sum() + 1)
            t = fitted(own_x, stats.norm.ppf(quantiles), model)[1]
        if score == "spearman":
            model = stats.rankdata(others, axis=0)[has]
            _, t, r = fitted(stats.rankdata(own_x), stats.rankdata(own_y), model)
        got = [found[name][gene] for name in ("slope", "score", "correlation")]
        assert got == pytest.approx([slope, t, r], abs=1e-5)


def test_permuted_scores_are_those_of_freedman_and_lane(study):
    x, y, design, others = study
    orders = Shuffler(design).draw(np.random.default_rng(2), 3)
    expected = [
        [
            fitted(own[order], left_by(others, values), others[order])[1]
            for own, values in zip(x, y, strict=True)
        ]
        for order in orders
    ]
    assert dosage_scorer(x, y, design)(orders) == pytest.approx(np.array(expected), abs=1e-5)


def test_a_large_study_spares_the_fit_of_permuted_covariates():
    rng = np.random.default_rng(8)
    covariates, (x, y) = rng.normal(size=(300, 10)), rng.normal(size=(2, 20, 300))
    design, others = shared_design(np.zeros(300, int), covariates), np.c_[np.ones(300), covariates]
    orders = np.array([np.arange(300), *(rng.permutation(300) for _ in range(5))])
    exact = np.array(
        [
            [fitted(a[o], left_by(others, b), others[o])[1] for a, b in zip(x, y, strict=True)]
            for o in orders
        ]
    )
    ratios = dosage_scorer(x, y, design)(orders) / exact
    assert ratios[0] == pytest.approx(1)
    assert ratios == pytest.approx(1, abs=0.04)
    assert ratios.mean() == pytest.approx(1, abs=0.003)


def test_a_gene_with_gaps_gets_each_order_of_its_own_samples_equally_often():
    x, y = np.random.default_rng(3).normal(size=(2, 1, 6))
    x[0, [1, 2]] = y[0, [1, 2]] = np.nan
    scores = dosage_scorer(x, y, plain(6))(np.array(list(itertools.permutations(range(6)))))
    own_x, own_y = x[~np.isnan(x)], y[~np.isnan(y)]
    own = [fitted(np.array(o), own_y, np.ones((4, 1)))[1] for o in itertools.permutations(own_x)]
    assert np.sort(scores[:, 0]) == pytest.approx(np.sort(own).repeat(30), abs=1e-5)


def test_p_values_are_the_upper_tail_of_the_pool_or_of_the_gene_itself():
    x, y = np.random.default_rng(4).normal(size=(2, 5, 5))
    y[0], y[1] = x[0] + 0.01 * y[0], -x[1] + 0.01 * y[1]
    orders = [list(order) for order in itertools.permutations(range(5))]
    t = np.array([[fitted(x[g, o], y[g], np.ones((5, 1)))[1] for g in range(5)] for o in orders])
    pooled = np.array([np.mean(t >= score) for score in t[0]])
    own = np.mean(t >= t[0], axis=0)
    design = plain(5)
    found = run(x, y, design, score="pearson").statistics
    assert found["p_value"] == pytest.approx([pooled[0], *np.maximum(pooled, own)[1:]])
    assert found["p_value"][0] < 1 / 120
    assert found["p_value"][1] == 1
    assert found["q_value"] == pytest.approx(stats.false_discovery_control(found["p_value"]))


@pytest.mark.parametrize("score", ["normal", "pearson"])
def test_one_amplified_tumour_with_an_outlier_is_worth_one_in_n(score):
    x, y = np.random.default_rng(5).normal(size=(2, 300, 50))
    x[0], y[0] = 0.02 * x[0], 0
    x[0, 7], y[0, 7] = 4, 9
    assert run(x, y, score=score).statistics["p_value"][0] == pytest.approx(1 / 50, rel=0.5)


def test_a_gene_without_noise_is_the_strongest():
    x, y = np.random.default_rng(9).normal(size=(2, 200, 30))
    y[:20] = 3 * x[:20]
    found = run(x, y, score="pearson", permutations=100).statistics
    assert (found["score"][:20] > 100).all()
    assert found["slope"][:20] == pytest.approx(3)


def test_constant_genes_are_left_out_and_change_nothing(study):
    x, y, design, _ = study
    x[3], y[66] = 0.1, 7
    found = run(x, y, design).statistics["p_value"]
    others = run(np.delete(x, [3, 66], 0), np.delete(y, [3, 66], 0), design).statistics["p_value"]
    assert np.flatnonzero(np.isnan(found)).tolist() == [3, 66]
    assert np.delete(found, [3, 66]) == pytest.approx(others)


def test_pi0_is_estimated_only_from_many_genes():
    x, y = np.random.default_rng(6).normal(size=(2, 2000, 40))
    y[::2] += x[::2]
    assert run(x[:900], y[:900], permutations=200).pi0 == 1
    found = run(x, y, permutations=200)
    assert found.pi0 == pytest.approx(0.57, abs=0.07)
    plain_q = stats.false_discovery_control(found.statistics["p_value"])
    assert found.statistics["q_value"] == pytest.approx(
        np.maximum(found.pi0 * plain_q, min(plain_q))
    )


def test_genes_that_rise_together_by_chance_do_not_lower_pi0_much():
    rng = np.random.default_rng(7)
    arm, factor = rng.normal(size=(2, 40))
    factor = left_by(np.column_stack([arm, np.ones(40)]), factor) + 0.2 * arm  # one-sided p of 0.1
    found = run(np.tile(arm, (1500, 1)), factor + rng.normal(size=(1500, 40)), permutations=200)
    assert np.mean(found.statistics["p_value"] > 0.5) < 0.2
    assert found.pi0 > 0.85


@given(arrays(float, (3, 7), elements=st.sampled_from([np.nan, -1.0, 0.0, 0.5, 2.0])))
def test_ranks_and_normal_scores_agree_with_scipy(rows):
    expected = np.array([stats.rankdata(row, nan_policy="omit") for row in rows])
    counts = (~np.isnan(rows)).sum(axis=1, keepdims=True)
    np.testing.assert_array_equal(ranks(rows), expected)
    np.testing.assert_allclose(normal_scores(rows), stats.norm.ppf(expected / (counts + 1)))
