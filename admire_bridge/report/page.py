"""report.html: one file that needs no network, and the plots that go with it."""

import base64
import hashlib
import io
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from admire_bridge.folders.format import Writer
from admire_bridge.report import PAGE, PLOT_FORMATS, plot_file, style
from admire_bridge.report.page_parts import Picture, Report
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.version import __version__

PAGE_DPI = 220
SCRIPTS = ("page_table.js", "page_locus.js", "page_start.js")


def report_files(report: Report, record: dict[str, Any], plot_format: str) -> dict[str, Writer]:
    """The writers of report.html and plots/*."""
    if plot_format not in PLOT_FORMATS:
        raise InputError(f"Plots are saved as {', '.join(PLOT_FORMATS)}, not as {plot_format!r}.")
    writers: dict[str, Writer] = {
        plot_file(picture.name, plot_format): partial(_write_plot, picture)
        for section in report.sections
        for picture in section.pictures
    }
    return writers | {PAGE: partial(_write_page, report, record)}


def _write_plot(picture: Picture, path: Path) -> None:
    style.save_figure(picture.figure, path)


def _write_page(report: Report, record: dict[str, Any], path: Path) -> None:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    script = "\n".join(map(_asset, SCRIPTS))
    page = environment.from_string(_asset("page.html")).render(
        report=report,
        record=record,
        version=__version__,
        css=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        png=_png,
        is_wide=lambda picture: picture.figure.get_figwidth() > 1.5 * style.COLUMN_WIDTH,
    )
    path.write_text(page, encoding="utf-8", newline="\n")


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _png(picture: Picture) -> str:
    stream = io.BytesIO()
    picture.figure.savefig(stream, format="png", dpi=PAGE_DPI, metadata={"Software": None})
    return base64.b64encode(stream.getvalue()).decode()
