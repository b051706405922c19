"""The default test: its equations written out plainly, and the designs that it must get right."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import admire_bridge as ab
from admire_bridge.expression.core import counts
from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.moderated import Weighting, fit_weighting, moderated_test
from admire_bridge.expression.core.variances import Spread, variance_prior
from admire_bridge.expression.core.weighted import weighted_fit

QUICK = {"permutations": 128, "penalty": 0.02}


def called(result):
    return (result.genes["q_value"] <= 0.05).to_numpy()


def of_groups(sizes, **parts):
    group = np.repeat(np.arange(len(sizes)), sizes)
    plain = {"blocks": np.zeros(len(group), int), "nuisance": np.empty((len(group), 0))}
    terms = np.eye(len(sizes))[group, 1:]
    return Design(group.astype(float), **plain | {"terms": terms, "classes": group} | parts)


def test_the_weighted_fit_is_least_squares_on_each_genes_own_samples():
    rng = np.random.default_rng(0)
    design = of_groups([6, 6, 6], blocks=np.arange(18) % 3, nuisance=rng.normal(size=(18, 2)))
    values, weights = rng.normal(size=(5, 18)), rng.uniform(0.2, 5, (5, 18))
    values[0, [2, 7]] = np.nan
    fit = weighted_fit(values, weights, design)
    model = np.hstack([design.terms, np.eye(3)[design.blocks], design.nuisance])
    for gene, (y, root) in enumerate(zip(values, np.sqrt(weights), strict=True)):
        own = ~np.isnan(y)
        x, y = (model * root[:, np.newaxis])[own], (y * root)[own]
        (effects, full, *_), null = np.linalg.lstsq(x, y), np.linalg.lstsq(x[:, 2:], y)[1]
        assert_allclose(fit.effects[gene], effects[:2], rtol=1e-7)
        assert_allclose((fit.residuals[gene] ** 2).sum(), full, rtol=1e-7)
        assert_allclose((fit.explained[gene] ** 2).sum(), null - full, rtol=1e-7)


@pytest.mark.parametrize("sizes", [(4, 11), (4, 11, 7)])
def test_with_nothing_to_borrow_the_test_is_welchs(sizes):
    design = of_groups(sizes)
    values = np.random.default_rng(0).normal(0, 1 + design.variable, (6, sum(sizes)))
    unshared = Spread(np.eye(len(sizes))[design.classes], np.ones(len(sizes)), 1e-9)
    p = moderated_test([values], design, Weighting(unshared)).p_values
    parts = np.split(values, np.cumsum(sizes)[:-1], axis=1)
    if len(sizes) == 2:
        assert_allclose(p, stats.ttest_ind(*parts, axis=1, equal_var=False).pvalue, rtol=1e-6)
        return
    n, k = np.array(sizes), len(sizes)
    w = n / np.array([part.var(axis=1, ddof=1) for part in parts]).T
    means, shares = np.array([part.mean(axis=1) for part in parts]).T, w / w.sum(1, keepdims=True)
    between = (w * (means - (shares * means).sum(1, keepdims=True)) ** 2).sum(1) / (k - 1)
    tail = ((1 - shares) ** 2 / (n - 1)).sum(1) / (k**2 - 1)
    welch = stats.f.sf(between / (1 + 2 * (k - 2) * tail), k - 1, 1 / (3 * tail))
    assert_allclose(p, welch, rtol=0.25)  # ours is exact for equal variances, which Welch's is not


def test_a_known_prior_and_known_variance_ratios_are_recovered():
    rng = np.random.default_rng(0)
    means = rng.uniform(0, 10, 20_000)
    trend = np.exp(-means / 5)
    variances = trend * 6 / rng.chisquare(6, len(means)) * rng.chisquare(4, len(means)) / 4
    prior = variance_prior(variances, np.full(len(means), 4.0), means)
    assert prior.freedom == pytest.approx(6, rel=0.1)
    assert_allclose(prior.variances, trend, rtol=0.08)

    design = of_groups([30, 10])
    shared = rng.standard_t(5, (3000, 40)) * (1 + design.variable)
    spread = fit_weighting(shared, design, None).spread
    assert spread.shared[1] / spread.shared[0] == pytest.approx(4, rel=0.05)
    assert spread.freedom > 40  # heavy tails are no gene-specific ratios
    own = np.sqrt(8 / rng.chisquare(8, (3000, 2)))[:, design.classes] * rng.normal(size=(3000, 40))
    assert fit_weighting(own, design, None).spread.freedom == pytest.approx(8, rel=0.35)


def test_permuted_f_scores_are_those_of_a_refit_also_with_gaps():
    rng = np.random.default_rng(0)
    design, values = of_groups([5, 6, 7], classes=None), rng.normal(size=(6, 18))
    values[:2, [0, 8]] = np.nan
    test = moderated_test([values], design, fit_weighting(values, design, None))
    orders = np.array([np.arange(18), rng.permutation(18)])
    for order, scores in zip(orders, test(orders), strict=True):
        parts = [values[test.genes][:, design.variable[order] == group] for group in range(3)]
        assert_allclose(scores, stats.f_oneway(*parts, axis=1, nan_policy="omit").statistic)


@pytest.mark.parametrize(
    ("matrix", "sheet"), [("twice", "twice"), ("spread", "spread"), ("spread", "spread_by_patient")]
)
def test_null_studies_that_misled_give_no_gene(matrix, sheet, shared):
    folder = shared / "cases" / "expression"
    result = ab.twilight(folder / f"{matrix}.tsv.gz", "grp", sample_sheet=folder / f"{sheet}.csv")
    assert not called(result).any()
    assert result.record["test"]["samples"] == (20 if matrix == "twice" else 40)
    assert "samples_not_in_matrix" not in result.record["changes"]


def test_counts_of_another_composition_give_the_true_genes(shared):
    folder = shared / "cases" / "expression"
    study = folder / "composition.tsv.gz", "g"
    result = ab.twilight(*study, sample_sheet=folder / "composition.csv", **QUICK)
    true = result.genes["gene"].str.startswith("true").to_numpy()
    assert called(result)[true].sum() > 290
    assert called(result)[~true].sum() < 25
    assert abs(result.genes["log_fold_change"][~true].median()) < 0.02
    assert "read counts" in result.summary()


def test_pasilla_three_against_three(shared):
    folder = shared / "data" / "expression" / "pasilla"
    sheet = pd.read_csv(folder / "samples.tsv", sep="\t").query("sample != 'untreated2'")
    result = ab.twilight(folder / "counts.tsv.gz", "condition", sample_sheet=sheet)
    assert called(result).sum() >= 450
    assert result.genes.set_index("gene").loc["FBgn0261552", "q_value"] < 0.01  # pasilla itself


def test_the_mean_log_count_does_not_depend_on_the_depth():
    depths = np.array([0.4e6, 1.6e6])
    reads = np.random.default_rng(0).poisson(np.outer([3, 10, 30], depths / 1e6), (40_000, 3, 2))
    bias, plain = (
        np.diff(log(reads, depths).mean(0)) for log in (counts.log_cpm, counts.plain_log_cpm)
    )
    assert (np.abs(bias) < np.abs(plain) / 3).all()


def test_small_studies_use_the_t_distribution_say_so_and_do_not_warn():
    matrix, sheet, truth = ab.simulate_expression(genes=1000, samples=6, effect=4)
    real = truth["differential"].to_numpy()
    with warnings.catch_warnings(action="error"):
        small = ab.twilight(matrix, sheet["group"], **QUICK)
        ab.twilight(matrix, sheet["group"], adjust=sheet["response"], score="z", **QUICK)
    assert small.null == "theory"
    assert "t distribution, as 20 labellings are too few" in small.summary()
    assert called(small)[real].mean() > 0.9 > 0.1 > (~real[called(small)]).mean()
    assert "little power" in ab.twilight(matrix, sheet["group"], score="z", **QUICK).summary()


def test_permutations_hold_where_outliers_break_the_t_distribution():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3000, 60)) + 8 * (rng.random((3000, 60)) < 0.02)
    labels = np.arange(60) < 5
    ours = ab.twilight(values, labels, **QUICK).genes["p_value"]
    student = stats.ttest_ind(values[:, labels], values[:, ~labels], axis=1).pvalue
    assert (ours < 0.001).sum() < 8 < (student < 0.001).sum()  # 3 are expected


def test_a_few_strong_genes_get_a_local_fdr_near_0(shared):
    genes = ab.sep(shared / "cases" / "expression" / "few_strong.csv").genes
    assert genes.query("p_value < 1e-12")["local_fdr"].max() < 0.001
    assert genes.query("p_value > 0.01")["local_fdr"].min() > 0.7
    matrix, sheet, truth = ab.simulate_expression(genes=5000, differential=0.002, effect=8)
    genes = ab.twilight(matrix, sheet["group"], **QUICK).genes
    assert genes["local_fdr"][truth["differential"].to_numpy()].max() < 0.001


def test_cuffdiffs_genes_go_by_their_ids(shared):
    genes = ab.sep(shared / "cases" / "expression" / "cuffdiff.diff").genes
    assert genes["gene"].is_unique
    assert genes["gene"][0] == "XLOC_000001"


@pytest.fixture(scope="module")
def tied_batch():
    rng = np.random.default_rng(0)
    group = np.repeat([0, 1], 10)
    batch = np.arange(20) % 10 < 2 + 7 * group
    values = rng.normal(size=(1500, 20))
    values[:150] += 3 * group
    values[150:750] += rng.normal(0, 3, (600, 1)) * batch
    return values, group, batch


def test_a_hidden_batch_is_reported_and_on_request_removed(tied_batch, tmp_path):
    values, group, batch = tied_batch
    plain, adjusted = (ab.twilight(values, group, hidden=on, **QUICK) for on in (False, True))
    assert "tied to the labels: factor 1" in plain.summary()
    assert called(plain)[150:].sum() > 200
    assert called(adjusted)[150:].sum() < 15
    assert called(adjusted)[:150].mean() > 0.85
    assert list(adjusted.hidden_factors) == ["sample", "label", "factor_1"]
    assert abs(np.corrcoef(adjusted.hidden_factors["factor_1"], batch)[0, 1]) > 0.995
    loaded = ab.load(adjusted.save(tmp_path / "result"))
    assert loaded.summary() == adjusted.summary()
    assert loaded.plot("hidden_factors").axes


def test_no_factor_is_seen_in_noise_in_a_true_effect_or_in_a_known_batch(tied_batch):
    values, group, batch = tied_batch
    for matrix, adjust in [(np.delete(values, np.s_[150:750], 0), None), (values, batch)]:
        result = ab.twilight(matrix, group, adjust=adjust, hidden=True, **QUICK)
        assert "none stood out" in result.summary()
    assert ab.twilight(values, group, hidden_factors=3, **QUICK).hidden_factors.shape == (20, 5)
    with pytest.raises(ab.InputError, match="allow 16 hidden factors"):
        ab.twilight(values, group, hidden_factors=17)
