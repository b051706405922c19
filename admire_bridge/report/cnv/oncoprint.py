"""The strongest targets in each patient, under tracks from the sample sheet."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from admire_bridge.numeric.types import Ints
from admire_bridge.report import palette
from admire_bridge.report.charts.chart import TEXT, Axis, Chart, Text, segments, shortened
from admire_bridge.report.cnv import look
from admire_bridge.report.cnv.look import Stack
from admire_bridge.report.cnv.tracks import Tracks, evenly, some_of
from admire_bridge.runtime.errors import InputError, first_few

MOST_TARGETS = 30
MOST_PATIENTS = 1000
MOST_TRACKS = 6
# With no more patients than this, a line parts each from the next.
PARTED_PATIENTS = 150
ROW = 8.5
LONGEST_LABEL = 18
NUMBER_COLOURS = palette.ramp(["#EFEAF5", "#4B2E83"], 32)


def oncoprint_chart(tracks: Tracks, columns: Sequence[str] | None = None) -> Chart:
    """`columns` are those of the sheet to draw; by default the first that can be drawn."""
    targets = tracks.targets.head(MOST_TARGETS)
    rows = np.lexsort((-targets["frequency"], targets["direction"]))
    calls = tracks.patient_states.calls[rows]
    # The carriers of the first row come first, among them those of the second, and so on.
    levels = np.nan_to_num(calls)
    order = evenly(np.lexsort([*-levels[::-1], *(levels == 0)[::-1]]), MOST_PATIENTS)
    stack = Stack(Axis(0, len(order)), top=22, left=84, right=30)
    keys = {
        name: _track(stack, name, cells.iloc[order])
        for name, cells in _sheet_tracks(tracks, columns).items()
    }
    top = stack.chart.height + 4
    for target, own in zip(targets.iloc[rows].itertuples(), calls, strict=True):
        panel = stack.panel(ROW - 1, gap=5 if stack.chart.height < top else 1)
        colour, middle = palette.OF_DIRECTION[target.direction], panel.top + panel.height / 2
        shades = [palette.STRIPE, palette.pale(colour), colour, palette.WHITE]
        look.fill(panel, np.nan_to_num(own[order], nan=3)[None], shades)
        label, is_gene = shortened(target.label, LONGEST_LABEL), pd.notna(target.gene)
        stack.chart.note(
            Text(panel.left - 4, middle, label, 6.5, "right", italic=is_gene, link=target.target),
            Text(panel.right + 4, middle, f"{target.frequency:.0%}", 6.5, "left"),
        )
    if len(order) <= PARTED_PATIENTS:
        borders = stack.chart.panels[-1].across(np.arange(1, len(order)))
        stack.chart.note(segments((borders, borders), (22, stack.chart.height), palette.WHITE))
    _keys(stack, {"Targets": _call_key(tracks, targets), **keys})
    title = (
        f"{some_of(len(targets), len(tracks.targets), 'target')} in "
        f"{some_of(len(order), calls.shape[1], 'patient')}"
    )
    stack.chart.note(Text(stack.left, 11, title, TEXT, "left"))
    return stack.finished(8)


def _sheet_tracks(tracks: Tracks, columns: Sequence[str] | None) -> dict[str, pd.Series]:
    """A row for each patient, with the first value that any of their samples has."""
    sheet = tracks.sheet.replace("", None).groupby(tracks.cohort.patients).first()
    drawable = [name for name, cells in sheet.items() if _can_be_drawn(cells)]
    if unknown := [name for name in columns or () if name not in drawable]:
        raise InputError(
            f"A track is a column of the sample sheet with numbers, or with 2 to "
            f"{len(palette.CATEGORIES)} groups ({first_few(drawable) or 'here there is none'}), "
            f"and {unknown[0]!r} is not."
        )
    group = tracks.result.record["options"]["group"]
    by_default = sorted(drawable, key=lambda name: name != group)[:MOST_TRACKS]
    return {name: sheet[name] for name in (by_default if columns is None else columns)}


def _can_be_drawn(cells: pd.Series) -> bool:
    kinds = int(cells.nunique())
    return kinds > 1 and (kinds <= len(palette.CATEGORIES) or pd.api.types.is_numeric_dtype(cells))


def _track(stack: Stack, name: str, cells: pd.Series) -> list[tuple[str, str]]:
    """Draws one track, and gives its key."""
    codes: Ints
    codes, kinds = pd.factorize(cells, sort=True)
    names = [f"{kind:.3g}" if isinstance(kind, float) else str(kind) for kind in kinds]
    if len(kinds) <= len(palette.CATEGORIES):
        colours = list(palette.CATEGORIES)
        key = list(zip(names, colours, strict=False))
    else:
        colours = NUMBER_COLOURS
        numbers = cells.to_numpy(float, na_value=np.nan)
        steps = np.interp(numbers, [kinds[0], kinds[-1]], [0, len(colours) - 1])
        codes = np.nan_to_num(steps.round(), nan=-1).astype(np.int64)
        key = [(f"{names[0]} to", colours[0]), (names[-1], colours[-1])]
    panel = stack.panel(ROW - 1, gap=1, label=shortened(name, LONGEST_LABEL))
    look.fill(panel, codes[None] + 1, [palette.WHITE, *colours])
    return key


def _call_key(tracks: Tracks, targets: pd.DataFrame) -> list[tuple[str, str]]:
    return [
        entry
        for direction in sorted(set(targets["direction"]))
        for entry in (
            (tracks.words.of(direction), palette.pale(palette.OF_DIRECTION[direction])),
            (f"high-level {tracks.words.of(direction)}", palette.OF_DIRECTION[direction]),
        )
    ]


def _keys(stack: Stack, keys: dict[str, list[tuple[str, str]]]) -> None:
    chart = stack.chart
    chart.height += 4
    for name, entries in keys.items():
        y = chart.height + 9
        label = shortened(name, LONGEST_LABEL)
        chart.note(Text(stack.left - 4, y, label, 6, "right", palette.SOFT))
        chart.height = chart.key(stack.left, y, [(shortened(k, 30), c) for k, c in entries])
