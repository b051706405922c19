"""What the view of one event shows. The figure and the web page both draw from this."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.findings import PEAKS
from admire_bridge.report.cnv_tracks import Tracks, counted, evenly

# The margin on each side of an event, unless its own width is more.
MARGIN_BASES = 250_000
MARGIN_MARKERS = 5
# With a wider margin than this many times its own width, an event would be too thin to see.
MOST_WIDTHS = 10
LEAST_MARGIN = 1000

GENE_LANES = 5
MOST_GENES = 50
# The width of a letter of a gene's name, as a share of the window.
LETTER = 0.0105

# A start, an end, and further cells.
Row = list[Any]


class Block(NamedTuple):
    """Samples, from the most to the least changed."""

    label: str
    samples: NDArray[np.int64]
    values: NDArray[np.float32]


class Mark(NamedTuple):
    """An event, a band or a gene. Its name is centred at `name_at`, if there is room for it."""

    name: str
    start: int
    end: int
    kind: str
    lane: int = 0
    name_at: float | None = None


@dataclass(frozen=True)
class Locus:
    event: Mark
    title: str
    facts: str
    chrom: str
    start: int
    end: int
    # The interval for the target, and its summit.
    peak: tuple[int, int, int] | None
    peak_label: str
    # Evenly spaced from start to end.
    profile: NDArray[np.float64]
    measured: NDArray[np.bool_]
    blocks: list[Block]
    events: list[Mark]
    bands: list[Mark]
    genes: list[Mark]
    genes_label: str


class Loci:
    def __init__(self, tracks: Tracks) -> None:
        result = tracks.result
        self.tracks = tracks
        self._peaks = {row.event: row for row in result.tables[PEAKS].itertuples()}
        self._amplitudes = result.event_amplitudes.to_numpy(float)
        self._carried = result.event_calls.to_numpy(float, na_value=0) != 0
        self._events = _Ranges(tracks.events, "event", "direction", "level")
        self._bands = _Ranges(result.bands, "band")
        self._genes = _Ranges(result.genes, "gene")
        ranked = result.event_genes.sort_values("rank", kind="stable")
        self.ranked_genes = _lists_by_event(ranked)
        self.peak_genes = _lists_by_event(ranked[ranked["in_peak"].astype(bool)])

    def of(self, name: str, n_rows: int, n_columns: int) -> Locus:
        """The view of an event, with at most `n_rows` samples."""
        tracks, event = self.tracks, self.tracks.events.loc[name].to_dict()
        chrom = event["chrom"]
        start, end = window = self._window(event)
        columns = tracks.columns(chrom, np.linspace(start, end, n_columns + 1))
        peak = self._peaks.get(name)
        nearby = self._events.within(chrom, *window)
        genes = self._genes.within(chrom, *window)
        named = _in_lanes(self._genes_to_name(event, genes, nearby), *window)
        return Locus(
            event=Mark(name, event["start"], event["end"], event["direction"]),
            title=name if pd.isna(event["band"]) else f"{name}   {event['band']}",
            facts=self._facts(event),
            chrom=chrom,
            start=start,
            end=end,
            peak=peak and (peak.start, peak.end, peak.summit),
            peak_label=f"{100 * tracks.result.record['options']['confidence']:g}% peak interval",
            profile=tracks.profile(columns),
            measured=columns.measured,
            blocks=[
                Block(label, samples, tracks.values(samples, columns))
                for label, samples in self._samples(event, n_rows)
            ],
            events=_event_marks(nearby, *window),
            bands=[
                _named_inside(Mark(band, first, last, "band"), *window)
                for first, last, band in self._bands.within(chrom, *window)
            ],
            genes=named,
            genes_label=counted(len(named), len(genes), "gene"),
        )

    def _window(self, event: dict[str, Any]) -> tuple[int, int]:
        """The event and its peak, with flanks; for a broad event, the chromosome."""
        length = int(self.tracks.lengths[event["chrom"]])
        if event["extent"] == "broad":
            return 0, length
        first, last = event["start"], event["end"]
        if peak := self._peaks.get(event["event"]):
            first, last = min(first, peak.start), max(last, peak.end)
        markers = self.tracks.cohort.markers
        own = markers.by_chromosome[markers.chromosomes.index(event["chrom"])]
        positions = markers.positions[slice(*own)]
        near = positions.searchsorted([first, last]) + np.array([-1, 1]) * MARGIN_MARKERS
        left, right = positions.take(near, mode="clip")
        # The nearer flank, since the other may lie across a centromere.
        wanted, width = max(MARGIN_BASES, min(first - left, right - last)), last - first + 1
        margin = int(np.clip(wanted, width, max(MOST_WIDTHS * width, LEAST_MARGIN)))
        return max(first - margin, 0), min(last + margin, length)

    def _facts(self, event: dict[str, Any]) -> str:
        facts = [
            f"{event['chrom']}:{event['start']:,}-{event['end']:,}",
            f"{event['extent']} {event['direction']}"
            + (f" within {event['parent']}" if event["level"] > 1 else ""),
            f"q = {event['q_value']:.2g}",
        ]
        if peak := self._peaks.get(event["event"]):
            facts.append(f"stability {peak.stability:.2f}")
        if pd.notna(event["flag"]):
            facts.append(f"flagged: {event['flag']}")
        return "  ·  ".join(facts)

    def _samples(self, event: dict[str, Any], n_rows: int) -> list[tuple[str, NDArray[np.int64]]]:
        """Carriers, then the others. Too many are thinned evenly, so that they stay typical."""
        row = self.tracks.events.index.get_loc(event["event"])
        sign = 1 if event["direction"] == "gain" else -1
        order = np.argsort(-sign * self._amplitudes[row], kind="stable")
        carriers, others = order[self._carried[row, order]], order[~self._carried[row, order]]
        top = evenly(carriers, n_rows - min(len(others), n_rows // 4))
        rest = evenly(others, n_rows - len(top))
        blocks = [
            (counted(len(top), len(carriers), "carrier"), top),
            (counted(len(rest), len(others), "other"), rest),
        ]
        return [(label, samples) for label, samples in blocks if len(samples)]

    def _genes_to_name(
        self, event: dict[str, Any], genes: list[Row], nearby: list[Row]
    ) -> list[Mark]:
        """The first genes of this peak and of the others, the event's, and the rest if few."""
        name = event["event"]
        wanted = self.peak_genes.get(name, [])[:GENE_LANES]
        for _, _, other, *_ in nearby:
            wanted += self.peak_genes.get(other, [])[:1]
        if event["extent"] == "focal":
            wanted += self.ranked_genes.get(name, [])[:MOST_GENES]
        ranks = {gene: rank for rank, gene in enumerate(dict.fromkeys(wanted))}
        if len(genes) > MOST_GENES:
            genes = [gene for gene in genes if gene[2] in ranks]
        in_peak = set(self.peak_genes.get(name, ()))
        return [
            Mark(gene, start, end, "peak" if gene in in_peak else "gene")
            for start, end, gene in sorted(genes, key=lambda gene: ranks.get(gene[2], len(ranks)))
        ]


