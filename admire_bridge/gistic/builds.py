"""Which genome build a GISTIC run is on. Its files do not say, but their coordinates do."""

import warnings
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from admire_bridge.genome import builds
from admire_bridge.genome.names import bare_name
from admire_bridge.runtime.errors import AdmireWarning, InputError, first_few

# Band tables of one build differ a little between releases; those of two builds differ more.
_MISPLACED_SHARE = 0.1
_FIX = "Run both tools on the same segments, and GISTIC with the refgene file of their build."


def possible_builds(ranges: Iterable[pd.DataFrame], named: str | None) -> tuple[list[str], str]:
    """The builds that GISTIC's ranges can lie on, and how we know."""
    ends = pd.concat([table[["chrom", "end"]] for table in ranges])
    reach = ends.groupby("chrom")["end"].max().to_dict()
    found, reason = builds.builds_that_hold(reach), "by how far its chromosomes reach"
    # A peak at the last marker is extended to the end of the chromosome, which names the build.
    for build in builds.HUMAN + builds.MOUSE:
        if full := [name for name, end in reach.items() if end == builds.size_of(name, build) > 0]:
            same = [b for b in found if builds.size_of(full[0], b) == reach[full[0]]]
            found, reason = same or [build], f"by the length of chromosome {full[0]}"
            break
    if named is None:
        return found, reason
    build = builds.build_named(named)
    if found and build not in found:
        raise InputError(
            f"GISTIC's output is on {_either(found)} ({reason}), not on {build}. Correct --genome."
        )
    return [build], "as given"


def common_builds(
    theirs: Sequence[str], reason: str, our_build: str | None, our_reach: Mapping[str, int]
) -> list[str]:
    """The builds that both analyses can be on; an error if the two contradict each other."""
    holding = builds.builds_that_hold(our_reach)
    ours = [our_build] if our_build else holding
    common = [build for build in ours if build in theirs]
    if ours and theirs and not common:
        raise InputError(
            f"The genome builds differ: the result is on {_either(ours)}, and GISTIC's output on "
            f"{_either(theirs)} ({reason}). {_FIX}"
        )
    if holding and not theirs:
        raise InputError(
            f"The genome builds differ: the result is on {_either(ours)}, and GISTIC's output runs "
            f"past the ends of its chromosomes. {_FIX} If they are the same, name it with --genome."
        )
    if theirs and not ours:
        warnings.warn(
            f"GISTIC's output fits {_either(theirs)}, and the result fits no build that we know. "
            "Check that both were run on the same genome.",
            AdmireWarning,
            stacklevel=3,
        )
    return common


def check_bands(peaks: pd.DataFrame, bands: pd.DataFrame) -> None:
    """Refuse peaks that do not lie in the bands that GISTIC names for them."""
    placed = peaks.merge(bands, on="band", suffixes=("", "_of_band"))
    misplaced = placed[
        (placed["end"] < placed["start_of_band"]) | (placed["start"] > placed["end_of_band"])
    ]
    if misplaced.empty:
        return
    shown = [
        f"{row.peak} at {bare_name(row.chrom)}:{row.start} is not in {row.band}"
        for row in misplaced.itertuples()
    ]
    finding = (
        f"{len(misplaced)} of {len(placed)} GISTIC peaks lie outside their cytoband as the result "
        f"has it ({first_few(shown)})."
    )
    if len(misplaced) > _MISPLACED_SHARE * len(placed):
        raise InputError(f"The genome builds differ: {finding} {_FIX}")
    warnings.warn(f"{finding} Check that the builds are the same.", AdmireWarning, stacklevel=3)


def _either(names: Sequence[str]) -> str:
    return " or ".join(names)
