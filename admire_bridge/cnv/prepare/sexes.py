"""Each sample's sex: what the sample sheet says, unless its X and Y say otherwise."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.read.selection import SEX_COLUMNS, Annotations
from admire_bridge.numeric.arrays import how_many
from admire_bridge.numeric.types import Bools, Floats
from admire_bridge.runtime.errors import InputError, broken_rule
from admire_bridge.tables.layout import column_key
from admire_bridge.tables.missing import names_no_one

_SEX_NAMED = (
    dict.fromkeys(("f", "female", "woman", "xx"), "female")
    | dict.fromkeys(("m", "male", "man", "xy"), "male")
    | dict.fromkeys(("", "u", "other", "intersex", "transsexual"), "")
)
# In log2, the least by which the sexes differ where a platform shows them at all.
_X_APART, _Y_APART = 0.3, 1.0
# One Y against two copies of everything is -1.
_LOWEST_Y = -1.5
# With this share of the labels contradicted, none is believed.
_MOST_CONTRADICTED = 0.25
_FEWEST_OF_A_SEX = 5
# One cut explains this share of the variance of evenly spread values, and more of two levels.
_TWO_LEVELS = 0.75


def read_sexes(
    samples: Sequence[str], annotations: Annotations, given: str | None
) -> NDArray[np.str_]:
    """For each sample "female", "male", or "" if unknown."""
    column = annotations.column(given, SEX_COLUMNS, "sex")
    cells = annotations.text(column, samples)
    words = [column_key(cell) if cell and not names_no_one(cell) else "" for cell in cells]
    if odd := sorted(set(words) - _SEX_NAMED.keys()):
        rule = f"The sample sheet's {column} must be female, male, F, M, XX, XY or NA"
        raise InputError(
            broken_rule(rule, odd, "Numbers differ between labs: write it out.", "value")
        )
    return np.array([_SEX_NAMED[word] for word in words], "U6")


def contradicted(sexes: NDArray[np.str_], x_levels: Floats, y_levels: Floats) -> Bools:
    """The samples whose label the data speaks against.

    Tumours lose X, lose Y and gain X, so one of these alone is no contradiction.
    """
    women, men = sexes == "female", sexes == "male"
    high_x, low_x = _two_levels(x_levels, _X_APART)
    # Many callers write nothing on a woman's Y.
    absent = np.isnan(y_levels) & ~np.isnan(y_levels).all()
    has_y, lacks_y = _two_levels(np.where(absent, 2 * _LOWEST_Y, y_levels), _Y_APART)
    if has_y.any() and np.median(y_levels[has_y]) > _LOWEST_Y:
        wrong = (women & has_y & ~high_x) | (men & lacks_y & high_x)
    else:
        wrong = (women & low_x) | (men & high_x)
        # Without Y, only changes in both sexes at once, each to the other's level, are telling.
        wrong &= all(
            how_many(wrong & sex) >= max(2, _MOST_CONTRADICTED * how_many(sex))
            for sex in (women, men)
        )
    known: Bools = women | men
    are_swapped = _median(x_levels[men]) - _median(x_levels[women]) > _X_APART
    return (
        known if are_swapped or how_many(wrong) >= _MOST_CONTRADICTED * how_many(known) else wrong
    )


def _median(levels: Floats) -> float:
    present = levels[~np.isnan(levels)]
    return float(np.median(present)) if len(present) >= _FEWEST_OF_A_SEX else np.nan


def _two_levels(levels: Floats, apart: float) -> tuple[Bools, Bools]:
    """The samples above and below the best cut; none if they are of one level."""
    ordered = np.sort(levels[~np.isnan(levels)]).clip(2 * _LOWEST_Y, None)
    below = np.arange(1, len(ordered))
    if len(below):
        sums = np.cumsum(ordered)[:-1]
        distance = (ordered.sum() - sums) / below[::-1] - sums / below
        explained = distance**2 * below * below[::-1] / len(ordered) ** 2
        best = np.argmax(explained)
        if distance[best] >= apart and explained[best] > _TWO_LEVELS * ordered.var():
            return levels > ordered[best], levels <= ordered[best]
    return np.zeros(len(levels), bool), np.zeros(len(levels), bool)
