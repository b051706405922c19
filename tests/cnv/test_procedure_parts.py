"""Properties of the parts of the detection procedure, against plain versions of them."""

import numpy as np
import pytest
from cohorts import as_matrix, as_rows, as_runs, markers_at
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import false_discovery_control

from admire_bridge.cnv.core.aggregate import patient_profiles
from admire_bridge.cnv.core.borders import PROMINENCE, prominent_peaks, without_overshoot
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.error_control import control_fdr
from admire_bridge.cnv.core.evidence import resolvable
from admire_bridge.cnv.core.intervals import stretches
from admire_bridge.cnv.core.restriction import observed_totals, restricted
from admire_bridge.numeric.multiple_testing import q_values

levels = arrays(float, 40, elements=st.sampled_from([-9.0, -4.0, -1.0, 0.5, 1.0, 3.0, np.inf]))
matrices = arrays(np.float32, (30, 4), elements=st.sampled_from([-1.0, 0.0, 0.5, np.nan]))
both_forms = pytest.mark.parametrize("form", [as_runs, as_rows])


@given(levels, arrays(np.int64, 40, elements=st.integers(0, 9)), st.integers(0, 60))
def test_resolution_filter_at_every_threshold(log_e, gaps, least_width):
    positions = np.cumsum(gaps)
    raised = resolvable(log_e, positions, float(least_width))
    for threshold in [-9, -4, -1, 0.5, 1, 3]:
        wide = [
            [start, stop]
            for start, stop in stretches(log_e <= threshold)
            if positions[stop - 1] - positions[start] >= least_width
        ]
        assert stretches(raised <= threshold).tolist() == wide


@given(levels, st.sampled_from([-4.0, 0.5, 3.0]))
def test_a_peak_is_the_lowest_point_of_its_own_extent(log_e, level):
    expected = sorted(
        {
            (start, stop)
            for height in log_e[log_e <= level]
            for start, stop in stretches(log_e <= max(height + np.log(PROMINENCE), 0))
            if log_e[start:stop].min() == height
        }
    )
    assert list(map(tuple, prominent_peaks(log_e.astype(np.float32), level))) == expected


def test_overshoot_is_taken_back_within_the_kernels_reach():
    heights, positions = np.repeat([0.0, 5.0, 0.0], [6, 40, 9]), np.arange(55) * 10
    assert without_overshoot(heights, positions, np.full(55, 30, np.float32)) == (6, 46)
    assert without_overshoot(heights, positions, np.full(55, 10, np.float32)) == (4, 51)
    assert without_overshoot(heights, positions, np.zeros(55, np.float32)) == (0, 55)


@both_forms
@given(matrices, arrays(bool, 30).filter(np.any))
def test_restriction_and_totals_equal_indexing(form, matrix, kept):
    profiles = form(matrix)
    np.testing.assert_array_equal(as_matrix(restricted(profiles, stretches(kept))), matrix[kept])
    total, count = observed_totals(profiles, stretches(kept))
    np.testing.assert_allclose(total, np.nansum(matrix[kept], axis=0))
    np.testing.assert_array_equal(count, np.isfinite(matrix[kept]).sum(axis=0))


def cohort_of(profiles, patients, *chromosome_lengths):
    markers = markers_at(*(np.arange(1, n + 1) for n in chromosome_lengths))
    samples, names = tuple(map(str, range(len(patients)))), tuple(map(str, set(patients)))
    return Cohort(markers, samples, profiles, True, np.array(patients), names)


@both_forms
@given(matrices)
def test_a_gap_affects_its_own_sample_only(form, matrix):
    filled = as_matrix(patient_profiles(cohort_of(form(matrix), range(4), 12, 18), np.inf))
    alone = as_matrix(patient_profiles(cohort_of(form(matrix[:, :1]), [0], 12, 18), np.inf))
    assert np.isfinite(filled).all()
    np.testing.assert_array_equal(filled[np.isfinite(matrix)], matrix[np.isfinite(matrix)])
    np.testing.assert_array_equal(filled[:, :1], alone)


@both_forms
def test_a_gap_takes_the_mean_of_its_flanks(form):
    nan = np.nan
    lost = [-1, -1, nan, -1, -1, -1, nan, nan, nan]
    amplified = [0, 0, 0, 3, nan, 0, 0, 0, 0]
    cohort = cohort_of(form(np.column_stack([lost, amplified])), [0, 1], 6, 3)
    expected = [[-1, -1, -1, -1, -1, -1, 0, 0, 0], [0, 0, 0, 2, 1, 0, 0, 0, 0]]
    np.testing.assert_allclose(as_matrix(patient_profiles(cohort, cap=2)).T, expected)


@both_forms
@given(matrices)
def test_a_patient_is_the_mean_of_its_samples(form, matrix):
    matrix = np.nan_to_num(matrix)
    averaged = as_matrix(patient_profiles(cohort_of(form(matrix), [1, 0, 1, 1], 30), np.inf))
    np.testing.assert_allclose(averaged.T, [matrix[:, 1], matrix[:, [0, 2, 3]].mean(1)], atol=1e-6)


e_values = st.lists(st.floats(1e-9, 30), min_size=1, max_size=40).map(np.array)


@given(e_values)
def test_q_values_are_benjamini_hochberg(e):
    p = np.append(e / 1e4, np.ones(10_000 - len(e)))
    np.testing.assert_allclose(np.minimum(q_values(e), 1), false_discovery_control(p)[: len(e)])


@given(e_values, st.sampled_from([0.05, 0.25]))
def test_fdr_loop_stops_where_equation_14_is_first_broken(e, fdr):
    found = control_fdr(lambda allowed: list(e[e <= allowed[0]]), lambda _: 0, 1, fdr)
    holds = np.sort(e) <= np.arange(1, len(e) + 1) * fdr
    assert sorted(found) == list(np.sort(e)[: np.append(holds, False).argmin()])


def test_true_broad_events_buy_no_focal_ones():
    candidates = [(1, 1e-9)] * 20 + [(0, 0.6), (0, 2.0)]

    def detect(allowed):
        return [(family, e) for family, e in candidates if e <= allowed[family]]

    assert control_fdr(detect, lambda event: event[0], 2, 0.25) == candidates[:20]
