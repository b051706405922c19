"""The chromosomes of a cohort, and what its coordinates say about its genome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from numpy.typing import NDArray

from admire_bridge.genome import builds
from admire_bridge.genome.names import (
    bare_name,
    has_prefix,
    in_genome_order,
    is_minor_contig,
    sex_chromosomes,
)
from admire_bridge.numeric.types import Ints
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule
from admire_bridge.runtime.limits import refuse_past_limit

# A locus is a chromosome's number and a position in one integer, which sorts in genome order.
POSITION_BITS = 34
POSITION_MASK = 2**POSITION_BITS - 1

# Builds of one species differ in length by less than this, and so do old probe annotations.
_SPECIES_SLACK = 1.1
# Of X in an unknown genome, the share at either end that is taken to be pseudoautosomal.
_UNKNOWN_PAR_SHARE = 0.06


def loci(chromosome: Ints | int, position: Ints | int) -> NDArray[np.int64]:
    return (np.asarray(chromosome, np.int64) << POSITION_BITS) + position


@dataclass(frozen=True)
class Chromosomes:
    # Without "chr", in genome order.
    bare: tuple[str, ...]
    prefix: str
    # The last position that the cohort has on each.
    reach: tuple[int, ...]
    # The builds that the cohort can be on; none for a genome that we do not know.
    builds: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.prefix + name for name in self.bare)

    @property
    def x(self) -> int | None:
        return self._number(sex_chromosomes(self.bare)[0])

    @property
    def y(self) -> int | None:
        return self._number(sex_chromosomes(self.bare)[1])

    def is_autosome(self, numbers: Ints) -> NDArray[np.bool_]:
        return np.array([c not in (self.x, self.y) for c in range(len(self.bare))])[numbers]

    def numbers(self, labels: Sequence[str]) -> NDArray[np.int64]:
        """The number of each chromosome that a file names; -1 if the cohort lacks it."""
        number_of = {name: number for number, name in enumerate(self.bare)}
        return np.array([number_of.get(n, -1) for n in _renamed(labels, self.builds)], np.int64)

    def pseudoautosomal(self) -> list[tuple[int, int]]:
        """The regions of X that are pseudoautosomal in every likely build with known borders."""
        known = [regions for regions in map(builds.pseudoautosomal, self.builds) if regions]
        if self.x is None or not known or len(set(map(len, known))) > 1:
            return []
        common = [
            (max(first for first, _ in same), min(last for _, last in same))
            for same in zip(*known, strict=True)
        ]
        return [(first, last) for first, last in common if first <= last]

    def x_of_unknown_dosage(self) -> list[tuple[int, int]]:
        """The rest of where X has a partner on Y, in any likely build: neither like X nor PAR."""
        if self.x is None:
            return []
        end = self.reach[self.x]
        likely = [build for build in self.builds if build in builds.HUMAN + builds.MOUSE]
        regions = [region for build in likely for region in builds.x_shared_with_y(build)]
        for start, stop in self.pseudoautosomal():
            before = [(first, min(last, start - 1)) for first, last in regions]
            after = [(max(first, stop + 1), last) for first, last in regions]
            regions = [(first, last) for first, last in before + after if first <= last]
        tip = int(_UNKNOWN_PAR_SHARE * end)
        return regions or [(1, tip), (end - tip, end)]

    def _number(self, name: str | None) -> int | None:
        return None if name is None else self.bare.index(name)


def identify_chromosomes(
    labels: Sequence[str],
    codes: Ints,
    ends: NDArray[np.int64],
    genome: str | None,
    audit: Audit,
    *,
    are_probes: bool = False,
) -> tuple[Chromosomes, NDArray[np.int64]]:
    """The chromosomes of rows on labels[codes], and each row's number; -1 for one left out."""
    rows = np.bincount(codes, minlength=len(labels))
    last = np.zeros(len(labels), np.int64)
    np.maximum.at(last, codes, ends)
    plain = _renamed(labels, ())
    if genome is None:
        likely = _likely_builds(plain, codes, ends, _reach(plain, last))
    else:
        likely = (builds.build_named(genome),)
    names = _renamed(labels, likely)
    reach = _reach(names, last)
    if genome is not None or (likely and sum(map(str.isdigit, reach)) >= 19):
        # A contig that the build does not list is minor; a number that it lacks contradicts it.
        reach = {n: end for n, end in reach.items() if n.isdigit() or builds.size_of(n, likely[0])}
    if not reach:
        raise InputError(
            f"No row lies on a main chromosome; the input has {', '.join(labels[:5])}."
        )
    refuse_past_limit(len(reach), "chromosomes")
    ordered = in_genome_order(reach)
    kept = np.array([name in reach for name in names])
    prefixed = rows[kept & [has_prefix(label) for label in labels]].sum()
    prefix = "chr" if 2 * prefixed >= rows[kept].sum() else ""
    chromosomes = Chromosomes(
        tuple(ordered), prefix, tuple(map(reach.__getitem__, ordered)), likely
    )
    numbers = chromosomes.numbers(labels)[codes]
    minor = sorted(label for label, n, k in zip(labels, rows, kept, strict=True) if n and not k)
    audit.count(
        "minor_contigs", rows[~kept].sum(), "rows on alternate contigs or MT left out", minor
    )
    if genome is not None:
        _check_against_build(chromosomes, numbers, ends, _reach(plain, last), are_probes, audit)
    elif len(reach) >= 19 and likely:
        _refuse_absurd(chromosomes)
    if genome is not None or (len(likely) == 1 and len(reach) >= 19):
        audit.understood["genome"] = likely[0]
    return chromosomes, numbers


