"""Between the log2 ratios of a mixture of tumour and normal cells and the tumour's own copies."""

from typing import NamedTuple

import numpy as np

from admire_bridge.cnv.core.copies import whole
from admire_bridge.numeric.types import Floats


class Mixtures(NamedTuple):
    """For each sample. A cell of the tumour has `neutral` copies where the log2 ratio is 0."""

    purity: Floats
    neutral: Floats

    @classmethod
    def of(cls, levels: Floats, purity: Floats, ploidy: Floats) -> "Mixtures":
        """`levels` are windows x samples along the autosomes, whose mean copies are the ploidy."""
        at_zero = _mixed(ploidy, purity) / np.nanmean(2**levels, axis=0)
        return cls(purity, np.maximum(whole(_unmixed(at_zero, purity)), 1))

    def copies(self, log2: Floats) -> Floats:
        return _unmixed(2**log2 * _mixed(self.neutral, self.purity), self.purity)

    def log2(self, copies: Floats) -> Floats:
        log2: Floats = np.log2(_mixed(copies, self.purity) / _mixed(self.neutral, self.purity))
        return log2


def _mixed(copies: Floats, purity: Floats) -> Floats:
    """The mean copies in a cell of the mixture."""
    mean: Floats = purity * copies + 2 * (1 - purity)
    return mean


def _unmixed(mean: Floats, purity: Floats) -> Floats:
    copies: Floats = (mean - 2 * (1 - purity)) / purity
    return copies
