"""A matrix of numbers with a name for each row and a sample for each column."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule
from admire_bridge.runtime.limits import refuse_past_limit
from admire_bridge.tables.layout import column_key
from admire_bridge.tables.reader import Table, read_table

NAME_COLUMNS = (
    *("gene", "gene_id", "probe", "probe_id", "probeset", "probe_set_id", "ID_REF", "feature"),
    *("feature_id", "marker", "marker_name", "name", "id", "Hugo_Symbol", "gene_symbol", "symbol"),
    *("gene_name", "transcript_id", "clone", "snp"),
)
# Numbers that describe a row (cBioPortal, featureCounts, GISTIC), and would pass for a sample.
_ANNOTATIONS = (
    *("Entrez_Gene_Id", "entrez", "entrez_id", "locus_id", "length", "gene_length", "width"),
    *("chr", "chrom", "chromosome", "start", "end", "pos", "position", "strand", "description"),
)
_NOT_SAMPLES = frozenset(map(column_key, NAME_COLUMNS + _ANNOTATIONS))


@dataclass(frozen=True)
class Matrix:
    # As written: they may repeat, or be "".
    names: NDArray[np.object_]
    # Distinct, and none is empty.
    samples: tuple[str, ...]
    # names x samples, a new array in column-major order. It may hold NaN (missing) and inf.
    values: NDArray[np.float64]


def read_matrix(source: object, audit: Audit, role: str = "matrix") -> Matrix:
    """Read a file or a DataFrame. Columns of annotation are left out, with a count."""
    table = read_table(source, audit, role, known=NAME_COLUMNS)
    if not len(table):
        raise InputError(f"{table.name} has no rows.")
    naming = _name_column(table, is_file=not isinstance(source, pd.DataFrame))
    columns, samples = sample_columns(table, {naming}, audit)
    if naming is None and isinstance(source, pd.DataFrame):
        names = source.index.astype(str).to_numpy(object)
    else:
        names = table.text(naming or 0)
    return Matrix(names, samples, table.matrix(columns))


def possible_samples(table: Table, annotations: Collection[int | None]) -> list[int]:
    """The columns whose names do not rule out a sample."""
    return [
        c for c, key in enumerate(table.keys) if key not in _NOT_SAMPLES and c not in annotations
    ]


def sample_columns(
    table: Table, taken: Collection[int | None], audit: Audit, annotations: Collection[int] = ()
) -> tuple[list[int], tuple[str, ...]]:
    """The columns of a matrix that hold samples, and the samples' names."""
    others = [column for column in range(table.width) if column not in taken]
    possible = possible_samples(table, {*taken, *annotations})
    columns = [column for column in possible if table.is_numeric(column)]
    if not columns:
        raise InputError(f"{table.name} has no column of numbers for a sample. {table.listing()}")
    # Words between two samples are a damaged sample, and reading them says so.
    columns = [column for column in possible if columns[0] <= column <= columns[-1]]
    notes = [table.title(column) for column in sorted(set(others) - set(columns))]
    audit.count("annotation_columns", len(notes), "columns left out that are not samples", notes)
    names = table.header or []
    if unnamed := [column + 1 for column in columns if not names[column]]:
        rule = f"{table.name}: each column of numbers must have a sample's name above it"
        raise InputError(broken_rule(rule, unnamed, "Complete the header.", "column"))
    samples = tuple(names[column] for column in columns)
    refuse_past_limit(len(samples), "samples", table.name)
    refuse_repeated(samples, table.name)
    return columns, samples


def refuse_repeated(samples: Sequence[str], where: str) -> None:
    if repeated := [name for name, n in Counter(samples).items() if n > 1]:
        rule = f"{where}: each sample must have a name of its own"
        raise InputError(broken_rule(rule, repeated, "Rename or remove the repeats.", "name"))


def _name_column(table: Table, is_file: bool) -> int | None:
    known = set(map(column_key, NAME_COLUMNS))
    if table.keys[0] in known or not table.is_numeric(0):
        return 0
    if (named := table.find(*NAME_COLUMNS)) is not None:
        return named
    if not is_file:
        return 0 if table.keys[0] in ("", "unnamed0") or table.keys[0] in _NOT_SAMPLES else None
    if not table.is_numeric(table.width - 1):
        return table.width - 1
    first = table.numbers(0)
    if table.keys[0] and not (first == np.round(first)).all():
        raise InputError(
            f"{table.name}: the first column must name the rows, but {table.title(0)} holds "
            "measurements. Add a column of names."
        )
    return 0
