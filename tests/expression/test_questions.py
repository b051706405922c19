"""Several groups, contrasts, interactions and patients."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import admire_bridge as ab
from admire_bridge.expression.read.contrasts import contrast_weights

NAMES = [f"s{number}" for number in range(24)]
NOISE = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (600, 24)), columns=NAMES)


def run(matrix, labels, **options):
    return ab.twilight(matrix, labels, permutations=64, penalty=0.02, **options)


def shifted(*patterns):
    """The first 40 genes follow the first pattern, the next 40 the second, and so on."""
    matrix = NOISE.copy()
    for number, pattern in enumerate(patterns):
        matrix.iloc[40 * number : 40 * (number + 1)] += np.asarray(pattern)
    return matrix


def shares_called(result):
    return (result.genes["q_value"] <= 0.05).to_numpy().reshape(-1, 40).mean(axis=1)


def test_several_groups_get_an_f_test_and_a_contrast_sees_only_its_difference(tmp_path):
    arm = np.repeat(["a", "b", "c"], 8)
    matrix = shifted(4 * (arm == "c"), 3 * (arm == "a") - 3 * (arm == "b"))
    overall = run(matrix, arm)
    assert shares_called(overall)[:2].min() > 0.95
    assert shares_called(overall)[2:].mean() < 0.02
    assert "moderated F scores" in overall.summary()
    means = {name: matrix.loc[:, arm == name].mean(axis=1) for name in "abc"}
    assert_allclose(overall.genes["log_fold_change_c"], means["c"] - means["a"], atol=1e-7)
    assert ab.load(overall.save(tmp_path / "f", report=True)).genes.equals(overall.genes)

    result = run(matrix, arm, contrast="c - (a + b) / 2")
    difference = means["c"] - (means["a"] + means["b"]) / 2
    assert_allclose(result.genes["log_fold_change"], difference, atol=1e-7)
    assert shares_called(result)[0] > 0.95 > 0.06 > shares_called(result)[1]


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("BCR/ABL - NEG", [1, -1, 0, 0]),
        ("er+ - 0.5*(bcr/abl+neg)", [-0.5, -0.5, 1, 0]),
        ("-'2' * 2 + NEG + `ER+`", [0, 1, 1, -2]),
    ],
)
def test_contrasts_take_the_names_as_they_are(text, weights):
    assert list(contrast_weights(text, ["BCR/ABL", "NEG", "ER+", "2"], "x")) == weights


@pytest.mark.parametrize(
    "text", ["a", "a - d", "a * b", "a - b + 1", "a - a", "(a - b) / 0", "a -", "", "f(a) - b"]
)
def test_what_is_no_contrast_is_refused(text):
    with pytest.raises(ab.InputError, match=r"contrast.*as in b - a"):
        contrast_weights(text, ["a", "b", "c"], "x")


@pytest.mark.parametrize("repeated", [False, True])
def test_an_interaction_is_the_difference_of_differences(repeated):
    mutant, late = np.arange(24) >= 12, np.arange(24) % 2
    matrix = shifted(5 * mutant * late, 5 * mutant, 5 * late)
    patient = {"patient": np.arange(24) // 2} if repeated else {}
    result = run(matrix, mutant, interaction=late, **patient)
    cells = matrix.T.groupby(2 * mutant + late).mean().to_numpy()
    assert_allclose(result.genes["log_fold_change"], [1, -1, -1, 1] @ cells, atol=1e-7)
    assert shares_called(result)[0] > 0.95 > 0.06 > shares_called(result)[1:].max()
    assert ("12 compared with themselves" in result.summary()) == repeated


def test_numbers_are_groups_or_a_covariate_as_for_adjust():
    dose = pd.Series([0, 1, 2] * 8, NAMES)
    for name, question in [
        ("x", "several groups"),
        ("dose", "covariate"),
        ("x:number", "covariate"),
    ]:
        assert run(NOISE, dose.rename(name)).record["test"]["question"] == question
    slope = stats.linregress(dose, NOISE.iloc[0]).slope
    assert run(NOISE, dose.rename("dose")).genes["log_fold_change"][0] == pytest.approx(slope)


def test_questions_that_do_not_fit_are_refused():
    arm = np.repeat(["a", "b", "c"], 8)
    for labels, options, message in [
        (arm, {"contrast": "a - b", "score": "z"}, "takes the moderated score"),
        (arm, {"contrast": "a - b", "case": "a"}, "Leave out baseline"),
        (arm, {"case": "a"}, "Choose two"),
        (arm, {"interaction": arm == "a"}, "every combination"),
        (arm, {"interaction": ["x"] * 24}, "must hold two groups"),
        (["A", *arm[1:]], {}, "spell each group"),
        (NAMES, {}, "too many for its samples"),
        (arm == "a", {"null": "theory", "score": "z"}, "Leave out null"),
        (arm == "a", {"patient": arm == "a"}, "count as one"),
    ]:
        with pytest.raises(ab.InputError, match=message):
            run(NOISE, labels, **options)


def test_replicates_are_averaged_by_a_column_or_by_barcodes():
    patient, group = np.arange(24) // 2, np.arange(24) >= 12
    expected = run(NOISE.T.groupby(patient).mean().T.to_numpy(), group[::2]).genes["score"]
    sheet = pd.DataFrame({"sample": NAMES, "Patient ID": patient, "group": group})
    barcodes = [f"TCGA-AB-{p:04}-0{1 + n % 2}A" for n, p in enumerate(patient)]
    for result in [
        run(NOISE, "group", sample_sheet=sheet),
        run(NOISE, group, patient=patient),
        run(NOISE.set_axis(barcodes, axis=1), group),
    ]:
        assert_allclose(result.genes["score"], expected, atol=1e-9)
        assert result.record["changes"]["same_patient"]["count"] == 12
    assert run(NOISE, "group", sample_sheet=sheet, patient="none").record["test"]["samples"] == 24


def test_patients_in_both_groups_are_pairs_and_the_others_still_count():
    rng, group = np.random.default_rng(1), np.arange(24) % 2
    patient = np.arange(24) // 2
    paired = run(NOISE, group, patient=patient, score="t").genes["score"]
    assert_allclose(paired, stats.ttest_rel(NOISE.T[1::2], NOISE.T[::2]).statistic)

    patient[4:] = np.arange(4, 24)  # two pairs, and ten single samples in each group
    matrix = shifted(6 * group) + rng.normal(0, 2, (600, 24))[:, patient]
    result = run(matrix, group, patient=patient)
    assert shares_called(result)[0] > 0.95 > 0.02 > shares_called(result)[1:].mean()
    assert "2 compared with themselves; 20 others with each other" in result.summary()


def test_blocks_that_split_a_patient_are_adjusted_for():
    group, patient = np.arange(24) % 2, np.arange(24) // 2
    batch = np.random.default_rng(0).integers(2, size=24)
    as_block, as_covariate = (
        run(NOISE, group, patient=patient, **{role: batch}).genes for role in ("block", "adjust")
    )
    assert_allclose(as_block["score"], as_covariate["score"], atol=1e-7)
