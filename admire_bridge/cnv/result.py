"""The result of a copy-number analysis."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from admire_bridge.audit import Audit
from admire_bridge.cnv.cohort import Cohort
from admire_bridge.cnv.cohort_tables import cohort_from_tables
from admire_bridge.interop.ranges import to_ranges
from admire_bridge.io.folder import save_folder

STRONGEST_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class CnvResult:
    """Recurrent events, with the record of the run that found them."""

    record: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    flavour: str = "pyranges"

    @classmethod
    def from_saved(cls, record: dict[str, Any], tables: dict[str, pd.DataFrame]) -> "CnvResult":
        return cls(record, tables)

    @property
    def events(self) -> Any:
        """The events as a PyRanges (0-based, half-open), of the flavour that was passed in."""
        return to_ranges(self.to_frame(), self.flavour)

    @property
    def peaks(self) -> Any:
        """The confidence interval for each focal event's target, as a PyRanges like `events`."""
        return to_ranges(self.tables["peaks.tsv"], self.flavour)

    @cached_property
    def cohort(self) -> Cohort:
        """The markers and the centred profiles that were analysed."""
        return cohort_from_tables(self.tables, self.record["cohort"]["segmented"])

    @property
    def samples(self) -> pd.DataFrame:
        """The samples that were analysed, and the patient that each counted for."""
        return self.tables["samples.tsv"].copy()

    def to_frame(self) -> pd.DataFrame:
        """The events as in events.tsv: 1-based and closed, in genome order."""
        return self.tables["events.tsv"].copy()

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the result folder, which `load` reads back."""
        return save_folder(folder, "cnv", self.record, self.tables, {"events.bed": self._write_bed})

    def summary(self) -> str:
        cohort = self.record["cohort"]
        lines = [
            f"{cohort['samples']:,} samples of {cohort['patients']:,} patients, "
            f"{cohort['markers']:,} markers"
        ]
        audit = Audit([], self.record["understood"], self.record["changes"])
        lines += [f"  {line}" for line in audit.lines()]
        lines.append(self._headline())
        events = self.tables["events.tsv"]
        for event in events.nsmallest(STRONGEST_SHOWN, "e_value").itertuples():
            lines.append(
                f"  {event.event:<9} {event.chrom}:{event.start}-{event.end}  {event.extent}, "
                f"q = {event.q_value:.1g}, {event.n_samples} samples"
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<CnvResult: {self._headline()}>"

    def _headline(self) -> str:
        options, events = self.record["options"], self.tables["events.tsv"]
        control = f"FWER {options['fwer']:g}" if options["fwer"] else f"FDR {options['fdr']:g}"
        setting = f"at {control}, {options['method']} method"
        if events.empty:
            return f"No recurrent event {setting}"
        gains, focal = (events["direction"] == "gain").sum(), (events["extent"] == "focal").sum()
        return (
            f"{len(events)} recurrent event{'s' * (len(events) > 1)} {setting}: {gains} gained, "
            f"{len(events) - gains} lost; {focal} focal, {len(events) - focal} broad"
        )

    def _write_bed(self, path: Path) -> None:
        events = self.tables["events.tsv"]
        # BED's score runs from 0 to 1000; ours is the q-value on the Phred scale.
        score = np.clip(-10 * np.log10(events["q_value"]), 0, 1000).round().astype(int)
        bed = events.assign(start=events["start"] - 1, score=score, strand=".")
        bed = bed[["chrom", "start", "end", "event", "score", "strand"]]
        bed.to_csv(path, sep="\t", header=False, index=False, lineterminator="\n")
