from pathlib import Path
from typing import Any

import click

import admire_bridge as ab
from admire_bridge.cli.flags import flags_for, output_folder, report_flags
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.report import PAGE

_USUAL_FILES = (
    *("run.json", "events.tsv", "events.bed", "peaks.tsv", "samples.tsv", "arms.tsv"),
    *("event_genes.tsv", "event_amplitudes.tsv", "event_calls.tsv", "arm_values.tsv"),
    PAGE,
)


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
    extras = {"report": report, "gistic": gistic, "plot_format": plot_format}
    if options["by"] is None:
        _refuse_before_the_work(output, "cnv", [""], extras)
        result = ab.admire(list(inputs), **options)
        result.save(output, **extras)
        summary = result.summary()
    else:
        summary = _save_cohorts(list(inputs), output, options, extras)
    click.echo(f"{summary}\nSaved in {output}")


def _save_cohorts(
    inputs: list[Path], output: Path, options: dict[str, Any], extras: dict[str, Any]
) -> str:
    from admire_bridge.api.by.result import ANALYSIS, COHORTS, save_cohorts
    from admire_bridge.api.cnv import plan_cohorts
    from admire_bridge.folders.names import folder_names
    from admire_bridge.folders.replacing import replaceable_files

    replaceable_files(output, ANALYSIS, [COHORTS, "events.tsv"])
    plan = plan_cohorts(inputs, **options)
    places = [f"{name}/" for name in folder_names(plan.names).values()]
    _refuse_before_the_work(output, ANALYSIS, places, extras)
    return save_cohorts(output, plan.record, plan.names, plan.results(), extras)


def _refuse_before_the_work(
    output: Path, analysis: str, places: list[str], extras: dict[str, Any]
) -> None:
    """Check the files that every result has, and those of the earlier one that will come again."""
    from admire_bridge.folders.replacing import listed_files, replaceable_files

    unwanted = (PAGE, "plots/") * (not extras["report"])
    unwanted += ("gistic/",) * (not extras["gistic"])
    earlier = listed_files(output)
    wanted = []
    for place in places:
        own = [name.removeprefix(place) for name in earlier if name.startswith(place)]
        names = dict.fromkeys([*_USUAL_FILES, *own])
        wanted += [place + name for name in names if not name.startswith(unwanted)]
    replaceable_files(output, analysis, wanted)
