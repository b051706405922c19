"""The level that counts as neutral: in each sample, and on the sex chromosomes."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.prepare.sexes import contradicted
from admire_bridge.cnv.prepare.tracks import Tracks
from admire_bridge.genome.chromosomes import Chromosomes, loci
from admire_bridge.numeric.arrays import how_many
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.audit import Audit

# The log2 ratios of an unaltered chromosome: against a reference of the same sex, and against
# one with one X (for women) or with two copies of everything (for men).
_UNALTERED = {"female": (0.0, 1.0), "male": (0.0, -1.0)}
_NEAR = 0.07
_FAR = 0.3
# With more sexes unknown than this, the level of X is that of its centring.
_MOST_UNKNOWN = 0.25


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


class SexChromosomes(NamedTuple):
    # Whether too few sexes are known for the level of X or Y to say anything.
    are_own_background: bool
    # Of X, before the sexes are taken out.
    x_levels: NDArray[np.float64]
    # Those that were believed.
    sexes: NDArray[np.str_]


def level_sex_chromosomes(
    tracks: Tracks,
    chromosomes: Chromosomes,
    samples: Sequence[str],
    sexes: NDArray[np.str_],
    audit: Audit,
) -> SexChromosomes:
    """Take the sexes out of X and Y."""
    x, y = chromosomes.x, chromosomes.y
    numbers = np.arange(len(chromosomes.bare))
    x_levels, y_levels = tracks.levels(numbers == x), tracks.levels(numbers == y)
    # Without autosomes there is nothing to compare their levels with.
    as_mammals = np.where(chromosomes.is_autosome(numbers).any(), sexes, "")
    if {"Z", "W"} & {chromosomes.bare[c] for c in (x, y) if c is not None}:
        # In birds it is the female that has one of each.
        as_mammals = np.where(as_mammals == "", "", np.where(sexes == "male", "female", "male"))
    doubted = contradicted(as_mammals, x_levels, y_levels)
    what = "samples read as of unknown sex, since X and Y contradict the sample sheet"
    audit.warn("contradicted_sex", what, list(compress(samples, doubted)), "Check its labels.")
    as_mammals[doubted] = ""
    unknown = as_mammals == ""
    are_apart = bool(unknown.mean() > _MOST_UNKNOWN)

    why = "no sexes are known" if unknown.all() else "too few sexes are known"
    if x is not None:
        baselines = x_levels.copy()
        for sex in () if are_apart else _UNALTERED:
            baselines[as_mammals == sex] = _baseline(x_levels[as_mammals == sex], sex)
        _level_x(tracks, chromosomes, x, baselines)
        audit.understood[f"chromosome {chromosomes.bare[x]}"] = (
            f"focal events only, since {why}" if are_apart else "on each sex's own baseline"
        )
    if y is not None:
        men = (as_mammals == "male") & (not are_apart)
        tracks.subtract(np.where(men, _baseline(y_levels[men], "male", on_y=True), np.nan), y)
        audit.understood[f"chromosome {chromosomes.bare[y]}"] = (
            f"left out, since {why}" if are_apart else "in the sex that has it"
        )
    if not unknown.all() and (x is not None or y is not None):
        what = "samples of unknown sex, whose X is centred on itself and whose Y is left out"
        audit.count("unknown_sex", how_many(unknown), what)
    return SexChromosomes(are_apart, x_levels, np.where(doubted, "", sexes))


def _level_x(tracks: Tracks, chromosomes: Chromosomes, x: int, baselines: Floats) -> None:
    """Subtract each sample's baseline from X, and one of its own from a pseudoautosomal region.

    Unaltered, such a region lies at 0 in both sexes, or with the rest of X if the caller did not
    tell it apart, or in between.
    """
    regions = [
        (int(loci(x, first)), int(loci(x, last))) for first, last in chromosomes.pseudoautosomal()
    ]
    levels = [tracks.levels_within(*region) for region in regions]
    tracks.subtract(baselines, x)
    for region, level in zip(regions, levels, strict=True):
        own = np.nan_to_num(level)
        if len(chromosomes.bare) > 1 + (chromosomes.y is not None):  # or 0 is the level of X
            own = own.clip(np.minimum(baselines, 0), np.maximum(baselines, 0))
        tracks.subtract_within(own - baselines, *region)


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
