"""What the copy-number charts share: stacked panels, the profile and the colour scale."""

from collections.abc import Sequence

import numpy as np

from admire_bridge.numeric.types import Floats
from admire_bridge.report import palette
from admire_bridge.report.charts.chart import (
    PAGE_WIDTH,
    TINY,
    Axis,
    Chart,
    Image,
    Line,
    Panel,
    Text,
    shortened,
    stairs,
    width_of,
)

FULL_COLOUR_LOG2 = 1.5
# The first is for what is not measured.
LOG2_COLOURS = [
    palette.NOT_MEASURED,
    *palette.ramp(["#03304F", palette.DOWN, palette.WHITE, palette.UP, "#6B2300"], 61),
]
LEFT, RIGHT = 50, 9
NAMED_ROW = 6
LONGEST_NAME = 28
# PDF viewers blur one pixel into the next, so few rows or columns are repeated up to this many.
SHARP_PIXELS = 400
# The font has the Latin, Greek and Cyrillic letters, which end here.
LAST_LETTER = "\u052f"


class Stack:
    """A chart that grows downwards, by panels that share their x."""

    def __init__(self, x: Axis, top: float, left: float = LEFT, right: float = RIGHT) -> None:
        self.chart, self.x = Chart(PAGE_WIDTH, top), x
        self.left, self.width = left, PAGE_WIDTH - left - right

    def panel(self, height: float, y: Axis | None = None, gap: float = 0, label: str = "") -> Panel:
        """By default, y counts points from the panel's top. `label` stands to its left."""
        top = self.chart.height + gap
        self.chart.height = top + height
        lines = label.splitlines()
        for number, line in enumerate(lines):
            middle = top + height / 2 + 8 * (number - (len(lines) - 1) / 2)
            self.chart.note(Text(self.left - 4, middle, line, 6.5, "right"))
        return self.chart.panel((self.left, top, self.width, height), self.x, y or Axis(height, 0))

    def finished(self, margin: float) -> Chart:
        self.chart.height += margin
        return self.chart


def sign_of(direction: str) -> int:
    return -1 if direction == "loss" else 1


def profile_axis(means: Floats, label: str) -> Axis:
    limits = [*np.nan_to_num(means).ravel(), -0.05, 0.05]
    return Axis.around(limits, label, 7)


def add_profile(panel: Panel, means: Floats) -> None:
    """The mean gain upwards and the mean loss downwards."""
    edges = np.linspace(panel.x.low, panel.x.high, means.shape[1] + 1)
    panel.add(stairs(edges, means[0], palette.UP), stairs(edges, means[1], palette.DOWN))


def fill(panel: Panel, cells: np.ndarray, colours: Sequence[str]) -> None:
    for axis, count in enumerate(cells.shape):
        cells = cells.repeat(np.clip(SHARP_PIXELS // count, 1, 12), axis)
    x, y = (panel.x.low, panel.x.high), (panel.y.high, panel.y.low)
    panel.add(Image(x, y, cells.astype(np.uint8), colours))


def add_heat(chart: Chart, panel: Panel, values: Floats, names: Sequence[str] = ()) -> None:
    """Samples x columns in the colours of their log2 ratios, with any names on the right."""
    middle = len(LOG2_COLOURS) // 2
    steps = (values / FULL_COLOUR_LOG2).clip(-1, 1) * (middle - 1) + middle
    fill(panel, np.nan_to_num(steps.round()), LOG2_COLOURS)
    x = [panel.left, panel.right, panel.right, panel.left, panel.left]
    y = [panel.top, panel.top, panel.bottom, panel.bottom, panel.top]
    chart.note(Line(x, y, palette.MUTED, 0.4))
    for row, name in enumerate(names):
        middle_of_row = panel.top + (row + 0.5) * panel.height / len(names)
        chart.note(Text(panel.right + 3, middle_of_row, name, TINY, "left"))


def row_names(names: Sequence[str], height: float) -> list[str]:
    """The names to put beside rows; none if they lack room, or the font lacks their letters."""
    if len(names) * NAMED_ROW > height or max("".join(names), default="") > LAST_LETTER:
        return []
    return [shortened(name, LONGEST_NAME) for name in names]


def room_for(names: Sequence[str]) -> float:
    return RIGHT + 1.15 * max((width_of(name, TINY) for name in names), default=0)


def add_colour_key(chart: Chart, label: str) -> None:
    """At the top right."""
    x = Axis(-FULL_COLOUR_LOG2, FULL_COLOUR_LOG2)
    panel = chart.panel((chart.width - RIGHT - 80, 6, 80, 5), x, Axis(0, 1))
    add_heat(chart, panel, np.linspace(x.low, x.high, len(LOG2_COLOURS) - 1)[None])
    panel.add(*(Text(value, -1, str(value), TINY) for value in (-1, 0, 1)))
    chart.note(Text(panel.left - 3, 8.5, label, 6, "right"))


def position_axis(chromosome: str, start: float, end: float) -> Axis:
    label = f"Position on chromosome {chromosome.removeprefix('chr')} (Mb)"
    return Axis.between(start, end, label, 9, 1e6)
