"""Our targets in GISTIC's terms: one peak for each, with its limits, genes and calls."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.annotate.genes import genes_of
from admire_bridge.cnv.annotate.reference import chromosome_numbers
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.findings import EVENTS, TARGETS, CnvFindings
from admire_bridge.genome.names import bare_name
from admire_bridge.gistic.vocabulary import SIDES, Side, copy_change
from admire_bridge.numeric.types import Floats, Ints

# A target, by column.
Row = dict[str, Any]


@dataclass(frozen=True)
class Limits:
    """Bases, and the markers within them, from 1 and closed."""

    chrom: str
    start: int
    end: int
    first_marker: int
    last_marker: int

    def __str__(self) -> str:
        return f"{self.chrom}:{self.start}-{self.end}"

    def with_probes(self) -> str:
        return f"{self}(probes {self.first_marker}:{self.last_marker})"


@dataclass(frozen=True)
class Lesion:
    side: Side
    # Counted from 1 on each side, in genome order.
    number: int
    target: str
    event: str | None
    band: str
    wide: Limits
    narrow: Limits
    region: Limits
    q_value: float
    genes: list[str]
    # For each sample; NaN where it has no measurement.
    copy_changes: Floats
    calls: Floats

    @property
    def name(self) -> str:
        return f"{self.side.word} Peak {self.number}"


def lesions_of(result: CnvFindings) -> list[Lesion]:
    """Gains, then losses, each in genome order."""
    targets, states = result.tables[TARGETS], result.target_states
    chromosome = chromosome_numbers(targets["chrom"], result.cohort.markers)
    order = np.lexsort((targets["summit"], chromosome))
    rows, genes, calls = _rows(result), _genes_once(targets), states.calls
    return [
        _lesion(result.cohort, number, rows[row], genes[row], states.level[row], calls[row])
        for direction in SIDES
        for number, row in enumerate(order[targets["direction"].to_numpy()[order] == direction], 1)
    ]


def _rows(result: CnvFindings) -> list[Row]:
    """The targets, with the band at their summit and the limits of their event, if any."""
    targets, events = result.tables[TARGETS], result.tables[EVENTS]
    bands = bands_at(result.bands, targets["chrom"].to_numpy(), targets["summit"].to_numpy())
    limits = {own.event: (own.start, own.end) for own in events.itertuples()}
    return [
        row | {"band": band, "event_limits": limits.get(row["event"], ())}
        for row, band in zip(targets.to_dict("records"), bands, strict=True)
    ]


def _genes_once(targets: pd.DataFrame) -> list[list[str]]:
    """maftools counts a sample again for each peak that lists a gene. So a gene stays with the
    target whose likeliest it is, or else with the strongest."""
    sets = map(genes_of, targets["genes"])
    rows = list(enumerate(zip(targets["direction"], sets, strict=True)))
    owners: dict[tuple[str, str], int] = {}
    for most in (1, None):
        for row, (direction, genes) in rows:
            for gene in genes[:most]:
                owners.setdefault((direction, gene), row)
    return [[gene for gene in genes if owners[side, gene] == row] for row, (side, genes) in rows]


def _lesion(
    cohort: Cohort, number: int, target: Row, genes: list[str], level: Floats, calls: Floats
) -> Lesion:
    side, chrom, summit = SIDES[target["direction"]], target["chrom"], target["summit"]
    wide = narrow = _limits(cohort, chrom, target["start"], target["end"])
    if cohort.segmented:  # of a matrix, one marker would be mostly noise
        narrow = _unbroken_around(cohort, summit, wide)
    ends = [wide.start, wide.end, *target["event_limits"]]
    return Lesion(
        side,
        number,
        target["target"],
        target["event"] if target["event_limits"] else None,
        target["band"] or f"{wide.chrom}:{summit}",
        wide,
        narrow,
        _limits(cohort, chrom, min(ends), max(ends)),
        target["q_value"],
        genes or [f"[{wide}]"],
        copy_change(side.sign * level).round(5),
        calls,
    )


def _limits(cohort: Cohort, chrom: str, start: int, end: int) -> Limits:
    markers = cohort.markers
    first, stop = markers.by_chromosome[markers.chromosomes.index(chrom)]
    before, through = first + markers.positions[first:stop].searchsorted([start, end + 1])
    return Limits(f"chr{bare_name(chrom)}", start, end, before + 1, through)


def _unbroken_around(cohort: Cohort, summit: int, wide: Limits) -> Limits:
    """The part of the wide peak around the summit in which no sample has a breakpoint."""
    positions, stops = cohort.markers.positions, cohort.profiles.stops
    start, stop = wide.first_marker - 1, wide.last_marker
    marker = start + np.abs(positions[start:stop] - summit).argmin()
    inside = stops[(stops > start) & (stops < stop)]
    start = inside[inside <= marker].max(initial=start)
    stop = inside[inside > marker].min(initial=stop)
    first, last = cohort.markers.limits(start, stop)
    return Limits(wide.chrom, max(first, wide.start), min(last, wide.end), start + 1, stop)


def bands_at(
    bands: pd.DataFrame, chroms: NDArray[np.object_], positions: Ints
) -> NDArray[np.object_]:
    """The band at each position; "" where there is none."""
    names = np.full(len(positions), "", object)
    for chrom, own in bands[bands["chrom"].isin(set(chroms))].sort_values("end").groupby("chrom"):
        here = chroms == chrom
        listed = np.append(own["band"].to_numpy(object), "")
        names[here] = listed[own["end"].to_numpy().searchsorted(positions[here])]
    return names
