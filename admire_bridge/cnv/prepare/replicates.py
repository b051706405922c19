"""Near-identical profiles.

Their values cannot find them: unrelated samples that share a trisomy, or the cohort's common
events, correlate as well as replicates do. What is a sample's own are its steps from one marker to
the next: its breakpoints, or its noise. So there is one rule. Two samples are replicates if their
steps correlate, beyond what chance gives to any pair of the cohort.
"""

import math
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.prepare.exact_copies import equal_rows, exact_copies
from admire_bridge.cnv.read.measurements import Segments
from admire_bridge.genome.chromosomes import POSITION_BITS, loci
from admire_bridge.numeric.arrays import distinct, how_many, medians_in_place, starts_run
from admire_bridge.numeric.multiple_testing import q_values
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.scratch import columns_of, rows_in_turn

Pair = tuple[int, int]
Pairs = set[Pair]

# Noise is measured at a thousand places, so less of it need be shared than of a few breakpoints.
_SHARED_BREAKPOINTS, _SHARED_NOISE = 0.8, 0.7
# The share of the pairs found that may be coincidences.
_COINCIDENCES = 0.01
# What more samples share than this is a batch's, or the platform's.
_MOST_REPLICATES = 6
# In log2. A larger step weighs no more.
_LARGEST_STEP = 1.0
# Failed probes make short segments, at the same places in samples that were run together.
_SHORT_MARKERS, _SHORT_BASES = 10, 100_000
_DENSE_MARKERS = 500_000

# These only save time: the most carriers of a breakpoint that leads to a comparison, and so on.
_RARE = 30
_STEPS_COMPARED = 1024
_STEPS_SCREENED = 128
_BLOCK = 512


