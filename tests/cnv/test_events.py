"""The whole analysis on cohorts whose events are known."""

import numpy as np
import pandas as pd
import pytest
from cohorts import Toy

import admire_bridge as ab

HALF, QUARTER = list(range(20)), list(range(15, 25))


def planted():
    """A gained chromosome with an amplicon in it, and a deletion elsewhere."""
    return Toy().add(1, 0, 100, 0.5, HALF).add(1, 40, 42, 1.0, QUARTER).add(3, 70, 71, -1, QUARTER)


def strong(result):
    return result.to_frame().query("e_value < 1e-4").set_index("event")


def run(toy, **options):
    return ab.admire(toy.segments(), markers=toy.markers, **options)


@pytest.mark.parametrize("method", ["calibrated", "paper"])
@pytest.mark.parametrize("noise", [None, 0.15])
def test_broad_nested_and_focal_events(method, noise):
    toy = planted()
    result = ab.admire(toy.matrix(noise), method=method) if noise else run(toy, method=method)
    events = strong(result)
    assert events[["chrom", "direction", "level", "extent"]].to_numpy().tolist() == [
        ["1", "gain", 1, "broad"],
        ["1", "gain", 2, "focal"],
        ["3", "loss", 1, "focal"],
    ]
    assert events["parent"].fillna("").tolist() == ["", events.index[0], ""]
    tolerance = 0 if method == "calibrated" else 600_000
    # Out to just short of the flanking markers.
    limits = [[100_000, 100_000_000], [40_000_001, 42_099_999], [70_000_001, 71_099_999]]
    np.testing.assert_allclose(events[["start", "end"]], limits, atol=tolerance)
    assert np.all(events["n_samples"] >= [20, 10, 10])
    assert np.all(events["n_samples"] <= [24, 18, 18])
    assert np.sign(events["amplitude"]).tolist() == [1, 1, -1]


def test_carriers_are_judged_against_their_own_background():
    toy = Toy()
    toy.values *= 0.1
    events = strong(run(toy.add(1, 0, 100, 0.5, HALF).add(1, 40, 42, 0.8, QUARTER)))
    assert events["n_samples"].tolist() == [20, 10]
    np.testing.assert_allclose(events["amplitude"], [0.5, 0.8], atol=0.02)


def test_a_gain_and_a_loss_of_one_region_do_not_cancel():
    toy = Toy().add(2, 50, 52, 1, range(10)).add(2, 50, 52, -1, range(10, 20))
    assert strong(run(toy))["direction"].tolist() == ["gain", "loss"]
    assert strong(run(toy, method="paper")).empty


def test_one_patient_makes_no_event():
    toy = Toy().add(2, 50, 51, -6, [0])
    toy.values[:, 1:] *= 0.1
    assert run(toy).to_frame().query("chrom == '2' and 49e6 < start < 51e6").empty
    assert run(toy, method="paper").to_frame()["n_patients"].ge(2).all()
    assert len(strong(run(toy, method="paper", min_patients=0))) >= 1


@pytest.mark.parametrize("noise", [None, 0.1])
def test_a_gap_that_many_samples_share_is_no_event(noise):
    toy = Toy().add(1, 0, 100, -0.8, range(30))
    toy.values[np.ix_(toy.at(1, 50, 53), range(25))] = np.nan
    events = strong(ab.admire(toy.matrix(noise)) if noise else run(toy))
    assert events[["chrom", "direction", "n_markers"]].to_numpy().tolist() == [["1", "loss", 1000]]


@pytest.mark.parametrize("method", ["calibrated", "paper"])
def test_the_outside_of_an_overshooting_parent_is_no_event(method):
    matrix = Toy().add(2, 30, 70, 1, range(36)).matrix(0.2)
    events = ab.admire(matrix, method=method, min_kernel=500_000).to_frame()
    assert set(events.query("chrom == '2'")["direction"]) == {"gain"}


