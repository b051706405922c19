"""`admire validate`: whether targets hold in another cohort."""

from pathlib import Path

import click

import admire_bridge as ab
from admire_bridge.cli.flags import flags_for, output_folder
from admire_bridge.cnv.validate.options import ValidationOptions


@click.command(short_help="Test targets in a second cohort.")
@click.argument("targets", metavar="TARGETS", type=click.Path(True, path_type=Path))
@click.argument(
    "inputs", nargs=-1, required=True, metavar="INPUT...", type=click.Path(True, path_type=Path)
)
@output_folder
@flags_for(ValidationOptions)
def validate(targets: Path, inputs: tuple[Path, ...], output: Path, **options: object) -> None:
    """Test targets at their fixed places in new samples, of any platform.

    TARGETS is a result of `admire cnv`, or a BED file whose regions say gain or loss.
    """
    from admire_bridge.api.results.validation import ANALYSIS, FILES
    from admire_bridge.folders.replacing import replaceable_files

    replaceable_files(output, ANALYSIS, FILES)
    result = ab.validate(targets, list(inputs), **options)
    result.save(output)
    click.echo(f"{result.summary()}\nSaved in {output}")
