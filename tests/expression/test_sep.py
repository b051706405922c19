import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import admire_bridge as ab
from admire_bridge.expression.core.exclusion import exclude, signed_rank_p
from admire_bridge.expression.core.fdr import fit_mixture, q_values


def mixed(pi0, m=2000, seed=0):
    z = np.random.default_rng(seed).normal(3 * (np.arange(m) >= pi0 * m))
    return 2 * stats.norm.sf(np.abs(z))


def plain_sep(p, penalty, state):
    """The procedure with the objective computed afresh at every flip."""
    m, kept, failures, weight = len(p), np.ones(len(p), bool), 0, 0

    def ks():
        left = p[kept]
        steps = np.arange(len(left) + 1) / len(left)
        return max((steps[1:] - left).max(), (left - steps[:-1]).max())

    def objective():
        k = m - kept.sum()
        return ks() + weight * k * math.log(max(k, 1)) / m

    while failures < 2 * m:
        if failures == 0:
            weight = penalty if ks() <= 0.25 else weight
            best = objective()
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        flip = (state >> 32) * m >> 32
        kept[flip] ^= True
        if objective() < best:
            failures = 0
        else:
            kept[flip] ^= True
            failures += 1
    return kept, ks()


@pytest.mark.parametrize(("pi0", "penalty"), [(0.3, 0.01), (0.7, 0.05), (0.8, 0.001), (1, 0.02)])
def test_the_fast_search_makes_the_same_flips_as_the_plain_one(pi0, penalty):
    p = np.sort(mixed(pi0, 600))
    kept, distance = exclude(p, penalty, np.random.default_rng(5))
    state = int(np.random.default_rng(5).integers(2**64, dtype=np.uint64))
    plain_kept, plain_distance = plain_sep(p, penalty, state)
    assert_array_equal(kept, plain_kept)
    assert distance == pytest.approx(plain_distance)


@pytest.mark.parametrize("pi0", [0.3, 0.5, 0.7, 0.9, 1])
def test_a_known_pi0_is_recovered(pi0):
    estimates = [ab.sep(mixed(pi0, seed=seed)).pi0 for seed in range(3)]
    assert np.mean(estimates) == pytest.approx(pi0, abs=0.04)


def test_a_very_long_list_is_searched_in_strides(monkeypatch):
    p = mixed(0.6, 8000)
    whole = ab.sep(p, penalty=0.02).pi0
    monkeypatch.setattr("admire_bridge.expression.core.exclusion.MOST_SEARCHED", 2000)
    assert 0 < abs(ab.sep(p, penalty=0.02).pi0 - whole) < 0.01


def test_the_bootstrap_band_holds_the_estimate_and_narrows():
    small, large = (ab.sep(mixed(0.7, m), bootstrap=50, penalty=0.02) for m in (500, 5000))
    assert large.pi0_interval[0] < large.pi0 < large.pi0_interval[1]
    assert np.ptp(large.pi0_interval) < 0.6 * np.ptp(small.pi0_interval)
    genes = large.genes
    assert (
        genes["local_fdr"].between(genes["local_fdr_lower"], genes["local_fdr_upper"]).mean() > 0.9
    )


UNIFORM = np.random.default_rng(0).random(2000)


@pytest.mark.parametrize(
    "p",
    [[0.01], [0, 1], UNIFORM[:30], UNIFORM / 20, UNIFORM / 2, UNIFORM * 1e-300, np.zeros(500)],
)
def test_few_truncated_or_tiny_p_values_give_pi0_of_1(p):
    with pytest.warns(ab.AdmireWarning, match="pi0 is taken as 1"):
        result = ab.sep(p, bootstrap=3)
    assert result.pi0 == 1
    assert result.genes["local_fdr"].between(0, 1).all()


@pytest.mark.parametrize(
    "p", [np.ones(500), np.ceil(UNIFORM * 8) / 8, np.minimum(UNIFORM * 1.5, 1), UNIFORM**0.5]
)
def test_discrete_or_conservative_null_p_values_are_not_taken_for_signal(p):
    result = ab.sep(p, penalty=0.02)
    assert result.pi0 > 0.9
    assert result.genes.query("p_value > 0.3")["local_fdr"].min() > 0.8


