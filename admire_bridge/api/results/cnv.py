"""The result of `admire`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from admire_bridge.api.results.drawn import Drawn
from admire_bridge.cnv.files import USUAL_FILES, derived_files
from admire_bridge.cnv.findings import (
    ARTEFACTS,
    EVENTS,
    GROUPS,
    PEAKS,
    TARGET_GROUPS,
    TARGETS,
    CnvFindings,
    error_rate,
)
from admire_bridge.folders.replacing import save_folder
from admire_bridge.gistic.vocabulary import GISTIC_FOLDER
from admire_bridge.interop.ranges import FLAVOURS, PyRanges, to_ranges
from admire_bridge.report import PAGE, PLOT_FOLDER
from admire_bridge.runtime.errors import counted, first_few

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ANALYSIS = "cnv"
TARGETS_SHOWN, BROAD_EVENTS_SHOWN = 10, 3
GROUP_Q_SHOWN = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class CnvResult(CnvFindings, Drawn):
    """Targets and recurrent events, with the record of the run that found them.

    In every DataFrame, chrom, start and end are 1-based and closed.
    """

    flavour: str = FLAVOURS[0]

    @classmethod
    def of(cls, findings: CnvFindings, flavour: str) -> Self:
        """It keeps what the findings have cached, such as the arms' medians."""
        result = cls(findings.record, findings.tables, flavour)
        vars(result).update(vars(findings), flavour=flavour)
        return result

    @property
    def targets(self) -> PyRanges:
        """The independent focal loci and their genes, as a PyRanges like `events`."""
        return to_ranges(self.tables[TARGETS], self.flavour)

    @property
    def artefacts(self) -> PyRanges:
        """What was set aside before the test, and why, as a PyRanges like `events`."""
        return to_ranges(self.tables[ARTEFACTS], self.flavour)

    @property
    def events(self) -> PyRanges:
        """The events as a PyRanges (0-based, half-open), of the flavour that was passed in."""
        return to_ranges(self.to_frame(), self.flavour)

    @property
    def peaks(self) -> PyRanges:
        """The confidence interval for each focal event's target, as a PyRanges like `events`."""
        return to_ranges(self.tables[PEAKS], self.flavour)

    def plot(self, name: str, **details: str | None) -> "Figure":
        """One of `plots`, as a matplotlib Figure."""
        from admire_bridge.report.charts.figure import figure_of
        from admire_bridge.report.cnv.plots import cnv_chart

        return figure_of(cnv_chart(self, name, **details))

    def save(
        self,
        folder: str | os.PathLike[str],
        *,
        report: bool = False,
        gistic: bool = False,
        plot_format: str = "pdf",
    ) -> Path:
        """Write the result folder, which `load` reads back.

        `report` adds report.html and the plots, and `gistic` adds GISTIC2's files in gistic/.
        """
        files = derived_files(self)
        if gistic:
            from admire_bridge.gistic.export import gistic_files

            files |= gistic_files(self)
        if report:
            from admire_bridge.report.cnv.page import cnv_report
            from admire_bridge.report.page.writing import report_files

            files |= report_files(cnv_report(self), self.record, plot_format)
        return save_folder(folder, ANALYSIS, self.record, self.tables, files)

    def summary(self) -> str:
        cohort = self.record["cohort"]
        lines = [
            f"{cohort['samples']:,} samples of {cohort['patients']:,} patients, "
            f"{cohort['markers']:,} markers"
        ]
        lines += [f"  {line}" for line in self._audit_lines()]
        lines += [self._headline(), *self._target_lines(), *self._event_lines()]
        lines += self._group_lines()
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<CnvResult: {self._headline()}>"

    def _headline(self) -> str:
        targets, method = self.tables[TARGETS], self.record["options"]["method"]
        setting = f"at {error_rate(self.record)}, {method} method"
        if targets.empty:
            return f"No target {setting}"
        return f"{counted(len(targets), 'target')} {setting}: {_directions(targets)}"

    def _target_lines(self) -> list[str]:
        lines = []
        for target in self.tables[TARGETS].head(TARGETS_SHOWN).itertuples():
            genes = "" if pd.isna(target.genes) else first_few(target.genes.split(","))
            lines.append(
                f"  {target.target:<9} {target.direction} {_place(target)}: "
                f"q = {target.q_value:.1g}, in {target.frequency:.0%} of patients "
                f"({target.focal_frequency:.0%} focally)  {genes}".rstrip()
                + _flag(target.flag)
            )
        return lines

    def _event_lines(self) -> list[str]:
        """The broad events are what the targets do not tell."""
        events = self.tables[EVENTS]
        if events.empty:
            return [f"No recurrent event at {error_rate(self.record)}"]
        broad = events[events["extent"] == "broad"]
        headline = (
            f"{counted(len(events), 'recurrent event')}, nested: {_directions(events)}; "
            f"{len(events) - len(broad)} focal, {len(broad)} broad"
        )
        return [headline] + [
            f"  {event.event:<9} broad {_place(event)}: q = {event.q_value:.1g}{_flag(event.flag)}"
            for event in broad.nsmallest(BROAD_EVENTS_SHOWN, "e_value").itertuples()
        ]

    def _group_lines(self) -> list[str]:
        lines = []
        for name, thing in ((TARGET_GROUPS, "target"), (GROUPS, "event")):
            if name in self.tables:
                table = self.tables[name].sort_values("p_value", kind="stable")
                differing = table.loc[table["q_value"] <= GROUP_Q_SHOWN, thing].unique()
                lines.append(
                    f"{len(differing)} of the {thing}s differ by {self.record['options']['group']} "
                    f"at q <= {GROUP_Q_SHOWN}" + f" ({first_few(differing)})" * bool(len(differing))
                )
        return lines


def _directions(ranges: pd.DataFrame) -> str:
    gains = (ranges["direction"] == "gain").sum()
    return f"{gains} gained, {len(ranges) - gains} lost"


def _place(row: Any) -> str:
    return f"{row.chrom}:{row.start}-{row.end}" if pd.isna(row.band) else str(row.band)


def _flag(flag: object) -> str:
    return "" if pd.isna(flag) else f" [{flag}]"


def expected_files(earlier: Iterable[str], *, report: bool, gistic: bool) -> list[str]:
    """What saving will write, as far as is known before the analysis.

    That is the files of every result, and those of the earlier one that will come again.
    """
    unwanted = (PAGE, f"{PLOT_FOLDER}/") * (not report) + (f"{GISTIC_FOLDER}/",) * (not gistic)
    names = dict.fromkeys([*USUAL_FILES, PAGE, *earlier])
    return [name for name in names if not name.startswith(unwanted)]
