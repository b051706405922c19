"""Log2 ratios of many samples along the markers, kept as runs of equal values."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime import scratch
from admire_bridge.runtime.parallel import Mapper

GAIN, LOSS = 1, -1


class Profiles(NamedTuple):
    """Each sample's runs tile all the markers; NaN is a run without a measurement.

    Sample s has the values values[offsets[s]:offsets[s + 1]]. Its run k stops before marker
    stops[stop_offsets[s] + k]. An unsegmented matrix has a run for every marker, and its samples
    share one array of stops, so the same kernels serve both kinds of input. A large matrix
    is mapped from a file: read it with `copy_of` or `restricted`.
    """

    values: NDArray[np.float32]
    offsets: NDArray[np.int64]
    stops: NDArray[np.int32]
    stop_offsets: NDArray[np.int64]

    @classmethod
    def from_runs(cls, values: Floats, stops: Ints, offsets: Ints) -> "Profiles":
        """From the runs of all samples, one sample after another."""
        offsets = np.array(offsets, np.int64)
        return cls(np.array(values, np.float32), offsets, np.array(stops, np.int32), offsets[:-1])

    @classmethod
    def from_rows(cls, rows: NDArray[np.float32]) -> "Profiles":
        """From a contiguous samples x markers matrix, which is not copied and may be mapped."""
        n_samples, n_markers = rows.shape
        return cls(
            rows.ravel(),
            np.arange(n_samples + 1, dtype=np.int64) * n_markers,
            np.arange(1, n_markers + 1, dtype=np.int32),
            np.zeros(n_samples, np.int64),
        )

    def rebuilt(self, samples: Sequence[tuple[Floats, Ints]]) -> "Profiles":
        """Profiles of the same kind, from each sample's values and stops."""
        values, stops = zip(*samples, strict=True)
        if self.is_matrix:
            return Profiles.from_rows(np.array(values, np.float32))
        offsets = np.cumsum([0, *map(len, values)])
        return Profiles.from_runs(np.concatenate(values), np.concatenate(stops), offsets)

    def derived(self, make: Callable[[slice], "Profiles"], n: int, mapper: Mapper) -> "Profiles":
        """New profiles of this kind and length; `make` gives a block of the n at a time."""
        if not self.is_matrix:
            return make(slice(0, n))
        rows = scratch.empty((n, self.n_markers), np.float32)
        scratch.by_rows(lambda block: np.copyto(rows[block], make(block).rows), rows, mapper)
        return Profiles.from_rows(rows)

    @property
    def n_samples(self) -> int:
        return len(self.stop_offsets)

    @property
    def n_markers(self) -> int:
        return int(self.stops[-1])

    @property
    def is_matrix(self) -> bool:
        return len(self.values) == self.n_samples * self.n_markers

    @property
    def rows(self) -> NDArray[np.float32]:
        """A matrix's values as samples x markers."""
        return self.values.reshape(self.n_samples, -1)

    def copy_of(self, samples: Ints) -> "Profiles":
        """Some samples, by number, in memory."""
        if not self.is_matrix:
            return self.rebuilt([self.runs(s) for s in samples])
        rows = self.rows[samples]
        scratch.release(self.values)
        return Profiles.from_rows(rows)

    def runs(self, sample: int) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """Views of one sample's values and stops."""
        values = self.values[self.offsets[sample] : self.offsets[sample + 1]]
        first = self.stop_offsets[sample]
        return values, self.stops[first : first + len(values)]
