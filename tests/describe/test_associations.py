"""The tests that account for each tumour's burden, against their definitions and known truth."""

import itertools

import numpy as np
import pytest
from cohorts import Toy
from scipy.optimize import minimize
from scipy.stats import chi2

from admire_bridge.cnv.core.associations.burden import Burden
from admire_bridge.cnv.core.associations.logistic import design_of, effect_of
from admire_bridge.cnv.core.associations.pairs import _two_sided, excess_of_pairs


def test_the_fit_is_firths():
    rng = np.random.default_rng(0)
    covariate, variable = rng.normal(size=(2, 30))
    carries = np.array([rng.random(30) < 0.3, variable > 0.5])
    measured = np.arange(30) != np.array([[4], [-1]])
    effects, p = effect_of(variable, design_of(covariate[:, None]), carries & measured, measured)
    for locus, seen in enumerate(measured):
        x, y = np.column_stack((np.ones(30), covariate, variable))[seen], carries[locus, seen]

        def loss(beta, x=x, y=y):
            chance = 1 / (1 + np.exp(-x @ beta))
            penalty = np.linalg.slogdet(x.T * (chance * (1 - chance)) @ x)[1] / 2
            return -np.log(np.where(y, chance, 1 - chance)).sum() - penalty

        free, null = minimize(loss, np.zeros(3)), minimize(lambda b: loss([*b, 0]), np.zeros(2))
        assert effects[locus] == pytest.approx(free.x[2], rel=1e-2)
        assert p[locus] == pytest.approx(chi2.sf(2 * (null.fun - free.fun), 1), rel=1e-3)


def test_a_locus_without_carriers_tells_nothing():
    carries = np.zeros((1, 30), bool)
    effects, p = effect_of(1.0 * (np.arange(30) < 2), np.ones((30, 1)), carries, ~carries)
    assert np.isnan(effects[0])
    assert p[0] == 1


def test_the_saddlepoint_follows_the_exact_tail():
    chances = np.linspace(0.02, 0.3, 12)
    outcomes = np.array(list(itertools.product([0, 1], repeat=12)))
    masses = np.where(outcomes, chances, 1 - chances).prod(axis=1)
    for count in (5, 8, 11):
        score, log_odds = np.array([count - chances.sum()]), np.log(chances / (1 - chances))
        exact = 2 * masses[outcomes.sum(axis=1) >= count].sum()
        (p,) = _two_sided(score, np.ones((1, 12)), log_odds[None], chances[None])
        assert 0.9 < p / exact < 2


@pytest.fixture(scope="module")
def unstable():
    """Whole chromosomes that change independently, four times as often in the first group."""
    rng = np.random.default_rng(0)
    is_first = np.arange(400) < 200
    changed = rng.random((20, 400)) < np.where(is_first, 0.4, 0.1)
    gained = changed & (rng.random((20, 400)) < 0.5)
    lost = changed & ~gained
    burden = Burden(np.full((20, 400), 100), 100 * gained, 100 * lost, np.zeros((20, 400)))
    return np.vstack((gained, lost)), burden, 1.0 * is_first


def test_groups_that_differ_only_in_burden_do_not_differ(unstable):
    carries, burden, group = unstable
    design, measured = design_of(burden.covariates()), np.ones_like(carries)
    assert (effect_of(group, design[:, :1], carries, measured)[1] < 0.05).mean() > 0.9
    assert (effect_of(group, design, carries, measured)[1] < 0.05).mean() < 0.13


def test_burden_alone_pairs_no_loci(unstable):
    carries, burden, _ = unstable
    chromosomes = np.tile(np.arange(20), 2)
    excess, p = excess_of_pairs(carries, np.ones_like(carries), chromosomes, burden)
    pairs = chromosomes[:, None] != chromosomes
    assert 0.005 < (p[pairs] < 0.05).mean() < 0.05
    assert abs(excess[pairs].mean()) < 0.3


def test_targets_that_go_together_and_apart(analysed):
    toy = Toy(120).add(1, 20, 21, 1, range(40)).add(2, 50, 51, -1, range(5, 45))
    toy.add(3, 70, 71, 1, range(45, 110)).add(3, 20, 21, -1, range(0, 120, 3))
    result = analysed(toy.segments(), resamples=0, fdr=0.01)
    names = result.to_frame("targets").set_index("target")
    names = names["chrom"] + names["direction"]
    pairs = result.cooccurrence
    pairs.index = map(" ".join, np.sort([names[pairs[n]] for n in ("target", "other_target")], 0).T)
    assert "3gain 3loss" not in pairs.index
    assert pairs.loc[pairs["q_value"] < 0.01, "relation"].to_dict() == {
        "1gain 2loss": "together",
        "1gain 3gain": "exclusive",
        "2loss 3gain": "exclusive",
    }
    both = pairs.loc["1gain 2loss"]
    assert (
        both["n_both"]
        == (result.target_calls.loc[both[["target", "other_target"]]] > 0).all().sum()
    )


def test_arm_calls_and_aneuploidy(result, toy):
    medians = np.median(toy.values[toy.at(3, 40, 100)], axis=0)
    calls = result.arm_calls[toy.samples]
    assert calls.loc["3q"].tolist() == ((medians > 0.1005) * 1 - (medians < -0.1005)).tolist()
    assert result.samples["aneuploidy"].tolist() == calls.abs().sum().tolist()
