"""Absolute copies along the markers, of both alleles together and of the minor one."""

from typing import NamedTuple

import numpy as np

from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.numeric.types import Floats, Ints

# The log2 ratio of zero copies: well past the cap, so that it counts as the deepest of losses.
DEEPEST_LOSS = -5.0


class Copies(NamedTuple):
    """Profiles with the same runs. A sample without copies has one run of NaN."""

    total: Profiles
    # NaN also where heterozygosity cannot be lost, as on a man's X.
    minor: Profiles
    # The whole copies that are neither a gain nor a loss.
    neutral: Profiles

    @classmethod
    def of_runs(cls, total: Floats, minor: Floats, neutral: Floats, stops: Ints) -> "Copies":
        offsets = np.append(0, np.flatnonzero(stops == stops[-1]) + 1)
        return cls._make(Profiles.from_runs(own, stops, offsets) for own in (total, minor, neutral))

    @property
    def log_ratios(self) -> Profiles:
        """Of the nearest whole copies to the neutral ones."""
        ratios = whole(self.total.values) / self.neutral.values
        return self._with(np.log2(np.maximum(ratios, 2**DEEPEST_LOSS)))

    @property
    def loh(self) -> Profiles:
        return self._with(loh_of(self.minor.values))

    @property
    def duplicated(self) -> Profiles:
        """1 where the major allele has two copies or more, and 0 where it has fewer."""
        major = whole(self.total.values - self.minor.values)
        return self._with(np.where(np.isnan(major), np.nan, major >= 2))

    def _with(self, values: Floats) -> Profiles:
        return self.total._replace(values=values.astype(np.float32))


def whole(copies: Floats) -> Floats:
    """Halves go up, where NumPy would take 2.5 to 2 and 3.5 to 4."""
    nearest: Floats = np.floor(copies + 0.5)
    return nearest


def loh_of(minor: Floats) -> Floats:
    """1 where an allele is gone, whatever the copies of the other; NaN stays."""
    return np.where(np.isnan(minor), minor, whole(minor) == 0)
