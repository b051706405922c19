"""Log2 ratios of many samples along the markers, kept as runs of equal values."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Profiles(NamedTuple):
    """Each sample's runs tile all the markers; NaN is a run without a measurement.

    Sample s has the values values[offsets[s]:offsets[s + 1]]. Its run k stops before marker
    stops[stop_offsets[s] + k]. An unsegmented matrix has a run for every marker, and its samples
    share one array of stops, so the same kernels serve both kinds of input.
    """

    values: NDArray[np.float32]
    offsets: NDArray[np.int64]
    stops: NDArray[np.int32]
    stop_offsets: NDArray[np.int64]

    @classmethod
    def from_runs(cls, values: NDArray, stops: NDArray, offsets: NDArray) -> "Profiles":
        """From the runs of all samples, one sample after another."""
        offsets = np.array(offsets, np.int64)
        return cls(np.array(values, np.float32), offsets, np.array(stops, np.int32), offsets[:-1])

    @classmethod
    def from_matrix(cls, matrix: NDArray) -> "Profiles":
        """From a markers x samples matrix, which is copied."""
        n_markers, n_samples = matrix.shape
        return cls(
            np.array(matrix.T, np.float32, order="C").ravel(),
            np.arange(n_samples + 1, dtype=np.int64) * n_markers,
            np.arange(1, n_markers + 1, dtype=np.int32),
            np.zeros(n_samples, np.int64),
        )

    def rebuilt(self, samples: list[tuple[NDArray, NDArray]]) -> "Profiles":
        """Profiles of the same kind, from each sample's values and stops."""
        values, stops = zip(*samples, strict=True)
        if self.is_matrix:
            return Profiles.from_matrix(np.array(values).T)
        offsets = np.cumsum([0, *map(len, values)])
        return Profiles.from_runs(np.concatenate(values), np.concatenate(stops), offsets)

    @property
    def n_samples(self) -> int:
        return len(self.stop_offsets)

    @property
    def n_markers(self) -> int:
        return int(self.stops[-1])

    @property
    def is_matrix(self) -> bool:
        return len(self.values) == self.n_samples * self.n_markers

    def runs(self, sample: int) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """Views of one sample's values and stops."""
        values = self.values[self.offsets[sample] : self.offsets[sample + 1]]
        first = self.stop_offsets[sample]
        return values, self.stops[first : first + len(values)]

    def expanded(self, sample: int) -> NDArray[np.float32]:
        """One sample's value at every marker."""
        values, stops = self.runs(sample)
        return np.repeat(values, np.diff(stops, prepend=0))
