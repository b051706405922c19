"""What GISTIC found: a record and a few tables."""

from dataclasses import dataclass

import pandas as pd

from admire_bridge.folders.findings import Findings
from admire_bridge.gistic.vocabulary import ARMS_FILE, SCORES_FILE
from admire_bridge.interop.ranges import FLAVOURS, PyRanges, to_ranges

PEAKS = "peaks.tsv"
NARROW_PEAKS = "narrow_peaks.tsv"
REGIONS = "regions.tsv"
PEAK_GENES = "peak_genes.tsv"
CALLS = "calls.tsv"
COPY_CHANGES = "copy_changes.tsv"
SCORES = "scores.tsv"
ARMS = "arms.tsv"


@dataclass(frozen=True, eq=False, repr=False)
class GisticResult(Findings):
    """What GISTIC found. The tables are 1-based and closed, and the PyRanges 0-based."""

    flavour: str = FLAVOURS[0]

    @property
    def peaks(self) -> PyRanges:
        """The wide peaks as a PyRanges, with their bands, q-values and genes."""
        return to_ranges(self.tables[PEAKS], self.flavour)

    @property
    def narrow_peaks(self) -> PyRanges:
        """GISTIC's "Peak Limits", as a PyRanges."""
        return to_ranges(self.tables[NARROW_PEAKS], self.flavour)

    @property
    def regions(self) -> PyRanges:
        """The significant region around each peak, as a PyRanges."""
        return to_ranges(self.tables[REGIONS], self.flavour)

    @property
    def scores(self) -> PyRanges:
        """scores.gistic as a PyRanges."""
        return to_ranges(self._optional(SCORES, SCORES_FILE), self.flavour)

    @property
    def arms(self) -> pd.DataFrame:
        """The arm-level test: a row for each arm and direction."""
        return self._optional(ARMS, ARMS_FILE).copy()

    @property
    def peak_genes(self) -> pd.DataFrame:
        """A row for each gene of each peak. For a peak without any, the nearest: not `in_peak`."""
        return self.tables[PEAK_GENES].copy()

    @property
    def calls(self) -> pd.DataFrame:
        """Peaks x samples: 0, 1 or 2, for deletions too."""
        return self._by_sample(CALLS)

    @property
    def copy_changes(self) -> pd.DataFrame:
        """Peaks x samples: the copies gained or lost."""
        return self._by_sample(COPY_CHANGES)

    def to_frame(self) -> pd.DataFrame:
        """The wide peaks, in GISTIC's order."""
        return self.tables[PEAKS].copy()

    def summary(self) -> str:
        return "\n".join([self._headline(), *(f"  {line}" for line in self._audit_lines())])

    def __repr__(self) -> str:
        return f"<GisticResult: {self._headline()}>"

    def _headline(self) -> str:
        directions = self.tables[PEAKS]["direction"]
        return (
            f"{(directions == 'gain').sum()} amplification and {(directions == 'loss').sum()} "
            f"deletion peaks in {self.tables[CALLS].shape[1] - 1:,} samples"
        )

    def _by_sample(self, name: str) -> pd.DataFrame:
        table = self.tables[name]
        return table.iloc[:, 1:].set_axis(pd.Index(table.iloc[:, 0]))

    def _optional(self, name: str, file: str) -> pd.DataFrame:
        if name not in self.tables:
            raise AttributeError(f"GISTIC's folder had no table in {file}.")
        return self.tables[name]
