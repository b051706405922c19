from pathlib import Path
from typing import Any

import click

import admire_bridge as ab
from admire_bridge.cli.flags import flags_for, output_folder, report_flags
from admire_bridge.cnv.options import CnvOptions


@click.command(short_help="Find recurrent copy-number gains and losses.")
@click.argument(
    "inputs", nargs=-1, required=True, metavar="INPUT...", type=click.Path(True, path_type=Path)
)
@output_folder
@flags_for(CnvOptions)
@click.option(
    "--gistic/--no-gistic", default=True, help="Write GISTIC2's files too.", show_default=True
)
@report_flags
def cnv(
    inputs: tuple[Path, ...],
    output: Path,
    report: bool,
    gistic: bool,
    plot_format: str,
    **options: Any,
) -> None:
    """Find recurrent copy-number gains and losses in segment files or a probe matrix."""
    from admire_bridge.io.folder import replaceable_files

    # Refuse before the work, not after it.
    replaceable_files(
        output, "cnv", ["events.tsv", "peaks.tsv", "samples.tsv", *["report.html"] * report]
    )
    result = ab.admire(list(inputs), **options)
    result.save(output, report=report, gistic=gistic, plot_format=plot_format)
    click.echo(f"{result.summary()}\nSaved in {output}")
