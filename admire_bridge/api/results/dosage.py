"""The result of `dosage_test`."""

import math
import os
import re
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from admire_bridge.api.results.drawn import Drawn
from admire_bridge.dosage.findings import EVENTS, PLOTS, DosageFindings
from admire_bridge.folders.format import Writer
from admire_bridge.folders.replacing import save_folder
from admire_bridge.report import plot_file
from admire_bridge.runtime.errors import InputError, counted, first_few

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TARGETS_SHOWN, STRONGEST_SHOWN = 10, 5


class DosageResult(DosageFindings, Drawn):
    def plot(self, name: str, **details: str | None) -> "Figure":
        """One of `plots`. "dosage" takes `gene` and "event" takes `event`; else the strongest."""
        from admire_bridge.report.charts.figure import figure_of
        from admire_bridge.report.genes.dosage import dosage_chart

        if name not in self.plots:
            raise InputError(
                f"This result has the plots {', '.join(self.plots) or 'of no gene'}, not {name!r}."
            )
        if unknown := sorted(details.keys() - {PLOTS[name]}):
            raise InputError(f"The plot {name} takes no {unknown[0]}.")
        return figure_of(dosage_chart(self, name, **details))

    def save(
        self,
        folder: str | os.PathLike[str],
        *,
        report: bool = False,
        plot_format: str = "pdf",
        plot_genes: Iterable[str] = (),
    ) -> Path:
        """Write the tables and run.json, with `report` the report, and a plot for `plot_genes`."""
        files: dict[str, Writer] = {}
        for gene in [plot_genes] if isinstance(plot_genes, str) else plot_genes:
            self.gene(gene)  # an unknown one is refused before anything is written
            stem = re.sub(r"[^\w.-]", "_", gene)
            files[plot_file(f"gene_{stem}", plot_format)] = partial(
                self.save_plot, "dosage", gene=gene
            )
        if report:
            from admire_bridge.report.genes.dosage_page import dosage_report
            from admire_bridge.report.page.writing import report_files

            files |= report_files(dosage_report(self), self.record, plot_format)
        return save_folder(folder, "dosage", self.record, self.tables, files)

    def summary(self) -> str:
        test, options = self.record["test"], self.record["options"]
        lines = [*self._target_lines(), self._headline()]
        if test["genes"]:
            pi0 = f"taken as 1, since {test['caution']}" if test["caution"] else f"{self.pi0:.3f}"
            lines.append(
                f"{test['score']} scores, {test['permutations']:,} permutations; pi0 {pi0}"
            )
        if self.targets.empty:
            strongest = self.genes.query("responsive").head(STRONGEST_SHOWN)
            lines += [f"  {g.gene:<10} {g.event:<9} {_response(g)}" for g in strongest.itertuples()]
        if not (options["adjust"] or test.get("factors")):
            lines.append("adjusted for: no covariate, so an effect of purity counts as a response")
        return "\n".join(lines + self._audit_lines())

    def _target_lines(self) -> list[str]:
        targets = self.targets.groupby("target", sort=False)
        if not len(targets):
            return []
        lines = [f"The likeliest drivers of {counted(len(targets), 'target')}"]
        for name, genes in islice(targets, TARGETS_SHOWN):
            best, *others = genes.itertuples()
            then = f"; then {first_few([gene.gene for gene in others])}" if others else ""
            lines.append(f"  {name:<9} {best.direction} {best.gene:<10} {_response(best)}{then}")
        return lines

    def __repr__(self) -> str:
        return f"<DosageResult: {self._headline()}>"

    def _headline(self) -> str:
        test, fdr = self.record["test"], self.record["options"]["fdr"]
        return (
            f"{self.genes['responsive'].sum():,} dosage-responsive genes at FDR {fdr:g}, of "
            f"{test['genes']:,} tested in {len(self.tables[EVENTS]):,} events and "
            f"{test['patients']:,} patients"
        )


def _response(gene: Any) -> str:
    if math.isnan(gene.slope):
        return "expression not tested"
    return f"slope {gene.slope:.2f}, q = {gene.q_value:.1g}" + ", no response" * (
        not gene.responsive
    )
