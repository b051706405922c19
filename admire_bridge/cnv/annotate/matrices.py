"""Tables with a column for each sample, which can be too large to hold: made a block at a time."""

import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from admire_bridge.cnv.annotate.genes import gene_calls
from admire_bridge.cnv.annotate.regions import DECIMALS, markers_near_genes
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.restriction import sample_means
from admire_bridge.folders.number_rows import Rows, write_rows
from admire_bridge.folders.saved_tables import write_tsv
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.runtime.scratch import blocks

_LINE = re.compile(rb'((?:"[^"]*"|[^"\n])*)\n')
_MOST_DECIMALS = 4


class BySample(NamedTuple):
    names: pd.Index
    samples: Sequence[str]
    rows: Rows

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "BySample":
        return cls(frame.index, frame.columns, frame.to_numpy().__getitem__)

    def to_frame(self) -> pd.DataFrame:
        values = np.empty((len(self.names), len(self.samples)), self.rows(slice(0, 0)).dtype)
        for block in blocks(*values.shape):
            values[block] = self.rows(block)
        return pd.DataFrame(values, self.names, list(self.samples), copy=False)

    def write(self, path: Path, mapper: Mapper = map) -> None:
        header = _as_cells([self.names.name, *self.samples])
        labels = pa.array(_as_cells(self.names), pa.binary())
        with path.open("wb") as stream:
            stream.write(b"\t".join(header) + b"\n")
            write_rows(stream, labels, self.rows, len(self.samples), _MOST_DECIMALS, mapper)


def values_by_gene(genes: pd.DataFrame, cohort: Cohort) -> BySample:
    first, stop = markers_near_genes(genes, cohort.markers)

    def rows(block: slice) -> NDArray[np.float64]:
        is_measured = first[block] < stop[block]
        means: NDArray[np.float64] = np.full((len(is_measured), len(cohort.samples)), np.nan)
        means[is_measured] = sample_means(
            cohort.profiles, first[block][is_measured], stop[block][is_measured]
        )
        np.add(means.round(DECIMALS, out=means), 0, out=means)  # which turns -0 into 0
        return means

    return BySample(pd.Index(genes["gene"]), cohort.samples, rows)


def calls_by_gene(genes: pd.DataFrame, cohort: Cohort, arm_values: Floats) -> BySample:
    values = values_by_gene(genes, cohort)
    extremes = np.array([f.reduce(arm_values, axis=0, initial=0) for f in (np.fmin, np.fmax)])
    return values._replace(rows=lambda block: gene_calls(values.rows(block), extremes))


def _as_cells(names: Iterable[object]) -> list[bytes]:
    """The names quoted and kept from being formulas, just as in every other table."""
    stream = BytesIO()
    write_tsv(pd.DataFrame({"name": list(names)}, dtype=object), stream)
    return _LINE.findall(stream.getvalue())[1:]
