"""report.html: one file that needs no network, and the plots that go with it."""

import base64
import hashlib
from collections.abc import Mapping
from functools import partial
from importlib.resources import files
from pathlib import Path

import jinja2

from admire_bridge.folders.format import Writer
from admire_bridge.report import PAGE, PLOT_FORMATS, plot_file
from admire_bridge.report.page.packing import packed
from admire_bridge.report.page.parts import Picture, Report
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.version import __version__

SHARED_SCRIPTS = ("elements.js", "numbers.js", "unpack.js", "rows.js", "table.js", "drawing.js")


def report_files(
    report: Report, record: Mapping[str, object], plot_format: str
) -> dict[str, Writer]:
    """The writers of report.html and plots/*."""
    if plot_format not in PLOT_FORMATS:
        raise InputError(f"Plots are saved as {', '.join(PLOT_FORMATS)}, not as {plot_format!r}.")
    writers: dict[str, Writer] = {
        plot_file(picture.name, plot_format): partial(_write_plot, picture)
        for picture in report.plots
    }
    return writers | {PAGE: partial(_write_page, report, record)}


def _write_plot(picture: Picture, path: Path) -> None:
    if path.suffix == ".pdf":
        from admire_bridge.report.charts.pdf import write_pdf

        write_pdf(picture.chart, path)
    else:
        from admire_bridge.report.charts.figure import figure_of
        from admire_bridge.report.style import save_figure

        save_figure(figure_of(picture.chart), path)


def _write_page(report: Report, record: Mapping[str, object], path: Path) -> None:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    scripts = map(_asset, [*SHARED_SCRIPTS, *report.scripts, "start.js"])
    script = "\n".join(scripts)
    sections = [
        {"name": own.name, "title": own.title, "blocks": [b.described() for b in own.blocks]}
        for own in report.sections
    ]
    page = environment.from_string(_asset("page.html")).render(
        report=report,
        record=record,
        version=__version__,
        css=_asset("page.css"),
        data=packed({"sections": sections, **report.data()}),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.write_text(page, encoding="utf-8", newline="\n")


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
