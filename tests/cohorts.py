"""Small cohorts for tests, from plain arrays."""

import numpy as np
import pandas as pd

from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.profiles import Profiles


def markers_at(*chromosomes):
    bounds = np.cumsum([0, *map(len, chromosomes)])
    names = tuple(str(number + 1) for number in range(len(chromosomes)))
    positions = np.concatenate(chromosomes).astype(np.int64)
    return Markers(names, bounds, positions, np.zeros(len(names), bool))


def as_runs(matrix):
    """A markers x samples matrix as run-length profiles."""
    stops = [
        np.append(np.flatnonzero(np.diff(np.nan_to_num(column, nan=1e9))) + 1, len(column))
        for column in matrix.T
    ]
    values = [column[own - 1] for column, own in zip(matrix.T, stops, strict=True)]
    offsets = np.cumsum([0, *map(len, stops)])
    return Profiles.from_runs(np.concatenate(values), np.concatenate(stops), offsets)


def as_rows(matrix):
    """A markers x samples matrix as profiles with a run for each marker."""
    return Profiles.from_rows(np.array(matrix.T, np.float32, order="C"))


def as_matrix(profiles):
    runs = map(profiles.runs, range(profiles.n_samples))
    return np.column_stack([np.repeat(values, np.diff(stops, prepend=0)) for values, stops in runs])


def random_steps(rng, n_markers, n_samples, n_steps, sd=0.3):
    """Markers x samples, piecewise constant, with nothing recurrent."""
    matrix = np.empty((n_markers, n_samples), np.float32)
    for column in matrix.T:
        breaks = np.sort(rng.choice(np.arange(1, n_markers), n_steps, replace=False))
        lengths = np.diff(breaks, prepend=0, append=n_markers)
        column[:] = np.repeat(rng.normal(0, sd, n_steps + 1), lengths)
    return matrix


class Toy:
    """Four chromosomes of 100 Mb with a marker every 100 kb, and mild passengers."""

    def __init__(self, n_samples=40, seed=0):
        self.rng = np.random.default_rng(seed)
        self.values = random_steps(self.rng, 4000, n_samples, 40, sd=0.1)
        self.markers = pd.DataFrame(
            {
                "probe": [f"p{i}" for i in range(4000)],
                "chrom": np.repeat(["1", "2", "3", "4"], 1000),
                "pos": np.tile(np.arange(1, 1001) * 100_000, 4),
            }
        )
        self.samples = [f"s{i}" for i in range(n_samples)]

    def at(self, chrom, start_mb, end_mb):
        pos = self.markers["pos"]
        inside = (pos > start_mb * 1e6) & (pos <= end_mb * 1e6)
        return np.flatnonzero(inside & (self.markers["chrom"] == str(chrom)))

    def add(self, chrom, start_mb, end_mb, change, samples):
        self.values[np.ix_(self.at(chrom, start_mb, end_mb), samples)] += change
        return self

    def matrix(self, noise=0.0):
        values = self.values + self.rng.normal(0, noise, self.values.shape)
        return pd.concat([self.markers, pd.DataFrame(values, columns=self.samples)], axis=1)

    def segments(self):
        rows = []
        for name, column in zip(self.samples, self.values.T, strict=True):
            steps = np.flatnonzero(np.diff(np.nan_to_num(column, nan=1e9))) + 1
            edges = np.union1d(steps, [0, 1000, 2000, 3000, 4000])
            first, last = edges[:-1], edges[1:] - 1
            segments = {
                "sample": name,
                "chrom": self.markers["chrom"].to_numpy()[first],
                "start": self.markers["pos"].to_numpy()[first],
                "end": self.markers["pos"].to_numpy()[last],
                "num_mark": last - first + 1,
                "seg_mean": column[first].astype(float),
            }
            rows.append(pd.DataFrame(segments).dropna())
        return pd.concat(rows, ignore_index=True)
