"""Plots and the HTML page."""

PLOT_FORMATS = ("pdf", "svg", "png")
