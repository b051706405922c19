"""The loci that may be targets, each with its interval and its genes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.regions import markers_of_genes, markers_within
from admire_bridge.cnv.annotate.spared import SPARED
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.profiles import GAIN, LOSS
from admire_bridge.cnv.core.targets.confidence import ByChanges, ByMeans, Scorer, confidence_set
from admire_bridge.cnv.core.targets.peeling import Peak
from admire_bridge.genome.gene_types import are_coding
from admire_bridge.numeric.types import Ints

# A target is sought this far from its summit.
REACH_BASES = 3_000_000


class Locus(NamedTuple):
    sign: int
    e_value: float
    chromosome: int
    # In bases.
    start: int
    end: int
    summit: int
    # The markers at which the samples are judged.
    first: int
    stop: int
    # Rows of the annotation, the likeliest first.
    genes: tuple[int, ...] = ()


class Locator:
    """Turns peaks, or events, into loci."""

    def __init__(self, genes: pd.DataFrame, cohort: Cohort, confidence: float) -> None:
        self.cohort, self.markers, self.confidence = cohort, cohort.markers, confidence
        self.first, self.stop = markers_of_genes(genes, self.markers)
        self.chromosome = self.markers.bounds.searchsorted(self.first, "right") - 1
        self.start, self.end = genes["start"].to_numpy(), genes["end"].to_numpy()
        self.is_coding = are_coding(genes)

    def of_peak(self, peak: Peak, e_value: float) -> Locus:
        markers, scorer = self.markers, ByChanges(peak)
        chromosome = markers.chromosome_of(peak.start)
        origin, last = markers.by_chromosome[chromosome]
        top = markers.positions[[peak.start, peak.stop - 1]]
        low, high = top[0] - REACH_BASES, top[1] + REACH_BASES
        near = np.arange(*(origin + markers.positions[origin:last].searchsorted([low, high])))
        distance = _distance(markers.positions[near], markers.positions[near], *top)
        alike = np.ones(len(near), bool)
        held = near[confidence_set(scorer, near, near + 1, distance, alike, self.confidence)]
        limits = markers.limits(min(held.min(), peak.start), max(held.max() + 1, peak.stop))
        summit = int(top.sum()) // 2
        locus = Locus(peak.sign, e_value, chromosome, *limits, summit, peak.start, peak.stop)
        return self._with_genes(locus, scorer, top, low, high)

    def of_events(self, events: pd.DataFrame, peaks: pd.DataFrame, cap: float) -> Iterator[Locus]:
        """Where changes cannot be counted: a locus for each branch of nested focal events."""
        is_spared = events["flag"].fillna("").astype(str).str.contains(SPARED)
        focal = events[(events["extent"] == "focal") & ~is_spared]
        summits = dict(zip(peaks["event"], peaks["summit"], strict=True))
        # An event's peak, if it has one, stands for it.
        places: dict[str, tuple[Any, int, int]] = {}
        for table in (focal, peaks):
            rows = zip(table.itertuples(), *markers_within(table, self.markers), strict=True)
            places |= {row.event: (row, first, stop) for row, first, stop in rows}
        for name, e_value in _branches(focal):
            row, first, stop = places[name]
            sign, chromosome = (
                GAIN if row.direction == "gain" else LOSS,
                self.markers.chromosome_of(first),
            )
            summit = summits.get(name, (row.start + row.end) // 2)
            locus = Locus(sign, e_value, chromosome, row.start, row.end, summit, first, stop)
            scorer, top = ByMeans(self.cohort, sign, cap), np.array([summit, summit])
            yield self._with_genes(locus, scorer, top, row.start, row.end)

    def _with_genes(self, locus: Locus, scorer: Scorer, top: Ints, low: int, high: int) -> Locus:
        """From the genes between low and high, and the nearest coding one if it is in reach of the
        `top`, the summit's two ends. The interval grows until it reaches each gene of the set."""
        rows = np.flatnonzero(self.chromosome == locus.chromosome)
        if not len(rows):
            return locus
        start, end, is_coding = self.start[rows], self.end[rows], self.is_coding[rows]
        distance = _distance(start, end, *top)
        near = (start <= high) & (low <= end)
        nearest = np.lexsort((distance, ~is_coding))[0]
        near[nearest] |= distance[nearest] <= REACH_BASES
        if not near.any():
            return locus
        rows = rows[near]
        places = self.first[rows], self.stop[rows], distance[near], is_coding[near]
        rows = rows[confidence_set(scorer, *places, self.confidence)]
        first, last = min(locus.start, self.end[rows].min()), max(locus.end, self.start[rows].max())
        return locus._replace(start=int(first), end=int(last), genes=tuple(rows.tolist()))


def _distance(start: Ints, end: Ints, low: int, high: int) -> Ints:
    distance: Ints = np.maximum(start - high, low - end).clip(0)
    return distance


def _branches(focal: pd.DataFrame) -> list[tuple[str, float]]:
    """The outermost events that hold one locus each, with the E-value of that locus."""
    direction = dict(zip(focal["event"], focal["direction"], strict=True))
    within: dict[str | None, list[tuple[str, float]]] = {}
    for event in focal.sort_values("level", ascending=False, kind="stable").itertuples():
        inner = sorted(within.pop(event.event, []), key=lambda branch: branch[1])
        # The strongest locus within an event has that event's evidence too.
        e_value = min([event.e_value, *(e for _, e in inner)])
        branches = (
            [(inner[0][0], e_value), *inner[1:]] if len(inner) > 1 else [(event.event, e_value)]
        )
        parent = event.parent if direction.get(event.parent) == event.direction else None
        within.setdefault(parent, []).extend(branches)
    return within.get(None, [])
