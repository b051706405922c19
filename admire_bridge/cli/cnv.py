from pathlib import Path
from typing import Any

import click

import admire_bridge as ab
from admire_bridge.cli.flags import flags_for, output_folder
from admire_bridge.cnv.options import CnvOptions


@click.command(short_help="Find recurrent copy-number gains and losses.")
@click.argument(
    "inputs", nargs=-1, required=True, metavar="INPUT...", type=click.Path(True, path_type=Path)
)
@output_folder
@flags_for(CnvOptions)
def cnv(inputs: tuple[Path, ...], output: Path, **options: Any) -> None:
    """Find recurrent copy-number gains and losses in segment files or a probe matrix."""
    from admire_bridge.io.folder import replaceable_files

    replaceable_files(output, ["events.tsv"])  # refuse before the work, not after it
    result = ab.admire(list(inputs), **options)
    result.save(output)
    click.echo(f"{result.summary()}\nSaved in {output}")
