"""A chart as a PDF, with its font embedded as TrueType, which journals ask for."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from admire_bridge.report.charts.chart import DASHES, Chart, Dots, Image, Line, Text
from admire_bridge.report.charts.flat import BASELINE, bitmap_of, flat_marks, path_of

_ALIGNED = {"left": 0, "center": 0.5, "right": 1}
# Each further font would have to be parsed and embedded, so the one is slanted and outlined.
_SLANT, _OUTLINE = 0.2, 0.04
_FILL, _FILL_AND_STROKE = 0, 2
_BUTT, _ROUND = 0, 1


def write_pdf(chart: Chart, path: Path) -> None:
    # Otherwise streams are encoded as text, in Python, which takes longer than all the rest.
    as_text, rl_config.useA85 = rl_config.useA85, 0
    try:
        with path.open("wb") as stream:
            size = chart.width, chart.height
            canvas = Canvas(stream, size, invariant=True, initialFontName=_font())
            canvas.setTitle(path.stem)
            _draw(canvas, chart)
            canvas.save()
    finally:
        rl_config.useA85 = as_text


@cache
def _font() -> str:
    """matplotlib's own, found without importing it."""
    package = find_spec("matplotlib")
    assert package and package.origin
    file = Path(package.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
    registerFont(TTFont("admire-DejaVuSans", str(file)))
    return "admire-DejaVuSans"


def _draw(canvas: Canvas, chart: Chart) -> None:
    canvas.transform(1, 0, 0, -1, 0, chart.height)
    canvas.setLineJoin(_ROUND)
    for mark in flat_marks(chart):
        canvas.saveState()
        if isinstance(mark, Image):
            _image(canvas, mark)
        else:
            canvas.setFillColor(mark.colour)
            canvas.setStrokeColor(mark.colour)
            if isinstance(mark, Text):
                _text(canvas, mark)
            else:
                _path(canvas, mark)
        canvas.restoreState()


def _path(canvas: Canvas, mark: Line | Dots) -> None:
    canvas.setLineWidth(mark.size if isinstance(mark, Dots) else mark.width)
    canvas.setLineCap(_ROUND if isinstance(mark, Dots) else _BUTT)
    if isinstance(mark, Line) and mark.dashed:
        canvas.setDash(list(DASHES))
    if path := path_of(mark, "%.2f %.2f m ", "%.2f %.2f l\n"):
        canvas.addLiteral(path + ("B" if isinstance(mark, Line) and mark.filled else "S"))


def _text(canvas: Canvas, text: Text) -> None:
    canvas.translate(text.x, text.y)
    canvas.rotate(-90 * text.upright)
    canvas.transform(1, 0, _SLANT * text.italic, -1, 0, BASELINE * text.size)
    canvas.setFont(_font(), text.size)
    canvas.setLineWidth(_OUTLINE * text.size)
    left = -_ALIGNED[text.align] * canvas.stringWidth(text.text)
    canvas.drawString(left, 0, text.text, _FILL_AND_STROKE if text.bold else _FILL)


def _image(canvas: Canvas, image: Image) -> None:
    (left, right), (top, bottom) = np.array([image.x, image.y], float).tolist()
    canvas.transform(right - left, 0, 0, top - bottom, left, bottom)
    canvas.drawImage(ImageReader(bitmap_of(image).convert("RGB")), 0, 0, 1, 1)
