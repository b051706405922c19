"""The chart of one target or event: profile, nested events, samples, genes and bands."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.genes import genes_of
from admire_bridge.cnv.findings import PEAKS
from admire_bridge.genome.gene_types import are_coding
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.report import palette
from admire_bridge.report.charts.chart import (
    TEXT,
    TINY,
    Axis,
    Chart,
    Line,
    Panel,
    Text,
    boxes,
    segments,
    width_of,
)
from admire_bridge.report.cnv import look
from admire_bridge.report.cnv.look import Stack
from admire_bridge.report.cnv.tracks import Tracks, evenly, some_of

MOST_ROWS = 400
COLUMNS = 600
# Ranked genes can take further lanes.
GENE_LANES, RANKED_LANES = 5, 10
MOST_GENES = 40
# In points.
BLOCK_HEIGHTS = (130, 50)
TALLEST_ROW, EVENT_LANE, GENE_LANE = 9, 9, 13
BAND_COLOURS = ("#E4E4E4", "#C8C8C8")


class Focus(NamedTuple):
    """A target or an event, as far as its picture needs it."""

    title: str
    facts: list[str]
    chrom: str
    start: int
    end: int
    direction: str
    # The whole chromosome is shown.
    is_broad: bool
    # Where the selected gene is likely to lie, and the summit.
    interval: tuple[int, int, int] | None
    ranked_genes: list[str]
    # Of each sample, in the direction of the change.
    levels: Floats
    carried: Bools

    @property
    def borders(self) -> tuple[int, int]:
        return self.start, self.end


def target_focus(tracks: Tracks, name: str) -> Focus:
    target, states = tracks.targets.loc[name], tracks.result.target_states
    row, start, end = tracks.targets.index.get_loc(name), target["start"], target["end"]
    facts = [
        name,
        f"q = {target['q_value']:.2g}",
        f"{target['frequency']:.0%} of patients, {target['focal_frequency']:.0%} focally, "
        f"{target['high_frequency']:.0%} at high level",
    ]
    return Focus(
        _joined(f"{target['label']} {tracks.words.of(target['direction'])}", target["band"]),
        facts + [target["flag"]] * pd.notna(target["flag"]),
        *(target["chrom"], start, end, target["direction"]),
        is_broad=False,
        interval=(start, end, target["summit"]),
        ranked_genes=genes_of(target["genes"]),
        levels=states.level[row],
        carried=states.changed[row],
    )


def event_focus(tracks: Tracks, name: str) -> Focus:
    result, event = tracks.result, tracks.events.loc[name]
    peak = next(result.tables[PEAKS].query("event == @name").itertuples(), None)
    within = f" within {event['parent']}" * bool(event["level"] > 1)
    facts = [f"{event['extent']} {event['direction']}{within}", f"q = {event['q_value']:.2g}"]
    facts += [f"stability {peak.stability:.2f}"] if peak else []
    return Focus(
        _joined(name, event["band"]),
        facts + [event["flag"]] * pd.notna(event["flag"]),
        *(event["chrom"], event["start"], event["end"], event["direction"]),
        is_broad=event["extent"] == "broad",
        interval=peak and (peak.start, peak.end, peak.summit),
        ranked_genes=genes_of(peak.genes) if peak else [],
        levels=look.sign_of(event["direction"]) * result.event_amplitudes.loc[name].to_numpy(),
        carried=result.event_calls.loc[name].to_numpy() > 0,
    )


def locus_chart(tracks: Tracks, focus: Focus) -> Chart:
    start, end = _window(tracks, focus)
    columns = tracks.columns(focus.chrom, np.linspace(start, end, COLUMNS + 1))
    blocks = sample_blocks(focus, MOST_ROWS)
    heights = [
        float(np.clip(TALLEST_ROW * len(samples), 18, most))
        for samples, most in zip(blocks.values(), BLOCK_HEIGHTS, strict=False)
    ]
    names = [
        look.row_names([tracks.cohort.samples[sample] for sample in samples], height)
        for samples, height in zip(blocks.values(), heights, strict=True)
    ]
    stack = Stack(Axis(start, end), top=46, right=max(map(look.room_for, names)))
    means = tracks.profile(columns)
    _profile(stack, tracks, focus, means, columns.measured)
    _events(stack, _within(tracks.events, focus.chrom, stack.x))
    for (label, samples), height, own_names in zip(blocks.items(), heights, names, strict=True):
        wrapped = "\n".join(label.rsplit(" ", 1)).replace(" of ", " of\n")
        panel = stack.panel(height, gap=4, label=wrapped)
        look.add_heat(stack.chart, panel, tracks.values(samples, columns), own_names)
        panel.add(*(Line([x, x], [0, height], width=0.4, dashed=True) for x in focus.borders))
    _genes(stack, tracks, focus, np.abs(means[int(focus.direction == "loss")]))
    _bands(stack, _within(tracks.result.bands, focus.chrom, stack.x), focus.chrom)
    place = f"{focus.chrom}:{focus.start:,}-{focus.end:,}"
    stack.chart.note(
        Text(look.LEFT, 11, focus.title, TEXT + 1, "left", bold=True),
        Text(look.LEFT, 25, " · ".join([*focus.facts, place]), 6, "left"),
    )
    look.add_colour_key(stack.chart, tracks.words.value)
    return stack.finished(28)


def sample_blocks(focus: Focus, most: int) -> dict[str, Ints]:
    """Carriers, then the others. Too many are thinned evenly, so that they stay typical."""
    order = np.argsort(-focus.levels, kind="stable")
    carriers, others = order[focus.carried[order]], order[~focus.carried[order]]
    top = evenly(carriers, most - min(len(others), most // 4))
    rest = evenly(others, most - len(top))
    blocks = {
        some_of(len(top), len(carriers), "carrier"): top,
        some_of(len(rest), len(others), "other"): rest,
    }
    return {label: samples for label, samples in blocks.items() if len(samples)}


def _joined(title: str, band: str | float) -> str:
    return title if pd.isna(band) or title.startswith(str(band)) else f"{title}, {band}"


def _window(tracks: Tracks, focus: Focus) -> tuple[int, int]:
    length = int(tracks.lengths[focus.chrom])
    if focus.is_broad:
        return 0, length
    places = [focus.start, focus.end, *(focus.interval or ())]
    margin = max(max(places) - min(places), tracks.least_margin)
    return max(min(places) - margin, 0), min(max(places) + margin, length)


def _within(table: pd.DataFrame, chrom: str, window: Axis) -> pd.DataFrame:
    """The rows that reach into the window, cut off at its ends."""
    start, end = table["start"].to_numpy(), table["end"].to_numpy()
    near = np.flatnonzero((end > window.low) & (start <= window.high))
    near = near[table["chrom"].iloc[near].to_numpy() == chrom]
    return table.iloc[near].assign(
        start=start[near].clip(min=window.low), end=end[near].clip(max=window.high)
    )


def _profile(stack: Stack, tracks: Tracks, focus: Focus, means: Floats, measured: Bools) -> None:
    panel = stack.panel(94, look.profile_axis(means, tracks.words.mean))
    low, high = panel.y.low, panel.y.high
    look.add_profile(panel, means)
    edges = np.linspace(stack.x.low, stack.x.high, len(measured) + 1)
    middles = ((edges[:-1] + edges[1:]) / 2)[measured]
    panel.add(segments((middles, middles), (low, low + 0.025 * (high - low))))
    panel.add(*(Line([x, x], [low, high], width=0.4, dashed=True) for x in focus.borders))
    key = [("Markers", palette.INK)]
    if focus.interval:
        first, last, summit = panel.across(focus.interval)
        top = panel.top
        stack.chart.note(
            boxes(first, last, top, top + 3, palette.HIGHLIGHT),
            Line(summit + np.array([0, -2, 2]), [top - 1, top - 4, top - 4], filled=True),
        )
        confidence = tracks.result.record["options"]["confidence"]
        key.append((f"{100 * confidence:g}% interval, and its summit", palette.HIGHLIGHT))
    stack.chart.key(look.LEFT, 36, key)


def _name_inside(panel: Panel, start: int, end: int, y: float, name: str) -> None:
    if panel.across(end) - panel.across(start) >= width_of(name, TINY) + 2:
        panel.add(Text((start + end) / 2, y, name, TINY))


def _events(stack: Stack, events: pd.DataFrame) -> None:
    """A lane for each level, and for each direction in it."""
    if events.empty:
        return
    lanes = sorted(set(zip(events["level"], events["direction"], strict=True)))
    panel = stack.panel(EVENT_LANE * len(lanes), gap=4, label="Events")
    for event in events.itertuples():
        y = EVENT_LANE * (lanes.index((event.level, event.direction)) + 0.5)
        colour = palette.pale(palette.OF_DIRECTION[event.direction])
        panel.add(boxes(event.start, event.end, y - 3.5, y + 3.5, colour))
        _name_inside(panel, event.start, event.end, y, event.event)


def _genes(stack: Stack, tracks: Tracks, focus: Focus, heights: Floats) -> None:
    """The ranked genes first, then those of other targets, then coding ones by the profile."""
    genes = _within(tracks.genes, focus.chrom, stack.x)
    if genes.empty:
        return
    ranks = {gene: rank for rank, gene in enumerate(focus.ranked_genes, 1)}
    middles = ((genes["start"] + genes["end"]) / 2).to_numpy()
    column = (stack.x.shares(middles) * (len(heights) - 1)).astype(int)
    order = np.lexsort(
        (
            -np.nan_to_num(heights[column]),
            ~np.asarray(are_coding(genes)),
            ~genes["gene"].isin(tracks.targets["gene"]).to_numpy(),
            np.array([ranks.get(gene, np.inf) for gene in genes["gene"]]),
        )
    )
    per_point = (stack.x.high - stack.x.low) / stack.width
    lanes: list[list[tuple[float, float]]] = [[] for _ in range(RANKED_LANES)]
    marks: list[Line | Text] = []
    for gene in genes.iloc[order[:MOST_GENES]].itertuples():
        rank = ranks.get(gene.gene)
        text = f"{gene.gene} ({rank})" if rank and len(ranks) > 1 else gene.gene
        half = per_point * (0.6 * width_of(text, TINY) + 1)
        middle = min(max((gene.start + gene.end) / 2, stack.x.low + half), stack.x.high - half)
        left, right = min(gene.start, middle - half), max(gene.end, middle + half)
        for lane, taken in enumerate(lanes if rank else lanes[:GENE_LANES]):
            if all(right < first or last < left for first, last in taken):
                taken.append((left, right))
                y, colour = GENE_LANE * lane, palette.INK if rank else palette.SOFT
                marks.append(boxes(gene.start, gene.end, y + 1, y + 3, colour))
                marks.append(
                    Text(middle, y + 8, text, TINY, colour=colour, italic=True, bold=bool(rank))
                )
                break
    label = "\n".join(some_of(sum(map(len, lanes)), len(genes), "gene").rsplit(" ", 1))
    stack.panel(GENE_LANE * sum(map(bool, lanes)), gap=4, label=label).add(*marks)


def _bands(stack: Stack, bands: pd.DataFrame, chrom: str) -> None:
    panel = stack.panel(9 if len(bands) else 1, gap=3)
    panel.x = look.position_axis(chrom, stack.x.low, stack.x.high)
    for number, band in enumerate(bands.itertuples()):
        panel.add(boxes(band.start, band.end, 0, 9, BAND_COLOURS[number % 2]))
        _name_inside(panel, band.start, band.end, 4.5, band.band)
