"""What the null takes a sample to be where it has long gaps."""

from dataclasses import replace

import numpy as np

from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.intervals import intervals
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.cnv.core.restriction import observed_totals, restricted
from admire_bridge.numeric.arrays import distinct
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.parallel import Mapper

# The part of a chromosome's markers that a sample may lack before its null would be too narrow.
MOST_MISSING = 0.1


def with_gaps_copied(cohort: Cohort, mapper: Mapper) -> Cohort:
    """The cohort to shift, in which long gaps repeat what the sample has on that chromosome.

    The aggregate has a flat mean in a gap. Shifting that flat stretch around would make the null
    calmer than the aggregate is where every sample was measured.
    """
    chromosomes = cohort.markers.by_chromosome
    measured = np.array([observed_totals(cohort.profiles, intervals(c))[1] for c in chromosomes])
    gappy = (measured > 0) & (measured < (1 - MOST_MISSING) * np.diff(chromosomes))
    if not gappy.any():
        return cohort

    def copied(block: slice) -> Profiles:
        profiles = restricted(cohort.profiles, chromosomes, block)
        samples = []
        for sample, own in enumerate(gappy.T[block]):
            values, stops = profiles.runs(sample)
            for start, stop in chromosomes[own]:
                first, last = stops.searchsorted([start, stop], "right")
                new, ends = _repeated(values[first:last], stops[first:last] - start)
                if profiles.is_matrix:
                    values[first:last] = new
                    continue
                changes = np.append(new[1:] != new[:-1], True)
                values = np.concatenate((values[:first], new[changes], values[last:]))
                stops = np.concatenate((stops[:first], start + ends[changes], stops[last:]))
            samples.append((values, stops))
        return profiles.rebuilt(samples)

    return replace(cohort, profiles=cohort.profiles.derived(copied, len(cohort.samples), mapper))


def _repeated(values: Floats, stops: Ints) -> tuple[Floats, Ints]:
    """One chromosome's runs, with the measured ones laid into the gaps again and again."""
    missing, lengths = np.isnan(values), np.diff(stops, prepend=0)
    # From the first gap on, so that a gap resembles its neighbourhood.
    source = np.roll(np.flatnonzero(~missing), -missing.argmax())
    # Positions count the missing markers only, as if the gaps lay end to end.
    gap_ends = np.cumsum(lengths[missing])
    source = np.tile(source, -(-gap_ends[-1] // lengths[source].sum()))
    source_ends = np.cumsum(lengths[source])
    ends = distinct(np.append(gap_ends, source_ends[source_ends < gap_ends[-1]]))
    new_values = np.append(values[~missing], values[source[source_ends.searchsorted(ends)]])
    ends += (stops[missing] - gap_ends)[gap_ends.searchsorted(ends)]
    new_stops = np.append(stops[~missing], ends)
    order = np.argsort(new_stops, kind="stable")
    return new_values[order], new_stops[order]
