from dataclasses import replace
from pathlib import Path

import click

import admire_bridge as ab
from admire_bridge.cli.flags import flags_for, output_folder, report_flags
from admire_bridge.cnv.options import SimulationOptions


@click.command(short_help="Simulate a cohort and analyse it.")
@output_folder
@flags_for(SimulationOptions)
@report_flags
def demo(output: Path, report: bool, plot_format: str, **options: object) -> None:
    """Simulate a cohort as the ADMIRE paper does, and find its recurrent events.

    The simulated input and the true events are saved in simulated/, beside the result.
    """
    simulated = ab.simulate_cohort(**options)
    markers = simulated.markers if options["snr"] is None else None
    result = ab.admire(
        simulated.data, markers=markers, threads=options["threads"], seed=options["seed"]
    )
    inputs = {f"simulated/{name}.tsv": table for name, table in simulated._asdict().items()}
    replace(result, tables=result.tables | inputs).save(
        output, report=report, plot_format=plot_format
    )
    click.echo(f"Simulated {len(simulated.truth)} recurrent events.")
    click.echo(f"{result.summary()}\nSaved in {output}")
