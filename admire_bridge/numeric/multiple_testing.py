"""The step-up rule behind every q-value, of events and of genes alike."""

import numpy as np
from numpy.typing import NDArray


def q_values(e_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Benjamini-Hochberg, from the expected number of null findings: m times p, for m tests."""
    order = np.argsort(e_values, kind="stable")
    ratios = e_values[order] / np.arange(1, len(order) + 1)
    q = np.empty(len(order))
    q[order] = np.minimum.accumulate(ratios[::-1])[::-1]
    return q
