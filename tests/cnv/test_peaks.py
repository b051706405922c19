"""Peak intervals and stability."""

import numpy as np
import pandas as pd
import pytest
from cnv_peaks import coverage
from cohorts import Toy

import admire_bridge as ab


def peaks_of(toy, **options):
    return ab.admire(toy.segments(), markers=toy.markers, **options).tables["peaks.tsv"]


def staircase():
    """Twenty gains of different reach, which all hold 50.0 to 50.4 Mb."""
    toy = Toy()
    toy.values[1450:1550] = 0
    for sample in range(20):
        toy.add(2, 50 - 0.1 * sample, 50.4 + 0.1 * (sample * 7 % 20), 1, [sample])
    return toy


def test_the_summit_is_the_region_that_all_carriers_share():
    peak = peaks_of(staircase()).iloc[0]
    assert peak["summit"] == 50_250_000
    # One marker further to each side, which all but one of the carriers have.
    assert (peak["start"], peak["end"]) == (49_900_001, 50_599_999)
    assert peak["stability"] == 1


def test_intervals_hold_the_target_at_least_as_often_as_their_confidence():
    held = [row["held"] for seed in range(25) for row in coverage(seed, [(100, 1e6, 0)])]
    assert len(held) > 240
    assert np.mean(held) >= 0.9


def test_more_confidence_gives_wider_intervals():
    data = ab.simulate_cohort(samples=60).data
    low, high = (ab.admire(data, confidence=c).tables["peaks.tsv"] for c in (0.5, 0.99))
    assert (high["start"] <= low["start"]).all()
    assert (high["end"] >= low["end"]).all()
    assert (high["end"] - high["start"]).sum() > (low["end"] - low["start"]).sum()
    assert low["summit"].between(low["start"], low["end"]).all()


def test_an_event_of_three_carriers_is_found_again_when_two_are_drawn():
    toy = Toy()
    toy.values *= 0.1
    peaks = peaks_of(toy.add(2, 50, 51, 1.5, range(3)), resamples=2000)
    (stability,) = peaks.query("chrom == '2'")["stability"]
    missed = [(1 - k / 40) ** 40 for k in (2, 3)]
    assert stability == pytest.approx(1 - 3 * missed[0] + 2 * missed[1], abs=0.03)


def test_only_focal_events_have_peaks_and_the_seed_fixes_them():
    data = ab.simulate_cohort().data
    result = ab.admire(data, threads=1)
    peaks, focal = result.tables["peaks.tsv"], result.to_frame().query("extent == 'focal'")
    assert peaks["event"].tolist() == focal["event"].tolist()
    pd.testing.assert_frame_equal(peaks, ab.admire(data, threads=3).tables["peaks.tsv"])
    assert not peaks.equals(ab.admire(data, seed=2).tables["peaks.tsv"])
    assert ab.admire(data, resamples=0).tables["peaks.tsv"].empty


def test_stability_counts_the_kernel_on_which_an_event_is_strongest():
    toy = Toy(n_samples=60).add(2, 40, 49, 0.5, range(40))
    toy.markers["pos"] = toy.markers["pos"] // 7  # a spacing that float32 cannot hold
    result = ab.admire(toy.matrix(1.0), broad_length=1e8)
    event = result.to_frame().nsmallest(1, "e_value").merge(result.tables["peaks.tsv"], on="event")
    assert event["scale"].item() > 0
    assert event["stability"].item() > 0.95
