"""The targets to be tested: those of a result, or regions with directions."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from admire_bridge.cnv.annotate.gene_files import column_text, read_ranges
from admire_bridge.cnv.annotate.genes import text_column
from admire_bridge.cnv.findings import BANDS, TARGETS, CnvFindings
from admire_bridge.genome import builds
from admire_bridge.genome.names import bare_name
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule
from admire_bridge.tables.reader import Table

MOST_REGIONS = 20_000
_NAMES = ("target", "name", "event", "peak", "id", "gene")
_DIRECTIONS = ("direction", "type", "call", "alteration")
# Alone or as a part of a name, such as gain_1, MYC_amp or GISTIC's Any-AP1.
_WORDS = {
    "gain": r"gain(s|ed)?|amp(s|lified|lifications?)?|dup(lications?)?|(?<=any-)ap",
    "loss": r"loss(es)?|lost|del(s|eted|etions?)?|(?<=any-)dp",
}


class Candidates(NamedTuple):
    # target, chrom, start, end, direction and gene; from a result also summit and its figures.
    table: pd.DataFrame
    builds: Sequence[str]
    bands: pd.DataFrame | None = None
    # Those in which the targets were found.
    samples: Sequence[str] = ()
    are_of_loh: bool = False


def of_result(result: CnvFindings, genome: str | None) -> Candidates:
    if genome is not None:
        raise InputError("--target-genome is for a BED file. A result records its own build.")
    bands = result.bands if len(result.tables[BANDS]) else None
    are_of_loh = result.record["options"].get("signal") == "loh"
    return Candidates(
        result.tables[TARGETS], result.builds, bands, result.cohort.samples, are_of_loh
    )


def of_regions(source: object, genome: str | None, audit: Audit) -> Candidates:
    table, regions = read_ranges(source, audit, "targets", (*_NAMES, *_DIRECTIONS))
    if len(regions) > MOST_REGIONS:
        raise InputError(
            f"Up to {MOST_REGIONS:,} regions can be validated, and {table.name} has "
            f"{len(regions):,}. Give the targets first, and then the segments."
        )
    names = column_text(table, _NAMES, 3)
    places = (
        regions["chrom"] + ":" + regions["start"].astype(str) + "-" + regions["end"].astype(str)
    )
    directions = _directions(table)
    # Each row needs a name of its own.
    is_unnamed = names.isin(("", ".")) | names.duplicated(keep=False)
    names = names.mask(is_unnamed, (names.replace(".", "") + " " + places).str.strip())
    regions = regions.assign(target=names, direction=directions)
    repeats = regions.duplicated()
    audit.count("repeated_targets", repeats.sum(), "repeated regions skipped", names[repeats])
    regions = regions.assign(gene=text_column(column_text(table, ("gene",)).tolist()))[~repeats]
    is_shared = regions["target"].duplicated(keep=False)
    regions.loc[is_shared, "target"] += " " + regions.loc[is_shared, "direction"]
    return Candidates(regions.reset_index(drop=True), _builds(regions, genome))


def _directions(table: Table) -> list[str]:
    """From the column of that name, or else the first in which every row names one."""
    named = table.find(*_DIRECTIONS) if table.header else None
    columns = [] if named is None else [named]
    if table.header is None or table.find(_DIRECTIONS[0]) is None:
        columns += range(table.width)
    read = {column: [_direction(cell) for cell in table.text(column)] for column in columns}
    best = min(columns, key=lambda column: read[column].count(""))
    rule = "each region must say gain or loss (or amp or del), in a column or in its name"
    unread = pd.Series(read[best]).eq("").to_numpy()
    table.refuse(unread, rule, "Add a column of directions. BED's strand is not one.", best)
    return read[best]


def _direction(cell: str) -> str:
    found = [
        d for d, words in _WORDS.items() if re.search(rf"(?i)(?<![a-z])({words})(?![a-z])", cell)
    ]
    return found[0] if len(found) == 1 else ""


def _builds(regions: pd.DataFrame, genome: str | None) -> list[str]:
    reach = regions.groupby(regions["chrom"].map(bare_name))["end"].max().to_dict()
    holding = builds.builds_that_hold(reach)
    if genome is None:
        return holding
    build = builds.build_named(genome)
    if past := [
        n for n, end in reach.items() if not builds.lies_within(end, builds.size_of(n, build))
    ]:
        rule = f"The targets must lie within the chromosomes of {build}"
        raise InputError(broken_rule(rule, past, "Correct --target-genome.", "chromosome"))
    return [build]
