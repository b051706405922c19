"""The two genome-wide figures: the profile with its events, and the cohort's heat map."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from admire_bridge.cnv.findings import PEAKS, error_rate
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.report import cnv_style, style
from admire_bridge.report.cnv_style import COLOURS, TINY_TEXT_SIZE, bars, panels, write
from admire_bridge.report.cnv_tracks import Tracks, counted, evenly

PROFILE_COLUMNS = 2000
HEAT_COLUMNS = 1200
HEAT_ROWS = 600
CLUSTERING_COLUMNS = 300
MOST_LABELS = 15
LONGEST_LABEL = 16
LANE = 0.11  # inches
# Shares of the genome's width.
LABEL_GAP = 0.016
DIGIT = 0.0088


class Label(NamedTuple):
    x: float
    text: str
    is_gene: bool


def genome_figure(tracks: Tracks) -> Figure:
    events = tracks.strongest_first()
    origins = tracks.origins[events["chrom"]].to_numpy()
    events = events.assign(left=origins + events["start"], right=origins + events["end"])
    gains, losses = (events[events["direction"] == direction] for direction in COLOURS)
    upper, lower = _labelled(tracks, gains), _labelled(tracks, losses)
    figure, (above, gain_lanes, middle, loss_lanes, below, names) = panels(
        [
            (0.3, _label_height(upper)),
            (0, LANE * _depth(gains)),
            (0.04, 2.1),
            (0.04, LANE * _depth(losses)),
            (0, _label_height(lower)),
            (0.02, 0.24),
        ],
        bottom=0.2,
    )
    total = tracks.lengths.sum()
    cnv_style.profile(middle, 0, total, tracks.profile(tracks.genome_columns(PROFILE_COLUMNS)))
    _lanes(gain_lanes, gains, 1)
    _lanes(loss_lanes, losses, -1)
    _labels(above, upper, 1, total)
    _labels(below, lower, -1, total)
    _chromosomes(names, tracks)
    for axes in figure.axes:
        axes.set_xlim(0, total)
    _stripes(figure, tracks, above, names)
    cnv_style.heading(figure, 0.15, _headline(tracks), fontsize=style.TEXT_SIZE)
    return figure


def heatmap_figure(tracks: Tracks) -> Figure:
    all_names = tracks.cohort.samples
    samples = _clustered(tracks, evenly(np.arange(len(all_names)), HEAT_ROWS))
    height = float(np.clip(len(samples) * 0.1, 1, 3.8))
    row_names = cnv_style.row_names([all_names[sample] for sample in samples], height)
    figure, (heat, names) = panels(
        [(0.36, height), (0.04, 0.24)], bottom=0.2, right=cnv_style.room_for(row_names)
    )
    values = tracks.values(samples, tracks.genome_columns(HEAT_COLUMNS))
    cnv_style.heat(heat, 0, tracks.lengths.sum(), values, row_names)
    heat.vlines(tracks.origins.iloc[1:], 0, len(samples), color=style.INK, linewidth=0.25)
    heat.set_ylabel("Samples, by similarity", fontsize=style.SMALL_TEXT_SIZE)
    _chromosomes(names, tracks)
    title = f"Copy number of {counted(len(samples), len(all_names), 'sample')}; grey: not measured"
    cnv_style.heading(figure, 0.17, title, fontsize=style.TEXT_SIZE)
    cnv_style.colour_key(figure, 0.1)
    return figure


def _headline(tracks: Tracks) -> str:
    setting = (
        f"in {len(tracks.cohort.patient_names):,} patients, {error_rate(tracks.result.record)}"
    )
    gains, losses = (int((tracks.events["direction"] == kind).sum()) for kind in COLOURS)
    found = (
        f"{gains:,} recurrent gain{'s' * (gains != 1)} and {losses:,} loss{'es' * (losses != 1)}"
    )
    return f"{found if gains + losses else 'No recurrent event'} {setting}"


def _depth(events: pd.DataFrame) -> int:
    return int(max(events["level"], default=1))


def _lanes(axes: Axes, events: pd.DataFrame, sign: int) -> None:
    """Events by level, the deeper ones further from the profile."""
    colour = COLOURS["gain" if sign > 0 else "loss"]
    levels = range(1, _depth(events) + 1)
    axes.set_ylim(*(0.5, levels[-1] + 0.5)[::sign])
    broad, focal = (events[events["extent"] == extent] for extent in ("broad", "focal"))
    pale = {"facecolor": (colour, 0.45), "edgecolor": "white", "linewidth": 0.4}
    bars(axes, broad["left"], broad["right"], broad["level"], 0.74, **pale)
    bars(axes, focal["left"], focal["right"], focal["level"], 0.6, color=colour, linewidth=0.8)
    beside = axes.get_yaxis_transform()
    for level in levels if len(events) else ():
        text = f"{'Gain' if sign > 0 else 'Loss'} level {level}" if level == 1 else f"level {level}"
        write(axes, -0.006, level, text, ha="right", fontsize=TINY_TEXT_SIZE, transform=beside)


def _labelled(tracks: Tracks, events: pd.DataFrame) -> list[Label]:
    """The strongest focal events, left to right, by their peak's only gene, band or name."""
    peaks = tracks.result.tables[PEAKS].set_index("event", drop=False)
    bands = tracks.result.bands
    labels: dict[str, Label] = {}
    for event in events[events["extent"] == "focal"].head(MOST_LABELS).itertuples():
        peak = peaks.loc[event.event] if event.event in peaks.index else None
        summit = (event.start + event.end) // 2 if peak is None else peak["summit"]
        own = bands[(bands["chrom"] == event.chrom) & (bands["end"] >= summit)]
        gene = peak["genes"] if peak is not None and peak["n_genes"] == 1 else None
        text = (gene or next(iter(own["band"]), event.event))[:LONGEST_LABEL]
        x = tracks.origins[event.chrom] + summit
        labels.setdefault(text, Label(x, text + " †" * pd.notna(event.flag), bool(gene)))
    return sorted(labels.values())


