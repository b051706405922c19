"""Each gene's values in the samples, a byte each, for the page to plot. See assets/genes.js."""

import numpy as np

from admire_bridge.numeric.types import Floats

SCRIPTS = ("genes.js",)
MOST_BYTES = 2_000_000
MISSING = 255


def as_bytes(values: Floats) -> dict[str, object]:
    """From genes x samples. A value is its gene's `low` plus so many of its gene's `step`."""
    low = np.nan_to_num(np.fmin.reduce(values, axis=1))
    step = np.nan_to_num(np.fmax.reduce(values, axis=1) - low) / (MISSING - 1)
    steps = (values - low[:, None]) / np.where(step > 0, step, 1)[:, None]
    return {
        "low": low.astype(np.float32),
        "step": step.astype(np.float32),
        "steps": np.nan_to_num(steps.round(), nan=MISSING).astype(np.uint8),
    }
