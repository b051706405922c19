"""The noise of an unsegmented matrix: each sample's own, and the bias that a probe has in all."""

import numpy as np

from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.numeric.spread import spread_of_steps
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.scratch import blocks, by_rows

_PAIRS = 20_000  # of adjacent probes are enough for a median
# In a small region a single series has few values and no tail; the sum of several has one.
_BIAS_SERIES = 8


def probe_noise(profiles: Profiles) -> float:
    """The typical standard deviation of a sample's noise."""
    steps = _steps(profiles.rows, _PAIRS // 20)
    return spread_of_steps(steps[np.isfinite(steps)])


def probe_bias(profiles: Profiles, aggregate: Floats) -> list[Profiles]:
    """White noise as large as the probes' bias, if any, to be shifted along with the patients.

    A probe that reads high in every sample recurs like a driver, and shifts would not know of it.
    It shows as an aggregate that is rougher from probe to probe than the shifted samples' sum.
    """
    rng = np.random.default_rng(0)  # part of the model, so the user's seed does not change it
    (total_steps,) = _steps(aggregate[None], _PAIRS)
    if not (n_steps := len(total_steps)):
        return []
    turns, turned = rng.integers(n_steps, size=profiles.n_samples), np.zeros(n_steps, np.float32)
    for samples in blocks(*profiles.rows.shape):
        for steps, turn in zip(_steps(profiles.rows[samples], _PAIRS), turns[samples], strict=True):
            turned += np.roll(steps, turn)
    shifted, observed = spread_of_steps(turned), spread_of_steps(total_steps)
    # Three standard errors of the ratio of two such medians.
    if observed <= shifted * (1 + 5 / np.sqrt(n_steps)):
        return []
    each = ((observed**2 - shifted**2) / _BIAS_SERIES) ** 0.5
    bias = rng.standard_normal((_BIAS_SERIES, len(aggregate)), np.float32) * each
    return [Profiles.from_rows(bias)]


def _steps(rows: Floats, most: int) -> Floats:
    every = 1 + rows.shape[1] // most
    return np.vstack(by_rows(lambda own: rows[own, 1::every] - rows[own, :-1:every], rows))
