"""The fast code against the paper's equations, written out plainly."""

import numpy as np
import pytest
from cohorts import as_rows, as_runs, markers_at, random_steps
from scipy import linalg, special

from admire_bridge.cnv.core.aggregate import aggregate
from admire_bridge.cnv.core.intervals import intervals
from admire_bridge.cnv.core.null.gaussian import GaussianModel
from admire_bridge.cnv.core.scale_space import smooth

N_MARKERS = 1500


@pytest.fixture(params=["segments", "noisy probes", "noise alone"])
def cohort(request):
    rng = np.random.default_rng(3)
    positions = np.sort(rng.choice(30_000_000, N_MARKERS, replace=False))
    values = random_steps(rng, N_MARKERS, 30, 25)
    if request.param == "segments":
        return positions, values, as_runs(values)
    values = values * (request.param == "noisy probes") + rng.normal(0, 0.3, values.shape)
    return positions, values.astype(np.float32), as_rows(values)


def equation_3(values):
    centred = values - values.mean(axis=0, dtype=float)
    covariance = np.array(
        [
            (centred * np.roll(centred, -lag, axis=0)).mean(axis=0).sum()
            for lag in range(len(values))
        ]
    )
    return values.mean(axis=0, dtype=float).sum(), covariance[0], covariance / covariance[0]


def gaussian_kernel(points, positions, width):
    return np.exp(-0.5 * ((points[:, None] - positions) / width) ** 2)


def quadratic(left, matrix, right):
    return ((left @ matrix) * right).sum(axis=1)


def fitted(positions, profiles, width, background=(0, N_MARKERS)):
    markers = markers_at(positions)
    scale = smooth(markers, aggregate(profiles)[None], width)
    return scale, GaussianModel(markers, profiles, [scale], map).fit(intervals(background))


def test_aggregate_is_the_sum_over_samples(cohort):
    _, values, profiles = cohort
    np.testing.assert_allclose(aggregate(profiles), values.sum(axis=1, dtype=float), atol=1e-9)


@pytest.mark.parametrize("width", [20e3, 160e3, 1.3e6])
def test_z_scores_follow_equations_4_to_9(cohort, width):
    positions, values, profiles = cohort
    scale, null = fitted(positions, profiles, width)
    mean, variance, r = equation_3(values)
    k = gaussian_kernel(scale.positions, positions, width)
    f, m, s = k @ values.sum(axis=1), k.sum(axis=1), np.sqrt(quadratic(k, linalg.toeplitz(r), k))
    np.testing.assert_allclose(scale.smoothed[0], f / m, atol=3e-3)
    expected = (f - mean * m) / (np.sqrt(variance) * s)
    np.testing.assert_allclose(
        null.z_scores(scale, slice(None), scale.smoothed[0]), expected, rtol=0.02, atol=0.005
    )


def test_masked_markers_are_left_out_of_equation_3(cohort):
    positions, values, profiles = cohort
    _, null = fitted(positions, profiles, 20e3, [(0, 400), (700, 1400)])
    mean, variance, r = equation_3(np.concatenate([values[:400], values[700:1400]]))
    assert null.mean == pytest.approx(mean, abs=1e-6)
    np.testing.assert_allclose(null.covariance[:4], variance * r[:4], atol=1e-6)


@pytest.mark.parametrize("width", [80e3, 320e3])
def test_expected_events_follow_equations_11_and_12(cohort, width):
    positions, values, profiles = cohort
    scale, null = fitted(positions, profiles, width)
    r = linalg.toeplitz(equation_3(values)[2])
    g = np.arange(positions[0], positions[-1], width / 8)
    k = gaussian_kernel(g, positions, width)
    slope = k * (positions - g[:, None]) / width**2
    norm = quadratic(k, r, k)
    roughness = quadratic(slope, r, slope) / norm - (quadratic(k, r, slope) / norm) ** 2
    t = np.array([2.0, 3.0, 4.0])
    crossings = np.exp(-(t**2) / 2) / (2 * np.pi) * np.trapezoid(np.sqrt(roughness), g)
    expected = special.erfc(t / np.sqrt(2)) / 2 + crossings
    # Events are called on a grid, which misses the briefest crossings of the continuous process.
    ratio = np.exp(null.log_events_above(scale, t)) / expected
    assert np.all((ratio > 0.75) & (ratio < 1.04))


@pytest.mark.parametrize("width", [20e3, 80e3, 640e3])
def test_expected_events_are_exact_on_the_grid(cohort, width):
    positions, values, profiles = cohort
    scale, null = fitted(positions, profiles, width)
    r = linalg.toeplitz(equation_3(values)[2])
    k = gaussian_kernel(scale.positions, positions, width)
    sd = np.sqrt(quadratic(k, r, k))
    rho = np.minimum(quadratic(k[1:], r, k[:-1]) / (sd[1:] * sd[:-1]), 1)
    t = np.array([2.0, 3.0, 4.0])
    crossings = 2 * special.owens_t(t[:, None], np.sqrt((1 - rho) / (1 + rho))).sum(axis=1)
    expected = special.ndtr(-t) + crossings
    np.testing.assert_allclose(np.exp(null.log_events_above(scale, t)), expected, rtol=0.03)


def test_unsmoothed_crossings_are_owens_t(cohort):
    positions, values, profiles = cohort
    scale, null = fitted(positions, profiles, 0.0)
    rho = equation_3(values)[2][1]
    t = np.array([2.0, 3.3, 5.0, 9.0])
    crossings = (N_MARKERS - 1) * 2 * special.owens_t(t, np.sqrt((1 - rho) / (1 + rho)))
    expected = special.ndtr(-t) + crossings
    np.testing.assert_allclose(np.exp(null.log_events_above(scale, t)), expected, rtol=0.005)


def test_smoothing_stops_at_chromosome_ends():
    markers = markers_at(np.arange(1, 101) * 1000, np.arange(1, 101) * 1000)
    scale = smooth(markers, np.repeat([0.0, 5.0], 100)[None], 20_000.0)
    np.testing.assert_allclose(scale.smoothed[0], np.where(scale.centres < 100, 0, 5), atol=1e-12)
