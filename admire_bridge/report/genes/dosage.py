"""The plots of a dosage result."""

import math

import numpy as np
import pandas as pd

from admire_bridge.dosage.findings import DosageFindings
from admire_bridge.report import palette
from admire_bridge.report.charts.chart import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    Axis,
    Chart,
    Dots,
    Line,
    Text,
    boxes,
)
from admire_bridge.report.genes.look import panel_in, single
from admire_bridge.runtime.errors import InputError, first_few

TOP_GENES = 6
PANELS_ACROSS = 3
PANEL_HEIGHT = 166
GENES_NAMED = 3


def dosage_chart(
    result: DosageFindings, name: str, gene: str | None = None, event: str | None = None
) -> Chart:
    if name == "top_genes":
        return _top_genes(result)
    strongest = result.genes.iloc[0]
    if name == "event":
        return _event(result, strongest["event"] if event is None else event)
    chart = Chart(COLUMN_WIDTH, 216)
    shown = strongest if gene is None else result.gene(str(gene))
    _dosage(chart, (0, 0, chart.width, chart.height), result, shown)
    return chart


def axis_labels(result: DosageFindings) -> tuple[str, str]:
    options = result.record["options"]
    terms = options["adjust"] or options["block"] or result.record["test"].get("factors")
    adjusted = ", adjusted" if terms else ""
    return f"Copy number (log2 ratio{adjusted})", f"Expression (log{adjusted})"


def _top_genes(result: DosageFindings) -> Chart:
    genes = result.genes.head(TOP_GENES)
    width, down = PAGE_WIDTH / PANELS_ACROSS, math.ceil(len(genes) / PANELS_ACROSS)
    chart = Chart(width * min(len(genes), PANELS_ACROSS), PANEL_HEIGHT * down)
    for place, (_, gene) in enumerate(genes.iterrows()):
        row, column = divmod(place, PANELS_ACROSS)
        _dosage(chart, (column * width, row * PANEL_HEIGHT, width, PANEL_HEIGHT), result, gene)
    return chart


def _dosage(
    chart: Chart, cell: tuple[float, float, float, float], result: DosageFindings, gene: pd.Series
) -> None:
    title = (
        f"{gene['gene']} in {gene['event']}\nslope {gene['slope']:.2f}, "
        f"r {gene['correlation']:.2f}, q {gene['q_value']:.1g}"
    )
    points = result.points(gene["gene"])
    x, y = points["copy_number"].to_numpy(), points["expression"].to_numpy()
    span = np.array([x.min(), x.max()])
    fitted = y.mean() + gene["slope"] * (span - x.mean())
    across, up = axis_labels(result)
    panel = panel_in(chart, cell, Axis.around(x, across), Axis.around([*y, *fitted], up), title)
    panel.add(
        Dots(x, y, palette.OF_DIRECTION[gene["direction"]], 3), Line(span, fitted, dashed=True)
    )


def _event(result: DosageFindings, event: str) -> Chart:
    table = result.to_frame()
    genes = table[table["event"] == event]
    if genes.empty:
        known = first_few(list(table["event"].unique()))
        raise InputError(f"{event!r} is not among the events with tested genes ({known}).")
    place = f"Position on chromosome {genes['chrom'].iloc[0].removeprefix('chr')} (Mb)"
    middle, score = (genes["start"] + genes["end"]) / 2e6, genes["score"]
    called, peak = genes["responsive"], genes[genes["in_peak"]]
    colour = palette.OF_DIRECTION[genes["direction"].iloc[0]]
    shade = palette.pale(palette.HIGHLIGHT)
    key = {f"Responsive (q ≤ {result.record['options']['fdr']:g})": colour}
    x = Axis.around(genes[["start", "end"]].to_numpy().ravel() / 1e6, place, 10)
    y = Axis.around(score, "Dosage score")
    key |= {"In the peak": shade} if len(peak) else {}
    chart, panel = single((PAGE_WIDTH, 180), x, y, f"Genes of {event}", key)
    if len(peak):
        panel.add(boxes(peak["start"].min() / 1e6, peak["end"].max() / 1e6, y.low, y.high, shade))
    panel.add(Dots(middle[~called], score[~called], palette.MUTED, 3.5))
    panel.add(Dots(middle[called], score[called], colour, 3.5))
    for row in genes.index[called][:GENES_NAMED]:
        beside = float(panel.across(middle[row])) + 4, float(panel.down(score[row]))
        chart.note(Text(*beside, genes.loc[row, "gene"], align="left", italic=True))
    return chart
