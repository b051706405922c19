"""The standard deviation of normal values, estimated so that outliers do not move it."""

import numpy as np
from numpy.typing import NDArray

from admire_bridge.numeric.arrays import medians_in_place

# The median size of a standard normal value, and of the step between two.
_MEDIAN_SIZE = 0.6745
_MEDIAN_STEP = _MEDIAN_SIZE * 2**0.5
# Its inverse, as usually rounded, for the figures of quality that users compare between runs.
STEP_TO_DEVIATION = 1.4826 / np.sqrt(2)


def spread_of(values: NDArray[np.floating]) -> float:
    """From the median absolute deviation."""
    return float(_median(np.abs(values - _median(values))) / _MEDIAN_SIZE)


def spread_of_steps(steps: NDArray[np.floating]) -> float:
    """Of the values between which these are the steps, whatever their trend; 0 without steps."""
    return float(np.median(np.abs(steps))) / _MEDIAN_STEP if steps.size else 0.0


def _median(values: NDArray[np.floating]) -> np.floating:
    median: np.floating = medians_in_place(values[None].copy())[0]
    return median
