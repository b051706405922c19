"""Near-identical profiles.

Correlation cannot find them: unrelated samples that share a trisomy, or the cohort's common
events, correlate as well as replicates do. What only replicates share is what is private to a
sample: breakpoints that few others have, and noise.
"""

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.prepare.exact_copies import equal_rows, exact_copies
from admire_bridge.cnv.read.measurements import Segments
from admire_bridge.genome.chromosomes import loci
from admire_bridge.numeric.arrays import distinct, how_many, medians_in_place, starts_run
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.scratch import columns_of, rows_in_turn

Pairs = set[tuple[int, int]]

# A breakpoint is private if at most this many samples have it, or this share of a large cohort.
_FEW = 6
_FEW_SHARE = 0.03
_SHARED_BREAKPOINTS = 0.6
# Replicates differ by at most this in log2, or else correlate at least this well.
_SAME_VALUES = 0.12
_CORRELATED = 0.9
_SHARED_NOISE = 0.7
_NOISE_PROBES = 1024
_SCREENING_PROBES = 128
_BLOCK = 512
# With this share of a cohort known to be replicated, the other samples need less proof.
_MOSTLY_REPLICATED = 0.3


def replicates_among_probes(values: NDArray[np.float32]) -> Pairs:
    """Pairs of rows of a samples x probes matrix that share their noise."""
    left = np.arange(0, values.shape[1] - 1, max(1, (values.shape[1] - 1) // _NOISE_PROBES))
    # The step from a probe to the next is noise, whatever the copy number there.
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
    return _sharing_noise(columns_of(values, left + 1) - sampled) | copies


def replicates_among_segments(segments: Segments) -> Pairs:
    segments = segments.take(~(segments.altered_only[segments.sample] & (segments.value == 0)))
    if not len(segments):
        return set()
    cohort = _Fingerprints(segments)
    pairs = {pair for pair in cohort.candidates() if cohort.are_replicates(*pair)}
    layouts = cohort.same_layouts()
    for samples in layouts:
        values = np.array([cohort.values(sample) for sample in samples])
        found = exact_copies(values, equal_rows(values), cohort.samples_with, cohort.n)
        found |= _sharing_noise(values)
        pairs |= {(samples[one], samples[other]) for one, other in found}
    paired = {sample for pair in pairs for sample in pair}
    if len(paired) >= _MOSTLY_REPLICATED * len(segments.samples):
        for samples in layouts:
            pairs |= cohort.closest_pairs([sample for sample in samples if sample not in paired])
    return pairs


class _Fingerprints:
    def __init__(self, segments: Segments) -> None:
        self.segments = segments
        self.n = len(segments.samples)
        self.rows = np.append(0, np.cumsum(segments.per_sample(), dtype=np.int64))
        self.start = loci(segments.chrom, segments.start)
        self.end = loci(segments.chrom, segments.end)
        # A row's breakpoint is its start. A chromosome's first has none, unless gaps are neutral.
        inner = np.flatnonzero(segments.follows() | segments.altered_only[segments.sample])
        _, place, carriers = np.unique(self.start[inner], return_inverse=True, return_counts=True)
        self.carriers = np.full(len(segments), self.n)
        self.carriers[inner] = carriers[place]
        self.surprise = np.log(self.n / self.carriers)
        self.total = segments.per_sample(self.surprise)
        self.few = min(max(_FEW, _FEW_SHARE * self.n), self.n / 2)

    def of(self, sample: int) -> slice:
        return slice(self.rows[sample], self.rows[sample + 1])

    def values(self, sample: int) -> NDArray[np.float64]:
        return self.segments.value[self.of(sample)]

    def samples_with(self, value: float) -> int:
        return len(distinct(self.segments.sample[self.segments.value == value]))

    def candidates(self) -> Pairs:
        """Pairs of samples that share a good part of their rare segments."""
        # Whole segments are rare even where a panel leaves few places for breakpoints.
        key = self.start * 1_000_003 + self.end
        order = np.argsort(key)
        token = np.cumsum(starts_run(key[order]))
        carriers = np.bincount(token)[token]
        rare = (carriers > 1) & (carriers <= max(self.few, 2))
        holdings = np.sort(token[rare] * self.n + self.segments.sample[order[rare]])
        token, sample = np.divmod(holdings, self.n)
        links = [
            (sample[:-lag] * self.n + sample[lag:])[token[:-lag] == token[lag:]]
            for lag in range(1, _FEW)
        ]
        pair, shared = np.unique(np.concatenate(links), return_counts=True)
        one, other = np.divmod(pair, self.n)
        own = np.bincount(
            self.segments.sample[order[carriers <= max(self.few, 2)]], minlength=self.n
        )
        likely = shared >= 0.15 * np.maximum(own[one], own[other])
        return set(zip(one[likely].tolist(), other[likely].tolist(), strict=True))

    def are_replicates(self, one: int, other: int) -> bool:
        rows, others = self.of(one), self.of(other)
        start = self.start[others]
        place = np.minimum(np.searchsorted(start, self.start[rows]), len(start) - 1)
        shared = start[place] == self.start[rows]
        surprise, carriers = self.surprise[rows][shared], self.carriers[rows][shared]
        if surprise.sum() < _SHARED_BREAKPOINTS * max(self.total[one], self.total[other]):
            return False
        # The two ends of an event are one coincidence, and any of n * n / 2 pairs may have it.
        is_beyond_chance = surprise[carriers <= self.few].sum() / 2 > np.log(self.n**2 / 2) + 2
        is_exclusive = how_many(carriers == 2) >= 3
        return bool(is_beyond_chance or is_exclusive) and self.agree(one, other)

    def agree(self, one: int, other: int) -> bool:
        """Whether two samples have nearly the same values, over the bases that both cover."""
        rows, others = self.of(one), self.of(other)
        cuts = distinct(np.append(self.start[rows], self.start[others]))
        both = [
            own.start + np.searchsorted(self.start[own], cuts, "right") - 1
            for own in (rows, others)
        ]
        length = np.minimum(self.end[both[0]], self.end[both[1]]) - cuts + 1
        covered = (length > 0) & (both[0] >= rows.start) & (both[1] >= others.start)
        if covered.sum() < 2:
            return bool(covered.any())
        values = np.clip([self.segments.value[row[covered]] for row in both], -2, 2)
        (a, ab), (_, b) = np.cov(values, aweights=length[covered], ddof=0)
        return bool(a + b - 2 * ab < _SAME_VALUES**2 or ab > _CORRELATED * np.sqrt(a * b))

    def same_layouts(self) -> list[list[int]]:
        """Groups of samples whose segments all lie in the same places."""
        groups: dict[int, list[int]] = {}
        for sample in np.flatnonzero(np.diff(self.rows)).tolist():
            rows = self.of(sample)
            layout = hash(self.start[rows].tobytes() + self.end[rows].tobytes())
            groups.setdefault(layout, []).append(sample)
        return [samples for samples in groups.values() if len(samples) > 1]

    def closest_pairs(self, samples: list[int]) -> Pairs:
        """Pair off samples of one layout, each with the nearest that is left, if that is near."""
        values = np.array([self.values(sample) for sample in samples])
        left, pairs = list(range(len(samples))), set()
        while len(left) > 1:
            one = left.pop()
            differences = values[left] - values[one]
            differences -= np.median(differences, axis=1, keepdims=True)
            distance = np.sqrt((differences**2).mean(axis=1))
            if distance.min() < 1.5 * _SAME_VALUES:
                pairs.add((samples[left.pop(int(distance.argmin()))], samples[one]))
        return pairs


def _sharing_noise(values: Floats) -> Pairs:
    """Pairs of rows that correlate in what is left when the cohort's own pattern is taken away."""
    n, width = values.shape
    if n < 4 or width < 10:
        return set()
    noise = values.astype(np.float32)
    noise -= medians_in_place(noise.copy())[:, None]
    if n >= 6:
        noise -= medians_in_place(np.array(noise.T, order="C"))
    # Clipped at the size of the noise, an alteration weighs no more than any other value.
    size = medians_in_place(np.abs(noise))[:, None]
    noise = np.nan_to_num(np.clip(noise, -3 * size, 3 * size))
    noise[~(size[:, 0] > 1e-6)] = 0
    # Chance gives this correlation to some pair in one cohort of a thousand.
    threshold = max(_SHARED_NOISE, np.tanh(np.sqrt(2 * np.log(500 * n**2) / (width - 3))))
    unit = _unit_rows(noise)
    screen = unit if n <= _BLOCK else _unit_rows(noise[:, :: max(1, width // _SCREENING_PROBES)])
    pairs: Pairs = set()
    partner: dict[int, int] = {}
    for first in range(0, n, _BLOCK):
        similar = screen[first : first + _BLOCK] @ screen.T
        np.fill_diagonal(similar[:, first:], 0)
        for row in (first + np.flatnonzero(similar.max(axis=1) > 0.6 * threshold)).tolist():
            nearest = np.argpartition(similar[row - first], -min(2 * _FEW, n))[-2 * _FEW :]
            correlation = unit[nearest] @ unit[row] * (nearest != row)
            partner[row] = int(nearest[correlation.argmax()])
            # A batch shares noise too, but then the next nearest samples are nearly as near.
            apart = (1 + np.sort(correlation)[:-_FEW].max(initial=0)) / 2
            alike = nearest[correlation > max(threshold, min(apart, _CORRELATED))].tolist()
            pairs |= {(min(row, other), max(row, other)) for other in alike}
    paired = {row for pair in pairs for row in pair}
    if len(paired) >= _MOSTLY_REPLICATED * n:
        mutual = {(a, b) for a, b in partner.items() if a < b and partner.get(b) == a}
        pairs |= {pair for pair in mutual if paired.isdisjoint(pair)}
    return pairs


def _unit_rows(rows: Floats) -> Floats:
    unit: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
    return unit