@pytest.mark.parametrize("tiny", [0 * UNIFORM, 10 ** (-300 * UNIFORM - 8)])
def test_underflowing_p_values_beside_a_null(tiny):
    result = ab.sep(np.append(tiny, UNIFORM))
    assert result.pi0 == pytest.approx(0.5, abs=0.03)
    assert result.genes["local_fdr"][:2000].max() < 0.05
    assert result.genes["local_fdr"][2000:].mean() > 0.9


@pytest.mark.filterwarnings("ignore::admire_bridge.AdmireWarning", "error::RuntimeWarning")
@given(st.lists(st.floats(0, 1), min_size=1, max_size=40), st.sampled_from([1, 30]))
def test_any_p_values_give_a_sane_result(p, copies):
    result = ab.sep(p * copies, penalty=0.02, bootstrap=2, threads=1)
    assert 0 < result.pi0 <= 1
    rates = result.genes.drop(columns="gene")
    assert ((rates >= 0) & (rates <= 1)).all(axis=None)
    assert (rates.groupby("p_value").nunique() == 1).all(axis=None)


def test_q_values_and_the_signed_rank_test_agree_with_scipy():
    p = mixed(0.6).round(3)
    assert_allclose(q_values(p, 0.5), 0.5 * stats.false_discovery_control(p))
    d = np.random.default_rng(0).normal(0.3, size=50).round(1)
    expected = stats.wilcoxon(d, correction=True, method="approx").pvalue
    assert signed_rank_p(d) == pytest.approx(expected)


@pytest.mark.parametrize("header", ["logFC,P.Value,adj.P.Val", "log2FoldChange,pvalue,padj"])
def test_tables_of_limma_and_deseq2(header, tmp_path):
    p = np.append(mixed(0.7, 500), np.nan)
    effect = np.where(np.arange(501) >= 350, 2, 0) + UNIFORM[:501] / 2
    names = [f"g{i}" for i in range(501)]
    table = pd.DataFrame(np.column_stack([effect, p, p**0.1]), names, header.split(","))
    table.to_csv(tmp_path / "table.csv", na_rep="NA")
    for source in (table, tmp_path / "table.csv"):
        result = ab.sep(source)
        assert list(result.genes["gene"]) == names
        assert_allclose(result.genes["q_value"], ab.sep(p).genes["q_value"])
        bins = result.effect_sizes
        assert bins["differential"].sum() == pytest.approx(500 * (1 - result.pi0))
        assert bins.query("lower > 1")["differential"].sum() > 0.7 * bins["differential"].sum()


@pytest.mark.parametrize(
    ("p", "message"),
    [
        ([0.1, 1.2], "from 0 to 1"),
        ([], "no p-values"),
        ([np.nan], "all are missing"),
        (["0.1", "low"], "must hold numbers"),
        (pd.DataFrame({"padj": [0.1]}), "unadjusted"),
        (np.zeros((3, 3)), "must be a list"),
    ],
)
def test_bad_p_values(p, message):
    with pytest.raises(ab.InputError, match=message):
        ab.sep(p)


def test_a_bootstrap_can_be_added_to_a_result(run):
    first = run()
    assert ab.sep(first, bootstrap=5, penalty=0.02).genes.equals(run(bootstrap=5).genes)
    assert first.pi0_interval is None


@pytest.mark.parametrize("m", [100, 300, 1000])
def test_short_uniform_lists_are_not_taken_for_signal(m):
    fits = [fit_mixture(mixed(1, m, seed), 0.02, seed, map) for seed in range(40)]
    assert np.mean([fit.pi0 for fit in fits]) > 0.98
    assert np.mean([fit.local_fdr.min() < 0.5 for fit in fits]) <= 0.1


@pytest.mark.parametrize("m", [100, 300])
@pytest.mark.parametrize("pi0", [0.5, 0.9])
def test_short_lists_with_signal_keep_their_pi0(m, pi0):
    fits = [fit_mixture(mixed(pi0, m, seed), 0.02, seed, map) for seed in range(60)]
    assert np.mean([fit.pi0 for fit in fits if not fit.caution]) == pytest.approx(pi0, abs=0.05)


def test_a_few_strong_genes_in_a_short_list_are_still_found():
    genes = ab.sep(np.append(np.arange(1, 9) * 1e-6, UNIFORM[:292]), penalty=0.02).genes
    assert genes["local_fdr"][:8].max() < 0.1
