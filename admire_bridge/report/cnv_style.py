"""What the copy-number figures share: stacked panels, the colour scale and literal text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from admire_bridge.numeric.types import Floats
from admire_bridge.report import style

COLOURS = {"gain": style.UP, "loss": style.DOWN}
STRIPE = "#F1F1F1"
NOT_MEASURED = "#CFCFCF"
FULL_COLOUR_LOG2 = 1.5
LOG2_COLOURS = LinearSegmentedColormap.from_list(
    "log2",
    [(0, "#03304F"), (0.25, style.DOWN), (0.5, "white"), (0.75, style.UP), (1, "#6B2300")],
    61,
).with_extremes(bad=NOT_MEASURED)
LOG2_SCALE = Normalize(-FULL_COLOUR_LOG2, FULL_COLOUR_LOG2)

# Inches. Panels are placed by hand: a layout engine would draw everything twice.
LEFT, RIGHT = 0.68, 0.12
NAMED_ROW = 0.085

PIXEL_ROWS = 900
LONGEST_NAME = 28
TINY_TEXT_SIZE = 5.5


def panels(
    rows: Sequence[tuple[float, float]], bottom: float, right: float = RIGHT
) -> tuple[Figure, list[Axes]]:
    """Bare panels from the top down, each given as the gap above it and its height."""
    width, height = style.PAGE_WIDTH, sum(map(sum, rows)) + bottom
    figure = style.new_figure(width, height)
    figure.set_layout_engine("none")
    top, made = height, []
    for gap, size in rows:
        top -= gap + size
        box = (LEFT / width, top / height, 1 - (LEFT + right) / width, size / height)
        axes = style.dress(figure.add_axes(box, xticks=[], yticks=[], facecolor="none"))
        axes.spines[:].set_visible(False)
        made.append(axes)
    return figure, made


def write(axes: Axes, x: float, y: float, text: str, **settings: Any) -> None:
    """Text that is shown as it is: a $ starts no formula."""
    look = {"fontsize": style.SMALL_TEXT_SIZE, "color": style.INK, "ha": "center", "va": "center"}
    axes.text(x, y, text, look | settings, parse_math=False, usetex=False)


def side_label(axes: Axes, text: str, **settings: Any) -> None:
    write(axes, -0.008, 0.5, text, ha="right", transform=axes.transAxes, **settings)


def bars(
    axes: Axes, starts: ArrayLike, ends: ArrayLike, y: ArrayLike, height: float, **settings: Any
) -> None:
    """Horizontal bars. Their outline keeps the shortest ones visible."""
    left, right, middle = np.broadcast_arrays(starts, ends, y)
    low, high = middle - height / 2, middle + height / 2
    corners = np.array([(left, low), (left, high), (right, high), (right, low)], float)
    look: dict[str, Any] = {"linewidth": 0.6, "joinstyle": "miter"} | settings
    bunch = PolyCollection(list(corners.transpose(2, 0, 1)), **look)
    axes.add_collection(bunch, autolim=False)


def profile(axes: Axes, start: float, end: float, means: Floats) -> None:
    """The mean gain upwards and the mean loss downwards."""
    edges = np.linspace(start, end, means.shape[1] + 1).repeat(2)[1:-1]
    for side, colour in zip(means, COLOURS.values(), strict=True):
        axes.fill_between(edges, side.repeat(2), color=colour, linewidth=0.25)
    low, high = np.nan_to_num(means).min(), np.nan_to_num(means).max()
    room = 0.08 * max(high - low, 0.1)
    axes.set(xlim=(start, end), ylim=(low - room, high + room))
    axes.set_ylabel("Mean loss and gain (log2)", fontsize=style.SMALL_TEXT_SIZE)
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.spines["left"].set_visible(True)


def heat(axes: Axes, start: float, end: float, values: Floats, names: Sequence[str] = ()) -> None:
    """Samples x columns in the colours of their log2 ratios, with any names on the right."""
    colours = LOG2_COLOURS(LOG2_SCALE(np.ma.masked_invalid(values)), bytes=True)
    axes.imshow(
        # PDF viewers blur one row of pixels into the next, so each sample gets several.
        colours.repeat(np.clip(PIXEL_ROWS // len(values), 1, 12), axis=0),
        extent=(start, end, len(values), 0),
        aspect="auto",
        interpolation="none",
    )
    axes.spines[:].set(visible=True, linewidth=0.4, color=style.MUTED)
    beside = axes.get_yaxis_transform()
    for row, name in enumerate(names):
        write(axes, 1.006, row + 0.5, name, ha="left", fontsize=TINY_TEXT_SIZE, transform=beside)


def row_names(names: Sequence[str], height: float) -> list[str]:
    """The names to put beside rows; none if they lack room, or the font lacks their letters."""
    letters = get_font(findfont("DejaVu Sans")).get_charmap()
    if len(names) * NAMED_ROW > height or not all(ord(c) in letters for c in "".join(names)):
        return []
    return [name[: LONGEST_NAME - 1] + "…" if len(name) > LONGEST_NAME else name for name in names]


def room_for(names: Sequence[str]) -> float:
    return RIGHT + 0.054 * max(map(len, names), default=0)


def colour_key(figure: Figure, top: float) -> None:
    """The colour scale, at the right and `top` inches below the figure's upper edge."""
    width, height = figure.get_size_inches()
    box = (1 - (RIGHT + 1.15) / width, 1 - (top + 0.07) / height, 1.1 / width, 0.07 / height)
    axes = style.dress(figure.add_axes(box, xticks=[-1, 0, 1], yticks=[]))
    limit = FULL_COLOUR_LOG2
    heat(axes, -limit, limit, np.linspace(-limit, limit, LOG2_COLOURS.N)[None])
    axes.tick_params(labelsize=TINY_TEXT_SIZE, length=1.5, pad=1)
    write(axes, -1.06 * limit, 0.5, "log2 ratio", ha="right", fontsize=TINY_TEXT_SIZE + 0.5)


def position_axis(axes: Axes, chromosome: str) -> None:
    axes.spines["bottom"].set_visible(True)
    axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda position, _: f"{position / 1e6:.9g}")
    label = f"Position on chromosome {chromosome.removeprefix('chr')} (Mb)"
    axes.set_xlabel(label, fontsize=style.SMALL_TEXT_SIZE, parse_math=False)


def heading(figure: Figure, top: float, text: str, **settings: Any) -> None:
    axes, (width, height) = figure.axes[0], figure.get_size_inches()
    place = LEFT / width, 1 - top / height
    write(axes, *place, text, ha="left", transform=figure.transFigure, **settings)
