"""The level that counts as neutral: in each sample, and on the sex chromosomes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.prepare.tracks import Tracks
from admire_bridge.cnv.read.selection import SEX_COLUMNS, Annotations
from admire_bridge.genome.chromosomes import Chromosomes
from admire_bridge.numeric.arrays import how_many
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule
from admire_bridge.tables.layout import column_key
from admire_bridge.tables.missing import names_no_one

_SEX_NAMED = (
    dict.fromkeys(("f", "female", "woman", "xx"), "female")
    | dict.fromkeys(("m", "male", "man", "xy"), "male")
    | dict.fromkeys(("", "u", "other"), "")
)
# The log2 ratios of an unaltered chromosome: against a reference of the same sex, and against
# one with one X (for women) or with two copies of everything (for men).
_UNALTERED = {"female": (0.0, 1.0), "male": (0.0, -1.0)}
_NEAR = 0.07
_FAR = 0.3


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


def centre(
    tracks: Tracks, chromosomes: Chromosomes, how: str, is_fixed: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Centre each sample on its autosomes, or on all it has without them; return the levels."""
    if how == "none":
        return np.zeros(len(is_fixed))
    autosomes = chromosomes.is_autosome(np.arange(len(chromosomes.bare)))
    levels = tracks.levels(autosomes, how)
    if np.isnan(levels).any():
        levels = np.where(np.isnan(levels), tracks.levels(~autosomes, how), levels)
    levels[is_fixed] = 0
    tracks.subtract(levels)
    return levels


def level_sex_chromosomes(
    tracks: Tracks, chromosomes: Chromosomes, sexes: NDArray[np.str_], audit: Audit
) -> tuple[bool, NDArray[np.float64]]:
    """Take the sexes out of X and Y. Return whether X is its own background, and its levels."""
    x, y = chromosomes.x, chromosomes.y
    numbers = np.arange(len(chromosomes.bare))
    are_known = bool((sexes != "").any()) and bool(chromosomes.is_autosome(numbers).any())
    if {"Z", "W"} & {chromosomes.bare[c] for c in (x, y) if c is not None}:
        # In birds it is the female that has one of each.
        sexes = np.where(sexes == "", "", np.where(sexes == "male", "female", "male"))
    x_levels = tracks.levels(numbers == x)
    if x is not None:
        baselines = x_levels.copy()
        for sex in _UNALTERED if are_known else ():
            baselines[sexes == sex] = _baseline(x_levels[sexes == sex], sex)
        tracks.subtract(baselines, x)
        audit.understood[f"chromosome {chromosomes.bare[x]}"] = (
            "on each sex's own baseline"
            if are_known
            else "focal events only, since no sexes are given"
        )
    if y is not None:
        baselines = np.full(len(sexes), np.nan)
        if are_known:
            men = sexes == "male"
            baselines[men] = _baseline(tracks.levels(numbers == y)[men], "male", on_y=True)
        tracks.subtract(baselines, y)
        audit.understood[f"chromosome {chromosomes.bare[y]}"] = (
            "in the sex that has it" if are_known else "left out, since no sexes are given"
        )
    if are_known and (x is not None or y is not None):
        what = "samples of unknown sex, whose X is centred on itself and whose Y is left out"
        audit.count("unknown_sex", how_many(sexes == ""), what)
    return not are_known, x_levels


def _baseline(levels: NDArray[np.float64], sex: str, on_y: bool = False) -> float:
    """The level of an unaltered X or Y in one sex, whichever reference the caller used.

    It is that sex's median, since arrays compress ratios and references can be pooled, unless the
    median is itself an alteration: no reference gives it, or many samples lie where one does.
    """
    levels = levels[~np.isnan(levels)]
    if not len(levels):
        return np.nan
    median = float(np.median(levels))
    unaltered = _UNALTERED[sex]
    if min(abs(median - level) for level in unaltered) > _FAR:
        near = [how_many(np.abs(levels - level) < _NEAR) for level in unaltered]
        if max(near) >= max(2, len(levels) / 4):
            return unaltered[int(np.argmax(near))]
    if median < min(unaltered) - _FAR / 2:
        return min(unaltered)
    return max(unaltered) if median > max(unaltered) + _FAR / 2 and not on_y else median
