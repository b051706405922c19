"""Subsets and groups from the sample sheet."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control, hypergeom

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
    calls = result.event_calls
    assert groups.n_carriers[:, "B"].tolist() == calls.loc[:, "s20":].sum(axis=1).tolist()
    for event, pair in groups.groupby("event"):
        law = hypergeom(pair.n_patients.sum(), pair.n_carriers.sum(), pair.n_patients.iloc[0])
        masses, seen = law.pmf(np.arange(41)), law.pmf(pair.n_carriers.iloc[0])
        assert groups.p_value[event, "B"] == pytest.approx(masses[masses <= seen * 1.000001].sum())
    once = groups.xs("A", level="group")
    np.testing.assert_allclose(once.q_value, false_discovery_control(once.p_value))
    assert f"differ by Kind at q <= 0.05 ({gain}" in result.summary()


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
        ({"group": "kind", "subset": "kind=A"}, "needs 2 to 100 groups"),
        ({"group": "kind", "patient": "batch"}, "has 0 .* without 3 patients"),
    ],
)
def test_faults_are_named(analysed, sheet, options, message):
    with pytest.raises(ab.InputError, match=message):
        analysed(**{"sample_sheet": sheet} | options)
