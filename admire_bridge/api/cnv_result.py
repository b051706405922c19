"""The result of a copy-number analysis: a record and tables, from which all else is derived."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.api.results import DrawnResult
from admire_bridge.cnv.annotate import groups
from admire_bridge.cnv.annotate.arms import arm_medians, arm_significance, arms_of
from admire_bridge.cnv.annotate.matrices import BySample, calls_by_gene, values_by_gene
from admire_bridge.cnv.cohort_tables import SAMPLES, cohort_from_tables
from admire_bridge.cnv.core.carriers import CARRIER_LOG2
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.folders.format import Writer
from admire_bridge.folders.replacing import save_folder
from admire_bridge.folders.saved_tables import write_table
from admire_bridge.genome.annotation import no_rows
from admire_bridge.interop.ranges import to_ranges
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.runtime.parallel import Mapper, thread_map

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EVENTS = "events.tsv"
PEAKS = "peaks.tsv"
EVENT_GENES = "event_genes.tsv"
GROUPS = "groups.tsv"
GENES = "annotation/genes.parquet"
BANDS = "annotation/bands.parquet"
AMPLITUDES = "cohort/event_amplitudes.parquet"

STRONGEST_SHOWN = 5
GROUP_Q_SHOWN = 0.05


def with_blanks_missing(table: pd.DataFrame) -> pd.DataFrame:
    """A copy with NaN for an ID or a stain that is not known."""
    columns = table.columns.intersection(["entrez", "ensembl", "stain"])
    return table.assign(**{name: table[name].mask(table[name] == "") for name in columns})


@dataclass(frozen=True, eq=False, repr=False)
class CnvResult(DrawnResult):
    """Recurrent events, with the record of the run that found them.

    In every DataFrame, chrom, start and end are 1-based and closed.
    """

    flavour: str = "pyranges"

    @property
    def events(self) -> Any:
        """The events as a PyRanges (0-based, half-open), of the flavour that was passed in."""
        return to_ranges(self.to_frame(), self.flavour)

    @property
    def peaks(self) -> Any:
        """The confidence interval for each focal event's target, as a PyRanges like `events`."""
        return to_ranges(self.tables[PEAKS], self.flavour)

    def to_frame(self) -> pd.DataFrame:
        """The events as in events.tsv: 1-based and closed, in genome order."""
        return self.tables[EVENTS].copy()

    @cached_property
    def cohort(self) -> Cohort:
        """The markers and the centred profiles that were analysed."""
        return cohort_from_tables(self.tables, self.record["cohort"]["segmented"])

    @property
    def samples(self) -> pd.DataFrame:
        """The samples that were analysed, and the patient that each counted for."""
        return self.tables[SAMPLES].copy()

    @property
    def genes(self) -> pd.DataFrame:
        """The genes on the cohort's chromosomes, in genome order, each name once."""
        return with_blanks_missing(self.tables[GENES])

    @property
    def bands(self) -> pd.DataFrame:
        """The bands of the cohort's chromosomes, in genome order."""
        return with_blanks_missing(self.tables[BANDS])

    @property
    def event_genes(self) -> pd.DataFrame:
        """The genes of each event and its peak, the likeliest target first."""
        return self.tables[EVENT_GENES].copy()

    @property
    def event_amplitudes(self) -> pd.DataFrame:
        """Events x samples: the mean log2 ratio against the event's background, or NaN."""
        values = self.tables[AMPLITUDES]["amplitude"].to_numpy()
        return self._by_sample(values.reshape(-1, len(self.tables[SAMPLES])), self.tables[EVENTS])

    @property
    def event_calls(self) -> pd.DataFrame:
        """Events x samples: 1 for a carrier, of a gain or a loss alike, and otherwise 0."""
        signs = np.where(self.tables[EVENTS]["direction"] == "gain", 1, -1)
        return (self.event_amplitudes.mul(signs, axis=0) > CARRIER_LOG2).astype(np.int64)

    def carriers(self, event: str) -> pd.Series:
        """Whether each sample that is measured over the event carries it: labels for `twilight`."""
        calls = self.event_calls
        if event not in calls.index:
            events = first_few(calls.index) or "none"
            raise InputError(f"This result has no event {event!r}. It has {events}.")
        measured = self.event_amplitudes.loc[event].notna()
        return calls.loc[event, measured].astype(bool).rename_axis("sample")

    @property
    def gene_values(self) -> pd.DataFrame:
        """Genes x samples: the mean centred log2 ratio, or NaN. The rows are those of `genes`."""
        return values_by_gene(self.tables[GENES], self.cohort).to_frame()

    @property
    def gene_calls(self) -> pd.DataFrame:
        """Genes x samples: -1 or 1 for a change, -2 or 2 for one beyond the sample's arms."""
        return calls_by_gene(self.tables[GENES], self.cohort, self._arm_values).to_frame()

    @property
    def arm_values(self) -> pd.DataFrame:
        """Arms x samples: the median centred log2 ratio, or NaN. The rows are those of `arms`."""
        return self._by_sample(self._arm_values, self._arm_ranges)

    @property
    def arms(self) -> pd.DataFrame:
        """Whether each arm is gained, or lost, in more patients than the other arms are."""
        return self._arms.copy()

    @property
    def groups(self) -> pd.DataFrame:
        """Each event's frequency in each group against the others; empty without `group`."""
        return self.tables[GROUPS].copy() if GROUPS in self.tables else no_rows(groups.COLUMNS)

    @property
    def plots(self) -> list[str]:
        """The names of the plots that this result can draw."""
        from admire_bridge.report.cnv import plots_of

        return plots_of(self)

    def plot(self, name: str, **details: Any) -> "Figure":
        """One of `plots`, as a matplotlib Figure."""
        from admire_bridge.report.cnv import draw

        return draw(self, name, **details)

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
        files: dict[str, Writer] = {
            "events.bed": self._write_bed,
            "arms.tsv": partial(write_table, self._arms),
        }
        matrices = {
            "event_amplitudes": BySample.of(self.event_amplitudes.round(4)),
            "event_calls": BySample.of(self.event_calls),
            "arm_values": BySample.of(self.arm_values),
        }
        if len(genes := self.tables[GENES]):
            matrices["gene_values"] = values_by_gene(genes, self.cohort)
            matrices["gene_calls"] = calls_by_gene(genes, self.cohort, self._arm_values)
        files |= {f"{name}.tsv": partial(self._write_matrix, m) for name, m in matrices.items()}
        if gistic:
            from admire_bridge.gistic.export import gistic_files

            files |= gistic_files(self)
        if report:
            from admire_bridge.report.page import report_files

            files |= report_files(self, plot_format)
        return save_folder(folder, "cnv", self.record, self.tables, files)

    def summary(self) -> str:
        cohort = self.record["cohort"]
        lines = [
            f"{cohort['samples']:,} samples of {cohort['patients']:,} patients, "
            f"{cohort['markers']:,} markers"
        ]
        lines += [f"  {line}" for line in self._audit_lines()]
        lines.append(self._headline())
        events = self.tables[EVENTS]
        for event in events.nsmallest(STRONGEST_SHOWN, "e_value").itertuples():
            line = (
                f"  {event.event:<9} {event.chrom}:{event.start}-{event.end}  {event.extent}, "
                f"q = {event.q_value:.1g}, {event.n_samples} samples"
            )
            if pd.notna(event.band):
                line += f", {event.band}"
            if event.n_genes and event.extent == "focal":
                line += f": {first_few(event.genes.split(','))}"
            lines.append(line if pd.isna(event.flag) else f"{line} [{event.flag}]")
        if GROUPS in self.tables:
            differing = self.groups.query(f"q_value <= {GROUP_Q_SHOWN}")["event"].unique()
            lines.append(
                f"{len(differing)} of them differ by {self.record['options']['group']} at "
                f"q <= {GROUP_Q_SHOWN}" + f" ({first_few(differing)})" * bool(len(differing))
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<CnvResult: {self._headline()}>"

    def _headline(self) -> str:
        options, events = self.record["options"], self.tables[EVENTS]
        setting = f"at {error_rate(self.record)}, {options['method']} method"
        if events.empty:
            return f"No recurrent event {setting}"
        gains, focal = (events["direction"] == "gain").sum(), (events["extent"] == "focal").sum()
        return (
            f"{len(events)} recurrent event{'s' * (len(events) > 1)} {setting}: {gains} gained, "
            f"{len(events) - gains} lost; {focal} focal, {len(events) - focal} broad"
        )

    def _write_bed(self, path: Path) -> None:
        events = self.tables[EVENTS]
        # BED's score runs from 0 to 1000; ours is the q-value on the Phred scale.
        score = np.clip(-10 * np.log10(events["q_value"]), 0, 1000).round().astype(int)
        bed = events.assign(start=events["start"] - 1, score=score, strand=".")
        bed = bed[["chrom", "start", "end", "event", "score", "strand"]]
        bed.to_csv(path, sep="\t", header=False, index=False, lineterminator="\n")

    def _write_matrix(self, matrix: BySample, path: Path) -> None:
        with threads_of(self) as mapper:
            matrix.write(path, mapper)

    def _by_sample(self, values: NDArray, rows: pd.DataFrame) -> pd.DataFrame:
        """A copy of the values, named by the first column of `rows`."""
        samples = self.tables[SAMPLES]["sample"].tolist()
        return pd.DataFrame(values, pd.Index(rows.iloc[:, 0]), samples, copy=True)

    @cached_property
    def _arm_ranges(self) -> pd.DataFrame:
        return arms_of(self.tables[BANDS], self.cohort.markers)

    @cached_property
    def _arm_values(self) -> NDArray[np.float64]:
        with threads_of(self) as mapper:
            return arm_medians(self._arm_ranges, self.cohort, mapper)

    @cached_property
    def _arms(self) -> pd.DataFrame:
        return arm_significance(self._arm_ranges, self._arm_values, self.cohort, self.tables[GENES])


def threads_of(result: CnvResult) -> AbstractContextManager[Mapper]:
    """As many threads as the run was given, for what is derived from its result."""
    return thread_map(result.record["options"]["threads"])


def error_rate(record: dict[str, Any]) -> str:
    options = record["options"]
    return f"FWER {options['fwer']:g}" if options["fwer"] else f"FDR {options['fdr']:g}"
