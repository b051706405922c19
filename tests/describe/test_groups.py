"""Subsets and groups from the sample sheet."""

import numpy as np
import pandas as pd
import pytest
from cohorts import Toy
from scipy.stats import false_discovery_control

import admire_bridge as ab


@pytest.fixture
def sheet(toy):
    return pd.DataFrame(
        {"sample": toy.samples, "kind": ["A"] * 20 + ["B"] * 20, "batch": np.arange(40) % 3}
    )


def test_groups(analysed, sheet, event_at):
    result = analysed(sample_sheet=sheet, group="Kind", resamples=0)
    groups = result.groups.set_index(["event", "group"])
    gain, loss = (
        event_at(result, "1", 50.2, "gain").event,
        event_at(result, "2", 20.5, "loss").event,
    )
    assert groups.loc[(gain, "A"), "frequency"] == 1
    assert groups.q_value[gain, "A"] < 1e-4 < 0.25 < groups.q_value[loss, "A"]
    assert groups.n_patients[loss].tolist() == [19, 20]
    once = groups.xs("A", level="group")
    np.testing.assert_allclose(once.q_value, false_discovery_control(once.p_value))
    assert f"events differ by Kind at q <= 0.05 ({gain}" in result.summary()
    targets = result.target_groups.groupby("target", sort=False)["n_carriers"].sum()
    assert targets.tolist() == result.to_frame("targets")["n_patients"].tolist()


def test_an_event_is_carried_by_its_level_and_not_against_its_parent(analysed):
    toy = Toy(40).add(3, 0, 100, -0.6, range(20)).add(3, 50, 52, -0.8, range(10, 30))
    sheet = pd.DataFrame({"sample": toy.samples, "kind": ["A"] * 20 + ["B"] * 20})
    result = analysed(toy.segments(), sample_sheet=sheet, group="kind", resamples=0)
    nested = result.to_frame().query("chrom == '3' and extent == 'focal' and direction == 'loss'")
    assert result.event_calls.loc[nested["event"].iloc[0], toy.samples[:10]].sum() < 5
    assert result.groups.set_index(["event", "group"]).frequency[nested["event"].iloc[0], "A"] == 1


def test_numbers_are_a_trend(analysed, sheet):
    sheet["age"] = np.r_[np.linspace(50, 80, 20), np.linspace(30, 55, 20)]
    result = analysed(sample_sheet=sheet, group="age", resamples=0)
    assert set(result.groups["group"]) == {"age"}
    best = result.target_groups.nsmallest(1, "p_value").iloc[0]
    assert (best["chrom"], best["n_patients"]) == ("1", 40)
    assert best["q_value"] < 1e-3 < 1 < best["adjusted_odds_ratio"]
    coded = analysed(sample_sheet=sheet, group="batch:number", resamples=0)
    assert set(coded.groups["group"]) == {"batch"}
    sheet["age"] = sheet["age"].astype(object).mask(sheet.index == 3, ">89")
    with pytest.raises(ab.InputError, match="holds text: >89"):
        analysed(sample_sheet=sheet, group="age")


def test_a_difference_that_a_column_explains_is_adjusted_away(analysed, sheet):
    sheet["arm"] = ["x"] * 17 + ["y"] * 3 + ["x"] * 3 + ["y"] * 17
    plain, adjusted = (
        analysed(sample_sheet=sheet, group="arm", adjust=adjust, resamples=0)
        .target_groups.query("chrom == '1' and direction == 'gain'")
        .iloc[0]
        for adjust in (None, "kind")
    )
    assert plain["p_value"] < 0.01 < 0.2 < adjusted["p_value"]
    assert plain["unadjusted_p_value"] == adjusted["unadjusted_p_value"]


def test_the_sheet_travels_with_the_result(analysed, sheet, tmp_path):
    sheet = sheet.assign(code="007", start=1.5, note=["=1+1", *[None] * 39], aneuploidy="high")
    result = analysed(sample_sheet=sheet[::-1].iloc[1:], resamples=0)
    own = result.sample_sheet
    assert list(own) == ["kind", "batch", "code", "sheet_start", "note", "sheet_aneuploidy"]
    assert own.loc["s0"].tolist() == ["A", 0, "007", 1.5, "=1+1", "high"]
    assert own.loc["s39"].isna().all()
    pd.testing.assert_frame_equal(ab.load(result.save(tmp_path)).samples, result.samples)


def test_each_patient_counts_once_and_in_one_group(analysed, sheet, event_at):
    sheet["patient"] = (np.arange(40) + 1) // 2
    sheet.loc[0, "kind"] = None
    sheet.loc[3, "kind"] = "a"
    with pytest.warns(ab.AdmireWarning, match="1 patients with samples in several groups"):
        result = analysed(sample_sheet=sheet, group="kind", resamples=0)
    gain = event_at(result, "1", 50.2, "gain").event
    assert result.groups.n_patients[result.groups.event == gain].tolist() == [9, 10]
    counts = {key: change["count"] for key, change in result.record["changes"].items()}
    assert (counts["no_group"], counts["several_groups"], counts["group_spellings"]) == (1, 1, 1)
    assert result.samples.group.isna().sum() == 3


def test_more_groups_are_each_set_against_the_rest(analysed, sheet, event_at):
    result = analysed(sample_sheet=sheet, group="batch", resamples=0)
    own = result.groups[result.groups.event == event_at(result, "1", 50.2, "gain").event]
    assert own.group.tolist() == ["0", "1", "2"]
    others = (own.n_carriers.sum() - own.n_carriers) / (40 - own.n_patients)
    np.testing.assert_allclose(own.other_frequency, others)


def test_a_subset_is_analysed_as_if_alone(analysed, sheet):
    chosen = sheet.query("kind == 'A' and batch < 2")["sample"]
    subset = ["Kind = a", "batch=0", "batch=1"]
    result = analysed(sample_sheet=sheet, subset=subset, markers=None)
    pd.testing.assert_frame_equal(result.to_frame(), analysed(keep=chosen, markers=None).to_frame())
    assert result.samples["sample"].tolist() == chosen.tolist()
    assert result.record["options"]["keep"] is None
    both = analysed(sample_sheet=sheet, subset="kind=A", keep=sheet["sample"][5:], resamples=0)
    assert len(both.samples) == 15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subset": "kind"}, "takes COLUMN=VALUE"),
        ({"subset": "kind=C"}, "No sample has kind=C.*A, B"),
        ({"subset": "stage=1"}, "no column 'stage'"),
        ({"subset": ["kind=A", "sample=s30"]}, "No sample meets all"),
        ({"subset": "kind=A", "sample_sheet": None}, "--subset names a column"),
        ({"group": "kind", "sample_sheet": None}, "--group names a column"),
        ({"adjust": "kind"}, "--adjust is for the test of --group"),
        ({"group": "kind", "adjust": "kind"}, "follows wholly from kind"),
        ({"group": "kind:number"}, "holds text: A, B"),
        ({"group": "kind", "subset": "kind=A"}, "needs 2 to 100 groups"),
        ({"group": "kind", "patient": "batch"}, "has 0 .* without 3 patients"),
    ],
)
def test_faults_are_named(analysed, sheet, options, message):
    with pytest.raises(ab.InputError, match=message):
        analysed(**{"sample_sheet": sheet} | options)
