import numpy as np
import pandas as pd
import pytest
from inputs.cohorts import MARKERS, cohort_of, counts, plain, seg

import admire_bridge as ab

pytestmark = pytest.mark.filterwarnings("ignore::admire_bridge.AdmireWarning")


def twice(data, noise):
    rng = np.random.default_rng(0)
    if "log2" in data:
        again = data.assign(
            sample="again " + data["sample"].str[::-1],
            log2=data.log2 + rng.normal(0, noise, len(data)),
        )
        return pd.concat([data, again])
    values = data.iloc[:, 3:]
    return pd.concat(
        [data, (values + rng.normal(0, noise, values.shape)).add_prefix("again ")], axis=1
    )


def assert_no_new_event(data, noise):
    once, doubled = (ab.admire(d, fdr=0.05).to_frame() for d in (data, twice(data, noise)))
    assert len(once)
    for event in doubled.itertuples():
        same = once[(once.chrom == event.chrom) & (once.direction == event.direction)]
        assert ((same.start <= event.end) & (same.end >= event.start)).any()
    assert len(doubled) <= len(once) + (noise > 0)


@pytest.mark.parametrize("noise", [0, 0.02])
def test_segments_entered_twice_add_no_event(shared, noise):
    table = ab.read_segments(shared / "data/cohorts/laml_hg19/LAML_CBS_segments.tsv.gz")
    # Nothing can tell two profiles of zeros from a copy.
    assert_no_new_event(table[table.groupby("sample").log2.transform("any")], noise)


def test_probes_entered_twice_count_as_their_mean(shared):
    data = pd.read_csv(shared / "data/matrices/nakao.tsv.gz", sep="\t").query(
        "chrom in (8, 17, 18)"
    )
    doubled = twice(data, 0.02)
    mean = data.copy()
    mean.iloc[:, 3:] = (data.iloc[:, 3:] + doubled.iloc[:, 43:].to_numpy()) / 2
    once, again = (ab.admire(d, center="none", cap=99).to_frame() for d in (mean, doubled))
    assert len(once)
    place = ["chrom", "start", "end", "direction"]
    pd.testing.assert_frame_equal(again[place], once[place])


def test_replicates_are_reported_and_can_be_kept_apart():
    data = twice(plain(), 0.03)
    with pytest.warns(ab.AdmireWarning, match="16 pairs of near-identical"):
        cohort, audit = cohort_of(data)
    assert len(cohort.patient_names) == counts(audit)["replicates"] == 16
    cohort, audit = cohort_of(data, merge_replicates=False)
    assert (len(cohort.patient_names), counts(audit)["replicates"]) == (32, 16)


@pytest.mark.parametrize("n", [5, 40, 300])
@pytest.mark.parametrize("noise", [0, 0.03])
def test_sharing_only_common_events_is_no_replicate(n, noise):
    rng = np.random.default_rng(n)
    rows = []
    for sample in range(n):
        for chrom in range(1, 13):
            if chrom < 4 and rng.random() < 0.5:
                rows += [
                    (f"s{sample}", chrom, 1, 999, 0),
                    (f"s{sample}", chrom, 1000, 1999, 1),
                    (f"s{sample}", chrom, 2000, 9999, 0),
                ]
            else:
                rows.append((f"s{sample}", chrom, 1, 9999, 0.58 * (chrom == 8 and sample < 2)))
    table = seg(*rows)
    cohort, _ = cohort_of(table.assign(log2=table.log2 + rng.normal(0, noise, len(table))))
    assert len(cohort.patient_names) == n


@pytest.mark.parametrize("n", [4, 30, 600])
def test_probes_with_strong_events_and_batch_effects_are_no_replicates(n):
    rng = np.random.default_rng(n)
    values = rng.normal(0, 0.1, (len(MARKERS), n))
    values[200:900] += rng.random(n) < 0.8
    values += rng.normal(0, 0.15, (len(MARKERS), 3))[:, np.arange(n) % 3] * (n > 4)
    assert len(cohort_of(values, markers=MARKERS)[0].patient_names) == n
    values[:, -1] = values[:, 0] + rng.normal(0, 0.02, len(values))
    assert cohort_of(values, markers=MARKERS)[0].patients[-1] == 0


def test_a_copy_in_a_matrix_without_noise():
    values = np.repeat(np.random.default_rng(0).normal(0, 0.4, (40, 6)), 50, axis=0)
    cohort, _ = cohort_of(values[:, [0, 1, 2, 3, 4, 5, 1]], markers=MARKERS)
    assert cohort.patients.tolist() == [0, 1, 2, 3, 4, 5, 1]


def quiet(n, carriers, level, noise, decimals=3):
    """One segment for each of three chromosomes, but for an event in the first samples."""
    rows = []
    for sample in range(n):
        first = [(1, 4e7, 0), (4e7 + 1, 4.1e7, level), (4.1e7 + 1, 1e8, 0)]
        rows += [(f"s{sample}", 1, *s) for s in (first if sample < carriers else [(1, 1e8, 0)])]
        rows += [(f"s{sample}", chrom, 1, 1e8, 0) for chrom in (2, 3)]
    table = seg(*rows)
    values = table.log2 + np.random.default_rng(n).normal(0, noise, len(table))
    return table.assign(log2=values.round(decimals))


@pytest.mark.parametrize(("n", "decimals"), [(3, 3), (10, 3), (10, 9), (100, 3)])
@pytest.mark.parametrize("times", [1, 2, 3])
def test_copies_with_few_segments_are_copies(n, decimals, times):
    once = quiet(n, 1, 1, 0.03, decimals)
    data = pd.concat([once.assign(sample=once["sample"] + "b" * k) for k in range(times)])
    assert len(cohort_of(data)[0].patient_names) == n


def test_a_quiet_cohort_entered_twice_has_no_event():
    assert ab.admire(twice(quiet(10, 1, 1, 0.03), 0), resamples=0).to_frame().empty


@pytest.mark.parametrize("level", [1, 0.58, np.log2(1.5), 0.8371])
@pytest.mark.parametrize("carriers", [6, 10])
def test_an_event_planted_on_a_flat_background_is_found(level, carriers):
    data = quiet(10, carriers, level, 0, 9)
    assert len(cohort_of(data)[0].patient_names) == 10
    (event,) = ab.admire(data, resamples=0).to_frame().itertuples()
    assert event.start <= 40_500_000 <= event.end


def test_a_copy_in_a_matrix_of_few_levels():
    values = np.repeat(np.random.default_rng(0).normal(0, 0.4, (4, 6)), 500, axis=0)
    cohort, _ = cohort_of(values[:, [0, 1, 2, 3, 4, 5, 1]], markers=MARKERS)
    assert cohort.patients.tolist() == [0, 1, 2, 3, 4, 5, 1]
