"""What the charts of genes share: a grid of panels, each with room for its axes."""

from admire_bridge.report.charts.chart import Axis, Chart, Panel

# Left, right and below, in points. Above, there is a line for each of the title's.
LEFT, RIGHT, BELOW = 42, 10, 30
TITLE_LINE = 10


def panel_in(
    chart: Chart, cell: tuple[float, float, float, float], x: Axis, y: Axis, title: str = ""
) -> Panel:
    """Within the cell (left, top, width, height)."""
    left, top, width, height = cell
    above = 8 + TITLE_LINE * len(title.splitlines())
    box = left + LEFT, top + above, width - LEFT - RIGHT, height - above - BELOW
    return chart.panel(box, x, y, title)


def single(
    size: tuple[float, float], x: Axis, y: Axis, title: str, key: dict[str, str] | None = None
) -> tuple[Chart, Panel]:
    """A chart of one panel. `key` has the colours by their labels, and stands below it."""
    chart = Chart(*size)
    panel = panel_in(chart, (0, 0, *size), x, y, title)
    if key:
        chart.height = chart.key(LEFT, chart.height + 3, key.items()) + 8
    return chart, panel
