"""Command-line flags, made from the declared options."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from admire_bridge.report import PLOT_FORMATS
from admire_bridge.runtime.options import Function, Options, Spec


class OutputFolder(click.Path):
    """An empty name, as from a variable that is not set, would otherwise be the current folder."""

    def __init__(self) -> None:
        super().__init__(file_okay=False, path_type=Path)

    def convert(
        self,
        value: str | os.PathLike[str],
        param: click.Parameter | None,
        ctx: click.Context | None,
    ) -> str | bytes | os.PathLike[str]:
        if not os.fspath(value).strip():
            self.fail("The name is empty. Name a folder, or give . for this one.", param, ctx)
        return super().convert(value, param, ctx)


output_folder = click.option(
    "-o",
    "--output",
    required=True,
    type=OutputFolder(),
    help="Folder for the result.",
)


def report_flags(command: Function) -> Function:
    formats = click.Choice(PLOT_FORMATS)
    plot_format = click.option("--plot-format", type=formats, default="pdf", help="Of the plots.")
    report = click.option("--report/--no-report", default=True, help="Write the report and plots.")
    return report(plot_format(command))


def flags_for(options: type[Options]) -> Callable[[Function], Function]:
    """Give a command one flag for each option."""

    def decorate(command: Function) -> Function:
        for name, spec in reversed(options.specs().items()):
            command = _flag(name, spec)(command)
        return command

    return decorate


def _flag(name: str, spec: Spec) -> Callable[[Function], Function]:
    flag = "--" + name.replace("_", "-")
    settings: dict[str, Any] = {"default": spec.default, "show_default": True, "type": spec.kind}
    if spec.kind is bool:
        flag += f"/--no-{flag[2:]}"
    elif spec.kind is list:
        settings = {"multiple": True, "callback": lambda _, __, given: given or spec.default}
    elif spec.kind is Path:
        settings["type"] = click.Path(exists=True, path_type=Path)
    elif spec.choices:
        settings["type"] = click.Choice(spec.choices, case_sensitive=False)
    return click.option(flag, name, help=spec.help, **settings)
