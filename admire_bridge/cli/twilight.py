"""`admire twilight`: differential expression."""

from pathlib import Path

import click
from click.core import ParameterSource

import admire_bridge
from admire_bridge.cli.flags import flags_for, output_folder, report_flags
from admire_bridge.expression.options import SepOptions, TwilightOptions
from admire_bridge.report import PAGE, plot_file

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("matrix", required=False, type=_FILE)
@click.option("--group", help="Column of the sample sheet with the groups, or with the covariate.")
@click.option("--p-values", type=_FILE, help="Run only SEP, on this table, in place of a MATRIX.")
@output_folder
@flags_for(TwilightOptions)
@report_flags
def twilight(
    matrix: Path | None,
    group: str | None,
    p_values: Path | None,
    output: Path,
    report: bool,
    plot_format: str,
    **options: object,
) -> None:
    """Find differentially expressed genes.

    MATRIX holds log expression or read counts: a row for each gene, a column for each sample.
    """
    from admire_bridge.expression.findings import PLOTS, TABLES
    from admire_bridge.folders.replacing import replaceable_files

    if (matrix is None) == (p_values is None):
        raise click.UsageError("Give either a MATRIX or --p-values.")
    plots = [plot_file(name, plot_format) for name in PLOTS if report]
    replaceable_files(output, "twilight", [*TABLES, *plots, *[PAGE] * report])
    if p_values is not None:
        source = click.get_current_context().get_parameter_source
        for name in ["group", *options]:
            if name not in SepOptions.specs() and source(name) is not ParameterSource.DEFAULT:
                raise click.UsageError(f"--{name.replace('_', '-')} takes a MATRIX.")
        result = admire_bridge.sep(p_values, **{name: options[name] for name in SepOptions.specs()})
    elif group is None:
        raise click.UsageError("Name the column of the groups with --group.")
    else:
        result = admire_bridge.twilight(matrix, group, **options)
    result.save(output, report=report, plot_format=plot_format)
    click.echo(f"{result.summary()}\nSaved in {output}")
