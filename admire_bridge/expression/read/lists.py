"""Users' own p-values and permutations."""

import numpy as np
import pandas as pd

from admire_bridge.expression.study import Study
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule, first_few
from admire_bridge.tables.matrix import NAME_COLUMNS
from admire_bridge.tables.reader import Table, is_path, read_table

# As in limma, edgeR, DESeq2, Seurat, Scanpy and our own tables. Adjusted p-values are none of them.
P_COLUMNS = ("p_value", "p_val", "p_vals", "p_values", "raw_p", "p")
FOLD_CHANGE_COLUMNS = (
    *("log_fold_change", "logFC", "log2FoldChange", "log2FC", "avg_log2FC", "logfoldchanges"),
    "log2(fold_change)",
)


def read_p_values(source: object, audit: Audit) -> pd.DataFrame:
    """The columns gene and p_value, and log_fold_change if the source has one."""
    if not is_path(source) and not isinstance(source, pd.DataFrame):
        if not pd.api.types.is_list_like(source) or getattr(source, "ndim", 1) != 1:
            raise InputError("The p-values must be a list, a Series, a DataFrame or a file.")
        values = pd.Series(source)
        named = isinstance(source, pd.Series | dict)
        names = values.index.astype(str) if named else np.arange(1, len(values) + 1)
        source = pd.DataFrame({"gene": names, "p_value": values.array})
    table = read_table(source, audit, "p-values", known=P_COLUMNS + NAME_COLUMNS, header=None)
    if not len(table):
        raise InputError(f"{table.name} holds no p-values.")
    column = table.find(*P_COLUMNS)
    if column is None:
        if table.header is not None or table.width > 2:
            raise InputError(
                f"{table.name} has no column of unadjusted p-values. Name it p_value. "
                f"{table.listing()}"
            )
        column = table.width - 1
    p = table.numbers(column)
    table.refuse((p < 0) | (p > 1), "p-values must be from 0 to 1", "Check the column.", column)
    if (missing := np.isnan(p)).all():
        raise InputError(f"{table.name} holds no p-values: all are missing.")

    naming = _naming_column(table)
    if naming is None and column and not (any(table.keys[:1]) and table.is_numeric(0)):
        naming = 0
    if naming is not None:
        names = table.text(naming)
    else:
        names = source.index if isinstance(source, pd.DataFrame) else range(1, len(p) + 1)
    genes = pd.DataFrame({"gene": [str(name) for name in names], "p_value": p})
    audit.count("missing_p_values", missing.sum(), "genes have no p-value", genes["gene"][missing])
    if (fold_change := table.find(*FOLD_CHANGE_COLUMNS)) is not None:
        genes["log_fold_change"] = table.numbers(fold_change)
    return genes


def _naming_column(table: Table) -> int | None:
    """The first column of names that tells the genes apart. Cuffdiff's `gene` can be all '-'."""
    columns = [column for name in NAME_COLUMNS if (column := table.find(name)) is not None]
    telling = (column for column in columns if 2 * len(set(table.text(column))) > len(table))
    return next(telling, columns[0] if columns else None)


def read_permutations(source: object, study: Study, audit: Audit) -> np.ndarray:
    """The orders in a table with a row for each permutation and a column for each sample.

    The cells are labels, in any coding, or the numbers of the columns that the labels come from.
    """
    if not is_path(source) and not isinstance(source, pd.DataFrame):
        if np.asarray(source).ndim != 2:
            raise InputError("The permutations must be a table with a row for each.")
        source = pd.DataFrame(source)
    samples = study.samples
    table = read_table(source, audit, "permutations", known=samples, header=None)
    unnamed = isinstance(source, pd.DataFrame) and isinstance(source.columns, pd.RangeIndex)
    columns = _sample_columns(table, samples, unnamed or table.header is None)
    if len(table) < 2:
        raise InputError(f"{table.name} must hold the observed labelling and at least one more.")
    if all(map(table.is_numeric, columns)):
        cells = table.matrix(columns)
    else:
        cells = np.column_stack([table.text(column) for column in columns])
    numbered = np.array_equal(cells[0], np.argsort(np.argsort(columns)) + 1)
    if not numbered:
        _refuse_other_first_row(cells[0], study, table.name)

    codes = pd.Index(pd.unique(cells[0])).get_indexer(cells.ravel()).reshape(cells.shape)
    keys = codes + study.design.blocks * (len(samples) + 1)
    places = np.argsort(keys, axis=1, kind="stable")
    ranked = np.take_along_axis(keys, places, axis=1)
    within = " within their blocks or pairs" * (len(study.design.members) > 1)
    rule = f"each row must rearrange the labels of the first{within}"
    fix = "Correct or remove those rows. If the samples are independent, set patient to none."
    table.refuse((ranked != ranked[0]).any(axis=1), rule, fix)
    orders = np.empty(cells.shape, np.min_scalar_type(len(samples)))
    np.put_along_axis(orders, places, places[:1], axis=1)
    return orders


def _sample_columns(table: Table, samples: list[str], unnamed: bool) -> list[int]:
    if unnamed:
        if table.width != len(samples):
            raise InputError(
                f"{table.name} has {table.width:,} columns, and {len(samples):,} samples are in "
                "use. Give each sample a column, with its name in the header."
            )
        return list(range(table.width))
    column_of = {name: column for column, name in enumerate(table.header or [])}
    if lacking := [name for name in samples if name not in column_of]:
        rule = f"{table.name} must have a column for each sample"
        raise InputError(broken_rule(rule, lacking, table.listing(), "sample"))
    return [column_of[name] for name in samples]


def _refuse_other_first_row(first: np.ndarray, study: Study, name: str) -> None:
    variable, groups = study.design.variable, study.question.groups
    if groups and first.dtype == object:
        observed = np.array(groups, object)[variable.astype(int)]
        differs = first != observed
    else:
        rank, observed = (np.unique(row, return_inverse=True)[1] for row in (first, variable))
        differs = rank != observed
        if len(groups) == 2 and (rank == 1 - observed).all():  # 1 codes the user's baseline
            differs[:] = False
    if differs.any():
        where = first_few(np.array(study.samples)[differs])
        raise InputError(
            f"The first row of {name} must be the observed labelling, but differs from "
            f"{study.question.name} at {differs.sum():,} samples ({where}). Put that row first."
        )
    if study.design.nuisance.size:
        raise InputError(
            f"With adjust the covariates move with the labels, so {name} must say where each comes "
            "from: its rows must be permutations of 1, 2, 3, ..., and the first in that order."
        )
