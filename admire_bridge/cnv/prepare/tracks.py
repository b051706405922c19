"""A cohort's values along its markers while they are being prepared: as runs, or as a matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from admire_bridge.cnv.core.intervals import stretches
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.genome.chromosomes import POSITION_BITS, POSITION_MASK
from admire_bridge.numeric.arrays import medians_in_place, starts_run, weighted_medians
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime import scratch
from admire_bridge.runtime.parallel import Mapper


@dataclass
class Runs:
    """Each run is one sample's value at the markers first:stop, all on one chromosome."""

    loci: NDArray[np.int64]
    n_samples: int
    sample: NDArray[np.int64]
    first: NDArray[np.int64]
    stop: NDArray[np.int64]
    value: NDArray[np.float64]
    # As the caller counted them, or 0.
    probes: Floats

    def levels(self, on: NDArray[np.bool_], how: str = "median") -> NDArray[np.float64]:
        """Each sample's median or mean over the markers of some chromosomes; NaN if it has none."""
        rows = on[self.loci[self.first] >> POSITION_BITS] & ~np.isnan(self.value)
        sample, value, markers = self.sample[rows], self.value[rows], (self.stop - self.first)[rows]
        if how == "median":
            return weighted_medians(sample, value, markers, self.n_samples)
        total = np.bincount(sample, markers, self.n_samples)
        return np.bincount(sample, value * markers, self.n_samples) / np.where(total, total, np.nan)

    def subtract(self, levels: Floats, chromosome: int | None = None) -> None:
        """Lower each sample by its level, everywhere or on one chromosome. NaN blanks it."""
        rows = (
            slice(None)
            if chromosome is None
            else self.loci[self.first] >> POSITION_BITS == chromosome
        )
        self.value[rows] -= levels[self.sample[rows]]

    def levels_within(self, first: int, last: int) -> NDArray[np.float64]:
        """Each sample's median over the runs that lie mostly between two loci; NaN without any."""
        rows = self._mostly_within(first, last) & ~np.isnan(self.value)
        markers = (self.stop - self.first)[rows]
        return weighted_medians(self.sample[rows], self.value[rows], markers, self.n_samples)

    def subtract_within(self, levels: Floats, first: int, last: int) -> None:
        rows = self._mostly_within(first, last)
        self.value[rows] -= levels[self.sample[rows]]

    def _mostly_within(self, first: int, last: int) -> NDArray[np.bool_]:
        middle = (self.loci[self.first] + self.loci[self.stop - 1]) // 2
        return (first <= middle) & (middle <= last)

    def measured(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which samples have a value, and which markers."""
        rows = ~np.isnan(self.value)
        opened, closed = (
            np.bincount(at[rows], minlength=len(self.loci) + 1) for at in (self.first, self.stop)
        )
        has_value = np.bincount(self.sample[rows], minlength=self.n_samples) > 0
        return has_value, np.cumsum(opened - closed)[:-1] > 0

    def profiles(self, samples: NDArray[np.bool_], markers: NDArray[np.bool_]) -> Profiles:
        """The `measured` samples and markers, with a NaN run in every gap."""
        rows = ~np.isnan(self.value)
        renumbered = np.append(0, np.cumsum(markers))
        sample, n_markers = self.sample[rows], renumbered[-1]
        first, stop = renumbered[self.first[rows]], renumbered[self.stop[rows]]
        opens = starts_run(sample)
        closes = np.roll(opens, -1)
        value = self.value[rows]
        gap_before = first > np.where(opens, 0, np.roll(stop, 1))
        gap_after = closes & (stop < n_markers)
        place = np.cumsum(1 + gap_before + gap_after) - 1 - gap_after
        values = np.full(place[-1] + 1 + gap_after[-1], np.nan, np.float32)
        stops = np.full(len(values), n_markers, np.int32)
        values[place], stops[place] = value, stop
        stops[place[gap_before] - 1] = first[gap_before]
        offsets = np.append((place - gap_before)[opens], len(values))
        return Profiles.from_runs(values, stops, offsets)

    def probes_in(self, profiles: Profiles) -> Floats:
        """For each run of its `profiles`."""
        probes = np.zeros(len(profiles.values), np.float32)
        probes[~np.isnan(profiles.values)] = self.probes[~np.isnan(self.value)]
        return probes


@dataclass
class Dense:
    loci: NDArray[np.int64]
    # Samples x markers, which may be mapped; and a map over threads for its blocks of rows.
    values: NDArray[np.float32]
    mapper: Mapper

    def levels(self, on: NDArray[np.bool_], how: str = "median") -> NDArray[np.float64]:
        return self._levels_at(on[self.loci >> POSITION_BITS], how)

    def levels_within(self, first: int, last: int) -> NDArray[np.float64]:
        return self._levels_at((first <= self.loci) & (self.loci <= last), "median")

    def _levels_at(self, markers: NDArray[np.bool_], how: str) -> NDArray[np.float64]:
        pieces = stretches(markers)
        if not len(pieces):
            return np.full(len(self.values), np.nan)

        def levels_of(rows: slice) -> Floats:
            block = np.hstack([self.values[rows, start:stop] for start, stop in pieces])
            if how == "median":
                return medians_in_place(block)
            with np.errstate(invalid="ignore"):
                means: Floats = np.nansum(block, axis=1, dtype=float) / (block == block).sum(axis=1)
            return means

        return np.concatenate(scratch.by_rows(levels_of, self.values, self.mapper), dtype=float)

    def subtract(self, levels: Floats, chromosome: int | None = None) -> None:
        if chromosome is None:
            self.subtract_within(levels, 0, self.loci[-1])
        else:
            start = chromosome << POSITION_BITS
            self.subtract_within(levels, start, start + POSITION_MASK)

    def subtract_within(self, levels: Floats, first: int, last: int) -> None:
        start, stop = np.searchsorted(self.loci, [first, last + 1])

        def lower(rows: slice) -> None:
            self.values[rows, start:stop] -= levels.astype(np.float32)[rows, None]

        scratch.by_rows(lower, self.values, self.mapper)

    def measured(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        markers = np.zeros(len(self.loci), bool)

        def measured_in(rows: slice) -> ArrayLike:
            present = ~np.isnan(self.values[rows])
            np.logical_or(markers, present.any(axis=0), out=markers)
            return present.any(axis=1)

        return np.concatenate(scratch.by_rows(measured_in, self.values)), markers

    def keep(self, samples: NDArray[np.bool_], markers: NDArray[np.bool_]) -> None:
        if not (samples.all() and markers.all()):
            self.values = scratch.taken(self.values, np.flatnonzero(samples), markers, self.mapper)
            self.loci = self.loci[markers]

    def profiles(self, samples: NDArray[np.bool_], markers: NDArray[np.bool_]) -> Profiles:
        self.keep(samples, markers)
        return Profiles.from_rows(self.values)


Tracks = Runs | Dense
