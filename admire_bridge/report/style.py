"""The look of matplotlib's figures, sized for a journal page.

Every setting is made on the figure itself, so the user's matplotlib is left as it was.
"""

import logging
import os
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from admire_bridge.report.palette import INK
from admire_bridge.runtime.errors import InputError

COLUMN_WIDTH = 3.5  # inches
PAGE_WIDTH = 7.2
TEXT_SIZE = 8  # points
SMALL_TEXT_SIZE = 7

# Without a date, the same figure gives the same file.
_METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}


def new_figure(width: float = COLUMN_WIDTH, height: float = 3.0) -> Figure:
    return Figure(figsize=(width, height), layout="constrained", facecolor="white")


def dress(axes: Axes, x: str = "", y: str = "", title: str = "") -> Axes:
    """Label the axes and give them the common look. A $ in users' text stays a $."""
    text: dict[str, Any] = {"fontsize": TEXT_SIZE, "color": INK, "parse_math": False}
    axes.set_xlabel(x, **text)
    axes.set_ylabel(y, **text)
    axes.set_title(title, loc="left", **text)
    axes.tick_params(labelsize=SMALL_TEXT_SIZE, colors=INK, width=0.6, length=2.5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_offset_text().set_fontsize(SMALL_TEXT_SIZE)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set(linewidth=0.6, color=INK)
    return axes


def legend(axes: Axes, place: str = "best", **settings: Any) -> None:
    box = axes.legend(loc=place, frameon=False, fontsize=SMALL_TEXT_SIZE, **settings)  # type: ignore[call-overload]
    for text in box.get_texts():
        text.set_parse_math(False)


def dots(
    axes: Axes, x: ArrayLike, y: ArrayLike, colour: str, size: float = 2.5, **settings: Any
) -> None:
    """Points. Many of them become a picture inside a PDF or SVG, which keeps the file small."""
    look: dict[str, Any] = {
        "linestyle": "",
        "marker": "o",
        "markersize": size,
        "markeredgewidth": 0,
    }
    axes.plot(x, y, color=colour, rasterized=np.size(x) > 2000, **(look | settings))


def guide(axes: Axes, x: ArrayLike, y: ArrayLike, **settings: Any) -> None:
    """A thin dashed line to read the data against."""
    look: dict[str, Any] = {"color": INK, "linewidth": 0.6, "linestyle": "--"}
    axes.plot(x, y, **(look | settings))


def save_figure(figure: Figure, path: str | os.PathLike[str], dpi: int = 300) -> None:
    """Write a PDF, SVG or PNG file, by the ending of the path."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _METADATA:
        raise InputError(f"A plot is saved as .pdf, .svg or .png, not as {Path(path).name}.")
    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} for the plot. Make it first.")
    # pyranges1 turns on all logging, and embedding a font then prints hundreds of lines.
    logging.getLogger("fontTools").setLevel(logging.WARNING)
    # Journals reject Type 3 fonts, and a fixed salt gives the same SVG every time.
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "admire"}):
        figure.savefig(path, format=kind, dpi=dpi, metadata=_METADATA[kind])
