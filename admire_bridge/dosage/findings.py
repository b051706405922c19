"""What the dosage test found: a record and a few tables."""

import numpy as np
import pandas as pd

from admire_bridge.folders.findings import Findings
from admire_bridge.genome.annotation import no_rows
from admire_bridge.runtime.errors import InputError, first_few

TARGETS = "dosage_targets.tsv"
DOSAGE = "dosage.tsv"
EVENTS = "dosage_events.tsv"
SAMPLES = "samples.tsv"
LEFT_OUT = "left_out.tsv"
# For each of these genes in turn, a row for each sample.
POINTS_GENES = "points/genes.parquet"
POINTS = "points/values.parquet"
TABLES = (TARGETS, DOSAGE, EVENTS, SAMPLES, LEFT_OUT, POINTS_GENES, POINTS)

COLUMNS = (
    *("event", "gene", "slope", "correlation", "p_value", "q_value", "responsive", "rank"),
    *("in_peak", "peak_rank", "direction", "score", "n_patients"),
    *("chrom", "start", "end", "entrez", "ensembl", "matrix_row"),
    *("slope_error", "target"),
)
TARGET_COLUMNS: dict[str, type] = {
    **{"target": str, "gene": str, "rank": np.int64, "weight": float, "copy_rank": np.int64},
    **{"responsive": bool, "slope": float, "correlation": float, "q_value": float},
    **{"direction": str},
}
# Each plot, and the detail that it takes.
PLOTS = {"top_genes": None, "dosage": "gene", "event": "event"}


class DosageFindings(Findings):
    def to_frame(self) -> pd.DataFrame:
        """dosage.tsv: each event's tested genes, the strongest first."""
        return self.tables[DOSAGE].copy()

    @property
    def targets(self) -> pd.DataFrame:
        """Each target's expressed genes, the likeliest driver first. Format 1 has none."""
        return self.tables.get(TARGETS, no_rows(TARGET_COLUMNS)).copy()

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
        return float(self.record["test"]["pi0"])

    def gene(self, name: str) -> pd.Series:
        """A tested gene's row of `genes`, by its symbol or its name in the matrix."""
        genes = self.genes
        found = genes[(genes["gene"] == name) | (genes["matrix_row"] == name)]
        if found.empty:
            raise InputError(
                f"{name!r} is not among the tested genes ({first_few(list(genes['gene']))}). It "
                f"lies in no target or event, or is listed in {LEFT_OUT}."
            )
        return found.iloc[0]

    def points(self, gene: str) -> pd.DataFrame:
        """A gene's copy number and expression by sample, less the part that was adjusted for."""
        place = list(self.tables[POINTS_GENES]["gene"]).index(self.gene(gene)["gene"])
        samples = self.tables[SAMPLES]["sample"]
        points = self.tables[POINTS].iloc[place * len(samples) : (place + 1) * len(samples)]
        return points.set_axis(pd.Index(samples)).dropna()

    @property
    def plots(self) -> list[str]:
        """The names of the plots that this result can draw."""
        return list(PLOTS) if len(self.tables[DOSAGE]) else []
