"""A chart as a matplotlib Figure, with an Axes for each panel and a last one for the notes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from admire_bridge.report import style
from admire_bridge.report.charts.chart import (
    DASHES,
    SMALL,
    Axis,
    Chart,
    Dots,
    Image,
    Line,
    Panel,
    Text,
)
from admire_bridge.report.palette import as_rgb

POINTS_PER_INCH = 72


def figure_of(chart: Chart) -> Figure:
    size = chart.width / POINTS_PER_INCH, chart.height / POINTS_PER_INCH
    figure = Figure(figsize=size, facecolor="white")
    figure.set_layout_engine("none")
    whole = Axis(0, chart.width), Axis(chart.height, 0)
    for panel in [*chart.panels, Panel(0, 0, chart.width, chart.height, *whole, "", chart.notes)]:
        axes = _axes(figure, chart, panel)
        for mark in panel.marks:
            if isinstance(mark, Dots):
                style.dots(axes, mark.x, mark.y, mark.colour, mark.size)
            elif isinstance(mark, Line):
                _line(axes, mark)
            elif isinstance(mark, Text):
                _text(axes, mark)
            else:
                _image(axes, mark)
        axes.set(xlim=(panel.x.low, panel.x.high), ylim=(panel.y.low, panel.y.high))
    return figure


def _axes(figure: Figure, chart: Chart, panel: Panel) -> Axes:
    left, bottom = panel.left / chart.width, 1 - panel.bottom / chart.height
    box = left, bottom, panel.width / chart.width, panel.height / chart.height
    axes = figure.add_axes(box, facecolor="none")
    style.dress(axes, panel.x.label, panel.y.label, panel.title)
    for own, axis, side in (axes.xaxis, panel.x, "bottom"), (axes.yaxis, panel.y, "left"):
        own.set_ticks(list(axis.ticks), list(axis.ticks.values()), parse_math=False)
        own.label.set_fontsize(SMALL)
        axes.spines[side].set_visible(bool(axis.ticks))
    return axes


def _line(axes: Axes, line: Line) -> None:
    if line.filled:
        points = np.column_stack((line.x, line.y))
        parts = np.split(points, np.flatnonzero(np.isnan(points[:, 0])))
        polygons = [part[~np.isnan(part[:, 0])] for part in parts]
        filled = PolyCollection(polygons, color=line.colour, linewidth=line.width, zorder=2)
        axes.add_collection(filled, autolim=False)
    else:
        dashes = (0, [length / line.width for length in DASHES]) if line.dashed else "-"
        axes.plot(line.x, line.y, color=line.colour, lw=line.width, ls=dashes, clip_on=False)


def _text(axes: Axes, text: Text) -> None:
    axes.text(
        text.x,
        text.y,
        text.text,
        fontsize=text.size,
        color=text.colour,
        ha=text.align,
        va="center",
        rotation=90 * text.upright,
        rotation_mode="anchor",
        style="italic" if text.italic else "normal",
        weight="bold" if text.bold else "normal",
        parse_math=False,
        usetex=False,
    )


def _image(axes: Axes, image: Image) -> None:
    (left, right), (top, bottom) = np.array([image.x, image.y], float).tolist()
    pixels = as_rgb(image.colours)[image.cells]
    axes.imshow(pixels, extent=(left, right, bottom, top), aspect="auto", interpolation="none")
