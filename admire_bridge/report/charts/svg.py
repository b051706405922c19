"""A chart as an SVG element for the page, with text that can be selected and clicked."""

import base64
import io
from html import escape
from urllib.parse import quote

import numpy as np

from admire_bridge.report.charts.chart import DASHES, Chart, Dots, Image, Line, Mark, Text
from admire_bridge.report.charts.flat import BASELINE, bitmap_of, flat_marks, path_of

_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


def svg_of(chart: Chart) -> str:
    return (
        f'<svg viewBox="0 0 {chart.width:.1f} {chart.height:.1f}" stroke-linejoin="round" '
        'font-family="DejaVu Sans, Helvetica, Arial, sans-serif">'
        f"{''.join(map(_element, flat_marks(chart)))}</svg>"
    )


def _element(mark: Mark) -> str:
    if isinstance(mark, Text):
        return _text(mark)
    return _image(mark) if isinstance(mark, Image) else _path(mark)


def _path(mark: Line | Dots) -> str:
    if isinstance(mark, Dots):
        look = f'stroke-width="{mark.size}" stroke-linecap="round"'
    else:
        look = f'stroke-width="{mark.width}" fill="{mark.colour if mark.filled else "none"}"'
        look += f' stroke-dasharray="{DASHES[0]} {DASHES[1]}"' * mark.dashed
    return f'<path d="{path_of(mark, "M%.1f %.1f", "L%.1f %.1f")}" stroke="{mark.colour}" {look}/>'


def _text(text: Text) -> str:
    place = f"translate({text.x:.1f} {text.y:.1f})" + " rotate(-90)" * text.upright
    look = ' font-style="italic"' * text.italic + ' font-weight="bold"' * text.bold
    element = (
        f'<text transform="{place}" y="{BASELINE * text.size:.1f}" font-size="{text.size}" '
        f'text-anchor="{_ANCHORS[text.align]}" fill="{text.colour}"{look}>'
        f"{escape(text.text)}</text>"
    )
    return f'<a href="#{quote(text.link)}">{element}</a>' if text.link else element


def _image(image: Image) -> str:
    (left, right), (top, bottom) = np.array([image.x, image.y], float).tolist()
    stream = io.BytesIO()
    bitmap_of(image).save(stream, "png", compress_level=3)
    return (
        f'<image x="{left:.1f}" y="{top:.1f}" width="{right - left:.1f}" '
        f'height="{bottom - top:.1f}" preserveAspectRatio="none" style="image-rendering:pixelated" '
        f'href="data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}"/>'
    )
