"""Copy-number input once it is read: segments, or a matrix of probes."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from admire_bridge.genome.chromosomes import POSITION_BITS, Chromosomes, loci
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.tables.cells import Cells

_PER_ROW = ("sample", "chrom", "start", "end", "count", "value", "copies")
# The columns of `Segments.copies`.
TOTAL, MINOR = 0, 1


@dataclass(frozen=True)
class Stated:
    """What the input itself says of a sample."""

    # What a gap between its segments means.
    gaps: str | None = None
    patient: str | None = None
    purity: float = np.nan
    ploidy: float = np.nan
    is_normal: bool = False


@dataclass(frozen=True)
class Segments:
    """Once tidy, they are in order of sample, chromosome and start, and do not overlap."""

    samples: tuple[str, ...]
    chromosomes: Chromosomes
    # For each sample: whether its gaps are neutral, because only its alterations are listed.
    altered_only: NDArray[np.bool_]
    sample: NDArray[np.int64]
    chrom: NDArray[np.int64]
    # 1-based and closed.
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    # The number of markers; NaN where unknown.
    count: NDArray[np.float64]
    value: NDArray[np.float64]
    # If any sample has absolute copies: each row's total and minor ones, and each sample's stated
    # ploidy. NaN where unknown.
    copies: Floats | None = None
    ploidy: Floats | None = None

    def __len__(self) -> int:
        return len(self.start)

    @property
    def length(self) -> NDArray[np.int64]:
        return self.end - self.start + 1

    def take(self, rows: Ints | Bools) -> Self:
        """Some rows, by number or by mask."""
        if rows.dtype == bool and rows.all():
            return self
        return replace(self, **{name: column[rows] for name, column in self._columns.items()})

    @property
    def _columns(self) -> dict[str, Any]:
        return {name: own for name in _PER_ROW if (own := getattr(self, name)) is not None}

    def as_neutral(self) -> Self:
        """The same stretches without a change, of which the alleles are not known."""
        rows = replace(self, value=np.zeros(len(self)), count=np.full(len(self), np.nan))
        if self.copies is None or self.ploidy is None:
            return rows
        return replace(rows, copies=np.outer(self.ploidy[self.sample], [1, np.nan]))

    def of_samples(self, kept: NDArray[np.bool_]) -> Self:
        """The rows of some samples, which are numbered anew."""
        rows = self.take(kept[self.sample])
        return replace(
            rows,
            samples=tuple(compress(self.samples, kept)),
            altered_only=self.altered_only[kept],
            ploidy=None if self.ploidy is None else self.ploidy[kept],
            sample=(np.cumsum(kept) - 1)[rows.sample],
        )

    def joined_with(self, other: Self) -> Self:
        both: dict[str, Any] = {
            name: np.concatenate((own, getattr(other, name))) for name, own in self._columns.items()
        }
        return replace(self, **both)

    def follows(self) -> NDArray[np.bool_]:
        """Whether each row has the sample and the chromosome of the row before it."""
        same = np.zeros(len(self), bool)
        same[1:] = (self.sample[1:] == self.sample[:-1]) & (self.chrom[1:] == self.chrom[:-1])
        return same

    def offsets(self) -> NDArray[np.int64]:
        """Added to positions, these lay all samples' chromosomes along one axis."""
        return np.cumsum(~self.follows()) << POSITION_BITS

    def per_sample(self, weights: Floats | Ints | Bools | None = None) -> NDArray[np.float64]:
        return np.bincount(self.sample, weights, len(self.samples)).astype(float, copy=False)

    def samples_at(self, rows: Ints | Bools) -> list[str]:
        """The names of the samples that some rows belong to."""
        present = np.bincount(self.sample[rows], minlength=len(self.samples))
        return [self.samples[sample] for sample in np.flatnonzero(present)]


@dataclass(frozen=True)
class Probes:
    samples: tuple[str, ...]
    chromosomes: Chromosomes
    # In genome order.
    loci: NDArray[np.int64]
    # Log2 ratios, samples x probes, finite or NaN. It is ours to change.
    values: NDArray[np.float32]
    # The probes as their file names them, for a list of markers to leave out.
    named: "MarkerList | None" = None


@dataclass(frozen=True)
class MarkerList:
    """The rows of a table of markers, in its order. A position of 0 is an unknown one."""

    labels: list[str]
    codes: NDArray[np.int32]
    positions: NDArray[np.int64]
    names: Cells | None

    def loci(self, chromosomes: Chromosomes) -> NDArray[np.int64]:
        """Each marker's locus; -1 if it has none on the cohort's chromosomes."""
        numbers = chromosomes.numbers(self.labels)[self.codes]
        return np.where((numbers < 0) | (self.positions == 0), -1, loci(numbers, self.positions))
