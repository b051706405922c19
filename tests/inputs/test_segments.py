import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inputs.cohorts import MARKERS, assert_same, cohort_of, counts, dense, plain, seg

import admire_bridge as ab
from admire_bridge.interop.ranges import flavour_of, to_ranges
from admire_bridge.numeric.arrays import weighted_medians
from admire_bridge.runtime import limits

AS_GIVEN = {"value_scale": "log2", "gaps": "missing"}


def rows(table, **options):
    return (
        ab.read_segments(table, **AS_GIVEN | options)[["start", "end", "log2"]].to_numpy().tolist()
    )


def grid(*positions):
    return pd.DataFrame({"name": [f"m{p}" for p in positions], "chrom": "1", "pos": positions})


def test_order_and_duplicates_leave_no_trace():
    table = plain()
    cohort, audit = cohort_of(pd.concat([table, table[:7]]).sample(frac=1, random_state=0))
    assert_same(cohort, cohort_of(table)[0])
    assert counts(audit)["duplicate_rows"] == 7


def test_the_rules_for_overlaps():
    assert rows(seg(("a", 1, 1, 10, 1), ("a", 1, 10, 12, 2))) == [[1, 10, 1], [11, 12, 2]]
    assert rows(seg(("a", 1, 1, 99, 1), ("a", 1, 10, 19, 2))) == [
        [1, 9, 1],
        [10, 19, 2],
        [20, 99, 1],
    ]
    assert rows(seg(("a", 1, 1, 99, 1), ("a", 1, 1, 99, 2))) == [[1, 99, 1.5]]


@given(
    st.lists(
        st.tuples(st.integers(0, 12), st.integers(1, 12)),
        min_size=1,
        max_size=5,
        unique_by=lambda s: s[1],
    )
)
def test_every_base_gets_the_shortest_segment_over_it(spans):
    table = seg(*[("a", 1, 2 * first + 1, 2 * (first + n), n) for first, n in spans])
    expected, found = np.zeros((2, 50))
    for first, n in sorted(spans, key=lambda span: -span[1]):
        expected[2 * first + 1 : 2 * (first + n) + 1] = n
    for start, end, value in rows(table):
        found[int(start) : int(end) + 1] += value
    np.testing.assert_array_equal(found, expected)


def test_two_profiles_under_one_name_stop():
    with pytest.raises(ab.InputError, match=r"one profile.*\(S0\)"):
        cohort_of(plain().replace("S1", "S0"))


def test_missing_and_infinite_values_affect_their_own_sample():
    values = [0.0, np.nan, np.inf, -np.inf]
    table = seg(
        *[("a", 1, n + 1, n + 1, v) for n, v in enumerate(values)],
        ("b", 1, 1, 4, 0.25),
        ("c", 1, 1, 4, np.nan),
    )
    with pytest.warns(ab.AdmireWarning, match="no usable value.*c"):
        cohort, audit = cohort_of(table, center="none", **AS_GIVEN)
    np.testing.assert_array_equal(dense(cohort), [[0, np.nan, np.nan, -5], [0.25] * 4])
    assert counts(audit) == {
        "missing_values": 2,
        "infinite_values": 1,
        "zero_copies": 1,
        "empty_samples": 1,
    }


def test_positions_in_any_notation(tmp_path):
    (tmp_path / "a.seg").write_text("007\t1\t1500.5\t1e7\t5\t0.25\n")
    assert ab.read_segments(tmp_path / "a.seg").iloc[0, :4].tolist() == ["007", "1", 1500, 10**7]


def test_all_faults_of_a_table_come_at_once():
    table = seg(("a", 1, 9, 1, 5, 0), ("a", None, 1, 9, 5, 0), (None, 2, 1, 9, 0.5, 0))
    with pytest.raises(ab.InputError) as error:
        ab.read_segments(table)
    assert len(str(error.value).splitlines()) == 4


