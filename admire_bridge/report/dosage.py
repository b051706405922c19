"""The plots of a dosage result."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from admire_bridge.dosage.findings import DosageFindings
from admire_bridge.report import style
from admire_bridge.runtime.errors import InputError, first_few

TOP_GENES = 6
PANELS_ACROSS = 3
GENES_NAMED = 3


def draw(
    result: DosageFindings, name: str, gene: str | None = None, event: str | None = None
) -> Figure:
    if name == "top_genes":
        return _top_genes(result)
    strongest = result.genes.iloc[0]
    if name == "event":
        return _event(result, strongest["event"] if event is None else event)
    figure = style.new_figure()
    _dosage(figure.subplots(), result, strongest if gene is None else result.gene(str(gene)))
    return figure


def _top_genes(result: DosageFindings) -> Figure:
    """The strongest gene of each event, for the events with the strongest ones."""
    genes = result.genes.drop_duplicates("event").head(TOP_GENES)
    across, down = min(len(genes), PANELS_ACROSS), math.ceil(len(genes) / PANELS_ACROSS)
    figure = style.new_figure(style.PAGE_WIDTH * across / PANELS_ACROSS, 2.3 * down)
    for place, (_, gene) in enumerate(genes.iterrows(), 1):
        _dosage(figure.add_subplot(down, across, place), result, gene)
    return figure


def _dosage(axes: Axes, result: DosageFindings, gene: pd.Series) -> None:
    options = result.record["options"]
    adjusted = ", adjusted" if options["adjust"] or options["block"] else ""
    title = (
        f"{gene['gene']} in {gene['event']}\nslope {gene['slope']:.2f}, "
        f"r = {gene['correlation']:.2f}, q = {gene['q_value']:.1g}"
    )
    style.dress(axes, f"Copy number (log2 ratio{adjusted})", f"Expression (log{adjusted})", title)
    points = result.points(gene["gene"])
    x, y = points["copy_number"], points["expression"]
    style.dots(axes, x, y, _colour(gene["direction"]), 3.5, alpha=0.7)
    span = np.array([x.min(), x.max()])
    style.guide(axes, span, y.mean() + gene["slope"] * (span - x.mean()))


def _event(result: DosageFindings, event: str) -> Figure:
    table = result.to_frame()
    genes = table[table["event"] == event]
    if genes.empty:
        known = first_few(list(table["event"].unique()))
        raise InputError(f"{event!r} is not among the events with tested genes ({known}).")
    figure = style.new_figure(style.PAGE_WIDTH, 2.6)
    place = f"Position on chromosome {genes['chrom'].iloc[0].removeprefix('chr')} (Mb)"
    axes = style.dress(figure.subplots(), place, "Dosage score", f"Genes of {event}")
    middle, called = (genes["start"] + genes["end"]) / 2e6, genes["responsive"]
    if len(peak := genes[genes["in_peak"]]):
        span = peak["start"].min() / 1e6, peak["end"].max() / 1e6
        axes.axvspan(*span, color=style.HIGHLIGHT, alpha=0.2, linewidth=0, label="In the peak")
    label = f"Responsive (q ≤ {result.record['options']['fdr']:g})"
    colour = _colour(genes["direction"].iloc[0])
    style.dots(axes, middle[~called], genes["score"][~called], style.MUTED, 3.5)
    style.dots(axes, middle[called], genes["score"][called], colour, 3.5, label=label)
    for row in genes.index[called][:GENES_NAMED]:
        axes.annotate(
            genes.loc[row, "gene"],
            (middle[row], genes.loc[row, "score"]),
            (3, 2),
            textcoords="offset points",
            fontsize=style.SMALL_TEXT_SIZE,
            parse_math=False,
        )
    axes.margins(0.06, 0.1)
    style.legend(axes, "lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    return figure


def _colour(direction: str) -> str:
    return style.UP if direction == "gain" else style.DOWN
