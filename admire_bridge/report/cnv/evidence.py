"""What speaks for and against each target, in words, from the result's own tables."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from admire_bridge.cnv.annotate.targets import FRAGILE
from admire_bridge.cnv.core.artefacts.cleaning import OVERSEGMENTED
from admire_bridge.cnv.findings import ARTEFACTS, PEAKS, CnvFindings

STRONG_Q = 0.05
FEW_PATIENTS = 5
FEW_GENES = 5
STABLE, UNSTABLE = 0.8, 0.5
# Of the carriers.
FEW_FOCAL = 0.2

FLAG_MEANINGS = {
    FRAGILE: "It is a loss inside a very large gene. Such fragile sites break often, "
    "also without selection.",
    "normals": "It recurs in the normal samples too, so it may be inherited or technical.",
}


class Point(NamedTuple):
    is_for: bool
    text: str


def evidence(result: CnvFindings) -> list[list[Point]]:
    """For each target."""
    targets, artefacts = result.to_frame("targets"), result.tables[ARTEFACTS]
    stability = result.tables[PEAKS].set_index("event")["stability"].to_dict()
    # An oversegmented sample casts no doubt on any one place.
    doubtful = artefacts[artefacts["reason"] != OVERSEGMENTED].to_dict("records")
    has_genes = targets["n_genes"].any()
    return [
        [
            *_strength(target, stability.get(target["event"])),
            *_carriers(target),
            *(_genes(target["n_genes"]) if has_genes else ()),
            *_flags(target["flag"]),
            *_overlaps(target, doubtful),
        ]
        for target in targets.to_dict("records")
    ]


def _strength(target: Mapping[str, float], stability: float | None) -> Iterator[Point]:
    if target["q_value"] <= STRONG_Q:
        yield Point(True, f"It recurs well beyond chance: its q-value is at most {STRONG_Q}.")
    else:
        yield Point(False, f"Chance is not ruled out: its q-value is above {STRONG_Q}.")
    if stability is not None and (stability >= STABLE or stability < UNSTABLE):
        text = f"Its event is found again in {stability:.1%} of resampled cohorts."
        yield Point(stability >= STABLE, text)


def _carriers(target: Mapping[str, float]) -> Iterator[Point]:
    if target["n_patients"] < FEW_PATIENTS:
        yield Point(False, f"It rests on only {target['n_patients']} patients.")
    if target["focal_frequency"] > FEW_FOCAL * target["frequency"]:
        yield Point(True, "Many of its carriers have a focal change, which singles out this place.")
    else:
        yield Point(False, "Most of its carriers have only a broad change, which hits many genes.")
    if target["high_frequency"] > FEW_FOCAL * target["frequency"]:
        yield Point(True, "In many of its carriers, the change is at high level.")


def _genes(count: int) -> Iterator[Point]:
    if count == 0:
        yield Point(False, "It holds no annotated gene.")
    elif count == 1:
        yield Point(True, "The copy numbers single out one gene.")
    elif count <= FEW_GENES:
        yield Point(True, f"The copy numbers narrow it down to {count} genes.")
    else:
        yield Point(False, f"The copy numbers cannot tell {count:,} genes apart.")


def _flags(flags: str) -> Iterator[Point]:
    for flag in [] if pd.isna(flags) else flags.split(","):
        yield Point(False, FLAG_MEANINGS.get(flag.strip(), f"It is flagged: {flag.strip()}."))


def _overlaps(
    target: Mapping[str, float], artefacts: Iterable[Mapping[str, float]]
) -> Iterator[Point]:
    for own in artefacts:
        is_alike = own["chrom"] == target["chrom"] and own["direction"] == target["direction"]
        if is_alike and own["start"] <= target["end"] and own["end"] >= target["start"]:
            changes = f"changes of {own['n_patients']:,} patients"
            yield Point(False, f"It overlaps {changes} that were set aside: {own['reason']}.")
