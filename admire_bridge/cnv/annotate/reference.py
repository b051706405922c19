"""The genes and bands that go with a cohort, checked against it and named in its style."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.gene_files import has_bands, read_bands, read_genes
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.genome import builds
from admire_bridge.genome.annotation import (
    BAND_COLUMNS,
    GENE_COLUMNS,
    SHIPPED_BUILDS,
    no_rows,
    one_locus_each,
    shipped,
)
from admire_bridge.genome.chromosomes import Chromosomes
from admire_bridge.genome.names import bare_name, has_prefix
from admire_bridge.numeric.types import Ints
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule, first_few

# With fewer chromosomes, positions say too little about the build.
_WHOLE_GENOME = 19
# Old probe annotations put a few probes past the end of their chromosome.
_STRAY_MARKERS = 0.01


class Reference(NamedTuple):
    genes: pd.DataFrame
    bands: pd.DataFrame
    build: str | None


def reference_for(markers: Markers, options: CnvOptions, audit: Audit) -> Reference:
    """The user's genes and bands, or else the shipped ones of the cohort's build, or else none."""
    build = audit.understood.get("genome")
    band_source = options.bands
    if band_source is None and has_bands(options.annotation):
        band_source = options.annotation
    origin = f"of {build}"
    if options.genome is None:
        origin += ", the only build that the positions fit (confirm it with --genome)"

    genes = no_rows(GENE_COLUMNS)
    if options.annotation is not None:
        loci = _checked(read_genes(options.annotation, audit), "genes", markers, build, audit)
        genes = one_locus_each(loci)
        further = loci["gene"].drop(genes.index)
        what = "further loci of a gene left out, for its longest"
        audit.count("further_gene_loci", len(further), what, further)
        audit.understood["genes"] = f"{len(genes):,} from the annotation"
    elif build in SHIPPED_BUILDS:
        genes = _on_cohort(shipped(build, "genes"), markers, build)
        audit.understood["genes"] = f"{len(genes):,} {origin}"
    else:
        audit.understood["genes"] = "none; give " + "--genome or " * (not build) + "--annotation"

    bands = no_rows(BAND_COLUMNS)
    if band_source is not None:
        bands = _checked(read_bands(band_source, audit), "bands", markers, build, audit)
        bands = _with_arms(_in_order(bands, markers, "band"))
        _check_bands(bands, markers)
    elif build in SHIPPED_BUILDS:
        bands = _with_arms(_on_cohort(shipped(build, "bands"), markers, build))
        if options.annotation is not None:
            audit.understood["bands"] = f"{len(bands):,} {origin}"
    return Reference(
        _in_order(genes, markers, "gene")[list(GENE_COLUMNS)].astype(GENE_COLUMNS),
        _in_order(bands, markers, "band")[list(BAND_COLUMNS)].astype(BAND_COLUMNS),
        build,
    )


def chromosome_numbers(chrom: pd.Series, markers: Markers) -> Ints:
    numbers: Ints = pd.Index(markers.chromosomes).get_indexer(chrom)
    return numbers


def named_as(ours: tuple[str, ...], ranges: pd.DataFrame) -> pd.DataFrame:
    """Ranges from elsewhere, with a cohort's names for the chromosomes."""
    known = {bare_name(name): name for name in ours}
    numbered = builds.numbered_sex_chromosomes(builds.HUMAN[0])
    known = {number: known[name] for number, name in numbered.items() if name in known} | known
    prefix = "chr" * has_prefix(ours[0])
    names = [known.get(name, prefix + name) for name in map(bare_name, ranges["chrom"])]
    return ranges.assign(chrom=pd.Series(names, ranges.index, object))


def builds_of(markers: Markers, understood: Mapping[str, str]) -> list[str]:
    """The cohort's build, or else those that its markers fit."""
    if "genome" in understood:
        return [understood["genome"]]
    return list(builds.builds_that_hold(reach_of(markers)))


def shared_build(possible: Mapping[str, Sequence[str]]) -> str | None:
    """The one build that two named things can both be on, if any. Different ones are refused."""
    (one, ours), (other, theirs) = possible.items()
    common = [build for build in ours if build in theirs]
    if ours and theirs and not common:
        raise InputError(
            f"The genome builds differ: {one} is on {' or '.join(ours)}, and {other} on "
            f"{' or '.join(theirs)}. Lift one of them over to the other's build."
        )
    return common[0] if len(common) == 1 else None