def _renamed(labels: Sequence[str], likely: Sequence[str]) -> list[str]:
    numbered = builds.numbered_sex_chromosomes(likely[0]) if likely else {}
    return [numbered.get(name, name) for name in map(bare_name, labels)]


def _reach(names: Sequence[str], last: NDArray[np.int64]) -> dict[str, int]:
    reach: dict[str, int] = {}
    for name, end in zip(names, last.tolist(), strict=True):
        if end and not is_minor_contig(name):
            reach[name] = max(end, reach.get(name, 0))
    return reach


def _likely_builds(
    names: Sequence[str], codes: Ints, ends: Ints, reach: Mapping[str, int]
) -> tuple[str, ...]:
    """The human or mouse builds whose chromosomes the cohort fills, and does not outgrow."""
    for species in (builds.HUMAN, builds.MOUSE):
        size = {n: max(builds.size_of(n, build) for build in species) for n in reach}
        sized = {name: end for name, end in reach.items() if size[name]}
        if not sized or median(end / size[name] for name, end in sized.items()) < 0.5:
            continue
        # Illumina's 25 (pseudoautosomal) and 26 (MT) are human only beside a human chromosome 1.
        spare = builds.numbered_sex_chromosomes(species[0]) if reach.get("1", 0) > 2e8 else {}
        if any(name.isdigit() and not size[name] and name not in spare for name in reach):
            continue
        limit = np.array([size.get(name) or np.inf for name in names]) * _SPECIES_SLACK
        outgrown = sum(end > _SPECIES_SLACK * size[name] for name, end in sized.items())
        if outgrown <= len(sized) / 8 and (ends > limit[codes]).mean() < 0.02:
            holding = builds.builds_that_hold(sized)
            return tuple(build for build in species if build in holding) or species
    return ()


def _refuse_absurd(chromosomes: Chromosomes) -> None:
    longest = max(builds.sizes(chromosomes.builds[0]).values())
    if absurd := [
        f"{name} reaches {end:,}"
        for name, end in zip(chromosomes.names, chromosomes.reach, strict=True)
        if end > 2 * longest
    ]:
        species = "human" if chromosomes.builds[0] in builds.HUMAN else "mouse"
        rule = f"In {species} data no position can lie far past the end of every chromosome"
        raise InputError(broken_rule(rule, absurd, "Correct those positions.", "chromosome"))


def _check_against_build(
    chromosomes: Chromosomes,
    numbers: NDArray[np.int64],
    ends: NDArray[np.int64],
    reach: Mapping[str, int],
    are_probes: bool,
    audit: Audit,
) -> None:
    (build,) = chromosomes.builds
    size = [builds.size_of(name, build) for name in chromosomes.bare]
    too_long = [
        f"{name} reaches {end:,} of {length:,}" if length else f"{build} has no {name}"
        for name, end, length in zip(chromosomes.names, chromosomes.reach, size, strict=True)
        if not builds.lies_within(end, length)
    ]
    if not too_long:
        return
    others = builds.builds_that_hold(
        {n: end for n, end in reach.items() if n in chromosomes.bare or n in ("23", "24")}
    )
    past = (ends > np.array([*size, np.inf])[numbers]).sum()
    if are_probes and not others and all(size) and past < 0.01 * len(ends):
        audit.count("past_the_end", past, f"probes kept that lie past the end in {build}", too_long)
        return
    fix = "They fit no build that we know: correct the positions past the ends."
    if others:
        closest = min(others, key=lambda b: sum(builds.size_of(name, b) for name in reach))
        also = "".join(f", or {other}" for other in others if other != closest)
        fix = f"The likely build is {closest}{also}: correct --genome."
    rule = f"Positions must lie within the chromosomes of {build}"
    raise InputError(broken_rule(rule, too_long, fix, "chromosome"))
