"""The result of `validate`."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from admire_bridge.cnv.annotate.matrices import BySample
from admire_bridge.cnv.annotate.states import States
from admire_bridge.cnv.cohort_tables import SAMPLES
from admire_bridge.cnv.findings import TARGET_STATES
from admire_bridge.cnv.validate.study import VALIDATION
from admire_bridge.folders.findings import Findings
from admire_bridge.folders.replacing import save_folder
from admire_bridge.interop.ranges import FLAVOURS, PyRanges, to_ranges
from admire_bridge.runtime.errors import counted

ANALYSIS = "validation"
CALLS = "target_calls.tsv"
FILES = (VALIDATION, SAMPLES, CALLS)
TARGETS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class ValidationResult(Findings):
    """Whether each target holds in the new cohort, and which of its samples carry it."""

    flavour: str = FLAVOURS[0]

    @property
    def targets(self) -> PyRanges:
        """The rows of `to_frame` as a PyRanges (0-based, half-open)."""
        return to_ranges(self.tables[VALIDATION], self.flavour)

    def to_frame(self) -> pd.DataFrame:
        """validation.tsv, in the order of the targets: 1-based and closed."""
        return self.tables[VALIDATION].copy()

    @property
    def target_calls(self) -> pd.DataFrame:
        """Targets x samples: 1 for a carrier, 2 for one at high level, otherwise 0, or NaN."""
        samples = self.tables[SAMPLES]["sample"].tolist()
        calls = States.from_table(self.tables[TARGET_STATES], len(samples)).calls
        return pd.DataFrame(calls, pd.Index(self.tables[VALIDATION]["target"]), samples)

    @property
    def samples(self) -> pd.DataFrame:
        """The new samples, with their patients and the sheet's columns."""
        return self.tables[SAMPLES].copy()

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the tables and run.json, which `load` reads back."""
        calls = {CALLS: BySample.of(self.target_calls).write}
        return save_folder(folder, ANALYSIS, self.record, self.tables, calls)

    def summary(self) -> str:
        cohort = self.record["cohort"]
        lines = [f"{cohort['samples']:,} samples of {cohort['patients']:,} patients"]
        lines += [*(f"  {line}" for line in self._audit_lines()), self._headline()]
        for target in self.tables[VALIDATION].head(TARGETS_SHOWN).itertuples():
            outcome = (
                f"{'holds' if target.validated else 'not shown'}, q = {target.q_value:.1g}, in "
                f"{target.frequency:.0%} of patients ({target.focal_frequency:.0%} focally)"
            )
            gene = "" if pd.isna(target.gene) else f" {target.gene}"
            outcome = outcome if target.n_measured else "not measured"
            lines.append(f"  {target.target:<9} {target.direction}{gene}: {outcome}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<ValidationResult: {self._headline()}>"

    def _headline(self) -> str:
        table = self.tables[VALIDATION]
        tested = counted(int(table["p_value"].count()), "tested target")
        return (
            f"{table['validated'].sum()} of {tested} hold at FDR {self.record['options']['fdr']:g}"
        )
