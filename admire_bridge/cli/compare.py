"""`admire compare`: a result beside GISTIC's."""

from pathlib import Path

import click

import admire_bridge as ab
from admire_bridge.cli.flags import OutputFolder, flags_for, report_flags
from admire_bridge.gistic.options import ComparisonOptions


@click.command(short_help="Compare a result with GISTIC's.")
@click.argument("result", metavar="DIR", type=click.Path(True, file_okay=False, path_type=Path))
@click.argument("gistic", metavar="GISTIC_DIR", type=click.Path(True, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=OutputFolder(),
    help="Folder for the comparison; by default DIR/comparison.",
)
@flags_for(ComparisonOptions)
@report_flags
def compare(
    result: Path,
    gistic: Path,
    output: Path | None,
    report: bool,
    plot_format: str,
    **options: object,
) -> None:
    """Match the peaks in GISTIC2's output folder with the events that `admire cnv` saved in DIR."""
    comparison = ab.compare_gistic(result, gistic, **options)
    folder = comparison.save(
        output or result / "comparison", report=report, plot_format=plot_format
    )
    click.echo(f"{comparison.summary()}\nSaved in {folder}")
