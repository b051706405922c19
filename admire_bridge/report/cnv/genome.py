"""The two genome-wide charts: the profile with its targets, and the cohort's heat map."""

import numpy as np
import pandas as pd

from admire_bridge.cnv.findings import error_rate
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.report import palette
from admire_bridge.report.charts.chart import (
    TEXT,
    Axis,
    Chart,
    Line,
    Text,
    boxes,
    segments,
    shortened,
    width_of,
)
from admire_bridge.report.cnv import look
from admire_bridge.report.cnv.look import Stack
from admire_bridge.report.cnv.tracks import Tracks, evenly, some_of
from admire_bridge.runtime.errors import counted

HEAT_COLUMNS = 1000
HEAT_ROWS = 600
MOST_LABELS = 20
LONGEST_LABEL = 16
LANE = 6.5
# Of the genome's width.
LABEL_GAP = 0.017
# The heat map's columns are pooled by this many to compare samples.
POOLED = 5


def genome_chart(tracks: Tracks) -> Chart:
    stack = Stack(Axis(0, tracks.lengths.sum()), top=22)
    is_loss = tracks.targets["direction"] == "loss"
    _labels(stack, tracks, tracks.targets[~is_loss], 1)
    _events(stack, tracks, 1)
    middle = stack.panel(150, look.profile_axis(tracks.genome_profile, tracks.words.mean), gap=2)
    starts, ends = tracks.origins.iloc[1::2], (tracks.origins + tracks.lengths).iloc[1::2]
    middle.add(boxes(starts, ends, middle.y.low, middle.y.high, palette.STRIPE))
    look.add_profile(middle, tracks.genome_profile)
    _chromosomes(stack, tracks)
    _events(stack, tracks, -1)
    _labels(stack, tracks, tracks.targets[is_loss], -1)
    stack.chart.note(Text(look.LEFT, 11, headline(tracks), TEXT, "left"))
    return stack.finished(4)


def heatmap_chart(tracks: Tracks) -> Chart:
    all_names = tracks.cohort.samples
    samples = evenly(np.arange(len(all_names)), HEAT_ROWS)
    values = tracks.values(samples, tracks.genome_columns(HEAT_COLUMNS))
    coarse = np.nan_to_num(values).clip(-1, 1).reshape(len(samples), -1, POOLED).mean(axis=2)
    order = ward_order(coarse)
    height = float(np.clip(7 * len(samples), 72, 274))
    names = look.row_names([all_names[sample] for sample in samples[order]], height)
    stack = Stack(Axis(0, tracks.lengths.sum()), top=26, left=22, right=look.room_for(names))
    heat = stack.panel(height, Axis(0, 1, "Samples, by similarity"))
    look.add_heat(stack.chart, heat, values[order], names)
    borders = tracks.origins.iloc[1:]
    heat.add(segments((borders, borders), (0, 1), palette.SOFT))
    _chromosomes(stack, tracks)
    title = f"{some_of(len(samples), len(all_names), 'sample')}; grey: not measured"
    stack.chart.note(Text(stack.left, 12, title, TEXT, "left"))
    look.add_colour_key(stack.chart, tracks.words.value)
    return stack.finished(4)


def headline(tracks: Tracks) -> str:
    counts = tracks.targets["direction"].map(tracks.words.of).value_counts().sort_index()
    kinds = ", ".join(f"{direction}: {count:,}" for direction, count in counts.items())
    total = len(tracks.targets)
    found = f"{counted(total, 'target')} ({kinds})" if total else "No target"
    patients = len(tracks.cohort.patient_names)
    return f"{found} in {patients:,} patients, at {error_rate(tracks.result.record)}"


def spread(places: Floats) -> Floats:
    """Rising places between 0 and 1, moved until they are LABEL_GAP apart."""
    steps = LABEL_GAP * np.arange(len(places))
    pushed_right = np.maximum.accumulate(places - steps)
    pushed_left = np.minimum.accumulate((places - steps)[::-1])[::-1]
    room = LABEL_GAP / 2, 1 - LABEL_GAP * (len(places) - 0.5)
    moved: Floats = np.clip((pushed_right + pushed_left) / 2, *room) + steps
    return moved


