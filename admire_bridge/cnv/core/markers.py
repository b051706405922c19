"""The positions at which a cohort is measured."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from admire_bridge.numeric.types import Bools


@dataclass(frozen=True)
class Markers:
    """Markers in genome order. The numeric core addresses the genome by index into them."""

    chromosomes: tuple[str, ...]
    # Chromosome c holds the markers bounds[c]:bounds[c + 1], at least one.
    bounds: NDArray[np.int64]
    # 1-based, and not decreasing within a chromosome.
    positions: NDArray[np.int64]
    # For each chromosome: whether its level says nothing (X where the sexes are unknown), so that
    # it is tested against itself only.
    own_background: Bools

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def ends(self) -> NDArray[np.int64]:
        """The position of each chromosome's last marker."""
        return self.positions[self.bounds[1:] - 1]

    @cached_property
    def spans(self) -> NDArray[np.int64]:
        """The bases from each chromosome's first marker to its last."""
        return self.ends - self.positions[self.bounds[:-1]]

    @cached_property
    def by_chromosome(self) -> NDArray[np.int64]:
        """A row of (start, stop) for each chromosome."""
        return np.column_stack((self.bounds[:-1], self.bounds[1:]))

    def chromosome_of(self, marker: int) -> int:
        return int(self.bounds.searchsorted(marker, side="right")) - 1

    def n_chromosomes_in(self, pieces: NDArray[np.int64]) -> int:
        return len(set(self.bounds.searchsorted(pieces[:, 0], "right")))

    def limits(self, start: int, stop: int) -> tuple[int, int]:
        """The bases (1-based, closed) that markers start:stop speak for.

        A breakpoint can lie anywhere between two markers, so they reach to just short of the
        flanking ones.
        """
        chromosome = self.chromosome_of(start)
        first, last = int(self.positions[start]), int(self.positions[stop - 1])
        if start > self.bounds[chromosome]:
            first = min(first, int(self.positions[start - 1]) + 1)
        if stop < self.bounds[chromosome + 1]:
            last = max(last, int(self.positions[stop]) - 1)
        return first, last
