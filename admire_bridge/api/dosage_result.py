"""The result of `dosage_test`: a record and a few tables."""

import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from admire_bridge.api.results import DrawnResult
from admire_bridge.folders.format import Writer
from admire_bridge.folders.replacing import save_folder
from admire_bridge.report import plot_file
from admire_bridge.runtime.errors import InputError, first_few

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DOSAGE = "dosage.tsv"
EVENTS = "dosage_events.tsv"
SAMPLES = "samples.tsv"
LEFT_OUT = "left_out.tsv"
# For each of these genes in turn, a row for each sample.
POINTS_GENES = "points/genes.parquet"
POINTS = "points/values.parquet"
TABLES = (DOSAGE, EVENTS, SAMPLES, LEFT_OUT, POINTS_GENES, POINTS)

COLUMNS = (
    *("event", "gene", "slope", "correlation", "p_value", "q_value", "responsive", "rank"),
    *("in_peak", "peak_rank", "direction", "score", "n_patients"),
    *("chrom", "start", "end", "entrez", "ensembl", "matrix_row"),
)
# Each plot, and the detail that it takes.
PLOTS = {"top_genes": None, "dosage": "gene", "event": "event"}
STRONGEST_SHOWN = 5


class DosageResult(DrawnResult):
    def to_frame(self) -> pd.DataFrame:
        """dosage.tsv: each event's tested genes, the strongest first."""
        return self.tables[DOSAGE].copy()

    @property
    def genes(self) -> pd.DataFrame:
        """Each tested gene once, the strongest first, with the smallest event that holds it."""
        events, table = self.tables[EVENTS].set_index("event"), self.tables[DOSAGE]
        width = (events["end"] - events["start"]).reindex(table["event"]).to_numpy()
        table = table.assign(width=width).sort_values(
            ["p_value", "score", "width"], ascending=[True, False, True]
        )
        return table.drop_duplicates("gene", ignore_index=True).drop(columns="width")

    @property
    def events(self) -> pd.DataFrame:
        """For each event, how many genes it holds, how many were tested and how many respond."""
        return self.tables[EVENTS].copy()

    @property
    def samples(self) -> pd.DataFrame:
        """The sample that stands for each patient, and its column of the matrix."""
        return self.tables[SAMPLES].copy()

    @property
    def left_out(self) -> pd.DataFrame:
        """Every sample and gene that was not matched or not tested, with the reason."""
        return self.tables[LEFT_OUT].copy()

    @property
    def pi0(self) -> float:
        """The share of tested genes that is taken not to respond."""
        return self.record["test"]["pi0"]

    def gene(self, name: str) -> pd.Series:
        """A tested gene's row of `genes`, by its symbol or its name in the matrix."""
        genes = self.genes
        found = genes[(genes["gene"] == name) | (genes["matrix_row"] == name)]
        if found.empty:
            raise InputError(
                f"{name!r} is not among the tested genes ({first_few(list(genes['gene']))}). It "
                f"lies in no event, or is listed in {LEFT_OUT}."
            )
        return found.iloc[0]

    def points(self, gene: str) -> pd.DataFrame:
        """A gene's copy number and expression by sample, less the blocks' and covariates' part."""
        place = list(self.tables[POINTS_GENES]["gene"]).index(self.gene(gene)["gene"])
        samples = self.tables[SAMPLES]["sample"]
        points = self.tables[POINTS].iloc[place * len(samples) : (place + 1) * len(samples)]
        return points.set_axis(pd.Index(samples)).dropna()

    @property
    def plots(self) -> list[str]:
        """The names of the plots that this result can draw."""
        return list(PLOTS) if len(self.tables[DOSAGE]) else []

    def plot(self, name: str, **details: Any) -> "Figure":
        """One of `plots`. "dosage" takes `gene` and "event" takes `event`; else the strongest."""
        from admire_bridge.report.dosage import draw

        if name not in self.plots:
            raise InputError(
                f"This result has the plots {', '.join(self.plots) or 'of no gene'}, not {name!r}."
            )
        if unknown := sorted(details.keys() - {PLOTS[name]}):
            raise InputError(f"The plot {name} takes no {unknown[0]}.")
        return draw(self, name, **details)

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
            from admire_bridge.report.page import report_files

            files |= report_files(self, plot_format)
        return save_folder(folder, "dosage", self.record, self.tables, files)

    def summary(self) -> str:
        test, options = self.record["test"], self.record["options"]
        lines = [self._headline()]
        if test["genes"]:
            pi0 = f"taken as 1, since {test['caution']}" if test["caution"] else f"{self.pi0:.3f}"
            lines.append(
                f"{test['score']} scores, {test['permutations']:,} permutations; pi0 {pi0}"
            )
        genes = self.genes
        for gene in genes[genes["responsive"]].head(STRONGEST_SHOWN).itertuples():
            lines.append(
                f"  {gene.gene:<10} {gene.event:<9} slope {gene.slope:.2f}, correlation "
                f"{gene.correlation:.2f}, q = {gene.q_value:.1g}{', in the peak' * gene.in_peak}"
            )
        if not options["adjust"]:
            lines.append("adjusted for: no covariate, so an effect of purity counts as a response")
        return "\n".join(lines + self._audit_lines())

    def __repr__(self) -> str:
        return f"<DosageResult: {self._headline()}>"

    def _headline(self) -> str:
        test, fdr = self.record["test"], self.record["options"]["fdr"]
        return (
            f"{self.genes['responsive'].sum():,} dosage-responsive genes at FDR {fdr:g}, of "
            f"{test['genes']:,} tested in {len(self.tables[EVENTS]):,} events and "
            f"{test['patients']:,} patients"
        )
