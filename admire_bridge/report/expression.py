"""The plots of a differential expression result."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from admire_bridge.expression.findings import TwilightFindings
from admire_bridge.report import style

FDR = 0.05
LARGEST_FDR_SHOWN = 0.25
CURVE_POINTS = 1000
FACTORS_SHOWN = 4
SQUARE_ROOT = (lambda x: np.sign(x) * np.abs(x) ** 0.5, lambda x: x * np.abs(x))


def draw(result: TwilightFindings, name: str) -> Figure:
    if name == "permutations":
        return _permutations(result.permutation_map)
    if name == "hidden_factors":
        return _hidden_factors(result)
    figure = style.new_figure()
    _PANELS[name](figure.subplots(), result, result.genes.dropna(subset="p_value"))
    return figure


def _scores(axes: Axes, result: TwilightFindings, genes: pd.DataFrame) -> None:
    score, line = result.record["test"]["score"], result.record["test"]["confidence_line"]
    style.dress(axes, f"Expected {score} score", f"Observed {score} score", result.comparison)
    above = genes["score"] > genes["expected"]
    _three_ways(
        axes, genes["expected"], genes["score"], genes["candidate"], above, "above", "below"
    )
    span = np.array([genes["expected"].min(), genes["expected"].max()])
    level = result.record["options"]["line_confidence"]
    style.guide(axes, span, span, linestyle="-")
    style.guide(axes, span, span + line, label=f"{100 * level:g}% confidence lines")
    style.guide(axes, span, span - line)
    style.legend(axes, "upper left")


def _volcano(axes: Axes, result: TwilightFindings, genes: pd.DataFrame) -> None:
    style.dress(axes, _effect_name(result), "-log10 p-value", result.comparison)
    p, effect = genes["p_value"], genes["log_fold_change"]
    height = -np.log10(p.clip(lower=p[p > 0].min() if (p > 0).any() else 1e-300))
    _three_ways(axes, effect, height, genes["q_value"] <= FDR, effect > 0, "up", "down")
    axes.set_ylim(0, 1.25 * max(height.max(), 1))
    style.legend(axes, "upper center", ncols=2, title=f"q ≤ {FDR}", title_fontsize=style.TEXT_SIZE)


def _three_ways(
    axes: Axes, x: pd.Series, y: pd.Series, marked: pd.Series, up: pd.Series, *names: str
) -> None:
    style.dots(axes, x[~marked], y[~marked], style.MUTED)
    sides = (marked & up, marked & ~up)
    for side, colour, name in zip(sides, (style.UP, style.DOWN), names, strict=True):
        style.dots(axes, x[side], y[side], colour, label=f"{side.sum():,} {name}")


def _local_fdr(axes: Axes, result: TwilightFindings, genes: pd.DataFrame) -> None:
    style.dress(
        axes, "p-value (square-root scale)", "Local false discovery rate", f"π₀ = {result.pi0:.3f}"
    )
    curve = genes.sort_values("p_value")
    curve = curve.iloc[np.unique(np.linspace(0, len(curve) - 1, CURVE_POINTS).astype(int))]
    p = curve["p_value"]
    axes.plot(p, curve["local_fdr"], color=style.DOWN, linewidth=1.2, label="Estimate")
    if "local_fdr_lower" in curve:
        band = f"{100 * result.record['sep']['confidence']:g}% bootstrap band"
        bounds = curve["local_fdr_lower"], curve["local_fdr_upper"]
        axes.fill_between(p, *bounds, color=style.DOWN, alpha=0.25, linewidth=0, label=band)
    ticks = genes["p_value"].quantile(np.linspace(0, 1, 101))
    axes.vlines(ticks, 0, 0.025, color=style.INK, linewidth=0.4, label="Percentiles of p")
    axes.set_xscale("function", functions=SQUARE_ROOT)
    axes.set(xlim=(-1e-4, 1.01), ylim=(0, 1.03), xticks=[0, 0.01, 0.05, 0.2, 0.5, 1])
    axes.xaxis.set_major_formatter("{x:g}")
    style.legend(axes, "lower right", borderaxespad=1.2)


def _effect_sizes(axes: Axes, result: TwilightFindings, genes: pd.DataFrame) -> None:
    style.dress(axes, _effect_name(result), "Genes (square-root scale)", result.comparison)
    bins = result.effect_sizes
    edges = np.append(bins["lower"], bins["upper"].iloc[-1])
    for column, colour, name in [
        ("genes", style.MUTED, "All"),
        ("differential", style.ACCENT, "Differential"),
    ]:
        label = f"{name} ({bins[column].sum():,.0f})"
        axes.stairs(bins[column], edges, fill=True, color=colour, label=label)
    axes.set_yscale("function", functions=SQUARE_ROOT)
    axes.set_ylim(0, 1.5 * max(bins["genes"].max(), 1))
    style.legend(axes, "upper right")


def _gene_lists(axes: Axes, result: TwilightFindings, genes: pd.DataFrame) -> None:
    q = np.sort(genes["q_value"])
    found = int((q <= FDR).sum())
    style.dress(axes, "False discovery rate", "Genes in the list", f"{found:,} genes at q ≤ {FDR}")
    rates = np.linspace(0, LARGEST_FDR_SHOWN, CURVE_POINTS + 1)
    sizes = np.searchsorted(q, rates, side="right")
    axes.step(rates, sizes, where="post", color=style.DOWN, linewidth=1.2)
    style.guide(axes, [FDR, FDR, 0], [0, found, found])
    axes.set(xlim=(0, LARGEST_FDR_SHOWN), ylim=(0, 1.05 * max(sizes[-1], 5)))


def _permutations(table: pd.DataFrame) -> Figure:
    """A row for each set: its map by p-values, four histograms, and its map by labels."""
    sets = table.groupby("set", sort=False)
    figure = style.new_figure(style.PAGE_WIDTH, 2.5 * len(sets))
    grid = figure.add_gridspec(2 * len(sets), 4, width_ratios=(2.2, 1, 1, 2.2))
    first: dict[str, Axes] = {}
    for row, (name, members) in enumerate(sets):
        examples = _examples(members)
        for kind, column, title in [
            ("p", 0, f"{str(name).capitalize()} set, by p-values"),
            ("label", 3, "By labels"),
        ]:
            place = grid[2 * row : 2 * row + 2, column]
            axes = figure.add_subplot(place, sharex=first.get(kind), sharey=first.get(kind))
            first.setdefault(kind, style.dress(axes, "MDS axis 1", "MDS axis 2", title))
            _map(axes, members[[f"{kind}_map_x", f"{kind}_map_y"]], examples)
        for number, (title, index) in enumerate(examples.items()):
            axes = figure.add_subplot(grid[2 * row + number // 2, 1 + number % 2])
            style.dress(axes, "p-value" * (number > 1), "Density" * (number % 2 == 0), title)
            shares = members.filter(like="p_to_").loc[index].to_numpy()
            colour = style.UP if number == 0 else style.MUTED
            edges = np.linspace(0, 1, len(shares) + 1)
            axes.stairs(shares * len(shares), edges, fill=True, color=colour)
            style.guide(axes, [0, 1], [1, 1])
            axes.set(xticks=[0, 1], ylim=(0, max(2, 1.05 * shares.max() * len(shares))))
    return figure


def _examples(members: pd.DataFrame) -> dict[str, int]:
    others = members[~members["observed"]]
    return {
        "1 Observed": members.index[0],
        "2 Leftmost": others["p_map_x"].idxmin(),
        "3 Most even": others["ks"].idxmin(),
        "4 Rightmost": others["p_map_x"].idxmax(),
    }


def _map(axes: Axes, points: pd.DataFrame, examples: dict[str, int]) -> None:
    style.dots(axes, points.iloc[:, 0], points.iloc[:, 1], style.MUTED)
    offsets = [(3, 3), (-8, 3), (-2, -10), (3, 3)]
    for number, (index, offset) in enumerate(zip(examples.values(), offsets, strict=True), 1):
        x, y = points.loc[index]
        style.dots(axes, [x], [y], style.UP if number == 1 else style.INK, 4)
        axes.annotate(
            str(number), (x, y), offset, textcoords="offset points", fontsize=style.TEXT_SIZE
        )
    axes.margins(0.1)


def _hidden_factors(result: TwilightFindings) -> Figure:
    """Each of the strongest factors against the labels. Those that are tied to them come first."""
    table, facts = result.hidden_factors, result.record["hidden"]
    shown = np.argsort(np.logical_not(facts["tied"]), kind="stable")[:FACTORS_SHOWN]
    groups = result.record["test"].get("groups")
    places = table["label"]
    if groups:
        jitter = np.random.default_rng(0).uniform(-0.15, 0.15, len(table))
        places = pd.Index(groups).get_indexer(table["label"].astype(str)) + jitter
    figure = style.new_figure(style.PAGE_WIDTH * max(len(shown), 2) / FACTORS_SHOWN, 2.5)
    for axes, place in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
        title = f"{facts['shares'][place]:.0%} of variance, r = {facts['correlations'][place]:.2f}"
        style.dress(axes, result.record["test"]["variable"], f"Factor {place + 1}", title)
        colour = style.UP if facts["tied"][place] else style.DOWN
        style.dots(axes, places, table[f"factor_{place + 1}"], colour, 3)
        if groups:
            axes.set_xticks(range(len(groups)), groups, rotation=45 * (len(groups) > 2))
            axes.set_xlim(-0.5, len(groups) - 0.5)
    return figure


def _effect_name(result: TwilightFindings) -> str:
    test = result.record.get("test", {})
    if len(test.get("effects", ())) > 1:
        return "Largest log fold change"
    by_covariate = test and result.baseline is None and "groups" not in test
    return "Log fold change per unit" if by_covariate else "Log fold change"


_PANELS: dict[str, Callable[[Axes, TwilightFindings, pd.DataFrame], None]] = {
    "scores": _scores,
    "volcano": _volcano,
    "local_fdr": _local_fdr,
    "effect_sizes": _effect_sizes,
    "gene_lists": _gene_lists,
}