def test_ends_between_markers_and_markers_outside_segments():
    table = seg(("a", 1, 5, 25, 1), ("a", 1, 26, 28, 3), ("b", 1, 20, 40, 2))
    cohort, audit = cohort_of(
        table, markers=grid(10, 20, 30, 40, 50), center="none", join=0, **AS_GIVEN
    )
    np.testing.assert_array_equal(dense(cohort), [[1, 1, np.nan, np.nan], [np.nan, 2, 2, 2]])
    assert counts(audit) == {
        "ends_between_markers": 2,
        "segments_without_markers": 1,
        "uncovered_markers": 1,
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.bed", "track name=x\nchr1\t10\t30\n"),
        ("wide.txt", "V1\t1\t21\t22\t20\t30\n"),
        (
            "wide.txt",
            "ID\tChromosome\tStart\tEnd\tFlanking Start\tFlanking End\nV1\t1\t21\t22\t20\t30\n",
        ),
        ("names.txt", "m20\tV1\t\nm30\tV1\t\nm77\tV2\t\n"),
        ("names.txt", "m20\nm30\n"),
    ],
)
def test_exclusion_lists(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    cohort, _ = cohort_of(
        seg(("a", 1, 1, 50, 0)), markers=grid(10, 20, 30, 31), exclude=tmp_path / name
    )
    assert cohort.markers.positions.tolist() == [10, 31]


@pytest.mark.parametrize(
    ("length", "n_markers", "expected"),
    [
        (10**8, 502, 502),
        (10**8, 10**6, 10_002),
        (10**6, None, 10_002),
        (2 * 10**8, None, 20_002),
        (9 * 10**9, None, 300_002),
    ],
)
def test_inferred_markers(length, n_markers, expected):
    cohort, _ = cohort_of(seg(("a", "contig", 1, length, n_markers, 0)))
    assert len(cohort.markers) == expected
    assert np.ptp(np.diff(cohort.markers.positions[1:-1])) <= 1


def test_short_segments_join_the_neighbour_nearest_in_value():
    table = seg(
        ("a", 1, 1, 10, 10, 0),
        ("a", 1, 11, 12, 2, -3),
        ("a", 1, 13, 20, 8, -1),
        ("a", 2, 1, 2, 2, 4),
    )
    cohort, audit = cohort_of(table, center="none", **AS_GIVEN)
    np.testing.assert_allclose(cohort.profiles.values, [0, -1.4, 4])
    assert counts(audit)["joined_segments"] == 1
    for unjoined in (
        cohort_of(table, join=0, **AS_GIVEN),
        cohort_of(table.drop(columns="n_markers"), **AS_GIVEN),
    ):
        assert len(unjoined[0].profiles.values) == 4


def test_single_bins_are_probes_and_are_not_joined():
    values = np.random.default_rng(0).normal(0, 0.3, (4, 300))
    table = seg(
        *[(f"s{s}", 1, 100 * n + 1, 100 * n + 20, v) for (s, n), v in np.ndenumerate(values)]
    )
    for bins in (table, table.assign(n_markers=1)):
        cohort, _ = cohort_of(bins, center="none")
        assert not cohort.segmented
        np.testing.assert_allclose(dense(cohort), values, atol=1e-6)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(-9, 9), st.integers(1, 4)), min_size=1))
def test_weighted_medians_are_those_of_the_repeated_values(items):
    group, values, weights = np.array(items).T
    found = weighted_medians(group, values / 4, weights, 3)
    for number in set(group):
        assert found[number] == np.median(
            np.repeat(values / 4, weights)[np.repeat(group, weights) == number]
        )


@pytest.mark.parametrize("how", ["median", "mean"])
@pytest.mark.parametrize("chromosomes", [["1"], ["1", "2", "3"]])
def test_centring(how, chromosomes):
    table = plain().query("chrom in @chromosomes")
    table = table.assign(log2=table.log2 + table["sample"].str[1:].astype(int) / 40)
    cohort, _ = cohort_of(table, center=how, markers=MARKERS)
    np.testing.assert_allclose(getattr(np, how)(dense(cohort), axis=1), 0, atol=1e-6)


def test_tcga_normals_are_left_out_among_tumours_only():
    names = {
        "S0": "TCGA-AA-0001-01A",
        "S1": "TCGA-AA-0001-10A",
        "S2": "TCGA-AA-0002-11A",
        "S3": "TCGA-AA-0001-06A",
    }
    table = plain(4).replace(names)
    cohort, audit = cohort_of(table)
    assert cohort.samples == (names["S0"], names["S3"])
    assert cohort.patient_names == ("TCGA-AA-0001",)
    assert counts(audit)["tcga_normals"] == 2
    assert len(cohort_of(table[table["sample"].str[13] == "1"])[0].samples) == 2
    assert len(cohort_of(table, keep=names.values())[0].samples) == 4


def test_the_sample_list_and_the_sheet():
    sheet = pd.DataFrame({"ID": ["S1", "S2", "S3"], "Mouse": ["m1", "m1", None]})
    with pytest.warns(ab.AdmireWarning, match="not in the data: S99"):
        cohort, audit = cohort_of(
            plain(), keep=["S10", "S2", "S1", "S3", "S99"], sample_sheet=sheet, patient="mouse"
        )
    assert cohort.samples == ("S1", "S2", "S3", "S10")
    assert [cohort.patient_names[p] for p in cohort.patients] == ["m1", "m1", "S3", "S10"]
    assert counts(audit)["not_kept"] == 12
    with pytest.raises(ab.InputError, match="--sample-sheet"):
        cohort_of(plain(), patient="mouse")


@pytest.mark.parametrize("flavour", ["pyranges", "pyranges1"])
def test_ranges_are_zero_based(flavour):
    pytest.importorskip(flavour)
    ranges = to_ranges(plain(), flavour)
    assert (flavour_of(ranges), flavour_of(plain())) == (flavour, "pyranges")
    assert ranges.Start.min() == 0
    assert_same(cohort_of(ranges)[0], cohort_of(plain())[0])


@pytest.mark.parametrize("things", ["segments", "samples", "markers", "chromosomes"])
def test_limits(monkeypatch, things):
    monkeypatch.setitem(limits.LIMITS, things, 3)
    with pytest.raises(ab.InputError, match=f"limit of 3 {things}"):
        cohort_of(plain(), markers=MARKERS)


@pytest.mark.parametrize("end", [1e11, 1e300, np.inf, -1])
def test_an_absurd_position_is_refused(end):
    with pytest.raises(ab.InputError, match="must be a position"):
        cohort_of(seg(("a", 1, 1, end, 0)))
