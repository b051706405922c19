"""Positions of two genome builds in one analysis, which would split every event in two."""

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from admire_bridge.genome import builds
from admire_bridge.genome.names import bare_name
from admire_bridge.numeric.arrays import how_many
from admire_bridge.numeric.types import Ints
from admire_bridge.runtime.errors import InputError, first_few

# Old annotations put a stray probe past the end of a chromosome. Another build does so on several.
_FEWEST_CHROMOSOMES = 2
# Where several builds fit, the likeliest is named.
_BY_USE = ("hg19", "hg38", "hg18", "hs1", "hg17", "hg16", "mm10", "mm39", "mm9")
# A sample shows its build only if it comes near the ends of that build's chromosomes.
_FILLED = 0.9


def refuse_mixed_builds(
    labels: Sequence[str],
    codes: Ints,
    ends: Ints,
    samples: Sequence[str],
    sample: Ints,
    genome: str | None,
) -> None:
    """Refuse rows on labels[codes] if some samples fit only one build, and others only another."""
    names = list(map(bare_name, labels))
    numbered = sorted(
        {name for name in names if name.isdigit() and builds.size_of(name, "hg38")} - {"23", "24"}
    )
    if len(numbered) < _FEWEST_CHROMOSOMES:
        return
    column = np.array([numbered.index(name) if name in numbered else -1 for name in names])
    reach = np.zeros((len(samples), len(numbered) + 1), np.int64)
    np.maximum.at(reach.reshape(-1), sample * reach.shape[1] + column[codes] % reach.shape[1], ends)
    past = {build: _chromosomes_outgrown(reach[:, :-1], numbered, build) for build in _BY_USE}
    main = max(past, key=lambda build: how_many(past[build] == 0))
    if genome is not None and how_many(past.get(builds.build_named(genome), np.ones(1, int)) == 0):
        main = builds.build_named(genome)
    outside = past[main] >= _FEWEST_CHROMOSOMES
    other = max(past, key=lambda build: how_many(outside & (past[build] == 0)))
    groups = {
        main: (past[main] == 0) & (past[other] > 0),
        other: outside & (past[other] == 0),
    }
    sizes = sum(builds.size_of(name, main) for name in numbered)
    if (
        other == main
        or not all(map(np.any, groups.values()))
        or reach[:, :-1].max(axis=0).sum() < _FILLED * sizes
    ):
        return
    listed = (
        f"{how_many(own):,} fit {build} ({first_few(list(compress(samples, own)))})"
        for build, own in groups.items()
    )
    raise InputError(
        f"The samples must be on one genome build, but {' and '.join(listed)}. "
        "Lift one group over to the other's build, or analyse the groups apart."
    )


def refuse_markers_of_another_build(reach: Mapping[str, int], of_cohort: Sequence[str]) -> None:
    """By the last marker of each chromosome, and the builds that the cohort can be on."""
    names = [name for name in reach if name.isdigit()]
    ends = np.array([[reach[name] for name in names]], np.int64)
    past = {
        b: _chromosomes_outgrown(ends, names, b)[0] for b in dict.fromkeys([*_BY_USE, *of_cohort])
    }
    fitting = [build for build in _BY_USE if not past[build]]
    if fitting and of_cohort and all(past[build] >= _FEWEST_CHROMOSOMES for build in of_cohort):
        raise InputError(
            f"The markers are of another build: they fit {fitting[0]}, and the segments "
            f"{' or '.join(of_cohort)}. Give --markers of the segments' build."
        )


def _chromosomes_outgrown(reach: Ints, names: Sequence[str], build: str) -> Ints:
    """For each row of samples x chromosomes, on how many it runs past the build's end."""
    size = np.array([builds.size_of(name, build) for name in names], np.int64)
    outgrown: Ints = np.count_nonzero(reach > builds.farthest_end(reach, size), axis=1)
    return outgrown
