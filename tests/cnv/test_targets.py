"""Targets in cohorts where they are known."""

import numpy as np
import pandas as pd
import pytest
from cohorts import Toy

import admire_bridge as ab


def genes(*rows):
    """From name, chromosome, and the two ends in megabases."""
    table = pd.DataFrame(rows, columns=["gene", "chrom", "start", "end"])
    ends = (table[["start", "end"]] * 1e6).round().astype(int)
    return table.assign(chrom=table["chrom"].astype(str), start=ends["start"], end=ends["end"])


def around(toy, chrom, mb, change, samples, reach=1.0):
    for sample in samples:
        left, right = 0.1 + toy.rng.exponential(reach, 2)
        toy.add(chrom, mb - left, mb + right, change, [sample])
    return toy


def run(toy, **options):
    return ab.admire(toy.segments(), markers=toy.markers, join=0, value_scale="log2", **options)


def strong(result):
    return result.to_frame("targets").query("q_value < 0.01")


def quiet(n_samples=40):
    toy = Toy(n_samples)
    toy.values *= 0.2
    return toy


@pytest.mark.parametrize("form", ["segments", "paper", "probes"])
def test_an_amplicon_is_one_target_whatever_its_nested_events(form):
    toy = around(Toy(100), 2, 50, 1, range(60))
    if form == "probes":
        result = ab.admire(toy.matrix(0.2))
    else:
        result = run(toy, method="paper" if form == "paper" else "calibrated")
    (target,) = strong(result).itertuples()
    assert (target.chrom, target.direction, target.n_genes) == ("2", "gain", 0)
    assert target.start <= 50.1e6 and 49.9e6 <= target.end < target.start + 2e6
    event = result.to_frame().set_index("event").loc[target.event]
    assert event.start <= target.summit <= event.end


def test_a_second_peak_counts_only_if_it_stands_without_the_first():
    shoulder = around(quiet(), 1, 40, 1, range(20), 0.2).add(1, 40, 46, 1, range(12))
    assert len(strong(run(shoulder))) == 1
    second = around(around(quiet(), 1, 40, 1, range(20), 0.2), 1, 45, 1, range(15), 0.2)
    assert (strong(run(second))["summit"] / 1e6).round().tolist() == [40, 45]


def test_a_stretch_that_a_loss_spares_is_no_target():
    toy = quiet().add(1, 0, 50, -0.8, range(30)).add(1, 52, 100, -0.8, range(30))
    toy.values[np.ix_(toy.at(1, 50, 52), range(30))] = 0.03
    for result in (run(toy, method="paper"), ab.admire(toy.matrix(0.1), method="paper")):
        gains = result.to_frame().query("chrom == '1' and direction == 'gain' and q_value < 0.01")
        assert set(gains["flag"]) <= {"spared"}
        assert strong(result).query("direction == 'gain'").empty
    assert strong(run(toy)).query("direction == 'gain'").empty


def test_the_spared_stretch_of_a_nested_event_is_labelled():
    toy = quiet(60).add(1, 0, 100, -1.2, range(50)).add(1, 50, 52, 1.2, range(20))
    result = run(toy, method="paper")
    assert result.to_frame().query("level == 2 and e_value < 1e-4")["flag"].tolist() == ["spared"]
    assert strong(result).empty


@pytest.mark.parametrize("method", ["calibrated", "paper"])
def test_a_deep_loss_on_a_gained_arm_is_a_target(method):
    toy = around(quiet().add(1, 0, 100, 0.5, range(36)), 1, 50, -2, range(12), 0.3)
    assert strong(run(toy, method=method))["direction"].tolist() == ["loss"]


def test_carriers_are_counted_in_patients_by_one_definition():
    toy = quiet().add(3, 0, 100, -0.5, range(20))
    around(around(toy, 3, 50, -1, range(15, 25)), 3, 50, -0.3, [25, 26])
    toy.add(4, 0, 100, -0.5, [25, 26]).add(3, 30, 70, np.nan, [39])
    sheet = pd.DataFrame(
        {"sample": toy.samples, "patient": ["p1", *(f"p{n}" for n in range(1, 40))]}
    )
    result = run(toy, sample_sheet=sheet, center="none")
    target = strong(result).iloc[0]
    shares = target[["frequency", "focal_frequency", "high_frequency"]].to_numpy(float)
    np.testing.assert_allclose(shares, np.array([26, 12, 10]) / 38, atol=1e-4)
    assert target.n_patients == 26
    calls = result.target_calls.loc[target.target]
    np.testing.assert_array_equal(calls, np.repeat([1, 2, 1, 0, np.nan], [15, 10, 2, 12, 1]))
    assert result.carriers(target.target).sum() == 27


