from pathlib import Path

import click

import admire_bridge as ab
from admire_bridge.cli.flags import flags_for
from admire_bridge.cnv.read.options import InputOptions


@click.command(short_help="Show what is understood of copy-number input.")
@click.argument(
    "inputs", nargs=-1, required=True, metavar="INPUT...", type=click.Path(True, path_type=Path)
)
@flags_for(InputOptions)
def check(inputs: tuple[Path, ...], **options: object) -> None:
    """Read the input as `admire cnv` would, without analysing it.

    Shows the format, everything dropped or repaired, and quality figures for each sample.
    """
    found = ab.check(list(inputs), **options)
    table = found.samples.replace("", None).dropna(axis="columns", how="all")
    cells = table.round(3).astype(object).where(table.notna(), "")
    rows = [list(table), *([str(cell) for cell in row] for row in cells.to_numpy())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    click.echo("\n".join([found.summary(), "", *lines]))
