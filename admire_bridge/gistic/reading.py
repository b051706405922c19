"""A GISTIC2 output folder as a result: a record and a few tables."""

import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from admire_bridge.api.results import Result
from admire_bridge.genome.builds import numbered_sex_chromosomes
from admire_bridge.gistic import parsing
from admire_bridge.gistic.builds import possible_builds
from admire_bridge.gistic.options import GisticOptions
from admire_bridge.gistic.vocabulary import ARMS_FILE, SCORES_FILE, SIDES
from admire_bridge.interop.ranges import to_ranges
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.runtime.options import takes
from admire_bridge.tables.reader import is_path

PEAKS = "peaks.tsv"
NARROW_PEAKS = "narrow_peaks.tsv"
REGIONS = "regions.tsv"
PEAK_GENES = "peak_genes.tsv"
CALLS = "calls.tsv"
COPY_CHANGES = "copy_changes.tsv"
SCORES = "scores.tsv"
ARMS = "arms.tsv"

# GenePattern and GISTIC's -fname put the name of the run in front.
_LESIONS_FILE = re.compile(r"(?i)(?P<run>(?!\.).*?)all_lesions(?P<conf>\.conf_(?P<percent>\d+))?\b")


@dataclass(frozen=True, eq=False, repr=False)
class GisticResult(Result):
    """What GISTIC found. The tables are 1-based and closed, and the PyRanges 0-based."""

    flavour: str = "pyranges"

    @property
    def peaks(self) -> Any:
        """The wide peaks as a PyRanges, with their bands, q-values and genes."""
        return to_ranges(self.tables[PEAKS], self.flavour)

    @property
    def narrow_peaks(self) -> Any:
        """GISTIC's "Peak Limits", as a PyRanges."""
        return to_ranges(self.tables[NARROW_PEAKS], self.flavour)

    @property
    def regions(self) -> Any:
        """The significant region around each peak, as a PyRanges."""
        return to_ranges(self.tables[REGIONS], self.flavour)

    @property
    def scores(self) -> Any:
        """scores.gistic as a PyRanges."""
        return to_ranges(self._optional(SCORES, SCORES_FILE), self.flavour)

    @property
    def arms(self) -> pd.DataFrame:
        """The arm-level test: a row for each arm and direction."""
        return self._optional(ARMS, ARMS_FILE).copy()

    @property
    def peak_genes(self) -> pd.DataFrame:
        """A row for each gene of each peak. For a peak without any, the nearest: not `in_peak`."""
        return self.tables[PEAK_GENES].copy()

    @property
    def calls(self) -> pd.DataFrame:
        """Peaks x samples: 0, 1 or 2, for deletions too."""
        return self._by_sample(CALLS)

    @property
    def copy_changes(self) -> pd.DataFrame:
        """Peaks x samples: the copies gained or lost."""
        return self._by_sample(COPY_CHANGES)

    def to_frame(self) -> pd.DataFrame:
        """The wide peaks, in GISTIC's order."""
        return self.tables[PEAKS].copy()

    def summary(self) -> str:
        return "\n".join([self._headline(), *(f"  {line}" for line in self._audit_lines())])

    def __repr__(self) -> str:
        return f"<GisticResult: {self._headline()}>"

    def _headline(self) -> str:
        directions = self.tables[PEAKS]["direction"]
        return (
            f"{(directions == 'gain').sum()} amplification and {(directions == 'loss').sum()} "
            f"deletion peaks in {self.tables[CALLS].shape[1] - 1:,} samples"
        )

    def _by_sample(self, name: str) -> pd.DataFrame:
        table = self.tables[name]
        return table.iloc[:, 1:].set_axis(pd.Index(table.iloc[:, 0]))

    def _optional(self, name: str, file: str) -> pd.DataFrame:
        if name not in self.tables:
            raise AttributeError(f"GISTIC's folder had no table in {file}.")
        return self.tables[name]


@takes(GisticOptions)
def read_gistic(folder: str | os.PathLike[str], **options: Any) -> GisticResult:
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
