"""The result of `twilight`, `sep` or `filter_permutations`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from admire_bridge.api.results.drawn import Drawn
from admire_bridge.expression.findings import TwilightFindings
from admire_bridge.expression.options import ENOUGH_LABELLINGS
from admire_bridge.folders.format import Writer
from admire_bridge.folders.replacing import save_folder
from admire_bridge.runtime.errors import InputError, first_few

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class TwilightResult(TwilightFindings, Drawn):
    def plot(self, name: str) -> "Figure":
        """One of `plots`, as a matplotlib Figure."""
        from admire_bridge.report.charts.figure import figure_of
        from admire_bridge.report.genes.expression import expression_chart

        if name not in self.plots:
            raise InputError(f"This result has the plots {', '.join(self.plots)}, not {name!r}.")
        return figure_of(expression_chart(self, name))

    def save(
        self, folder: str | os.PathLike[str], *, report: bool = False, plot_format: str = "pdf"
    ) -> Path:
        """Write the tables and run.json; with `report` also report.html and the plots."""
        files: dict[str, Writer] = {}
        if report:
            from admire_bridge.report.genes.expression_page import twilight_report
            from admire_bridge.report.page.writing import report_files

            files = report_files(twilight_report(self), self.record, plot_format)
        return save_folder(folder, "twilight", self.record, self.tables, files)

    def summary(self) -> str:
        lines = [*self._test_lines(), *self._hidden_lines()] if "test" in self.record else []
        if self.pi0 is not None:
            interval = " ({:.3f} to {:.3f})".format(*self.pi0_interval) if self.pi0_interval else ""
            found = [f"{(self.genes['q_value'] <= q).sum():,} at {q}" for q in (0.01, 0.05, 0.1)]
            if self.record["sep"].get("caution"):
                interval += " (not estimated: too few p-values, or none near 1)"
            lines += [f"pi0: {self.pi0:.3f}{interval}", f"genes by q-value: {', '.join(found)}"]
        return "\n".join(lines + self._audit_lines())

    def _test_lines(self) -> list[str]:
        test = self.record["test"]
        compared = f"{self.comparison} in {test['samples']:,} samples"
        if self.baseline is not None:
            compared = (
                f"{self.case} ({test['case_samples']:,} samples) against the baseline "
                f"{self.baseline} ({test['baseline_samples']:,})"
            )
        elif "groups" in test:
            sizes = zip(test["groups"], test["group_samples"], strict=True)
            compared += f": {first_few([f'{group} ({size:,})' for group, size in sizes])}"
        law = "F" if len(test.get("effects", ())) > 1 else "t"
        score = f"moderated {law}" if test["score"] == "moderated" else test["score"]
        null = (
            f"{test['permutations']:,} permutations ({test['scheme']}); median distance of their "
            f"p-values from uniform: {test['median_ks']:.3f}"
        )
        if self.null == "theory":
            null = f"p-values from the {law} distribution"
            if self.record["options"]["null"] == "auto":
                null += f", as {test['labellings']:,} labellings are too few for permutations"
        elif test.get("labellings", ENOUGH_LABELLINGS) < ENOUGH_LABELLINGS:
            null += (
                f"\nOnly {test['labellings']:,} labellings exist, so permutations have little "
                "power. With the default score and null, small studies use the t distribution."
            )
        return [f"{score} scores of {test['genes']:,} genes: {compared}", null]

    def _hidden_lines(self) -> list[str]:
        if not (hidden := self.record.get("hidden")):
            return []
        if hidden["adjusted"]:
            count, share = len(hidden["shares"]), sum(hidden["shares"])
            adjusted = f"{count}, which hold {share:.0%} of the variance"
            return [f"hidden factors adjusted for: {adjusted if count else 'none stood out'}"]
        tied = [
            f"factor {number} (correlation {correlation:.2f})"
            for number, correlation in enumerate(hidden["correlations"], 1)
            if hidden["tied"][number - 1]
        ]
        advice = "If that is a batch and not biology, adjust for it with --hidden (hidden=True)."
        return [f"hidden and tied to the labels: {first_few(tied)}. {advice}"] if tied else []

    def __repr__(self) -> str:
        return f"TwilightResult\n{self.summary()}"
