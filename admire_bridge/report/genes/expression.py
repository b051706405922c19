"""The plots of a differential expression result."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from admire_bridge.expression.findings import TwilightFindings
from admire_bridge.report import palette
from admire_bridge.report.charts.chart import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    TEXT,
    Axis,
    Chart,
    Dots,
    Line,
    Panel,
    Text,
    segments,
    shortened,
    stairs,
)
from admire_bridge.report.genes.look import panel_in, single

FDR = 0.05
LARGEST_FDR_SHOWN = 0.25
CURVE_POINTS = 500
FACTORS_SHOWN = 4
SIZE = COLUMN_WIDTH, 206
LONGEST_TITLE = 44
MAP_HEIGHT = 180


def expression_chart(result: TwilightFindings, name: str) -> Chart:
    return _CHARTS[name](result)


def question(result: TwilightFindings) -> str:
    """What was tested, with the name of the variable."""
    variable = str(result.record.get("test", {}).get("variable", ""))
    names_it = variable in (result.comparison, *result.comparison.split())
    return result.comparison if names_it else f"{variable}: {result.comparison}"


def effect_name(result: TwilightFindings) -> str:
    test = result.record.get("test", {})
    if len(test.get("effects", ())) > 1:
        return "Largest log fold change"
    by_covariate = test and result.baseline is None and "groups" not in test
    return f"Log fold change per unit of {test['variable']}" if by_covariate else "Log fold change"


def _tested(result: TwilightFindings) -> pd.DataFrame:
    return result.genes.dropna(subset="p_value")


def _title(result: TwilightFindings) -> str:
    return shortened(question(result), LONGEST_TITLE) if "test" in result.record else ""


def _scores(result: TwilightFindings) -> Chart:
    genes, test = _tested(result), result.record["test"]
    expected, score, line = genes["expected"], genes["score"], test["confidence_line"]
    span = np.array([expected.min(), expected.max()])
    x = Axis.around(span, f"Expected {test['score']} score")
    y = Axis.around([*score, *span - line, *span + line], f"Observed {test['score']} score")
    dots, key = _three_ways(expected, score, genes["candidate"], score > expected, "above", "below")
    level = f"Dashed: {100 * result.record['options']['line_confidence']:g}% confidence"
    chart, panel = single(SIZE, x, y, _title(result), key)
    panel.add(*dots, Line(span, span), *(Line(span, span + d, dashed=True) for d in (line, -line)))
    chart.note(Text(panel.left + 6, panel.top + 6, level, 6, "left"))
    return chart


def _volcano(result: TwilightFindings) -> Chart:
    genes = _tested(result)
    p, effect = genes["p_value"], genes["log_fold_change"]
    height = -np.log10(p.clip(lower=p[p > 0].min() if (p > 0).any() else 1e-300))
    names = f"up at q ≤ {FDR}", "down"
    dots, key = _three_ways(effect, height, genes["q_value"] <= FDR, effect > 0, *names)
    y = Axis.between(0, 1.05 * max(height.max(), 1), "-log10 p-value")
    chart, panel = single(SIZE, Axis.around(effect, effect_name(result)), y, _title(result), key)
    panel.add(*dots)
    return chart


def _three_ways(
    x: pd.Series, y: pd.Series, marked: pd.Series, up: pd.Series, *names: str
) -> tuple[list[Dots], dict[str, str]]:
    """The dots, and their key."""
    dots, key = [Dots(x[~marked], y[~marked], palette.MUTED)], {}
    sides = (marked & up, marked & ~up)
    for side, colour, name in zip(sides, (palette.UP, palette.DOWN), names, strict=True):
        dots.append(Dots(x[side], y[side], colour))
        key[f"{side.sum():,} {name}"] = colour
    return dots, key


def _local_fdr(result: TwilightFindings) -> Chart:
    genes = _tested(result).sort_values("p_value")
    # The curve changes most at the smallest p-values.
    rows = np.linspace(0, 1, CURVE_POINTS) ** 2 * (len(genes) - 1)
    curve = genes.iloc[np.unique(rows.astype(int))]
    roots, shade = np.sqrt(curve["p_value"].to_numpy()), palette.pale(palette.DOWN)
    key = {"Estimate": palette.DOWN, "Percentiles of p": palette.INK}
    if has_band := "local_fdr_lower" in curve:
        key[f"{100 * result.record['sep']['confidence']:g}% bootstrap band"] = shade
    ticks = {p**0.5: f"{p:g}" for p in (0, 0.01, 0.05, 0.2, 0.5, 1)}
    x = Axis(-0.01, 1.01, "p-value (square-root scale)", ticks)
    y = Axis.between(0, 1.03, "Local false discovery rate")
    chart, panel = single(SIZE, x, y, f"{_title(result)}\nπ₀ = {result.pi0:.3f}".strip(), key)
    if has_band:
        outline = [*curve["local_fdr_lower"], *curve["local_fdr_upper"][::-1]]
        panel.add(Line([*roots, *roots[::-1]], outline, shade, filled=True))
    rug = np.sqrt(genes["p_value"].quantile(np.linspace(0, 1, 101)))
    panel.add(Line(roots, curve["local_fdr"], palette.DOWN, 1.2), segments((rug, rug), (0, 0.025)))
    return chart


def _effect_sizes(result: TwilightFindings) -> Chart:
    bins = result.effect_sizes
    edges = np.append(bins["lower"], bins["upper"].iloc[-1])
    counts = Axis.between(0, 1.1 * max(bins["genes"].max(), 1))
    ticks = {count**0.5: text for count, text in counts.ticks.items()}
    y = Axis(0, counts.high**0.5, "Genes (square-root scale)", ticks)
    key = {"All": palette.MUTED, "Estimated to be differential": palette.ACCENT}
    chart, panel = single(SIZE, Axis.around(edges, effect_name(result)), y, _title(result), key)
    for column, colour in zip(("genes", "differential"), key.values(), strict=True):
        panel.add(stairs(edges, np.sqrt(bins[column]), colour))
    return chart


def _gene_lists(result: TwilightFindings) -> Chart:
    q = np.sort(_tested(result)["q_value"])
    found = int((q <= FDR).sum())
    rates = np.linspace(0, LARGEST_FDR_SHOWN, CURVE_POINTS + 1)
    sizes = np.searchsorted(q, rates, side="right")
    x = Axis.between(0, LARGEST_FDR_SHOWN, "False discovery rate")
    y = Axis.between(0, 1.05 * max(sizes[-1], 6), "Genes in the list")
    chart, panel = single(SIZE, x, y, f"{_title(result)}\n{found:,} genes at q ≤ {FDR}".strip())
    panel.add(Line(rates.repeat(2)[1:], sizes.repeat(2)[:-1], palette.DOWN, 1.2))
    panel.add(Line([FDR, FDR, 0], [0, found, found], dashed=True))
    return chart


def _permutations(result: TwilightFindings) -> Chart:
    """A row for each set: its map by p-values, four histograms, and its map by labels."""
    table = result.permutation_map
    sets = table.groupby("set", sort=False)
    chart, third = Chart(PAGE_WIDTH, MAP_HEIGHT * len(sets)), PAGE_WIDTH / 3
    for row, (name, members) in enumerate(sets):
        examples, top = _examples(members), row * MAP_HEIGHT
        for kind, left, title in [
            ("p", 0, f"{str(name).capitalize()} set, by p-values"),
            ("label", 2 * third, "By labels"),
        ]:
            columns = [f"{kind}_map_x", f"{kind}_map_y"]
            x, y = (Axis.around(table[c], f"MDS axis {n}", 4) for n, c in enumerate(columns, 1))
            panel = panel_in(chart, (left, top, third, MAP_HEIGHT), x, y, title)
            _map(chart, panel, members[columns], examples)
        for number, (title, index) in enumerate(examples.items()):
            down, across = divmod(number, 2)
            shares = members.filter(like="p_to_").loc[index].to_numpy(float)
            density = shares * len(shares)
            x = Axis(0, 1, "p-value" * down, {0: "0", 1: "1"})
            y = Axis.between(0, max(2, 1.05 * density.max()), "Density" * (1 - across), 3)
            box = third + 28 + 78 * across, top + 18 + 82 * down, 56, 50
            colour = palette.UP if number == 0 else palette.MUTED
            chart.panel(box, x, y, title).add(
                stairs(np.linspace(0, 1, len(shares) + 1), density, colour),
                Line([0, 1], [1, 1], dashed=True),
            )
    return chart


def _examples(members: pd.DataFrame) -> dict[str, int]:
    others = members[~members["observed"]]
    return {
        "1 Observed": members.index[0],
        "2 Leftmost": others["p_map_x"].idxmin(),
        "3 Most even": others["ks"].idxmin(),
        "4 Rightmost": others["p_map_x"].idxmax(),
    }


def _map(chart: Chart, panel: Panel, points: pd.DataFrame, examples: dict[str, int]) -> None:
    panel.add(Dots(points.iloc[:, 0], points.iloc[:, 1], palette.MUTED))
    offsets = [(5, -5), (-5, -5), (0, 7), (5, -5)]
    for number, (index, offset) in enumerate(zip(examples.values(), offsets, strict=True), 1):
        x, y = points.loc[index]
        panel.add(Dots([x], [y], palette.UP if number == 1 else palette.INK, 4))
        across, down = float(panel.across(x)) + offset[0], float(panel.down(y)) + offset[1]
        chart.note(Text(across, down, str(number), TEXT))


def _hidden_factors(result: TwilightFindings) -> Chart:
    """Each of the strongest factors against the labels. Those that are tied to them come first."""
    table, facts, test = (
        result.hidden_factors,
        result.record["hidden"],
        result.record["test"],
    )
    shown = np.argsort(np.logical_not(facts["tied"]), kind="stable")[:FACTORS_SHOWN]
    width = PAGE_WIDTH / FACTORS_SHOWN
    if groups := test.get("groups"):
        jitter = np.random.default_rng(0).uniform(-0.15, 0.15, len(table))
        places = pd.Index(groups).get_indexer(table["label"].astype(str)) + jitter
        names = [shortened(group, max(18 // len(groups), 2)) for group in groups]
        x = Axis(-0.5, len(groups) - 0.5, ticks=dict(enumerate(names)))
    else:
        places, x = table["label"], Axis.around(table["label"], most=4)
    chart = Chart(width * max(len(shown), 2), 180)
    for column, place in enumerate(shown):
        title = f"{facts['shares'][place]:.0%} of variance\nr = {facts['correlations'][place]:.2f}"
        values, cell = table[f"factor_{place + 1}"], (column * width, 0, width, chart.height)
        y = Axis.around(values, f"Factor {place + 1}")
        panel = panel_in(chart, cell, replace(x, label=test["variable"]), y, title)
        panel.add(Dots(places, values, palette.UP if facts["tied"][place] else palette.DOWN, 3))
    return chart


_CHARTS: dict[str, Callable[[TwilightFindings], Chart]] = {
    "scores": _scores,
    "volcano": _volcano,
    "local_fdr": _local_fdr,
    "effect_sizes": _effect_sizes,
    "gene_lists": _gene_lists,
    "permutations": _permutations,
    "hidden_factors": _hidden_factors,
}
