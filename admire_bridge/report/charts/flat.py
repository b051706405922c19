"""A chart as marks in points, axes included, for the formats that have no axes of their own."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import PIL.Image

from admire_bridge.report.charts.chart import (
    TEXT,
    Chart,
    Dots,
    Image,
    Line,
    Mark,
    Panel,
    Text,
    segments,
    width_of,
)
from admire_bridge.report.palette import as_rgb

TICK = 2.5
# From the middle of a line of text down to its baseline, as a share of its size.
BASELINE = 0.35
# Dots that are closer than this share of their size look like one.
SAME_DOT = 0.2


def flat_marks(chart: Chart) -> Iterator[Mark]:
    for panel in chart.panels:
        for mark in panel.marks:
            x, y = panel.across(mark.x), panel.down(mark.y)
            if isinstance(mark, Text):
                yield replace(mark, x=float(x), y=float(y))
            else:
                yield replace(mark, x=x, y=y)
        yield from _axes(panel)
    yield from chart.notes


def path_of(mark: Line | Dots, move: str, draw: str) -> str:
    """In a format's own words, given as templates for x and y. A dot is a line of no length."""
    points = np.column_stack((np.asarray(mark.x, float), np.asarray(mark.y, float)))
    known = np.isfinite(points).all(axis=1)
    if isinstance(mark, Dots):
        points = points[known]
        cells = (points / (SAME_DOT * mark.size)).round() @ [1, 1j]
        distinct = points[np.unique(cells, return_index=True)[1]]
        return (move + draw) * len(distinct) % tuple(np.tile(distinct, 2).ravel().tolist())
    continues = np.append(False, known[:-1])[known]
    template = "".join([draw if joined else move for joined in continues.tolist()])
    return template % tuple(points[known].ravel().tolist())


def bitmap_of(image: Image) -> PIL.Image.Image:
    bitmap = PIL.Image.fromarray(np.ascontiguousarray(image.cells))
    bitmap.putpalette(as_rgb(image.colours).tobytes())
    return bitmap


def _axes(panel: Panel) -> Iterator[Mark]:
    left, bottom = panel.left, panel.bottom
    if ticks := panel.x.ticks:
        places = panel.across(list(ticks))
        yield Line([left, panel.right], [bottom, bottom])
        yield segments((places, places), (bottom, bottom + TICK))
        for place, text in zip(places.tolist(), ticks.values(), strict=True):
            yield Text(place, bottom + 8.5, text)
    if ticks := panel.y.ticks:
        places = panel.down(list(ticks))
        yield Line([left, left], [panel.top, bottom])
        yield segments((left - TICK, left), (places, places))
        for place, text in zip(places.tolist(), ticks.values(), strict=True):
            yield Text(left - 5, place, text, align="right")
    if panel.x.label:
        yield Text(left + panel.width / 2, bottom + 20, panel.x.label)
    if panel.y.label:
        beside = left - 12 - max(map(width_of, panel.y.ticks.values()), default=0)
        yield Text(beside, panel.top + panel.height / 2, panel.y.label, upright=True)
    for above, line in enumerate(reversed(panel.title.splitlines())):
        yield Text(left, panel.top - 8 - 10 * above, line, TEXT, "left")
