"""A cohort reduced to the columns of a picture, without expanding segments to markers."""

from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.annotate.states import States
from admire_bridge.cnv.core.aggregate import aggregate, patient_profiles
from admire_bridge.cnv.core.restriction import sample_means
from admire_bridge.cnv.findings import GENES, CnvFindings
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.errors import counted

PROFILE_COLUMNS = 2000
# A locus is shown with at least this much on each side: in bases, unless that is more than a
# share of the longest chromosome, and in typical steps between markers.
MARGIN_BASES, MARGIN_SHARE, MARGIN_STEPS = 1_000_000, 0.02, 5

Item = TypeVar("Item", bound=np.generic)


class Words(NamedTuple):
    """What the pictures call the changes, a sample's value, and its mean over the cohort."""

    gain: str
    loss: str
    value: str
    mean: str

    def of(self, direction: str) -> str:
        return self.loss if direction == "loss" else self.gain


OF_COPIES = Words("gain", "loss", "log2 ratio", "Mean log2 ratio")
OF_LOH = Words("gain", "LOH", "LOH (-1)", "Mean LOH (-1)")


class Columns(NamedTuple):
    """Column c shows the markers starts[c]:stops[c]: none beyond a chromosome's outermost ones."""

    starts: NDArray[np.int64]
    stops: NDArray[np.int64]
    # False where a column holds no marker, and shows the nearest one.
    measured: NDArray[np.bool_]


class Tracks:
    """What the pictures of one result share."""

    def __init__(self, result: CnvFindings) -> None:
        self.result = result
        self.cohort = result.cohort
        self.events = result.to_frame().set_index("event", drop=False).rename_axis(None)
        targets = result.to_frame("targets").set_index("target", drop=False).rename_axis(None)
        labels = targets["gene"].astype(object).where(targets["gene"].notna(), targets["band"])
        self.targets = targets.assign(label=labels.where(labels.notna(), targets["target"]))
        self.words = OF_LOH if result.record["options"].get("signal") == "loh" else OF_COPIES
        self.genes = result.tables[GENES]
        markers = self.cohort.markers
        last = pd.Series(markers.ends, markers.chromosomes)
        banded = result.bands.groupby("chrom")["end"].max().reindex(last.index, fill_value=0)
        self.lengths = pd.Series(np.maximum(last, banded), last.index, np.int64)
        # Where each chromosome begins when they are laid end to end.
        self.origins = self.lengths.cumsum() - self.lengths
        step = markers.spans.sum() / len(markers)
        bases = min(MARGIN_BASES, MARGIN_SHARE * self.lengths.max())
        self.least_margin = int(max(bases, MARGIN_STEPS * step, 1))

    @cached_property
    def genome_profile(self) -> NDArray[np.float64]:
        return self.profile(self.genome_columns(PROFILE_COLUMNS))

    @cached_property
    def patient_states(self) -> States:
        return self.result.target_states.of_patients(self.cohort)

    @cached_property
    def sheet(self) -> pd.DataFrame:
        """What the user knows of each sample."""
        sheet = self.result.sample_sheet.reset_index(drop=True)
        group = self.result.record["options"]["group"]
        if sheet.columns.empty and "group" in self.result.samples:  # as in format 1
            return self.result.samples[["group"]].rename(columns={"group": group})
        return sheet

    def columns(self, chromosome: str, edges: Floats) -> Columns:
        """The columns between the given positions on a chromosome."""
        markers = self.cohort.markers
        first, stop = markers.by_chromosome[markers.chromosomes.index(chromosome)]
        positions = markers.positions[first:stop]
        cuts = positions.searchsorted(np.floor(edges).astype(np.int64), side="right")
        starts, stops = cuts[:-1], cuts[1:]
        borrows = (starts == stops) & (starts > 0) & (starts < len(positions))
        flanks = positions.take(starts - 1, mode="clip") + positions.take(starts, mode="clip")
        nearest = starts - (edges[:-1] + edges[1:] < flanks)
        return Columns(
            first + np.where(borrows, nearest, starts),
            first + np.where(borrows, nearest + 1, stops),
            starts < stops,
        )

    def genome_columns(self, count: int) -> Columns:
        """Columns of one width across the genome. Each belongs to the chromosome at its middle."""
        edges = np.linspace(0, self.lengths.sum(), count + 1)
        firsts = ((edges[:-1] + edges[1:]) / 2).searchsorted(self.origins)
        parts = []
        for name, first, stop in zip(self.origins.index, firsts, [*firsts[1:], count], strict=True):
            own = edges[first : stop + 1] - self.origins[name]
            own[0], own[-1] = 0, self.lengths[name]
            parts.append(self.columns(name, own))
        return Columns(*map(np.concatenate, zip(*parts, strict=True)))

    def profile(self, columns: Columns) -> NDArray[np.float64]:
        """The mean gain and loss at each column's most extreme marker, so that no tip is lost."""
        limits = np.column_stack((columns.starts, columns.stops)).ravel()
        first, last = limits.min(), limits.max()
        extremes = np.maximum.reduceat(self._means[:, first : last + 1], limits - first, axis=1)
        return np.where(columns.starts < columns.stops, extremes[:, ::2] * [[1], [-1]], np.nan)

    def values(self, samples: Ints, columns: Columns) -> NDArray[np.float32]:
        """Samples x columns: the mean log2 ratio, or NaN where nothing was measured."""
        means = sample_means(self.cohort.profiles, columns.starts, columns.stops, samples)
        return means.T.astype(np.float32, order="C")

    @cached_property
    def _means(self) -> NDArray[np.float64]:
        """The sizes of the mean gain and loss over patients, capped; padded for reduceat."""
        cap = self.result.record["options"]["cap"] or np.inf
        sums = [sign * aggregate(patient_profiles(self.cohort, cap, sign)) for sign in (1, -1)]
        return np.pad(sums, ((0, 0), (0, 1))) / len(self.cohort.patient_names)


def evenly(items: NDArray[Item], most: int) -> NDArray[Item]:
    """All the items, or `most` of them at even steps from the first to the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(np.int64)
    return items[places]


def some_of(shown: int, total: int, noun: str) -> str:
    return f"{shown:,} of " * (shown < total) + counted(total, noun)
