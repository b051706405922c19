"""Each kind of artefact is planted beside true targets, on the chromosomes of hg19."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from cnv_planting import Planter, judged, with_changes

import admire_bridge as ab
from admire_bridge.genome.annotation import shipped

REASONS = {
    "dropouts": "probe dropout",
    "germline": "germline variant",
    "centromeric": "centromere or heterochromatin",
    "oversegmented": "oversegmented samples",
    "waves": "shared noise",
}
SAMPLES = [f"s{number}" for number in range(80)]


@cache
def planted(*kinds):
    rng = np.random.default_rng(5)
    planter = Planter(SAMPLES, rng)
    whole = planter.sizes.reset_index().merge(pd.Series(SAMPLES, name="sample"), "cross")
    whole = whole.assign(
        start=1, num_mark=whole["end"] // 1850, seg_mean=rng.normal(0, 0.1, len(whole))
    )
    passengers = whole.sample(frac=1.5, replace=True, random_state=1)
    start = (rng.random(len(passengers)) * passengers["end"]).astype(int) + 1
    end = start + (10 ** rng.uniform(5, 7.5, len(start))).astype(int)
    passengers = passengers.assign(
        start=start, end=end, height=rng.normal(0, 0.4, len(end)), spacing=1e9
    )
    targets = [
        planter.small_deletion(),
        *(planter.target(0.2, 5e5, 0.8, s) for s in (1, -1, 1, -1)),
    ]
    changes = pd.concat([passengers, *targets, *(getattr(planter, kind)() for kind in kinds)])
    return with_changes(whole, changes), planter.truth


def run(data, **options):
    return ab.admire(data, genome="hg19", resamples=0, **options)


def true_and_false(result, truth):
    found = judged(result.to_frame("targets").query("q_value <= 0.05"), truth)
    return np.sum(found >= 0), np.sum(found < 0)


@pytest.mark.parametrize("kind", REASONS)
def test_an_artefact_is_set_aside_with_its_reason_and_the_targets_stay(kind):
    data, truth = planted(kind)
    result = run(data)
    true, false = true_and_false(result, truth)
    assert (true, false <= 1) == (5, True)
    assert (result.to_frame("artefacts")["reason"] == REASONS[kind]).sum() >= 5
    events = result.to_frame().query("q_value <= 0.05")
    kept = run(data, keep_artefacts=True)
    assert kept.to_frame("artefacts").empty
    assert len(kept.to_frame().query("q_value <= 0.05")) >= len(events) + 4


def test_a_clean_cohort_loses_next_to_nothing():
    result = run(planted()[0])
    assert "shared noise" not in result.record["understood"]
    assert set(result.to_frame("artefacts")["reason"]) <= {REASONS["centromeric"]}
    assert not result.samples["oversegmented"].any()


def test_oversegmented_samples_are_named_and_a_shattered_chromosome_is_not_one():
    data, _ = planted("oversegmented")
    start = np.arange(300) * 200_000 + 60_000_000
    shattered = {"sample": "s0", "chrom": 12, "start": start, "end": start + 100_000}
    data = with_changes(data, pd.DataFrame(shattered | {"height": 2, "spacing": 1e9}))
    noisy = set(data["sample"].value_counts().loc[lambda n: n > 1000].index)
    result = run(data)
    assert len(noisy) == 3
    assert set(result.samples.query("oversegmented")["sample"]) == noisy
    assert set(result.record["changes"]["oversegmented"]["examples"]) == noisy


def test_a_dropout_lends_no_strength_to_a_broad_event():
    arm = {"sample": SAMPLES[:20], "chrom": 11, "start": 1, "end": 50_000_000, "height": -0.5}
    data = with_changes(planted()[0], pd.DataFrame(arm | {"spacing": 1e9}))
    dropout = {"sample": SAMPLES[:70], "chrom": 11, "start": 16_000_000, "end": 16_000_700}
    with_dropout = with_changes(data, pd.DataFrame(dropout | {"height": -3, "spacing": 100}))
    e_values = [
        run(own).to_frame().query("chrom == '11'")["e_value"].min() for own in (data, with_dropout)
    ]
    assert np.log(e_values[1]) == pytest.approx(np.log(e_values[0]), abs=1)


def test_the_tables_of_values_keep_what_was_set_aside():
    data, _ = planted("germline")
    pd.testing.assert_frame_equal(run(data).gene_values, run(data, keep_artefacts=True).gene_values)


def test_the_paper_method_sets_nothing_aside():
    data, _ = planted("dropouts")
    events = [run(data, method="paper", keep_artefacts=keep).to_frame() for keep in (False, True)]
    pd.testing.assert_frame_equal(*events)
    assert (events[0]["end"] - events[0]["start"] < 50_000).sum() >= 10


def test_waves_and_a_misplaced_clone_in_a_matrix():
    rng = np.random.default_rng(2)
    sizes = Planter(SAMPLES, rng).sizes
    places = [(str(c), pos) for c, size in sizes.items() for pos in range(10**6, size, 500_000)]
    markers = pd.DataFrame(places, columns=["chrom", "pos"])
    wave = np.convolve(rng.standard_t(3, len(markers)), np.ones(3) / 10, "same").clip(-1, 1)
    values = np.outer(wave, rng.gamma(2, 0.3, 80)) + rng.normal(0, 0.1, (len(markers), 80))
    values[markers.eval("chrom == '5' and 100e6 < pos < 103e6"), :35] += 1.4
    values[markers.eval("chrom == '6' and pos == 100e6")] += 0.8
    result, kept = (run(values, markers=markers, keep_artefacts=keep) for keep in (False, True))
    assert result.to_frame("targets").query("q_value < 0.01")["chrom"].tolist() == ["5"]
    assert len(kept.to_frame("targets").query("q_value < 0.01")) > 3
    reasons = result.to_frame("artefacts").groupby("reason")["chrom"].agg(set)
    assert "6" in reasons["probe dropout"]
    assert len(reasons["shared noise"]) > 15


def test_many_samples_of_one_patient_are_no_shared_noise():
    data, _ = planted()
    regions = pd.concat(data.query("sample == 's0'").assign(sample=f"r{n}") for n in range(8))
    names = [*SAMPLES, *regions["sample"].unique()]
    sheet = pd.DataFrame({"sample": names, "patient": [*SAMPLES, *["s0"] * 8]})
    result = run(pd.concat([data, regions]), sample_sheet=sheet)
    assert "shared noise" not in result.record["understood"]


@pytest.mark.parametrize("few_genes", [False, True])
def test_an_amplicon_in_a_gene_rich_band_of_heterochromatin_stays(few_genes):
    rng = np.random.default_rng(0)
    bands = shipped("hg19", "bands").query("chrom == '19' and stain == 'gvar'").iloc[-1]
    middle, (left, right) = (bands.start + bands.end) // 2, rng.exponential(4e5, (2, 20))
    ends = {"start": (middle - left).astype(int), "end": (middle + right).astype(int)}
    gains = pd.DataFrame({"sample": SAMPLES[:20], "chrom": 19, **ends, "height": 1, "spacing": 1e9})
    options = {"annotation": shipped("hg19", "genes").iloc[::500]} if few_genes else {}
    targets = run(with_changes(planted()[0], gains), **options).to_frame("targets")
    assert len(targets.query("chrom == '19' and start <= @middle <= end and q_value < 0.01")) == 1