def _on_cohort(table: pd.DataFrame, markers: Markers, build: str | None) -> pd.DataFrame:
    """The rows on the cohort's chromosomes, under the cohort's names for them."""
    reach = reach_of(markers)
    is_human = "22" in reach and "23" not in reach
    likely = (build,) if build else builds.HUMAN * is_human
    codes, labels = pd.factorize(table["chrom"])
    numbers = Chromosomes(tuple(reach), "", tuple(reach.values()), likely).numbers(labels)[codes]
    return table.assign(chrom=np.array(markers.chromosomes, object)[numbers])[numbers >= 0]


def _in_order(table: pd.DataFrame, markers: Markers, name: str) -> pd.DataFrame:
    numbered = table.assign(number=chromosome_numbers(table["chrom"], markers))
    return numbered.sort_values(["number", "start", "end", name], ignore_index=True)


def reach_of(markers: Markers) -> dict[str, int]:
    """The last marker of each chromosome, by its name without "chr"."""
    return dict(zip(map(bare_name, markers.chromosomes), markers.ends.tolist(), strict=True))


def _checked(
    table: pd.DataFrame, things: str, markers: Markers, build: str | None, audit: Audit
) -> pd.DataFrame:
    placed = _on_cohort(table, markers, build)
    option = "--annotation" if things == "genes" else "--bands"
    if placed.empty:
        raise InputError(
            f"The {things} lie on none of the cohort's chromosomes. They have "
            f"{first_few(table['chrom'].unique())}; the cohort has "
            f"{first_few(markers.chromosomes)}. Use the same names in {option}."
        )
    what = f"{things} left out that are on none of the cohort's chromosomes"
    elsewhere = table["chrom"].drop(placed.index)
    audit.count(f"{things}_elsewhere", len(elsewhere), what, elsewhere.unique())
    ends = {bare_name(name): end for name, end in placed.groupby("chrom")["end"].max().items()}
    _check_build(ends, reach_of(markers), build, things, option)
    return placed


def _check_build(
    ends: Mapping[str, int], reach: Mapping[str, int], build: str | None, things: str, option: str
) -> None:
    theirs = builds.builds_that_hold(ends)
    fix = f"Give {option} of the cohort's build."
    if build is not None and build not in theirs:
        sizes = {name: builds.size_of(name, build) for name in ends}
        past = [
            f"{name} reaches {ends[name]:,} of {size:,}"
            for name, size in sizes.items()
            if not builds.lies_within(ends[name], size)
        ]
        fit = f"They fit {', '.join(theirs)}. " if 0 < len(theirs) <= 3 else ""
        rule = f"The {things} must lie within the chromosomes of {build}"
        raise InputError(broken_rule(rule, past, fit + fix, "chromosome"))
    ours = builds.builds_that_hold(reach)
    if len(ends) >= _WHOLE_GENOME and ours and theirs and not set(ours) & set(theirs):
        raise InputError(
            f"The positions of the {things} fit {', '.join(theirs)}, and those of the cohort fit "
            f"{', '.join(ours)}. {fix}"
        )


def _with_arms(bands: pd.DataFrame) -> pd.DataFrame:
    """Name bands like 1p36.33, whether or not their table repeats the chromosome."""
    names, arms = [], []
    for chrom, band in zip(bands["chrom"].map(bare_name), bands["band"], strict=True):
        own = band.removeprefix("chr")
        own = own[len(chrom) :] if own.upper().startswith(chrom.upper()) else band
        if own[:1] in ("P", "Q"):
            own = own[0].lower() + own[1:]
        names.append(chrom + own)
        arms.append(chrom + own[:1] * own.startswith(("p", "q")))
    return bands.assign(band=names, arm=arms)


def _check_bands(bands: pd.DataFrame, markers: Markers) -> None:
    """Bands tile their chromosomes, so they neither overlap nor stop short of the markers."""
    overlapping = bands["start"] < bands.groupby("chrom")["end"].shift()
    if overlapping.any():
        names = bands.loc[overlapping, "band"]
        raise InputError(broken_rule("Bands must not overlap", names, "Check --bands.", "band"))
    ends = bands.groupby("chrom")["end"].max()
    past = {
        name: np.count_nonzero(markers.positions[start:stop] > ends.get(name, np.inf))
        for name, (start, stop) in zip(markers.chromosomes, markers.by_chromosome, strict=True)
    }
    if sum(past.values()) > _STRAY_MARKERS * len(markers):
        short = [f"{name} ends at {ends[name]:,}" for name, n in past.items() if n]
        rule = "The bands must reach as far as the cohort's markers"
        fix = "Give --bands of the cohort's build."
        raise InputError(broken_rule(rule, short, fix, "chromosome"))
