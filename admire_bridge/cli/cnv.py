from pathlib import Path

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
    by: str | None,
    **options: object,
) -> None:
    """Find recurrent copy-number gains and losses in segment files or a probe matrix."""
    from admire_bridge.api.cnv import plan_cohorts
    from admire_bridge.api.results import cohorts
    from admire_bridge.api.results.cnv import ANALYSIS, expected_files
    from admire_bridge.folders.replacing import listed_files, replaceable_files

    extras = cohorts.Extras(report=report, gistic=gistic, plot_format=plot_format)
    # A file that is in the way is refused before the work.
    if by is None:
        expected = expected_files(listed_files(output), report=report, gistic=gistic)
        replaceable_files(output, ANALYSIS, expected)
        result = ab.admire(list(inputs), by=None, **options)
        result.save(output, **extras)
        summary = result.summary()
    else:
        replaceable_files(output, cohorts.ANALYSIS, cohorts.TABLES)
        plan = plan_cohorts(list(inputs), by=by, **options)
        earlier = listed_files(output)
        expected = cohorts.expected_cohort_files(earlier, plan.names, report=report, gistic=gistic)
        replaceable_files(output, cohorts.ANALYSIS, expected)
        results = cohorts.results_of(plan.findings())
        summary = cohorts.save_cohorts(output, plan.record, plan.names, results, extras)
    click.echo(f"{summary}\nSaved in {output}")
