"""Genome builds: the sizes of their chromosomes, and which of them a cohort can be on.

sizes.json holds the lengths of UCSC's assemblies, under chromosome names without "chr".
"""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from admire_bridge.numeric.types import Ints
from admire_bridge.runtime.errors import InputError

HUMAN = ("hg16", "hg17", "hg18", "hg19", "hg38", "hs1")
MOUSE = ("mm9", "mm10", "mm39")

_OTHER_NAMES = {
    "hg16": ("ncbi34",),
    "hg17": ("ncbi35",),
    "hg18": ("ncbi36", "b36"),
    "hg19": ("grch37", "b37", "hs37d5"),
    "hg38": ("grch38", "b38"),
    "hs1": ("t2t", "chm13", "t2t-chm13", "t2t-chm13v2"),
    "mm9": ("ncbim37",),
    "mm10": ("grcm38",),
    "mm39": ("grcm39",),
}
# Callers that work in bins can let the last one run past the end of its chromosome.
_BIN_EDGE = 1000
_WIDEST_BIN = 1_000_000

# Where X has a partner on Y, rounded outwards to cover a bin that straddles the border.
_PAR1_END = 3_000_000
_PAR2_LENGTH = 400_000
_X_TRANSPOSED = {
    "hg16": (86_900_000, 92_000_000),
    "hg17": (88_000_000, 93_000_000),
    "hg18": (88_000_000, 93_100_000),
    "hg19": (88_000_000, 93_200_000),
    "hg38": (88_900_000, 94_000_000),
    "hs1": (87_000_000, 92_500_000),
}
_MOUSE_PAR_LENGTH = 1_200_000
# The bases at the start and at the end of X that are surely pseudoautosomal, rounded inwards.
_PSEUDOAUTOSOMAL = {
    "hg18": (2_709_000, 329_000),
    "hg19": (2_699_000, 339_000),
    "hg38": (2_781_000, 339_000),
    "hs1": (2_394_000, 333_000),
    "mm10": (0, 1_060_000),
    "mm39": (0, 720_000),
}


@cache
def _all_sizes() -> dict[str, dict[str, int]]:
    lengths: dict[str, dict[str, int]] = json.loads(
        files(__package__).joinpath("sizes.json").read_text(encoding="utf-8")
    )
    return lengths


def sizes(build: str) -> Mapping[str, int]:
    return _all_sizes()[build]


def build_named(name: str) -> str:
    """UCSC's name for a build: hg19 for GRCh37.p13."""
    given = name.strip().casefold().split(".")[0]
    for build in _all_sizes():
        if given == build.casefold() or given in _OTHER_NAMES.get(build, ()):
            return build
    raise InputError(
        f"The genome {name!r} is not one of {', '.join(_all_sizes())}. "
        "Correct it. Data of any other genome is analysed without a name for it."
    )


def numbered_sex_chromosomes(build: str) -> dict[str, str]:
    """The numbers that array software gives to the chromosomes after the autosomes."""
    if build in HUMAN:
        return {"23": "X", "24": "Y", "25": "XY", "26": "MT"}
    return {"20": "X", "21": "Y"} if build in MOUSE else {}


def size_of(chromosome: str, build: str) -> int:
    """The length of a chromosome; 0 if the build lacks it."""
    return sizes(build).get(numbered_sex_chromosomes(build).get(chromosome, chromosome), 0)


def lies_within(end: int, size: int) -> bool:
    return bool(end <= farthest_end(end, size))


def farthest_end(end: Ints | int, size: Ints | int) -> Ints:
    """How far a row with such an end may reach on a chromosome of this size."""
    is_of_bin = np.logical_and(size, np.mod(end, _BIN_EDGE) == 0)
    return np.asarray(size + _WIDEST_BIN * is_of_bin)


def builds_that_hold(reach: Mapping[str, int]) -> list[str]:
    """The builds in which each chromosome is at least as long as the cohort's `reach` on it."""
    return [
        build
        for build in _all_sizes()
        if all(lies_within(end, size_of(name, build)) for name, end in reach.items())
    ]


def x_shared_with_y(build: str) -> list[tuple[int, int]]:
    """The pseudoautosomal and X-transposed regions of a human or mouse build."""
    end = sizes(build)["X"]
    if build in MOUSE:
        return [(end - _MOUSE_PAR_LENGTH, end + _WIDEST_BIN)]
    return [(1, _PAR1_END), _X_TRANSPOSED[build], (end - _PAR2_LENGTH, end + _WIDEST_BIN)]


def pseudoautosomal(build: str) -> list[tuple[int, int]]:
    """The regions of X of which both sexes have two copies; none if the borders are unknown."""
    first, last = _PSEUDOAUTOSOMAL.get(build, (0, 0))
    end = size_of("X", build)
    return [(1, first)] * bool(first) + [(end - last, end + _WIDEST_BIN)] * bool(last)
