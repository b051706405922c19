"""The noise of an unsegmented matrix: each sample's own, and the bias that a probe has in all."""

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.profiles import Profiles

_MEDIAN_STEP = 0.6745 * 2**0.5  # between two standard normal values
_PAIRS = 20_000  # of adjacent probes are enough for a median
# In a small region a single series has few values and no tail; the sum of several has one.
_STAND_INS = 8


def probe_noise(profiles: Profiles) -> float:
    """The typical standard deviation of a sample's noise."""
    steps = _steps(profiles.values.reshape(profiles.n_samples, -1), _PAIRS // 20)
    return _deviation(steps[np.isfinite(steps)])


def with_probe_bias(profiles: Profiles, aggregate: NDArray) -> Profiles:
    """The profiles to shift: the patients, and stand-ins for the probes' bias if there is any.

    A probe that reads high in every sample recurs like a driver, and shifts would not know of it.
    It shows as an aggregate that is rougher from probe to probe than the shifted samples' sum.
    """
    matrix = profiles.values.reshape(profiles.n_samples, -1)
    rng = np.random.default_rng(0)  # a fixed stand-in for white noise, not a choice of the user's
    steps = _steps(matrix, _PAIRS)
    if not steps.size:
        return profiles
    turns = rng.integers(steps.shape[1], size=len(steps))
    shifted = _deviation(np.sum([np.roll(*pair) for pair in zip(steps, turns, strict=True)], 0))
    observed = _deviation(_steps(aggregate, _PAIRS))
    # Three standard errors of the ratio of two such medians.
    if observed <= shifted * (1 + 5 / np.sqrt(steps.shape[1])):
        return profiles
    each = ((observed**2 - shifted**2) / _STAND_INS) ** 0.5
    bias = rng.standard_normal((_STAND_INS, len(aggregate)), np.float32) * each
    return Profiles.from_matrix(np.vstack([matrix, bias]).T)


def _steps(values: NDArray, most: int) -> NDArray:
    every = 1 + values.shape[-1] // most
    return values[..., 1::every] - values[..., :-1:every]


def _deviation(steps: NDArray) -> float:
    return float(np.median(np.abs(steps))) / _MEDIAN_STEP if steps.size else 0.0
