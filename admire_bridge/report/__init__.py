"""Plots and the HTML page."""

PLOT_FORMATS = ("pdf", "svg", "png")
PAGE = "report.html"


def plot_file(name: str, plot_format: str) -> str:
    return f"plots/{name}.{plot_format}"