def _label_height(labels: list[Label]) -> float:
    return max((0.17 + 0.056 * len(label.text) for label in labels), default=0.02)


def _labels(axes: Axes, labels: list[Label], sign: int, total: int) -> None:
    axes.set_ylim(*(0, _label_height(labels))[::sign])
    moved = total * _spread(np.array([label.x / total for label in labels]))
    look = {"rotation": 90, "va": "bottom" if sign > 0 else "top", "fontsize": 6}
    for (x, text, is_gene), at in zip(labels, moved, strict=True):
        axes.plot([x, x, at, at], [0, 0.03, 0.09, 0.11], color=style.MUTED, linewidth=0.5)
        write(axes, at, 0.13, text, style="italic" if is_gene else "normal", **look)


def _spread(places: Floats) -> Floats:
    """Rising places between 0 and 1, moved until they are LABEL_GAP apart."""
    steps = LABEL_GAP * np.arange(len(places))
    pushed_right = np.maximum.accumulate(places - steps)
    pushed_left = np.minimum.accumulate((places - steps)[::-1])[::-1]
    room = LABEL_GAP / 2, 1 - LABEL_GAP * (len(places) - 0.5)
    moved: Floats = np.clip((pushed_right + pushed_left) / 2, *room) + steps
    return moved


def _chromosomes(axes: Axes, tracks: Tracks) -> None:
    """Names in one row, or in a second where they would collide; else not at all."""
    total = tracks.lengths.sum()
    axes.set(xlim=(0, total), ylim=(2, 0))
    if len(tracks.lengths) == 1:
        axes.spines["bottom"].set_position(("axes", 1))
        cnv_style.position_axis(axes, tracks.lengths.index[0])
        return
    free_from = [-1.0, -1.0]
    for chromosome, middle in ((tracks.origins + tracks.lengths / 2) / total).items():
        name = str(chromosome).removeprefix("chr")[:LONGEST_LABEL]
        half = DIGIT * (len(name) + 0.5) / 2
        for row, free in enumerate(free_from):
            if middle - half >= free:
                free_from[row] = middle + half
                write(axes, middle * total, 0.55 + 0.9 * row, name, fontsize=6.5)
                break
    write(axes, total / 2, 2.75, "Chromosome")


def _stripes(figure: Figure, tracks: Tracks, top: Axes, bottom: Axes) -> None:
    """Shade every other chromosome behind all the panels."""
    upper, lower = top.get_position(), bottom.get_position()
    axes = figure.add_axes((lower.x0, lower.y0, lower.width, upper.y1 - lower.y0), zorder=-1)
    axes.set(xlim=(0, tracks.lengths.sum()), ylim=(0, 1))
    axes.set_axis_off()
    starts, ends = tracks.origins.iloc[1::2], (tracks.origins + tracks.lengths).iloc[1::2]
    bars(axes, starts, ends, 0.5, 1, color=cnv_style.STRIPE, linewidth=0)


def _clustered(tracks: Tracks, samples: Ints) -> Ints:
    """In the order of Ward's clustering of the coarse profiles."""
    from scipy.cluster.hierarchy import leaves_list, ward

    coarse = tracks.values(samples, tracks.genome_columns(CLUSTERING_COLUMNS))
    order: Ints = leaves_list(ward(np.nan_to_num(coarse).clip(-1, 1)))
    return samples[order]
