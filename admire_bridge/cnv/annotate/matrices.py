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

from admire_bridge.cnv.annotate.calls import called_from_copies, calls_of, thresholds_of
from admire_bridge.cnv.annotate.regions import DECIMALS, markers_near_genes
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.copies import loh_of
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.cnv.core.restriction import sample_lowest, sample_means
from admire_bridge.folders.number_rows import Rows, write_rows
from admire_bridge.folders.saved_tables import PLAIN_NAME, write_tsv
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.runtime.scratch import blocks

_LINE = re.compile(rb'((?:"[^"]*"|[^"\n])*)\n')
_is_plain = re.compile(PLAIN_NAME).fullmatch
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
        labels = pa.array(_as_cells(self.names.tolist()), pa.binary())
        with path.open("wb") as stream:
            stream.write(b"\t".join(header) + b"\n")
            write_rows(stream, labels, self.rows, len(self.samples), _MOST_DECIMALS, mapper)


def values_by_gene(genes: pd.DataFrame, cohort: Cohort) -> BySample:
    first, stop = markers_near_genes(genes, cohort.markers)

    def rows(block: slice) -> NDArray[np.float64]:
        means = np.asarray(sample_means(cohort.profiles, first[block], stop[block]), np.float64)
        np.add(means.round(DECIMALS, out=means), 0, out=means)  # which turns -0 into 0
        return means

    return BySample(pd.Index(genes["gene"]), cohort.samples, rows)


def calls_by_gene(genes: pd.DataFrame, cohort: Cohort, arm_values: Floats) -> BySample:
    values, thresholds = values_by_gene(genes, cohort), thresholds_of(cohort, arm_values)
    from_copies = called_from_copies(cohort)
    lowest = _lowest_by_gene(genes, cohort, cohort.copies and cohort.copies.log_ratios)

    def rows(block: slice) -> NDArray[np.float32]:
        if not from_copies.any():
            return calls_of(values.rows(block), thresholds)
        levels = lowest.rows(block)
        if not from_copies.all():
            levels = np.where(from_copies, levels, values.rows(block))
        return calls_of(levels, thresholds)

    return values._replace(rows=rows)


def copies_by_gene(genes: pd.DataFrame, cohort: Cohort) -> BySample:
    return _lowest_by_gene(genes, cohort, cohort.copies and cohort.copies.total)


def minor_copies_by_gene(genes: pd.DataFrame, cohort: Cohort) -> BySample:
    return _lowest_by_gene(genes, cohort, cohort.copies and cohort.copies.minor)


def loh_by_gene(genes: pd.DataFrame, cohort: Cohort) -> BySample:
    minor = minor_copies_by_gene(genes, cohort)
    return minor._replace(rows=lambda block: loh_of(minor.rows(block)))


def _lowest_by_gene(genes: pd.DataFrame, cohort: Cohort, profiles: Profiles | None) -> BySample:
    """A gain acts through the whole gene, whereas losing any part of it can disable it."""
    first, stop = markers_near_genes(genes, cohort.markers)

    def rows(block: slice) -> Floats:
        if profiles is None:
            return np.full((len(first[block]), len(cohort.samples)), np.nan)
        return sample_lowest(profiles, first[block], stop[block]).round(DECIMALS)

    return BySample(pd.Index(genes["gene"]), cohort.samples, rows)


def _as_cells(names: Iterable[object]) -> list[bytes]:
    """The names quoted and kept from being formulas, just as in every other table."""
    listed, stream = list(names), BytesIO()
    cells = [name.encode() if isinstance(name, str) and _is_plain(name) else b"" for name in listed]
    others = [name for name, cell in zip(listed, cells, strict=True) if not cell]
    write_tsv(pd.DataFrame({"name": others}, dtype=object), stream)
    quoted = iter(_LINE.findall(stream.getvalue())[1:])
    return [cell or next(quoted) for cell in cells]
