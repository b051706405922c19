"""Find the files in GISTIC2's output folder, and join their tables."""

import os
import re
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from admire_bridge.genome.builds import numbered_sex_chromosomes
from admire_bridge.gistic import parsing
from admire_bridge.gistic.builds import possible_builds
from admire_bridge.gistic.findings import (
    ARMS,
    CALLS,
    COPY_CHANGES,
    NARROW_PEAKS,
    PEAK_GENES,
    PEAKS,
    REGIONS,
    SCORES,
    GisticResult,
)
from admire_bridge.gistic.options import GisticOptions
from admire_bridge.gistic.vocabulary import ARMS_FILE, SCORES_FILE, SIDES
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.runtime.options import takes
from admire_bridge.tables.reader import is_path

# GenePattern and GISTIC's -fname put the name of the run in front.
_LESIONS_FILE = re.compile(r"(?i)(?P<run>(?!\.).*?)all_lesions(?P<conf>\.conf_(?P<percent>\d+))?\b")


@takes(GisticOptions)
def read_gistic(folder: str | os.PathLike[str], **options: object) -> GisticResult:
    """Read GISTIC2's output folder. Of a folder with several runs, name one all_lesions file.

    Only all_lesions is needed. The gene lists, scores and arm-level test are read if present.
    """
    settings = GisticOptions.given(options)
    audit = Audit()
    path, name = _lesions_file(folder)
    lesions = parsing.read_lesions(path, audit)
    genes: dict[str, list[str]] = {}
    for direction, side in SIDES.items():
        peaks = lesions.wide[lesions.wide["direction"] == direction]
        if file := _beside(path, f"{name['run']}{side.short}_genes{name['conf'] or ''}.txt"):
            genes |= parsing.read_genes(file, peaks, audit)
        else:
            audit.count("no_genes", len(peaks), "GISTIC peaks without a gene file", peaks["peak"])
    peak_genes = pd.DataFrame(
        [(peak, g.strip("[]"), g[0] != "[") for peak, listed in genes.items() for g in listed],
        columns=["peak", "gene", "in_peak"],
    ).astype({"in_peak": bool})
    inside = [[g for g in genes.get(peak, []) if g[0] != "["] for peak in lesions.wide["peak"]]
    wide = lesions.wide.assign(
        n_genes=pd.Series(map(len, inside), dtype="int64"),
        genes=pd.Series([",".join(own) or None for own in inside], dtype=object),
    )
    ranges = {PEAKS: wide, NARROW_PEAKS: lesions.narrow, REGIONS: lesions.regions}
    if file := _beside(path, name["run"] + SCORES_FILE):
        ranges[SCORES] = parsing.read_scores(file, audit)

    builds, reason = possible_builds(ranges.values(), settings.genome)
    if len(builds) == 1:
        audit.understood["genome"] = builds[0]
    numbered = numbered_sex_chromosomes(builds[0]) if builds else {}
    tables = {
        file: table.assign(chrom=[f"chr{numbered.get(c, c)}" for c in table["chrom"].tolist()])
        for file, table in ranges.items()
    }
    tables |= {PEAK_GENES: peak_genes, CALLS: lesions.calls, COPY_CHANGES: lesions.copy_changes}
    file = _beside(path, name["run"] + ARMS_FILE)
    if file and (arms := parsing.read_arms(file, audit)) is not None:
        tables[ARMS] = arms
    record = {
        "options": settings.record(),
        "confidence": name["percent"] and int(name["percent"]) / 100,
        "genome": audit.understood.get("genome"),
        "builds": builds,
        "builds_reason": reason,
        **asdict(audit),
    }
    return GisticResult(record, tables)


def _lesions_file(source: str | os.PathLike[str]) -> tuple[Path, re.Match[str]]:
    if not is_path(source):
        raise InputError(f"GISTIC's output must be a folder, not {type(source).__name__}.")
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"There is no folder {path}.")
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    found = [(file, name) for file in files if (name := _LESIONS_FILE.match(file.name))]
    if not found:
        inner = [file.parent for file in path.glob("*/*all_lesions*")]
        fix = f"Did you mean {inner[0]}?" if inner else "Name GISTIC's output folder."
        raise InputError(f"{path} holds no all_lesions.conf_NN.txt. {fix}")
    if len(found) > 1:
        raise InputError(
            f"{path} holds {len(found)} GISTIC runs ({first_few([f.name for f, _ in found])}). "
            "Name one all_lesions file in place of the folder."
        )
    return found[0]


def _beside(lesions: Path, name: str) -> Path | None:
    """The file of that name in the same folder, in any letter case, perhaps gzipped."""
    wanted = (name.lower(), f"{name.lower()}.gz")
    return next((f for f in sorted(lesions.parent.iterdir()) if f.name.lower() in wanted), None)
