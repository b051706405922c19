"""The plots of the paper's simulations: a row for each method."""

import numpy as np
from matplotlib import colormaps

from admire_bridge.report import style


def _panels(columns, height=4.6):
    figure = style.new_figure(2.4 * columns, height)
    return figure, dict(zip(["calibrated", "paper"], figure.subplots(2, columns), strict=True))


def _lines(axes, table, by, x, y, error):
    groups = list(table.groupby(by, sort=False))
    colours = colormaps["viridis"](np.linspace(0, 0.9, len(groups)))
    for (label, own), colour in zip(groups, colours, strict=True):
        name = "no noise" if label == 1e99 else label if isinstance(label, str) else f"{label:g}"
        axes.errorbar(own[x], own[y], own[error], color=colour, linewidth=0.9, label=name)


def draw_figure_5(runs, path):
    cases = ["method", "source", "samples", "kernel", "E"]
    table = runs.groupby(cases, sort=False)["found"].agg(["mean", "sem"]).reset_index()
    panels = {
        "SNR 1, by samples": ("source == 'SNR 1'", "samples"),
        "no noise, by samples": ("source == 'no noise' and kernel == '40 kb'", "samples"),
        "100 samples, by kernel": ("source == 'no noise' and samples == 100", "kernel"),
        "shifted gliomas": ("source == 'glioma'", "kernel"),
    }
    figure, rows = _panels(4)
    for method, row in rows.items():
        for axes, (title, (which, by)) in zip(row, panels.items(), strict=True):
            _lines(axes, table[table["method"] == method].query(which), by, "E", "mean", "sem")
            style.guide(axes, [0.1, 10], [0.1, 10])
            axes.set(xscale="log", yscale="log", ylim=(0.01, 40))
            style.dress(axes, "Analytical E", "Events found", f"{method}: {title}")
            style.legend(axes, "lower right", labelspacing=0.1)
    style.save_figure(figure, path, dpi=110)


def draw_figure_6(runs, path):
    figure, rows = _panels(2, height=4.2)
    figure.set_figwidth(6.4)
    for method, row in rows.items():
        for axes, (measure, top) in zip(row, {"power": 1, "fwer": 0.15}.items(), strict=True):
            cells = runs[runs["method"] == method].pivot_table(measure, "width", "kernel")
            image = axes.imshow(cells, origin="lower", vmin=0, vmax=top, aspect="auto")
            axes.set_xticks(range(cells.shape[1]), cells.columns // 1000)
            axes.set_yticks(range(cells.shape[0]), cells.index // 1000)
            title = f"{method}: {'power' if measure == 'power' else 'FWER (nominal 0.05)'}"
            style.dress(axes, "Kernel width (kb)", "Event width (kb)", title)
            figure.colorbar(image).ax.tick_params(labelsize=style.SMALL_TEXT_SIZE)
    style.save_figure(figure, path, dpi=110)


def draw_figure_7(panel_a, panel_b, path):
    figure, rows = _panels(4)
    for method, (fdr_a, power_a, fdr_b, power_b) in rows.items():
        by_fdr = (panel_a, "focal", "fdr", "Nominal FDR", "by focal events")
        by_size = (panel_b, "snr", "samples", "Samples", "by SNR")
        for (table, by, x, x_label, title), fdr, power in (
            (by_fdr, fdr_a, power_a),
            (by_size, fdr_b, power_b),
        ):
            own = table[table["method"] == method]
            _lines(fdr, own, by, x, "strict", "strict_se")
            _lines(power, own, by, x, "power", "power_se")
            style.dress(fdr, x_label, "Realised FDR, strict rule", f"{method}: {title}")
            style.dress(power, x_label, "Power").set_ylim(0, 1)
            style.legend(power, labelspacing=0.1)
        style.guide(fdr_a, [0, 0.25], [0, 0.25])
        style.guide(fdr_b, [10, 200], [0.05, 0.05])
        fdr_a.set_ylim(0, 0.4)
        fdr_b.set_ylim(0, 0.25)
    style.save_figure(figure, path, dpi=110)
