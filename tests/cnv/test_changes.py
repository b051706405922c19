"""The stack of changes, and the scores made from it, against plain versions."""

import numpy as np
import pytest
from cohorts import as_matrix, as_runs, markers_at
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from admire_bridge.cnv.core.artefacts.shared_noise import _running_medians
from admire_bridge.cnv.core.changes import changes_of, lowered, stacked, without_needless_breaks
from admire_bridge.cnv.core.intervals import stretches
from admire_bridge.cnv.core.restriction import restricted
from admire_bridge.cnv.core.targets.confidence import ByChanges
from admire_bridge.cnv.core.targets.peeling import Peak

MARKERS = markers_at(np.arange(1, 13) * 10, np.arange(1, 9) * 10)
LEVELS = [-1.0, -0.25, 0.0, 0.5, 2.0]
matrices = arrays(np.float32, (20, 3), elements=st.sampled_from(LEVELS))
with_gaps = arrays(np.float32, (20, 3), elements=st.sampled_from([*LEVELS, np.nan]))
signs = pytest.mark.parametrize("sign", [1, -1])


def profiles_of(matrix):
    return restricted(as_runs(matrix), MARKERS.by_chromosome)


@signs
@given(with_gaps)
def test_a_change_is_a_stretch_above_a_level(sign, matrix):
    changes = changes_of(profiles_of(matrix), MARKERS, sign)
    for level in (-1.5, -0.6, -0.1, 0.1, 0.3, 0.7, 1.5):
        expected = []
        for sample in range(3):
            for first, last in MARKERS.by_chromosome:
                measured = first + np.flatnonzero(~np.isnan(matrix[first:last, sample]))
                flanks = MARKERS.positions[[*measured[:1], *measured, last - 1]]
                for start, stop in stretches(sign * matrix[measured, sample] > level):
                    length = flanks[stop + 1] - flanks[start] + 1
                    expected.append((sample, measured[start], measured[stop - 1] + 1, length))
        own = changes.take((changes.base < level) & (level < changes.top))
        assert sorted(zip(own.sample, own.start, own.stop, own.length, strict=True)) == expected


@signs
@given(matrices.filter(lambda matrix: (matrix > 0).any() and (matrix < 0).any()))
def test_the_changes_add_up_to_the_profile(sign, matrix):
    changes = changes_of(profiles_of(matrix), MARKERS, sign)
    heights = changes.between(0, np.inf)
    total = stacked(changes.sample, changes.start, changes.stop, heights, 20)
    np.testing.assert_allclose(as_matrix(total), np.maximum(sign * matrix, 0), atol=1e-6)


@given(matrices)
def test_taking_all_changes_away_leaves_each_chromosome_at_its_lowest(matrix):
    profiles = profiles_of(matrix)
    changes = changes_of(profiles, MARKERS, 1)
    changes = changes.take(np.isfinite(changes.base))
    flat = without_needless_breaks(lowered(profiles, changes, changes.height, 1), MARKERS)
    lowest = [matrix[first:last].min(axis=0) for first, last in MARKERS.by_chromosome]
    np.testing.assert_array_equal(flat.values, np.transpose(lowest).ravel())


@signs
@given(matrices)
def test_a_gain_is_scored_over_the_gene_and_a_loss_anywhere_in_it(sign, matrix):
    changes = changes_of(profiles_of(matrix), MARKERS, sign)
    weights = changes.between(0, 1.5)
    first, stop = np.array([0, 2, 3, 9]), np.array([1, 7, 5, 12])
    shared = np.minimum(changes.stop[:, None], stop) - np.maximum(changes.start[:, None], first)
    hit = shared.clip(0) / (stop - first) if sign > 0 else shared > 0
    scorer = ByChanges(Peak(sign, 0, 1, 0.0, first, changes, weights))
    np.testing.assert_allclose(scorer.scores(first, stop), weights @ hit, atol=1e-9)
    if sign < 0:
        spreads = np.sqrt(weights**2 @ (hit != hit[:, [1]]))
        np.testing.assert_allclose(scorer.spreads(first, stop, 1), spreads, atol=1e-6)


@given(with_gaps, st.integers(1, 25))
def test_running_medians(matrix, reach):
    rows = matrix.T.astype(float, order="C")
    windows = [[np.sort(row[max(i - reach, 0) : i + reach + 1]) for i in range(20)] for row in rows]
    expected = [[own[np.isfinite(own).sum() // 2] for own in row] for row in windows]
    np.testing.assert_array_equal(_running_medians(rows, reach), expected)
