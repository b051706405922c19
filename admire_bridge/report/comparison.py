"""Our events above GISTIC's, level by level, as in Figure 8 of the ADMIRE paper."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from admire_bridge.genome.names import bare_name
from admire_bridge.numeric.types import Floats
from admire_bridge.report import palette, style

_SIGNS = {"gain": 1, "loss": -1}
_GISTIC_LEVELS = ("arm", "region", "wide peak")
_BAR_HEIGHT = 0.72
# Of the axis, the share that a chromosome needs to carry its name in the first row.
_NAME_ROOM = 0.024


def draw_tracks(tracks: pd.DataFrame, chromosomes: pd.DataFrame, matches: pd.DataFrame) -> Figure:
    """Gains rise and losses fall with their level. A dot marks what the other tool found too."""
    edges = np.append(0, np.cumsum(chromosomes["length"])) / 1e6
    offsets = dict(zip(chromosomes["chrom"], edges[:-1], strict=True))
    tracks = tracks[tracks["chrom"].isin(offsets)]
    ours, theirs = tracks[tracks["tool"] == "admire"], tracks[tracks["tool"] != "admire"]
    our_levels = [f"level {level + 1}" for level in range(max(ours["level"], default=1))]
    their_levels: Sequence[str] = _GISTIC_LEVELS
    titles, our_key, their_key = ("ADMIRE", "GISTIC2"), "event", "gistic_peak"
    if "other" in matches:  # the targets of two of our results
        titles, our_key, their_key = ("This result", "The other result"), "target", "other"
        our_levels = their_levels = ["target"]
    elif not (theirs["level"] == 1).any():
        theirs, their_levels = theirs.assign(level=theirs["level"] - 1), _GISTIC_LEVELS[1:]

    rows = [2 * len(levels) + 2 for levels in (our_levels, their_levels)]
    figure = style.new_figure(style.PAGE_WIDTH, min(1.1 + 0.16 * sum(rows), 9))
    upper, lower = figure.subplots(2, sharex=True, height_ratios=rows)
    shared = matches[matches["status"] == "shared"]
    their_shared = theirs["name"].isin(shared[their_key]) & (theirs["level"] == len(their_levels))
    _track(upper, ours, ours["name"].isin(shared[our_key]), offsets, our_levels)
    _track(lower, theirs, their_shared, offsets, their_levels)
    names = [bare_name(name) for name in chromosomes["chrom"]]
    x_label = f"Chromosome {names[0]} (Mb)" if len(names) == 1 else "Chromosome"
    style.dress(upper, title=titles[0])
    style.dress(lower, x_label, title=titles[1])
    lower.set_xlim(0, edges[-1])
    if len(names) > 1:
        _mark_chromosomes([upper, lower], names, edges)
    keys = [Patch(color=colour, label=name) for name, colour in palette.OF_DIRECTION.items()]
    settings = {"frameon": False, "fontsize": style.SMALL_TEXT_SIZE, "ncols": 3}
    figure.legend(handles=[*keys, upper.lines[-1]], loc="outside upper right", **settings)
    return figure


def _track(
    axes: Axes,
    ranges: pd.DataFrame,
    is_shared: pd.Series,
    offsets: Mapping[str, float],
    levels: Sequence[str],
) -> None:
    left = ranges["chrom"].map(offsets).to_numpy(float) + ranges["start"].to_numpy() / 1e6
    width = (ranges["end"] - ranges["start"] + 1).to_numpy() / 1e6
    y = ranges["direction"].map(_SIGNS).to_numpy(float) * ranges["level"].to_numpy()
    for (direction, level), own in ranges.groupby(["direction", "level"]).indices.items():
        bottom = _SIGNS[direction] * level - _BAR_HEIGHT / 2
        spans = list(zip(left[own], width[own], strict=True))
        # The outline keeps an event of a few kilobases visible.
        axes.broken_barh(
            spans, (bottom, _BAR_HEIGHT), color=palette.OF_DIRECTION[direction], linewidth=0.6
        )
    axes.axhline(0, color=palette.INK, linewidth=0.6)
    marked = is_shared.to_numpy(bool)
    look = {"markeredgewidth": 0.4, "markeredgecolor": "white", "label": "found by both"}
    style.dots(axes, (left + width / 2)[marked], y[marked], palette.INK, 3.2, **look)
    steps = np.arange(1, len(levels) + 1)
    axes.set_yticks(np.append(steps, -steps), [*levels, *levels])
    axes.set_ylim(-len(levels) - 0.7, len(levels) + 0.7)


def _mark_chromosomes(tracks: Sequence[Axes], names: Sequence[str], edges: Floats) -> None:
    is_short = np.diff(edges) < _NAME_ROOM * edges[-1]
    labels = ["\n" * int(is_short[n] and n % 2 == 0) + name for n, name in enumerate(names)]
    tracks[-1].set_xticks((edges[:-1] + edges[1:]) / 2, labels, parse_math=False)
    for axes in tracks:
        axes.tick_params(axis="x", length=0)
        for left, right in zip(edges[1::2], edges[2::2], strict=False):
            axes.axvspan(left, right, color=palette.MUTED, alpha=0.18, linewidth=0, zorder=0)
