"""The figure of one event: profile, nested events, samples, genes and bands."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from admire_bridge.report import cnv_style, style
from admire_bridge.report.cnv_locus import Locus, Mark
from admire_bridge.report.cnv_style import COLOURS, TINY_TEXT_SIZE, bars, side_label, write

# Inches.
BLOCK_HEIGHTS = (1.9, 0.8)
TALLEST_ROW = 0.13
EVENT_LANE = 0.125
GENE_LANE = 0.19
BAND_COLOURS = ("#E4E4E4", "#C8C8C8")


def locus_figure(locus: Locus, sample_names: Sequence[str]) -> Figure:
    heights = [
        float(np.clip(TALLEST_ROW * len(block.samples), 0.25, most))
        for block, most in zip(locus.blocks, BLOCK_HEIGHTS, strict=False)
    ]
    names = [
        cnv_style.row_names([sample_names[sample] for sample in block.samples], height)
        for block, height in zip(locus.blocks, heights, strict=True)
    ]
    figure, (top, events, *blocks, genes, bands) = cnv_style.panels(
        [
            (0.62, 1.3),
            (0.06, EVENT_LANE * _n_lanes(locus.events)),
            *((0.06, height) for height in heights),
            (0.06 * bool(locus.genes), max(GENE_LANE * _n_lanes(locus.genes), 0.01)),
            (0.04, 0.13 if locus.bands else 0.01),
        ],
        bottom=0.4,
        right=max(map(cnv_style.room_for, names)),
    )
    _profile(top, locus)
    _events(events, locus)
    for axes, block, own_names in zip(blocks, locus.blocks, names, strict=True):
        cnv_style.heat(axes, locus.start, locus.end, block.values, own_names)
        side_label(axes, _wrapped(block.label))
    for axes in (top, *blocks):
        for border in (locus.event.start, locus.event.end):
            axes.axvline(border, color=style.INK, linewidth=0.5, linestyle=(0, (4, 3)))
    _genes(genes, locus)
    _bands_and_axis(bands, locus)
    for axes in figure.axes:
        axes.set_xlim(locus.start, locus.end)
    cnv_style.heading(figure, 0.15, locus.title, fontsize=style.TEXT_SIZE + 1, weight="bold")
    cnv_style.heading(figure, 0.32, locus.facts)
    cnv_style.colour_key(figure, 0.11)
    return figure


def _wrapped(label: str) -> str:
    return "\n".join(label.rsplit(" ", 1)).replace(" of ", " of\n")


def _n_lanes(marks: list[Mark]) -> int:
    return max((mark.lane + 1 for mark in marks), default=0)


def _profile(axes: Axes, locus: Locus) -> None:
    cnv_style.profile(axes, locus.start, locus.end, locus.profile)
    edges = np.linspace(locus.start, locus.end, len(locus.measured) + 1)
    middles = ((edges[:-1] + edges[1:]) / 2)[locus.measured]
    across = axes.get_xaxis_transform()
    axes.vlines(middles, 0, 0.025, color=style.INK, linewidth=0.4, transform=across)
    key: list[Artist] = [
        *axes.plot([], [], "|", color=style.INK, markersize=3, mew=0.5, label="Markers"),
        *axes.plot([], [], color=style.INK, linewidth=0.5, linestyle=(0, (4, 3)), label="Event"),
    ]
    if locus.peak:
        start, end, summit = locus.peak
        axes.axvspan(start, end, zorder=0, color=style.HIGHLIGHT, alpha=0.2, linewidth=0)
        above: dict[str, Any] = {"transform": across, "clip_on": False}
        bars(axes, [start], [end], 0.985, 0.03, color=style.HIGHLIGHT, transform=across)
        key += axes.plot([], [], color=style.HIGHLIGHT, linewidth=3, label=locus.peak_label)
        key += axes.plot(summit, 1.02, "v", color=style.INK, markersize=3, label="Summit", **above)
    style.legend(
        axes, "lower right", handles=key, ncols=4, bbox_to_anchor=(1, 1.02), borderaxespad=0.1
    )


def _events(axes: Axes, locus: Locus) -> None:
    axes.set_ylim(_n_lanes(locus.events) - 0.5, -0.5)
    side_label(axes, "Events")
    for mark in locus.events:
        chosen = mark.name == locus.event.name
        look = {"color": COLOURS[mark.kind], "alpha": 1 if chosen else 0.35}
        bars(axes, [mark.start], [mark.end], mark.lane, 0.8, **look)
        if mark.name_at is not None:
            colour = "white" if chosen else style.INK
            write(axes, mark.name_at, mark.lane, mark.name, fontsize=TINY_TEXT_SIZE, color=colour)


def _genes(axes: Axes, locus: Locus) -> None:
    if not locus.genes:
        return
    axes.set_ylim(_n_lanes(locus.genes), 0)
    side_label(axes, _wrapped(locus.genes_label))
    for kind, colour, weight in [("gene", "#707070", "normal"), ("peak", style.INK, "bold")]:
        own = [gene for gene in locus.genes if gene.kind == kind]
        starts, ends, lanes = np.reshape([(g.start, g.end, g.lane) for g in own], (-1, 3)).T
        bars(axes, starts, ends, lanes + 0.16, 0.16, color=colour)
        for gene in own:
            look = {"fontsize": TINY_TEXT_SIZE, "color": colour, "weight": weight}
            write(axes, gene.name_at or 0, gene.lane + 0.62, gene.name, style="italic", **look)


def _bands_and_axis(axes: Axes, locus: Locus) -> None:
    axes.set_ylim(-0.5, 0.5)
    starts, ends = [band.start for band in locus.bands], [band.end for band in locus.bands]
    bars(axes, starts, ends, 0, 1, color=BAND_COLOURS, linewidth=0)
    for band in locus.bands:
        if band.name_at is not None:
            write(axes, band.name_at, 0, band.name, fontsize=TINY_TEXT_SIZE)
    cnv_style.position_axis(axes, locus.chrom)
