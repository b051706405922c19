"""`admire dosage`: which genes of the events follow their copy number."""

from pathlib import Path

import click

import admire_bridge
from admire_bridge.cli.flags import flags_for, output_folder, report_flags
from admire_bridge.dosage.options import DosageOptions


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("matrix", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@output_folder
@flags_for(DosageOptions)
@click.option("--plot-gene", multiple=True, help="Write this gene's dosage plot; may be repeated.")
@report_flags
def dosage(
    folder: Path,
    matrix: Path,
    output: Path,
    plot_gene: tuple[str, ...],
    report: bool,
    plot_format: str,
    **options: object,
) -> None:
    """Rank each target's genes, and find those whose expression follows their copy number.

    FOLDER is a result of `admire cnv` with genes. MATRIX holds log expression, with a row for each
    gene and a column for each sample.
    """
    from admire_bridge.dosage.findings import TABLES
    from admire_bridge.folders.replacing import replaceable_files

    replaceable_files(output, "dosage", TABLES)
    result = admire_bridge.dosage_test(folder, matrix, **options)
    result.save(output, report=report, plot_format=plot_format, plot_genes=plot_gene)
    click.echo(f"{result.summary()}\nSaved in {output}")