def test_single_scale_without_recursion():
    options = {"min_kernel": 300_000, "max_kernel": 300_000, "max_level": 1, "fwer": 0.05}
    events = run(planted(), **options).to_frame()
    assert set(events["scale"]) == {300_000}
    assert set(events["level"]) == {1}
    assert events["e_value"].max() <= 0.05
    assert {"1", "3"} <= set(events["chrom"])


def test_strong_borders_do_not_move_with_the_fdr():
    limits = [strong(run(planted(), fdr=fdr))[["start", "end"]].to_numpy() for fdr in (0.01, 0.5)]
    np.testing.assert_array_equal(*limits)


def test_mirrored_values_give_mirrored_events():
    toy = planted()
    events = strong(run(toy))
    toy.values *= -1
    mirrored = strong(run(toy))
    np.testing.assert_array_equal(events[["start", "end"]], mirrored[["start", "end"]])
    np.testing.assert_allclose(events["amplitude"], -mirrored["amplitude"], atol=1e-3)


@pytest.mark.parametrize("method", ["calibrated", "paper"])
@pytest.mark.parametrize("seed", range(4))
def test_event_table_is_consistent(method, seed):
    snr, fdr = [None, 3.0][seed % 2], [0.05, 0.25][seed // 2]
    data = ab.simulate_cohort(seed=seed, snr=snr, chromosomes=3, focal=20, samples=60).data
    events = ab.admire(data, method=method, fdr=fdr, threads=1).to_frame()
    pd.testing.assert_frame_equal(
        events, ab.admire(data, method=method, fdr=fdr, threads=3).to_frame()
    )
    assert len(events) >= 5
    assert events["event"].is_unique
    assert events["q_value"].between(0, fdr * (1 + 1e-6)).all()
    assert events.sort_values(["chrom", "start"], kind="stable").index.is_monotonic_increasing
    assert (events["parent"].isna() == (events["level"] == 1)).all()
    nested = events.merge(events, left_on="parent", right_on="event", suffixes=("", "_of"))
    assert len(nested) == (events["level"] > 1).sum()
    assert nested.eval("start_of <= start and end <= end_of and level == level_of + 1").all()


def test_false_events_stay_within_the_fdr():
    def finds_any(seed):
        nothing = ab.simulate_cohort(seed=seed, samples=20, broad=0, medium=0, focal=0, probes=3000)
        return len(ab.admire(nothing.data, markers=nothing.markers, threads=1).to_frame()) > 0

    assert sum(map(finds_any, range(60))) <= 60 * 0.25 + 2 * np.sqrt(60 * 0.25 * 0.75)


def test_too_few_patients():
    with pytest.raises(ab.InputError, match="at least 3 patients"):
        run(Toy(n_samples=2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fdr": 0}, "fdr must be a number from"),
        ({"fdr": "low"}, "fdr must be a number from"),
        ({"method": "gistic"}, "one of calibrated, paper"),
        ({"max_level": 1.5}, "whole number"),
        ({"min_kernel": 5e4, "max_kernel": 1e4}, "at least min_kernel"),
        ({"fdrr": 0.1}, "Did you mean fdr"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ab.InputError, match=message):
        ab.admire(None, **options)


def test_a_bias_of_each_probe_makes_no_crowd_of_events():
    toy = Toy().add(3, 70, 71, -1.4, HALF)
    toy.values += toy.rng.normal(0, 0.08, (4000, 1))
    events = ab.admire(toy.matrix(0.1), fdr=0.05).to_frame()
    assert events[["chrom", "direction", "n_markers"]].to_numpy().tolist() == [["3", "loss", 10]]


def test_the_gap_between_two_gains_is_no_loss():
    toy = Toy().add(2, 20, 45, 1, range(36)).add(2, 46, 70, 1, range(36))
    events = ab.admire(toy.matrix(0.2)).to_frame().query("chrom == '2'")
    assert set(events["direction"]) == {"gain"}


def test_noise_does_not_cut_one_event_into_many():
    events = ab.admire(Toy().add(2, 50, 53, 0.6, HALF).matrix(0.5)).to_frame()
    assert len(events.query("chrom == '2' and end > 50e6 and start < 53e6")) == 1


@pytest.mark.parametrize("method", ["calibrated", "paper"])
@pytest.mark.parametrize("seed", range(25))
def test_odd_little_cohorts_give_a_result(method, seed):
    """Chromosomes of one marker, shared positions, flat samples, gaps, and X alone."""
    rng = np.random.default_rng(seed)
    lengths = rng.choice([1, 2, 9, 40, 300], rng.integers(1, 4))
    names = np.repeat(rng.permutation(["1", "2", "X"])[: len(lengths)], lengths)
    markers = pd.DataFrame(
        {"chrom": names, "pos": rng.integers(1, rng.choice([9, 8e7]), len(names))}
    )
    markers["pos"] += 4_000_000
    values = rng.choice([0, 0, 0, 1, -2.5], (len(names), 8)) * rng.choice([0, 1e-7, 1], 8)
    values[: len(values) // 3, :6] = rng.choice([0, 2])
    values[1:][rng.random(values[1:].shape) < 0.1] = np.nan
    options = {"method": method, "merge_replicates": False, "min_kernel": rng.choice([0, 1e6])}
    result = ab.admire(values, markers=markers, value_scale="log2", genome="hg19", **options)
    assert np.isfinite(result.to_frame()[["e_value", "q_value", "amplitude"]]).all(axis=None)


def test_a_masked_event_keeps_the_e_value_that_its_carriers_earn():
    """Three deletions of 10 markers meet on a chromosome of 1,000 in 271 of a million shifts."""
    toy = Toy()
    toy.values *= 0.01
    events = run(toy.add(2, 50, 51, -1.5, range(3))).to_frame()
    (e_value,) = events.query("chrom == '2'")["e_value"]
    # Four chromosomes and two directions share the budget, of which focal events get four fifths.
    # The event's height is the very top of the null, and half of that top counts as beyond it.
    assert e_value == pytest.approx(271e-6 * 4 * 2 / 0.8 / 2, rel=0.25)


def test_the_measured_rest_of_a_chromosome_is_no_event():
    """Gaps filled with zero lowered the gains and the losses alike, and all else stood out."""

    def finds_any(seed):
        toy = Toy(100, seed)
        toy.values *= 3
        for chrom in range(1, 5):
            toy.values[np.ix_(toy.at(chrom, 20, 80), range(50))] = np.nan
        return len(run(toy, fdr=0.05, gaps="missing", resamples=0).to_frame()) > 0

    assert sum(map(finds_any, range(12))) <= 3


@pytest.mark.parametrize("n_samples", [5, 20])
@pytest.mark.parametrize("seed", range(8))
def test_one_gain_in_all_of_a_quiet_cohort(n_samples, seed):
    """Masking it leaves a null with next to no range, against which it must still be found."""
    rng = np.random.default_rng(seed)
    pieces = [("1", 1, 4e7), ("1", 4e7 + 1, 4.1e7), ("1", 4.1e7 + 1, 1e8), ("2", 1, 1e8)]
    rows = [(f"s{sample}", *piece) for sample in range(n_samples) for piece in pieces]
    segments = pd.DataFrame(rows, columns=["sample", "chrom", "start", "end"])
    segments["log2"] = np.tile([0, 1, 0, 0], n_samples) + rng.normal(0, 0.03, len(rows))
    events = ab.admire(segments, resamples=0).to_frame()
    assert events[["start", "end", "n_samples"]].to_numpy().tolist() == [
        [4e7 + 1, 4.1e7, n_samples]
    ]


def test_the_recorded_cap_repeats_the_run():
    matrix = planted().matrix(0.5)
    result = ab.admire(matrix)
    assert result.record["options"]["cap"] == pytest.approx(1.5 + 3 * 0.5, abs=0.05)
    again = ab.admire(matrix, cap=result.record["options"]["cap"])
    pd.testing.assert_frame_equal(result.to_frame(), again.to_frame())
