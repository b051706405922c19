"""What the sample sheet says of a cohort's samples, as columns of numbers or of text."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from admire_bridge.cnv.prepare.subsets import tidy_cells
from admire_bridge.cnv.read.selection import Annotations
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.tables import amounts

# A table with one of these would be taken for ranges.
_OF_RANGES = ("chrom", "start", "end")


def whole_sheet(annotations: Annotations, samples: Sequence[str]) -> pd.DataFrame:
    """Every column with a value for one of the samples, but for their names."""
    columns: dict[str, pd.Series] = {}
    if (sheet := annotations.sheet) is not None:
        listed = annotations.as_listed(samples)
        rows = np.array([sheet.rows.get(name, -1) for name in listed])
        for number in range(sheet.table.width):
            cells = sheet.cells(number, rows)
            if cells.notna().any() and cells.dropna().tolist() != [
                n for n in listed if n in sheet.rows
            ]:
                title = sheet.table.title(number)
                columns[f"{title}_{number + 1}" if title in columns else title] = cells
    return pd.DataFrame(columns, pd.RangeIndex(len(samples)))


def named_apart(sheet: pd.DataFrame, taken: Collection[str]) -> pd.DataFrame:
    """A column with the name of one of the result's own gets `sheet_` in front."""
    names = list(sheet.columns)
    for number, name in enumerate(names):
        if name in (*taken, *_OF_RANGES):
            while name in (*taken, *names):
                name = f"sheet_{name}"
            names[number] = name
    return sheet.set_axis(names, axis=1)


def variable(
    annotations: Annotations, given: str, option: str, samples: Sequence[str], audit: Audit
) -> pd.Series:
    """The column that an option names: floats for amounts, and otherwise objects."""
    name, kind = amounts.without_kind(given), amounts.kind_of(given)
    column, sheet = annotations.column(name, (), option), annotations.sheet
    if column and sheet and kind != amounts.CATEGORY and sheet.holds_only_numbers(column):
        numbers = sheet.numbers(column, annotations.as_listed(samples))
        numbers[np.isinf(numbers)] = np.nan
        known = numbers[~np.isnan(numbers)]
        are_few = len(np.unique(known)) <= amounts.MOST_COUNTED_CODES
        kind = kind or amounts.likely_kind(name, known)
        if kind == amounts.NUMBER or not (kind or are_few):
            return pd.Series(numbers, name=name)
    cells = pd.Series(
        tidy_cells(annotations, name, option, samples, audit), dtype=object, name=name
    )
    # One cell such as ">89" must not make a group of every age.
    words = cells[pd.to_numeric(cells, errors="coerce").isna()].dropna().unique()
    are_amounts = cells.nunique() - len(words) > max(amounts.MOST_COUNTED_CODES, len(words))
    if kind == amounts.NUMBER or (are_amounts and len(words) and not kind):
        raise InputError(
            f"{name} is to be a number, but holds text: {first_few(words)}. Correct those cells, "
            f"or give --{option} {name}{amounts.CATEGORY}."
        )
    return cells
