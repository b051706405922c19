"""Event-level control of the false discovery rate (Equations 13 and 14)."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from admire_bridge.numeric.types import Floats

Found = TypeVar("Found")


def control_fdr(
    detect: Callable[[Floats], list[Found]],
    family_of: Callable[[Found], int],
    n_families: int,
    fdr: float,
) -> list[Found]:
    """Allow more null events for as long as the events found make up for them.

    `detect` takes the number of null events allowed in each family, and gives the events. A
    family pays for its own false events, so that true broad events cannot buy false focal ones.
    """

    def count(allowed: NDArray[np.int64]) -> tuple[list[Found], NDArray[np.int64]]:
        events = detect(allowed * fdr)
        families = np.array([family_of(event) for event in events], np.int64)
        return events, np.bincount(families, minlength=n_families)

    most = np.zeros(n_families, np.int64)
    while np.any((counts := count(most + 1)[1]) > most):
        most = np.maximum(most, counts)
    # The last round allowed for an event that never came. Step back until Equation 14 holds.
    while most.any():
        events, counts = count(most)
        if np.all(counts >= most):
            return events
        most = np.minimum(most, counts)
    return []
