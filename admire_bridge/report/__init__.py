"""Plots and the HTML page."""

PLOT_FORMATS = ("pdf", "svg", "png")
PAGE = "report.html"
PLOT_FOLDER = "plots"


def plot_file(name: str, plot_format: str) -> str:
    return f"{PLOT_FOLDER}/{name}.{plot_format}"