class _Ranges:
    """Rows of (start, end, further columns), to look up by window."""

    def __init__(self, table: pd.DataFrame, *columns: str) -> None:
        self._by_chromosome = {
            chrom: (own[["start", "end"]].to_numpy().T, own.to_numpy(object)[:, 1:])
            for chrom, own in table[["chrom", "start", "end", *columns]].groupby("chrom")
        }

    def within(self, chrom: str, start: int, end: int) -> list[Row]:
        if chrom not in self._by_chromosome:
            return []
        (starts, ends), rows = self._by_chromosome[chrom]
        return list(rows[(ends > start) & (starts <= end)].tolist())


def _lists_by_event(genes: pd.DataFrame) -> dict[str, list[str]]:
    return {str(event): own.tolist() for event, own in genes.groupby("event")["gene"]}


def _event_marks(events: list[Row], start: int, end: int) -> list[Mark]:
    """A lane for each level, and for each direction in it."""
    lanes = sorted({(level, direction) for _, _, _, direction, level in events})
    return [
        _named_inside(Mark(name, first, last, kind, lanes.index((level, kind))), start, end)
        for first, last, name, kind, level in events
    ]


def _named_inside(mark: Mark, start: int, end: int) -> Mark:
    first, last = max(mark.start, start), min(mark.end, end)
    fits = last - first >= len(mark.name) * LETTER * (end - start)
    return mark._replace(name_at=round((first + last) / 2) if fits else None)


def _in_lanes(genes: list[Mark], start: int, end: int) -> list[Mark]:
    """Each gene with its name in the first lane that has room; left out if none has."""
    lanes: list[list[tuple[float, float]]] = [[] for _ in range(GENE_LANES)]
    placed = []
    for gene in genes:
        half = (len(gene.name) + 1) * LETTER * (end - start) / 2
        middle = (max(gene.start, start) + min(gene.end, end)) / 2
        middle = min(max(middle, start + half), end - half)
        left, right = min(gene.start, middle - half), max(gene.end, middle + half)
        for lane, taken in enumerate(lanes):
            if all(right < first or last < left for first, last in taken):
                taken.append((left, right))
                placed.append(gene._replace(lane=lane, name_at=round(middle)))
                break
    return placed
