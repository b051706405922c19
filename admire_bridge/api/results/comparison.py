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
from admire_bridge.gistic.comparison import CHROMOSOMES, COMPARISON, TRACKS
from admire_bridge.gistic.matching import GISTIC_ONLY
from admire_bridge.interop.ranges import FLAVOURS, PyRanges, to_ranges
from admire_bridge.report import plot_file
from admire_bridge.runtime.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MISSES_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class GisticComparison(Findings, Drawn):
    """Which events and which of GISTIC's peaks match."""

    flavour: str = FLAVOURS[0]

    @property
    def ranges(self) -> PyRanges:
        """The rows of `to_frame` as a PyRanges."""
        return to_ranges(self.tables[COMPARISON], self.flavour)

    def to_frame(self) -> pd.DataFrame:
        """comparison.tsv, in genome order. A row spans its event, or else GISTIC's wide peak."""
        return self.tables[COMPARISON].copy()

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
        return draw_tracks(self.tables[TRACKS], chromosomes, self.tables[COMPARISON])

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
        n, options = self.record["counts"], self.record["options"]
        table = self.tables[COMPARISON]
        limit = f"{options['max_width'] / 1e6:g} Mb"
        lines = [
            self._headline(),
            f"GISTIC: {n['peaks']} peaks in {n['gistic_samples']:,} samples",
            f"  {n['shared_peaks']} shared, {n['shared_narrow_peaks']} of them at the narrow peak",
            f"  {n['peaks'] - n['shared_peaks']} GISTIC only, {n['peaks_in_broad_events']} of them "
            f"overlapping an event of over {limit}",
        ]
        missed = table[table["status"] == GISTIC_ONLY]
        lines += [
            f"    {row.gistic_peak:<7} {row.band}, residual q = {row.gistic_residual_q_value:.1g}"
            for row in missed.nsmallest(_MISSES_SHOWN, "gistic_residual_q_value").itertuples()
        ]
        lines += [
            f"ADMIRE: {n['events']} events in {n['samples']:,} samples",
            f"  {n['shared_events']} shared",
            f"  {n['ours_only_events']} ours only",
            f"  {n['broad_events']} of over {limit}, not matched",
        ]
        return "\n".join(lines + self._audit_lines())

    def __repr__(self) -> str:
        return f"<GisticComparison: {self._headline()}>"

    def _headline(self) -> str:
        n, options = self.record["counts"], self.record["options"]
        return (
            f"{n['shared_peaks']} of GISTIC's {n['peaks']} {options['match']} peaks overlap an "
            f"event of at most {options['max_width'] / 1e6:g} Mb in the same direction"
        )
