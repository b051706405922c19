"""Our focal events in GISTIC's terms: one peak for each target, with its limits and genes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.intervals import intervals
from admire_bridge.cnv.core.restriction import observed_totals
from admire_bridge.cnv.findings import EVENT_GENES, GENES, PEAKS, CnvFindings
from admire_bridge.genome.names import bare_name
from admire_bridge.gistic.vocabulary import NOISE, SIDES, Side, copy_change
from admire_bridge.numeric.types import Floats, Ints

# An event or a peak, by column.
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
    # The events whose peak this is, the strongest first.
    events: list[str]
    band: str
    wide: Limits
    narrow: Limits
    region: Limits
    q_value: float
    genes: list[str]
    # For each sample; NaN where it has no measurement.
    copy_changes: Floats
    # Whether the copy changes are taken against the event's background.
    is_relative: bool

    @property
    def name(self) -> str:
        return f"{self.side.word} Peak {self.number}"

    @property
    def calls(self) -> NDArray[np.float64]:
        size = self.side.sign * self.copy_changes
        return np.where(np.isnan(size), np.nan, 1.0 * (size > NOISE) + (size > self.side.deep))


def lesions_of(result: CnvFindings) -> list[Lesion]:
    """Gains, then losses. Nested events with the very same peak are one peak to GISTIC."""
    events = result.to_frame().set_index("event", drop=False)
    peaks = result.tables[PEAKS]
    if peaks.empty:
        peaks = events[events["extent"] == "focal"]
    event_of = events.to_dict("index")
    together: dict[tuple[str, int, int, int], list[Row]] = {}
    for peak in sorted(peaks.to_dict("records"), key=lambda p: event_of[p["event"]]["e_value"]):
        chromosome = result.cohort.markers.chromosomes.index(peak["chrom"])
        key = peak["direction"], chromosome, peak["start"], peak["end"]
        together.setdefault(key, []).append(peak)

    lesions = []
    for direction in SIDES:
        places = sorted(key for key in together if key[0] == direction)
        for number, key in enumerate(places, 1):
            own = [event_of[peak["event"]] for peak in together[key]]
            lesions.append(_lesion(result, number, together[key][0], own))
    return lesions


def _lesion(result: CnvFindings, number: int, peak: Row, events: list[Row]) -> Lesion:
    cohort, side, chrom = result.cohort, SIDES[peak["direction"]], peak["chrom"]
    wide = narrow = _limits(cohort, chrom, peak["start"], peak["end"])
    summit = peak.get("summit", (wide.start + wide.end) // 2)
    if "summit" in peak and cohort.segmented:  # of a matrix, one marker would be mostly noise
        narrow = _unbroken_around(cohort, summit, wide)
    with np.errstate(invalid="ignore"):
        within = intervals([narrow.first_marker - 1, narrow.last_marker])
        changes = copy_change(np.divide(*observed_totals(cohort.profiles, within))).round(5)
    # A gain within a loss may leave every sample below two copies, and maftools would drop it.
    is_relative = not (side.sign * changes > NOISE).any()
    if is_relative:
        amplitudes = result.event_amplitudes.loc[peak["event"]].to_numpy(float)
        changes = copy_change(amplitudes).round(5)
    start, end = min(e["start"] for e in events), max(e["end"] for e in events)
    (band,) = bands_at(result.bands, np.array([chrom]), np.array([summit]))
    return Lesion(
        side,
        number,
        [event["event"] for event in events],
        band or f"{wide.chrom}:{summit}",
        wide,
        narrow,
        _limits(cohort, chrom, start, end),
        events[0]["q_value"],
        _genes(result, peak) or [f"[{wide}]"],
        changes,
        is_relative,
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


def _genes(result: CnvFindings, peak: Row) -> list[str]:
    """The genes in the peak by their rank, or else the nearest as [NAME]."""
    ranked = result.tables[EVENT_GENES]
    own = (ranked["event"] == peak["event"]) & (ranked["in_peak"] | ("summit" not in peak))
    if own.any():
        return list(ranked.loc[own, "gene"])
    genes = result.tables[GENES]
    genes = genes[genes["chrom"] == peak["chrom"]]
    distance = np.maximum(genes["start"] - peak["end"], peak["start"] - genes["end"])
    return [f"[{name}]" for name in genes["gene"].iloc[np.argsort(distance, kind="stable")[:1]]]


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