def test_genes_are_ranked_with_coding_ones_first_and_others_kept():
    annotation = genes(
        ("FAR", 2, 47.0, 47.1),
        ("DRIVER-AS1", 2, 49.9, 50.6),
        ("DRIVER", 2, 49.95, 50.05),
        ("NEXT", 2, 50.06, 50.12),
    )
    result = run(around(quiet(), 2, 50, -1, range(25)), annotation=annotation)
    (target,) = strong(result).itertuples()
    assert (target.gene, target.genes) == ("DRIVER", "DRIVER,NEXT,DRIVER-AS1")
    assert pd.isna(target.flag)


def test_a_target_in_a_gene_desert_reaches_its_nearest_coding_gene():
    annotation = genes(
        ("LINC00001", 2, 49.9, 50.1), ("DRIVER", 2, 52.5, 52.6), ("OTHER", 2, 70, 71)
    )
    result = run(around(quiet(), 2, 50, 1, range(25), 0.3), annotation=annotation)
    (target,) = strong(result).itertuples()
    assert target.genes == "LINC00001,DRIVER"
    assert target.end >= 52.5e6


def test_deletions_at_two_places_of_a_very_large_gene_are_one_fragile_site():
    toy = around(around(quiet(), 2, 50, -1, range(15), 0.05), 2, 51.5, -1, range(15, 30), 0.05)
    assert len(strong(run(toy))) == 2
    result = run(toy, annotation=genes(("LARGE", 2, 49.5, 52), ("OTHER", 2, 60, 61)))
    assert strong(result)[["gene", "flag"]].to_numpy().tolist() == [["LARGE", "fragile site"]]


def test_the_e_value_is_the_number_of_such_peaks_in_shifted_cohorts():
    """With short changes of one height, the null's peaks can be counted by shifting them."""
    toy, rng = Toy(60), np.random.default_rng(1)
    toy.values[:] = 0
    starts = rng.integers(10, 980, (60, 4))
    starts[:4, 0] = 500
    for sample, chromosome in np.ndindex(starts.shape):
        toy.values[1000 * chromosome + starts[sample, chromosome] :][:8, sample] = -1.1
    target = run(toy, keep_artefacts=True, merge_replicates=False).to_frame("targets").iloc[0]
    covered = (rng.integers(1000, size=(10_000, 60, 1)) + np.arange(8)) % 1000
    counts = np.bincount(
        (covered + 1000 * np.arange(10_000)[:, None, None]).ravel(), minlength=10_000_000
    )
    peaks = [
        np.sum((counts[1:] >= n) & (counts[:-1] < n)) / 10_000
        for n in (target.n_patients + 1, target.n_patients - 1)
    ]
    # Four chromosomes and two directions share the budget.
    assert 0 < 8 * peaks[0] < target.e_value < 8 * peaks[1]


def test_false_targets_stay_within_the_fdr_and_a_shared_gap_adds_none():
    def finds_any(seed):
        toy = Toy(60, seed)
        toy.values *= 4
        toy.values[np.ix_(toy.at(1 + seed % 4, 20, 80), range(30))] = np.nan
        return len(run(toy, gaps="missing", resamples=0).to_frame("targets")) > 0

    assert sum(map(finds_any, range(20))) <= 20 * 0.25 + 2


def test_targets_are_saved_and_are_the_same_on_any_threads(tmp_path):
    toy = around(Toy(), 2, 50, 1, range(20))
    result = run(toy, threads=1)
    loaded = ab.load(run(toy, threads=3).save(tmp_path))
    pd.testing.assert_frame_equal(loaded.to_frame("targets"), result.to_frame("targets"))
    saved = pd.read_csv(tmp_path / "target_calls.tsv", sep="\t", index_col="target")
    pd.testing.assert_frame_equal(saved, result.target_calls, check_dtype=False)
    assert sorted(result.targets.Start + 1) == sorted(result.to_frame("targets")["start"])


def test_a_lost_arm_is_no_target_but_a_deletion_on_it_is():
    toy = quiet(150)
    for sample in range(90):
        toy.add(1, 0, 25 + sample % 2, -0.6, [sample]).add(2, 0, 30, -0.6, [sample + 40])
    around(toy, 2, 12, -1, range(0, 150, 10))
    assert (strong(run(toy))["summit"] / 1e6).round().tolist() == [12]


def test_a_short_list_of_genes_merges_no_distant_targets():
    toy = around(around(quiet(), 1, 30, 1, range(20)), 1, 70, 1, range(20, 40))
    found = strong(run(toy, annotation=genes(("DRIVER", 1, 69.9, 70.1)))).sort_values("start")
    assert found["gene"].fillna("").tolist() == ["", "DRIVER"]


def test_shattered_tumours_are_not_oversegmented_where_there_are_few_chromosomes():
    toy = around(quiet(60), 1, 50, 1.4, range(9))
    for sample, start in np.ndindex(9, 40):
        toy.add(1, start + sample / 10, start + sample / 10 + 0.3, 0.3, [sample])
    result = ab.admire(toy.segments().query("chrom == '1'"), value_scale="log2")
    assert not result.samples["oversegmented"].any()
    assert 50 in (strong(result)["summit"] / 1e6).round().tolist()
