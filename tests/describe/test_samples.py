"""Events, genes and arms in each sample."""

import numpy as np
import pandas as pd
import pytest
from cohorts import as_rows, as_runs, random_steps
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import poisson_binom

import admire_bridge as ab
from admire_bridge.cnv.annotate.arms import excess_of_changes
from admire_bridge.cnv.annotate.calls import calls_of, thresholds_of_ratios
from admire_bridge.cnv.annotate.regions import cohort_profile
from admire_bridge.cnv.core.restriction import sample_means
from admire_bridge.numeric.multiple_testing import q_values


def test_calls_agree_with_the_events(result, event_at):
    assert result.event_calls.sum(axis=1).tolist() == result.to_frame().n_samples.tolist()
    loss = event_at(result, "2", 20.5, "loss").event
    assert result.event_amplitudes.loc[loss, "s0":"s38":2].max() < -0.5
    assert np.isnan(result.event_amplitudes.loc[loss, "s1"])
    carriers = result.carriers(loss)
    assert "s1" not in carriers
    assert carriers[[f"s{n}" for n in range(0, 40, 2)]].all()
    with pytest.raises(ab.InputError, match="no event 'gain_99'"):
        result.carriers("gain_99")


def test_carriers_are_labels_for_twilight(result, toy, event_at):
    carriers = result.carriers(event_at(result, "2", 20.5, "loss").event)
    matrix = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (200, 40)), columns=toy.samples)
    matrix.loc[:4, carriers.index[carriers]] -= 3
    genes = ab.twilight(matrix.iloc[:, ::-1], carriers, permutations=200).genes
    assert set(genes.nsmallest(5, "score").index) == set(range(5))


def test_gene_values_are_means_over_markers(result, toy):
    assert result.gene_values.index.tolist() == result.genes.gene.tolist()
    values, wanted = pd.DataFrame(toy.values), []
    for gene in result.genes.itertuples():
        pos = toy.markers.pos[toy.markers.chrom == gene.chrom]
        rows = pos.index[pos.between(gene.start, gene.end)]
        if rows.empty:
            rows = [*pos.index[pos < gene.start][-1:], *pos.index[pos > gene.end][:1]]
        wanted.append(values.loc[rows].mean())
    np.testing.assert_allclose(result.gene_values, wanted, atol=5.1e-4)
    assert result.gene_calls.isna().equals(result.gene_values.isna())
    assert result.gene_values.isna().any(axis=None)
    assert result.gene_calls.loc["G1_50120", "s0":"s19"].eq(2).all()
    assert result.gene_calls.loc["G3_80120", "s10":"s35"].lt(0).all()


@given(st.integers(0, 10_000))
def test_means_and_profile_of_runs_and_matrices(seed):
    rng = np.random.default_rng(seed)
    matrix = random_steps(rng, 30, 4, 6, sd=1)
    matrix[rng.integers(0, 30) :, 0] = np.nan
    first = rng.integers(0, 30, 10)
    stop = rng.integers(first + 1, 31)
    wanted = [pd.DataFrame(matrix[a:b]).mean() for a, b in zip(first, stop, strict=True)]
    for profiles in (as_runs(matrix), as_rows(matrix)):
        np.testing.assert_allclose(sample_means(profiles, first, stop), wanted, atol=1e-5)
        total = np.nansum(matrix.clip(-1, 1), axis=1)
        np.testing.assert_allclose(cohort_profile(profiles, 1), total, atol=1e-5)


def test_a_call_of_two_is_beyond_every_arm_of_its_sample():
    values = np.array([[0.1, 0.101, 0.6, 0.601, -0.8, -0.801, np.nan]] * 2).T
    arms = np.array([[0.5, 0.9], [-0.7, -0.2], [np.nan, 0]])
    wanted = [[0, 1, 1, 2, -1, -2, np.nan], [0, 1, 1, 1, -2, -2, np.nan]]
    np.testing.assert_array_equal(calls_of(values, thresholds_of_ratios(arms)).T, wanted)


def test_arms(result, toy):
    arms = result.arms.set_index("arm")
    assert arms.index.tolist() == [chrom + arm for chrom in "1234" for arm in "pq"]
    assert arms.n_genes.tolist() == [80, 120] * 4
    for arm in arms.itertuples():
        values = toy.values[toy.at(arm.chrom, arm.start // 1e6, arm.end / 1e6)]
        wanted = np.where(np.isnan(values).mean(0) > 0.5, np.nan, np.nanmedian(values, axis=0))
        np.testing.assert_allclose(result.arm_values.loc[arm.Index], wanted, atol=5.1e-4)
    assert arms.index[arms.loss_q_value < 0.25].tolist() == ["3q"]


def test_arm_p_values_are_poisson_binomial():
    rng = np.random.default_rng(0)
    measured = rng.random((10, 30)) < 0.9
    changed = measured & (rng.random((10, 30)) < np.linspace(0, 1, 30))
    chances = changed.sum(axis=0) / measured.sum(axis=0)
    expected, p = excess_of_changes(changed, measured)
    for arm, own in enumerate(measured):
        assert expected[arm] == pytest.approx(chances[own].sum())
        assert p[arm] == pytest.approx(poisson_binom.sf(changed[arm].sum() - 1, chances[own]))


def test_arm_error_rate_holds_with_uneven_patients_and_whole_chromosomes():
    rng = np.random.default_rng(0)
    any_false = []
    for _ in range(300):
        burden = rng.beta(0.5, 4, 100)
        whole = np.repeat(rng.random((20, 100)) < burden, 2, axis=0)
        changed = whole | (rng.random((40, 100)) < burden / 2)
        _, p = excess_of_changes(changed, np.ones_like(changed))
        any_false.append(q_values(p * len(p)).min() <= 0.25)
    assert np.mean(any_false) <= 0.25


def test_arms_count_each_patient_once(analysed, toy):
    sheet = pd.DataFrame({"sample": toy.samples, "patient": np.arange(40) // 2})
    arm = analysed(sample_sheet=sheet, resamples=0).arms.set_index("arm").loc["3q"]
    assert arm.n_patients == 20
    assert 13 / 20 <= arm.loss_frequency <= 15 / 20


def test_glioma_arms_against_gistic(shared):
    folder, tables = shared / "data/cohorts/glioma_hg16", shared / "data/genes"
    result = ab.admire(
        folder / "segmentationfile.txt.gz",
        markers=folder / "markersfile.txt.gz",
        exclude=folder / "cnvfile.txt.gz",
        keep=folder / "arraylistfile.txt",
        annotation=tables / "hg16.genes.bed.gz",
        bands=tables / "hg16.cytobands.bed.gz",
        resamples=0,
    )
    significance, values = (
        pd.read_csv(next(folder.glob(f"gistic/broad_run/*broad_{name}*")), sep="\t", index_col=0)
        for name in ("significance", "values")
    )
    arms = result.arms.set_index("arm")
    assert arms.index.equals(significance.index)
    missed = {}
    for ours, theirs in (("gain", "Amp"), ("loss", "Del")):
        found, q = arms[f"{ours}_q_value"] <= 0.25, significance[f"{theirs} q-value"]
        assert (q[found] <= 0.25).all()
        missed[ours] = q.index[~found & (q <= 0.25)].tolist()
    assert missed == {"gain": [], "loss": ["1p", "16p", "16q", "17p", "19p", "19q"]}
    # GISTIC has copy changes, and 0 where no single event covers the arm.
    difference = (2 ** (result.arm_values + 1) - 2 - values).abs()
    assert difference[values != 0].stack().median() < 0.002
