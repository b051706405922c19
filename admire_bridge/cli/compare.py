"""`admire compare`: a result beside GISTIC's, or beside another of ours."""

from pathlib import Path

import click

import admire_bridge as ab
from admire_bridge.cli.flags import OutputFolder, flags_for, report_flags
from admire_bridge.gistic.options import ComparisonOptions


@click.command(short_help="Compare a result with GISTIC's, or with another.")
@click.argument("result", metavar="DIR", type=click.Path(True, file_okay=False, path_type=Path))
@click.argument("gistic", metavar="OTHER_DIR", type=click.Path(True, path_type=Path))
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
    """Match the targets and events that `admire cnv` saved in DIR with those of another run.

    OTHER_DIR is GISTIC2's output folder, or a second result of `admire cnv`.
    """
    comparison = ab.compare_gistic(result, gistic, **options)
    folder = comparison.save(
        output or result / "comparison", report=report, plot_format=plot_format
    )
    click.echo(f"{comparison.summary()}\nSaved in {folder}")