def replicates_among_probes(values: NDArray[np.float32]) -> Pairs:
    """Pairs of rows of a samples x probes matrix."""
    left = np.arange(0, values.shape[1] - 1, max(1, (values.shape[1] - 1) // _STEPS_COMPARED))
    sampled = columns_of(values, left)
    # Rows that are equal at the sampled probes can differ in a focal event between those.
    groups = [
        [alike[row] for row in group]
        for alike in equal_rows(sampled)
        for group in equal_rows(rows_in_turn(values, alike))
    ]
    copies = exact_copies(
        values, groups, lambda level: how_many((sampled == level).any(axis=1)), len(values)
    )
    chances = _sharing_noise(columns_of(values, left + 1) - sampled)
    return _beyond_chance(chances, set(range(len(values))), copies)


def replicates_among_segments(segments: Segments) -> Pairs:
    copies = _exact_copies_among(segments)
    with_breakpoints = set(distinct(segments.sample[segments.follows()]).tolist())
    return _beyond_chance(_sharing_breakpoints(segments), with_breakpoints, copies)


def _beyond_chance(chances: dict[Pair, float], samples: set[int], copies: Pairs) -> Pairs:
    """Benjamini-Hochberg over all pairs of the samples, and again over those that are left.

    So in a cohort full of replicates, less proof will do.
    """
    found, n_left = set(copies), len(samples)
    while True:
        expected = np.array(list(chances.values())) * n_left * (n_left - 1) / 2
        settled = np.zeros(len(found - chances.keys()))
        q = q_values(np.append(settled, expected))[len(settled) :]
        further = set(compress(chances, q <= _COINCIDENCES))
        if not further:
            return found
        found |= further
        paired = {sample for pair in found for sample in pair}
        chances = {pair: chance for pair, chance in chances.items() if paired.isdisjoint(pair)}
        n_left = len(samples - paired)


def _exact_copies_among(segments: Segments) -> Pairs:
    segments = segments.take(~(segments.altered_only[segments.sample] & (segments.value == 0)))
    bounds = np.searchsorted(segments.sample, np.arange(len(segments.samples) + 1))
    places = np.column_stack((loci(segments.chrom, segments.start), segments.end))
    present = np.flatnonzero(np.diff(bounds)).tolist()

    def carriers(value: float) -> int:
        return len(distinct(segments.sample[segments.value == value]))

    pairs: Pairs = set()
    for same_places in equal_rows(places[bounds[s] : bounds[s + 1]] for s in present):
        samples = [present[place] for place in same_places]
        values = np.array([segments.value[bounds[s] : bounds[s + 1]] for s in samples])
        found = exact_copies(values, equal_rows(values), carriers, len(segments.samples))
        pairs |= {(samples[one], samples[other]) for one, other in found}
    return pairs


def _sharing_breakpoints(segments: Segments) -> dict[Pair, float]:
    """For the pairs whose steps correlate, the chance that unrelated samples share as much."""
    n = len(segments.samples)
    segments = segments.take(~_may_be_dropouts(segments))
    step = (segments.value - np.roll(segments.value, 1)).clip(-_LARGEST_STEP, _LARGEST_STEP)
    rows = np.flatnonzero(segments.follows() & (step != 0))
    sample, step = segments.sample[rows], step[rows]
    locus = loci(segments.chrom[rows], segments.start[rows])
    _, place, carriers = np.unique(locus, return_inverse=True, return_counts=True)
    # The chance that another sample has the breakpoint. A common one weighs little.
    chance = np.maximum(carriers[place] - 1, 1) / max(n - 1, 1)
    weighted = -step * np.log(chance)
    norms = np.sqrt(np.bincount(sample, weighted**2, n))
    bounds = np.searchsorted(sample, np.arange(n + 1))
    chances = {}
    for one, other in _with_rare_breakpoints_in_common(sample, place, carriers, n):
        own, others = (locus[bounds[s] : bounds[s + 1]] for s in (one, other))
        _, a, b = np.intersect1d(own, others, assume_unique=True, return_indices=True)
        a, b = a + bounds[one], b + bounds[other]
        if weighted[a] @ weighted[b] > _SHARED_BREAKPOINTS * norms[one] * norms[other]:
            # The breakpoints of a chromosome can all be of one event, so only its rarest counts.
            firsts = np.flatnonzero(starts_run(locus[a] >> POSITION_BITS))
            chances[one, other] = float(np.minimum.reduceat(chance[a], firsts).prod())
    return chances


def _may_be_dropouts(segments: Segments) -> Bools:
    """On a dense platform, short segments are germline variants, which do tell people apart."""
    is_dense = segments.per_sample(segments.count) > _DENSE_MARKERS
    is_short = np.where(
        np.isnan(segments.count), segments.length < _SHORT_BASES, segments.count <= _SHORT_MARKERS
    )
    dropouts: Bools = is_short & ~is_dense[segments.sample]
    return dropouts


def _with_rare_breakpoints_in_common(
    sample: Ints, place: Ints, carriers: Ints, n: int
) -> list[Pair]:
    """The pairs worth comparing: those that share a fair part of their rare breakpoints."""
    is_rare = carriers[place] <= _RARE
    place, sample = np.divmod(np.sort(place[is_rare] * n + sample[is_rare]), n)
    links = [
        (sample[:-lag] * n + sample[lag:])[place[:-lag] == place[lag:]] for lag in range(1, _RARE)
    ]
    pairs, shared = np.unique(np.concatenate(links), return_counts=True)
    one, other = np.divmod(pairs, n)
    own = np.bincount(sample, minlength=n)
    likely = shared >= (1 - _SHARED_BREAKPOINTS) * np.maximum(own[one], own[other])
    return list(zip(one[likely].tolist(), other[likely].tolist(), strict=True))


def _sharing_noise(steps: Floats) -> dict[Pair, float]:
    """As `_sharing_breakpoints`, for samples x steps, less the cohort's own pattern."""
    n, width = steps.shape
    if n < 4 or width < 10:
        return {}
    noise = steps.astype(np.float32)
    noise -= medians_in_place(noise.copy())[:, None]
    if n >= _MOST_REPLICATES:
        noise -= medians_in_place(np.array(noise.T, order="C"))
    # Clipped at the size of the noise, an alteration weighs no more than any other value.
    size = medians_in_place(np.abs(noise))[:, None]
    noise = np.nan_to_num(np.clip(noise, -3 * size, 3 * size))
    noise[~(size[:, 0] > 1e-6)] = 0
    unit = _unit_rows(noise)
    screen = unit if n <= _BLOCK else _unit_rows(noise[:, :: max(1, width // _STEPS_SCREENED)])
    chances = {}
    for first in range(0, n, _BLOCK):
        similar = screen[first : first + _BLOCK] @ screen.T
        np.fill_diagonal(similar[:, first:], 0)
        for row in (first + np.flatnonzero(similar.max(axis=1) > _SHARED_NOISE / 2)).tolist():
            n_nearest = min(2 * _MOST_REPLICATES, n)
            nearest = np.argpartition(similar[row - first], -n_nearest)[-n_nearest:]
            correlation = unit[nearest] @ unit[row] * (nearest != row)
            # A batch shares noise too. What counts is the share of the rest.
            of_batch = min(np.sort(correlation)[:-_MOST_REPLICATES].max(initial=0), 0.99)
            own = (correlation - of_batch) / (1 - of_batch)
            for other, r in zip(nearest.tolist(), own.tolist(), strict=True):
                if r > _SHARED_NOISE:
                    z = math.atanh(min(r, 0.999)) * math.sqrt(width - 3)  # Fisher's
                    chances[min(row, other), max(row, other)] = math.erfc(z / math.sqrt(2)) / 2
    return chances


def _unit_rows(rows: Floats) -> Floats:
    unit: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
    return unit
