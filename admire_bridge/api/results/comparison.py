"""The result of `compare_gistic`."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from admire_bridge.api.results.drawn import Drawn
from admire_bridge.folders.findings import Findings
from admire_bridge.folders.format import Writer
from admire_bridge.folders.replacing import save_folder
from admire_bridge.genome.names import bare_name
from admire_bridge.gistic.comparison import CHROMOSOMES, COMPARISON, TARGET_COMPARISON, TRACKS
from admire_bridge.gistic.matching import OURS_ONLY
from admire_bridge.gistic.target_matching import OTHER_ONLY
from admire_bridge.interop.ranges import FLAVOURS, PyRanges, to_ranges
from admire_bridge.report import plot_file
from admire_bridge.runtime.errors import InputError, counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MISSES_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class GisticComparison(Findings, Drawn):
    """Which of our targets and events match GISTIC's peaks, or another result's targets."""

    flavour: str = FLAVOURS[0]

    @property
    def ranges(self) -> PyRanges:
        """The rows of `to_frame` as a PyRanges."""
        return to_ranges(self.to_frame(), self.flavour)

    def to_frame(self, table: str | None = None) -> pd.DataFrame:
        """The matches of the "events" or of the "targets", in genome order.

        By default they are those of the events; two of our results have only those of targets.
        """
        files = {"events": COMPARISON, "targets": TARGET_COMPARISON}
        held = {name: file for name, file in files.items() if file in self.tables}
        if table not in (None, *held):
            raise InputError(f"This comparison has {' and '.join(held)}, not {table!r}.")
        return self.tables[held[table or next(iter(held))]].copy()

    @property
    def plots(self) -> list[str]:
        return ["genome"]

    def plot(self, name: str = "genome") -> "Figure":
        """The two tracks along the genome, or along the chromosome with this name."""
        from admire_bridge.report.comparison import draw_tracks

        chromosomes = self.tables[CHROMOSOMES]
        if name not in self.plots:
            chromosomes = chromosomes[chromosomes["chrom"].map(bare_name) == bare_name(str(name))]
        if chromosomes.empty:
            raise InputError(
                f"A comparison plots 'genome' or one of its chromosomes, not {name!r}."
            )
        return draw_tracks(self.tables[TRACKS], chromosomes, self.to_frame())

    def save(
        self, folder: str | os.PathLike[str], *, report: bool = False, plot_format: str = "pdf"
    ) -> Path:
        """Write the tables, summary.txt and run.json; with `report` also the plot."""
        files: dict[str, Writer] = {
            "summary.txt": lambda path: path.write_text(self.summary() + "\n", encoding="utf-8")
        }
        for name in self.plots if report else ():
            files[plot_file(name, plot_format)] = partial(self.save_plot, name)
        return save_folder(folder, "comparison", self.record, self.tables, files)

    def summary(self) -> str:
        return "\n".join([*self._lines(), *self._audit_lines()])

    def __repr__(self) -> str:
        return f"<GisticComparison: {self._lines()[0]}>"

    def _lines(self) -> list[str]:
        """Format 1 has only events."""
        parts = {TARGET_COMPARISON: self._target_lines, COMPARISON: self._event_lines}
        return [line for name, lines in parts.items() if name in self.tables for line in lines()]

    def _target_lines(self) -> list[str]:
        n, table = self.record["counts"], self.tables[TARGET_COMPARISON]
        other, things = ("GISTIC", "peak") if COMPARISON in self.tables else ("the other", "target")
        lines = [
            f"{n['shared_targets']} of our {counted(n['targets'], 'target')} match "
            f"{n['others'] - n['others_only']} of {other}'s {counted(n['others'], things)}"
        ]
        for status, whose, name, side in [
            (OURS_ONLY, "ours", "target", ""),
            (OTHER_ONLY, f"{other}'s", "other", "other_"),
        ]:
            alone = table[table["status"] == status]
            lines.append(f"  {len(alone)} {whose} only")
            for row in alone.nsmallest(_MISSES_SHOWN, f"{side}q_value").to_dict("records"):
                words = [row["direction"], row["band"], row[f"{side}gene"]]
                told = " ".join(word for word in words if isinstance(word, str))
                lines.append(f"    {row[name]:<9} {told}, q = {row[f'{side}q_value']:.1g}")
        return lines

    def _event_lines(self) -> list[str]:
        n, options = self.record["counts"], self.record["options"]
        limit = f"{options['max_width'] / 1e6:g} Mb"
        return [
            f"{n['shared_peaks']} of GISTIC's {n['peaks']} {options['match']} peaks overlap an "
            f"event of at most {limit} in the same direction",
            f"GISTIC: {n['peaks']} peaks in {n['gistic_samples']:,} samples",
            f"  {n['shared_peaks']} shared, {n['shared_narrow_peaks']} of them at the narrow peak",
            f"  {n['peaks'] - n['shared_peaks']} GISTIC only, {n['peaks_in_broad_events']} of them "
            f"overlapping an event of over {limit}",
            f"ADMIRE: {n['events']} events in {n['samples']:,} samples",
            f"  {n['shared_events']} shared",
            f"  {n['ours_only_events']} ours only",
            f"  {n['broad_events']} of over {limit}, not matched",
        ]
