"""Each gene's copy number beside its expression."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.matrices import BySample, values_by_gene
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.expression.study import Expression


@dataclass(frozen=True)
class Pairs:
    """Genes with a copy number and a row of the matrix. Their values are read a few at a time."""

    genes: pd.DataFrame  # their annotation, and their matrix_row
    rows: np.ndarray
    expression: Expression
    cohort: Cohort
    places: np.ndarray  # of the patients' samples in the cohort
    fewest_patients: int

    def of(self, chosen: np.ndarray) -> "Pairs":
        genes = self.genes.iloc[chosen].reset_index(drop=True)
        return replace(self, genes=genes, rows=self.rows[chosen])

    @cached_property
    def _copies(self) -> BySample:
        return values_by_gene(self.genes, self.cohort)

    def read(self, some: slice) -> tuple[np.ndarray, np.ndarray]:
        """Copy number and expression as genes x patients, with NaN in the same places."""
        copies = self._copies.rows(some).take(self.places, axis=1)
        values = self.expression.logs(self.rows[some])
        gaps = np.isnan(copies) | np.isnan(values)
        gaps[(~gaps).sum(axis=1) < self.fewest_patients] = True
        copies[gaps] = values[gaps] = np.nan
        return copies, values
