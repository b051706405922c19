"""The result of `twilight`, `sep` or `filter_permutations`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from admire_bridge.api.results.drawn import Drawn
from admire_bridge.expression.findings import TwilightFindings
from admire_bridge.folders.format import Writer
from admire_bridge.folders.replacing import save_folder
from admire_bridge.runtime.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class TwilightResult(TwilightFindings, Drawn):
    def plot(self, name: str) -> "Figure":
        """One of `plots`, as a matplotlib Figure."""
        from admire_bridge.report.expression import draw

        if name not in self.plots:
            raise InputError(f"This result has the plots {', '.join(self.plots)}, not {name!r}.")
        return draw(self, name)

    def save(
        self, folder: str | os.PathLike[str], *, report: bool = False, plot_format: str = "pdf"
    ) -> Path:
        """Write the tables and run.json; with `report` also report.html and the plots."""
        files: dict[str, Writer] = {}
        if report:
            from admire_bridge.report.page import report_files
            from admire_bridge.report.page_genes import twilight_report

            files = report_files(twilight_report(self), self.record, plot_format)
        return save_folder(folder, "twilight", self.record, self.tables, files)

    def summary(self) -> str:
        lines = []
        if test := self.record.get("test"):
            compared = f"{test['variable']} in {test['samples']:,} samples"
            if self.baseline is not None:
                compared = (
                    f"{self.case} ({test['case_samples']:,} samples) against the baseline "
                    f"{self.baseline} ({test['baseline_samples']:,})"
                )
            lines += [
                f"{test['score']} scores of {test['genes']:,} genes: {compared}",
                f"{test['permutations']:,} permutations ({test['scheme']}); median distance of "
                f"their p-values from uniform: {test['median_ks']:.3f}",
            ]
        if self.pi0 is not None:
            interval = " ({:.3f} to {:.3f})".format(*self.pi0_interval) if self.pi0_interval else ""
            found = [f"{(self.genes['q_value'] <= q).sum():,} at {q}" for q in (0.01, 0.05, 0.1)]
            lines += [f"pi0: {self.pi0:.3f}{interval}", f"genes by q-value: {', '.join(found)}"]
        return "\n".join(lines + self._audit_lines())

    def __repr__(self) -> str:
        return f"TwilightResult\n{self.summary()}"
