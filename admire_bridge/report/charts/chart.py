"""What a chart consists of. Sizes are in points, and places are counted from the top left."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from admire_bridge.numeric.types import Floats
from admire_bridge.report.palette import INK

# One column of a journal, and its whole page.
COLUMN_WIDTH, PAGE_WIDTH = 252.0, 518.4
TEXT, SMALL, TINY = 8.0, 7.0, 5.5
# The width of a typical letter, as a share of the text's size.
LETTER = 0.6
DASHES = (2.4, 1.8)


@dataclass(frozen=True)
class Line:
    """NaN parts it into several lines or, if it is filled, polygons."""

    x: ArrayLike
    y: ArrayLike
    colour: str = INK
    width: float = 0.6
    dashed: bool = False
    filled: bool = False


@dataclass(frozen=True)
class Dots:
    x: ArrayLike
    y: ArrayLike
    colour: str
    size: float = 2.5


@dataclass(frozen=True)
class Text:
    """One line, shown as it is. `link` is the name that it leads to on the page."""

    x: float
    y: float
    text: str
    size: float = SMALL
    align: Literal["left", "center", "right"] = "center"
    colour: str = INK
    upright: bool = False
    italic: bool = False
    bold: bool = False
    link: str = ""


@dataclass(frozen=True)
class Image:
    """Rows of indices into `colours`, between x = (left, right) and y = (top, bottom)."""

    x: ArrayLike
    y: ArrayLike
    cells: NDArray[np.uint8]
    colours: Sequence[str]


Mark = Line | Dots | Text | Image


def boxes(left: ArrayLike, right: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> Line:
    """Their outline keeps the thinnest ones visible."""
    left, right, low, high, gap = np.broadcast_arrays(left, right, low, high, np.nan)
    x, y = [left, left, right, right, left, gap], [low, high, high, low, low, gap]
    return Line(np.ravel(x, "F"), np.ravel(y, "F"), colour, 0.4, filled=True)


def segments(
    x: tuple[ArrayLike, ArrayLike], y: tuple[ArrayLike, ArrayLike], colour: str = INK
) -> Line:
    """Thin lines, each from one place to another."""
    x0, x1, y0, y1, gap = np.broadcast_arrays(*x, *y, np.nan)
    return Line(np.ravel([x0, x1, gap], "F"), np.ravel([y0, y1, gap], "F"), colour, 0.4)


def stairs(edges: ArrayLike, heights: ArrayLike, colour: str) -> Line:
    """A histogram, filled from zero."""
    levels = np.pad(np.nan_to_num(np.repeat(heights, 2)), 1)
    return Line(np.repeat(edges, 2), levels, colour, 0.25, filled=True)


def width_of(text: str, size: float = SMALL) -> float:
    return LETTER * size * len(text)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


@dataclass(frozen=True)
class Axis:
    """From the left or the bottom. Without ticks it is not drawn."""

    low: float
    high: float
    label: str = ""
    ticks: Mapping[float, str] = field(default_factory=dict)

    @classmethod
    def between(
        cls, low: float, high: float, label: str = "", most: int = 6, unit: float = 1
    ) -> Self:
        """With ticks at round numbers of `unit`."""
        least = (high - low) / unit / most
        power = 10.0 ** math.floor(math.log10(least))
        step = power * next(factor for factor in (1, 2, 5, 10) if factor * power >= least)
        numbers = range(math.ceil(low / unit / step), math.floor(high / unit / step + 1e-9) + 1)
        return cls(low, high, label, {n * step * unit: f"{n * step:.9g}" for n in numbers})

    @classmethod
    def around(cls, values: ArrayLike, label: str = "", most: int = 6) -> Self:
        finite = np.asarray(values, float)[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0, 0)
        room = 0.06 * (high - low) or 1
        return cls.between(low - room, high + room, label, most)

    def shares(self, values: ArrayLike) -> Floats:
        shares: Floats = (np.asarray(values, float) - self.low) / (self.high - self.low)
        return shares


@dataclass
class Panel:
    left: float
    top: float
    width: float
    height: float
    x: Axis
    y: Axis
    title: str = ""
    marks: list[Mark] = field(default_factory=list)

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def across(self, x: ArrayLike) -> Floats:
        return self.left + self.width * self.x.shares(x)

    def down(self, y: ArrayLike) -> Floats:
        return self.bottom - self.height * self.y.shares(y)

    def add(self, *marks: Mark) -> None:
        """Marks in the units of the axes. Nothing is clipped."""
        self.marks += marks


@dataclass
class Chart:
    width: float
    height: float = 0
    panels: list[Panel] = field(default_factory=list)
    # Placed in points, over the panels.
    notes: list[Mark] = field(default_factory=list)

    def panel(
        self, box: tuple[float, float, float, float], x: Axis, y: Axis, title: str = ""
    ) -> Panel:
        """A new panel at (left, top, width, height)."""
        self.panels.append(Panel(*box, x, y, title))
        return self.panels[-1]

    def note(self, *marks: Mark) -> None:
        self.notes += marks

    def key(self, left: float, y: float, entries: Iterable[tuple[str, str]]) -> float:
        """A legend of labels and colours, on as many lines as it takes. Gives the last line's y."""
        x = left
        for label, colour in entries:
            if x > left and x + 8 + width_of(label, 6) > self.width:
                x, y = left, y + 9
            self.note(boxes(x, x + 5, y - 2.5, y + 2.5, colour), Text(x + 8, y, label, 6, "left"))
            x += 14 + width_of(label, 6)
        return y
