"""Bioconductor's Seqinfo: the name, length, circularity and genome of each sequence."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from admire_bridge.genome import builds
from admire_bridge.genome.names import bare_name, in_genome_order
from admire_bridge.runtime.errors import InputError

# Plain lists by column, with None for NA, so that it goes into run.json as it is.
Seqinfo = dict[str, list[Any]]


def as_lists(seqinfo: pd.DataFrame) -> Seqinfo:
    return {
        str(name): [None if pd.isna(cell) else cell for cell in column.tolist()]
        for name, column in seqinfo.items()
    }


def known_build(genome: object) -> str | None:
    with suppress(InputError):
        return builds.build_named(str(genome))
    return None


def seqinfo_for(tables: Iterable[pd.DataFrame], record: Mapping[str, Any]) -> pd.DataFrame:
    """The input's Seqinfo if the record has it, or else that of the record's genome.

    `alias` is what the tables call a sequence, where that differs: X for a human 23.
    """
    names = [str(name) for table in tables if "chrom" in table for name in table["chrom"].unique()]
    used = {bare_name(name): name for name in names}
    if "seqinfo" in record:
        seqinfo = pd.DataFrame(record["seqinfo"])
        bare = [bare_name(name) for name in seqinfo["name"]]
        numbered = _numbered_sex_chromosomes(set(bare) - set(used))
        aliases = [used.get(numbered.get(name, name)) for name in bare]
        taken = set(seqinfo["name"])
        return seqinfo.assign(alias=[None if alias in taken else alias for alias in aliases])
    build = known_build(record.get("genome") or record.get("options", {}).get("genome"))
    bare = in_genome_order(used)
    lengths = [(build and builds.size_of(name, build)) or None for name in bare]
    return pd.DataFrame({"name": [used[name] for name in bare], "length": lengths, "genome": build})


def _numbered_sex_chromosomes(unused: set[str]) -> dict[str, str]:
    """The numbers for X and Y: a mouse's if its 20 is gone from the result, or else a human's."""
    is_mouse = "20" in unused and "22" not in unused
    numbered = builds.numbered_sex_chromosomes((builds.MOUSE if is_mouse else builds.HUMAN)[0])
    return {number: name for number, name in numbered.items() if number in unused}
