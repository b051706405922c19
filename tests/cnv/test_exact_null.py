"""The analytical null against the cyclic shifts that it stands for."""

import numpy as np
import pytest
from cohorts import as_rows, as_runs, markers_at, random_steps
from scipy import ndimage

from admire_bridge.cnv.core.aggregate import aggregate
from admire_bridge.cnv.core.intervals import intervals
from admire_bridge.cnv.core.null import convolution, exact
from admire_bridge.cnv.core.null.exact import ExactModel
from admire_bridge.cnv.core.scale_space import smooth


def heavy_tailed(rng, n_markers, n_samples):
    values = random_steps(rng, n_markers, n_samples, 6, sd=0.05)
    for column in values.T:
        for start in rng.integers(n_markers - 12, size=2):
            column[start : start + rng.integers(3, 12)] += rng.uniform(0.3, 1.5)
    return values


def null_of(profiles, positions=None):
    n = profiles.n_markers
    markers = markers_at(np.arange(n) if positions is None else positions)
    return ExactModel(markers, [profiles]).fit(intervals([0, n]))


def shifted_sums(rng, values, repeats):
    n = len(values)
    doubled = np.tile(values.T, 2)
    for _ in range(repeats):
        yield sum(own[shift : shift + n] for own in doubled for shift in [rng.integers(n)])


def upcrossings(profile, levels):
    above = profile[:, None] >= levels
    return (above & ~np.roll(above, 1, axis=0)).sum(axis=0)


def test_two_samples_against_every_shift():
    values = heavy_tailed(np.random.default_rng(1), 600, 2).astype(float)
    null = null_of(as_runs(values))
    window = null.distribution(0)
    levels = window.levels + null.mean
    counted = [upcrossings(values[:, 0] + np.roll(values[:, 1], u), levels) for u in range(600)]
    # Binning moves each edge of this step function by up to two bins, and keeps its area.
    assert np.abs(window.upcrossings - np.mean(counted, axis=0)).mean() < 0.05
    assert window.upcrossings.sum() == pytest.approx(np.mean(counted, axis=0).sum(), rel=0.02)
    assert window.probability.sum() == pytest.approx(1)


@pytest.mark.parametrize("n_samples", [10, 60, 900])
def test_moments_survive_grouping(n_samples):
    values = heavy_tailed(np.random.default_rng(2), 2000, n_samples).astype(float)
    null = null_of(as_runs(values))
    window, centred = null.distribution(0), values - values.mean(axis=0)
    assert null.mean == pytest.approx(values.mean(axis=0).sum(), abs=1e-4)
    assert window.levels @ window.probability == pytest.approx(0, abs=1e-4)
    assert 1 <= window.levels**2 @ window.probability / centred.var(axis=0).sum() < 1.04
    assert window.levels**3 @ window.probability == pytest.approx(
        (centred**3).mean(0).sum(), rel=0.02
    )


@pytest.mark.parametrize(
    ("noise", "window", "width"), [(0, 0, 0), (0, 2, 4), (0, 3, 16), (0.3, 0, 0), (0.3, 2, 4)]
)
def test_upcrossings_match_shifts(noise, window, width):
    rng = np.random.default_rng(4)
    values = heavy_tailed(rng, 3000, 60) + rng.normal(0, noise, (3000, 60))
    null = null_of(as_rows(values) if noise else as_runs(values))
    analytical = null.distribution(window)
    upper = analytical.levels > analytical.sd
    wanted = np.array([2.0, 0.5, 0.15])
    levels = np.interp(-wanted, -analytical.upcrossings[upper], analytical.levels[upper])
    if width:
        values = ndimage.gaussian_filter1d(values, width, axis=0, mode="wrap")
    counted = [upcrossings(s, levels + null.mean) for s in shifted_sums(rng, values, 1500)]
    ratio = np.mean(counted, axis=0) / wanted
    assert np.all((ratio > 0.65) & (ratio < 1.25)), ratio


def test_runs_and_matrix_give_one_null():
    values = heavy_tailed(np.random.default_rng(5), 3001, 20)
    from_runs, from_matrix = null_of(as_runs(values)), null_of(as_rows(values))
    for window in range(5):
        a, b = from_runs.distribution(window), from_matrix.distribution(window)
        assert a.sd == pytest.approx(b.sd, rel=1e-4)
        at = np.array([1.0, 2.0, 3.0]) * a.sd
        np.testing.assert_allclose(
            np.interp(at, a.levels, a.upcrossings), np.interp(at, b.levels, b.upcrossings), rtol=0.1
        )


def test_sparse_markers_get_a_wider_null():
    """Noise is averaged less where a kernel holds few markers, and must not pass for events."""
    rng = np.random.default_rng(6)
    positions = np.cumsum(np.repeat([1_000, 40_000], 2000))
    passed = np.zeros(2)
    for _ in range(150):
        profiles = as_rows(rng.normal(0, 0.3, (4000, 10)))
        scale = smooth(markers_at(positions), aggregate(profiles)[None], 20_000.0)
        above = null_of(profiles, positions).log_expected(
            scale, slice(None), scale.smoothed[0], 1
        ) <= np.log(2)
        starts = scale.centres[1:][above[1:] & ~above[:-1]]
        passed += np.bincount(starts >= 2000, minlength=2) / 150
    # Each half of the markers is entitled to one of the two expected events.
    assert np.all((passed > 0.5) & (passed < 1.3)), passed


def test_constant_samples_have_no_null():
    assert null_of(as_runs(np.tile([0.2, -0.4, 0.0], (50, 1)))) is None


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("window", [0, 2])
def test_pooling_the_calmer_samples_changes_little_and_errs_on_the_safe_side(
    sparse, window, monkeypatch
):
    rng = np.random.default_rng(4)
    values = random_steps(rng, 2000, 700, 10) * rng.gamma(2, 0.5, 700).astype(np.float32)
    if sparse:
        values *= 0.02
        for sample, start in enumerate(rng.integers(1990, size=250)):
            values[start : start + 10, sample] -= rng.uniform(0.3, 1.5)
    model = exact.ExactModel(markers_at(np.arange(1, 2001)), [as_runs(values)])
    pooled = model.fit(intervals([0, 2000])).distribution(window)
    monkeypatch.setattr(convolution, "MOST_EXACT", 700)
    each = model.fit(intervals([0, 2000])).distribution(window)
    far = (each.levels < 0) & (each.upcrossings < 1) & (each.upcrossings > 1e-4)
    ratio = np.interp(each.levels[far], pooled.levels, pooled.upcrossings) / each.upcrossings[far]
    assert 0.9 < ratio.min() <= ratio.max() < 1.3
    assert not np.allclose(ratio, 1, atol=1e-6)
