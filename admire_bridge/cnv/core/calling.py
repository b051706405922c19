"""What a sample's calls are made from, and where its log2 ratios pass from one call to the next."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from admire_bridge.numeric.types import Floats

# From this log2 ratio on, a sample carries a gain or a loss.
CARRIER_LOG2 = 0.1

RATIOS, CORRECTED, COPIES, LOH = "ratios", "corrected ratios", "copies", "LOH"
# Copies. In a near-haploid tumour, three are no amplification.
_LEAST_AMPLIFIED = 5


class Thresholds(NamedTuple):
    """For each sample, as distances from 0 in log2."""

    gain: Floats
    amplification: Floats
    loss: Floats
    deep_loss: Floats

    def towards(self, sign: int) -> tuple[Floats, Floats]:
        """For a change in one direction, and for one at high level."""
        return (self.gain, self.amplification) if sign > 0 else (self.loss, self.deep_loss)


class Calling(NamedTuple):
    """For each sample. The figures are NaN for one that is called from its plain ratios."""

    source: NDArray[np.str_]
    neutral_copies: Floats
    thresholds: Thresholds


def borders_in_copies(neutral: Floats, ploidy: Floats) -> Floats:
    """A row for each of the `Thresholds`, halfway between two whole numbers of copies."""
    amplified = np.maximum(np.maximum(2 * ploidy, neutral) + 1, _LEAST_AMPLIFIED)
    return np.array([neutral + 1, amplified, neutral, np.ones(len(neutral))]) - 0.5