def ward_order(rows: Floats) -> Ints:
    """The leaves of Ward's tree, by a chain of nearest neighbours.

    SciPy's clustering takes several times longer to import than this takes to run.
    """
    centres, sizes = rows.astype(float), np.ones(len(rows))
    squares = (centres**2).sum(axis=1)
    costs = squares[:, None] + squares - 2 * centres @ centres.T
    costs = np.maximum(costs, costs.T)
    np.fill_diagonal(costs, np.inf)
    leaves = {row: [row] for row in range(len(rows))}
    chain: list[int] = []
    while len(leaves) > 1:
        chain = chain or [next(iter(leaves))]
        last, nearest = chain[-1], int(costs[chain[-1]].argmin())
        if len(chain) == 1 or costs[last, nearest] < costs[last, chain[-2]]:
            chain.append(nearest)
            continue
        *chain, kept, gone = chain
        # The update of Lance and Williams.
        joined = (sizes + sizes[kept]) * costs[kept] + (sizes + sizes[gone]) * costs[gone]
        joined = (joined - sizes * costs[kept, gone]) / (sizes + sizes[kept] + sizes[gone])
        costs[kept] = costs[:, kept] = joined
        costs[gone] = costs[:, gone] = np.inf
        sizes[kept] += sizes[gone]
        leaves[kept] += leaves.pop(gone)
    return np.array(*leaves.values())


def _events(stack: Stack, tracks: Tracks, sign: int) -> None:
    """Broad events are pale, and the focal ones lie over them."""
    events = tracks.events[tracks.events["direction"].map(look.sign_of) == sign]
    if events.empty:
        return
    panel, colour = (
        stack.panel(LANE, label="Events"),
        palette.OF_DIRECTION[events["direction"].iloc[0]],
    )
    for extent, shade in ("broad", palette.pale(colour)), ("focal", colour):
        own = events[events["extent"] == extent]
        origins = tracks.origins[own["chrom"]].to_numpy()
        panel.add(boxes(origins + own["start"], origins + own["end"], 1, LANE - 1, shade))


def _labels(stack: Stack, tracks: Tracks, targets: pd.DataFrame, sign: int) -> None:
    """The strongest targets, each by its gene, or else its band or name."""
    if targets.empty:
        return
    shown = targets.head(MOST_LABELS)
    shown = shown.assign(x=tracks.origins[shown["chrom"]].to_numpy() + shown["summit"])
    shown = shown.sort_values("x")
    texts = [
        shortened(label, LONGEST_LABEL) + " †" * pd.notna(flag)
        for label, flag in zip(shown["label"], shown["flag"], strict=True)
    ]
    height = 12 + 1.12 * max(width_of(text, 6) for text in texts)
    panel = stack.panel(height, Axis(0, height) if sign > 0 else Axis(height, 0))
    moved = stack.x.high * spread(shown["x"].to_numpy() / stack.x.high)
    for target, text, at in zip(shown.itertuples(), texts, moved, strict=True):
        colour, is_gene = palette.OF_DIRECTION[target.direction], pd.notna(target.gene)
        panel.add(Line([target.x, target.x, at, at], [0, 2, 7, 9], colour, 0.5))
        label = Text(
            at, 10.5, text, 6, "left" if sign > 0 else "right", upright=True, italic=is_gene
        )
        panel.add(label)


def _chromosomes(stack: Stack, tracks: Tracks) -> None:
    """Names in one row, or in a second where they would collide; else not at all."""
    panel = stack.panel(17, gap=1)
    if len(tracks.lengths) == 1:
        stack.chart.panels[-2].x = look.position_axis(tracks.lengths.index[0], 0, stack.x.high)
        stack.chart.height += 10
        return
    free_from = [0.0, 0.0]
    for chromosome, middle in (tracks.origins + tracks.lengths / 2).items():
        name = str(chromosome).removeprefix("chr")[:LONGEST_LABEL]
        at, half = float(panel.across(middle)), width_of(name, 6.5) / 2 + 1
        for row, free in enumerate(free_from):
            if at - half >= free:
                free_from[row] = at + half
                panel.add(Text(middle, 5 + 7 * row, name, 6.5))
                break
