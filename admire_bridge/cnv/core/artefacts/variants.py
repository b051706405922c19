"""Short changes that no tumour selected: probes that failed, and inherited variants."""

import numpy as np

from admire_bridge.cnv.core.calling import CARRIER_LOG2
from admire_bridge.cnv.core.changes import Changes, coverage
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.intervals import Intervals, stretches
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.jit import kernel

# Both must hold: genomes resolve true deletions of 30 kb, and a panel has few probes in a gene.
DROPOUT_BASES, DROPOUT_PROBES = 50_000, 20
# Somatic changes with fixed ends, such as those that make a fusion gene, are mostly longer.
VARIANT_BASES = 250_000
# A variant that some people have more of and others fewer needs no such caution.
TWO_WAY_VARIANT_BASES = 1_000_000
FEWEST_CARRIERS = 3
# Ends are the same if they differ by no more than this part of the length, or by one probe; in a
# change of few probes, by two.
SAME_ENDS, FEW_PROBES = 0.04, 10
# Longer changes say nothing about whether short ones have scattered ends.
_NEARBY_BASES = 3_000_000


def are_dropouts(length: Ints, probes: Floats) -> Bools:
    return (length < DROPOUT_BASES) & (probes <= DROPOUT_PROBES)


def germline_loci(sides: list[tuple[Changes, Floats]], cohort: Cohort) -> Intervals:
    """Where most of what short changes add up to comes from the very same change.

    `sides` has the gains and the losses, each with the numbers of probes in them. Tumours break at
    a new place each time, but an inherited variant has the same ends in all who carry it.
    """
    n_markers = len(cohort.markers)

    def height_of(changes: Changes) -> Floats:
        return coverage(changes.start, changes.stop, changes.height, n_markers)

    one_way, two_way = np.zeros(n_markers, bool), np.ones(n_markers, bool)
    for changes, probes in sides:
        near = (changes.height > CARRIER_LOG2) & (changes.length < _NEARBY_BASES)
        short = np.flatnonzero(near & (changes.length < TWO_WAY_VARIANT_BASES))
        short = short[np.argsort(changes.start[short], kind="stable")]
        own, probes = changes.take(short), probes[short]
        n_alike, height = _with_same_ends(own, probes, cohort)
        all_heights = height_of(changes.take(near))[(own.start + own.stop) // 2]
        is_fixed = (n_alike >= FEWEST_CARRIERS) & (2 * height >= all_heights)
        # On few probes, a simulated event has fixed ends too.
        is_telling = (
            cohort.has_known_genome | (probes > FEW_PROBES) | (own.length < 2 * DROPOUT_BASES)
        )
        one_way |= height_of(own.take(is_fixed & is_telling & (own.length < VARIANT_BASES))) > 1e-6
        two_way &= height_of(own.take(is_fixed)) > 1e-6
    return stretches(one_way | two_way)


def _with_same_ends(changes: Changes, probes: Floats, cohort: Cohort) -> tuple[Ints, Floats]:
    markers = cohort.markers
    first, last = markers.positions[changes.start], markers.positions[changes.stop - 1]
    spacing = (last - first) / np.maximum(probes - 1, 4)
    slack = np.maximum(SAME_ENDS * (last - first), np.where(probes > FEW_PROBES, 1, 2) * spacing)
    # With a stride between chromosomes, so that the starts rise along the whole genome.
    origin = markers.bounds.searchsorted(changes.start, "right") << 32
    patients, n_patients = cohort.patients[changes.sample], len(cohort.patient_names)
    return _sum_alike(origin + first, origin + last, slack, changes.height, patients, n_patients)


@kernel
def _sum_alike(
    first: Ints, last: Ints, slack: Floats, height: Floats, patient: Ints, n_patients: int
) -> tuple[Ints, Floats]:
    """For each change: the patients who have one with the same ends, and those changes' height."""
    counts, total = np.zeros(len(first), np.int64), np.zeros(len(first))
    counted_for = np.full(n_patients, -1)
    for one in range(len(first)):
        other = one
        while other and first[one] - first[other - 1] <= slack[one]:
            other -= 1
        while other < len(first) and first[other] - first[one] <= slack[one]:
            if abs(last[other] - last[one]) <= slack[one]:
                counts[one] += counted_for[patient[other]] != one
                counted_for[patient[other]] = one
                total[one] += height[other]
            other += 1
    return counts, total
