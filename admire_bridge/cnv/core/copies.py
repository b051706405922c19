"""Absolute copies along the markers, of both alleles together and of the minor one."""

from typing import NamedTuple

import numpy as np

from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.cnv.core.restriction import run_at
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.jit import kernel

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


def sample_lowest(profiles: Profiles, first: Ints, stop: Ints) -> Floats:
    """Regions x samples: the lowest of the measured values at the markers first:stop, or NaN."""
    return _lowest(*profiles, first.astype(np.int64), stop.astype(np.int64))


@kernel
def _lowest(
    values: Floats, offsets: Ints, stops: Ints, stop_offsets: Ints, first: Ints, stop: Ints
) -> Floats:
    lowest = np.empty((len(first), len(stop_offsets)))
    for sample in range(len(stop_offsets)):
        own = values[offsets[sample] : offsets[sample + 1]]
        own_stops = stops[stop_offsets[sample] :][: len(own)]
        for row in range(len(first)):
            marker, run, least = first[row], run_at(own_stops, first[row]), np.nan
            while marker < stop[row]:
                if np.isnan(least) or own[run] < least:
                    least = own[run]
                marker, run = own_stops[run], run + 1
            lowest[row, sample] = least
    return lowest
