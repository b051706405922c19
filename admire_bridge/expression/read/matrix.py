"""An expression matrix from a file, a DataFrame, an array or an AnnData, and its scale."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from admire_bridge.expression.core.counts import ENOUGH_READS, effective_depths
from admire_bridge.expression.study import Expression, standing_for
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule
from admire_bridge.tables.matrix import read_matrix, refuse_repeated
from admire_bridge.tables.reader import is_path

# No log scale of expression gets near these.
LARGEST_WHOLE_LOG = 25
LARGEST_LOG = 100
LARGEST_VALUE = 1e100
# The reads that HTSeq and STAR gave to no gene. Old HTSeq has no underscores, and R adds an X.
SUMMARY_ROW = re.compile(
    r"(X?__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)",
    re.IGNORECASE,
)


@runtime_checkable
class Annotated(Protocol):
    """What is read of an AnnData, whose package need not be installed."""

    X: object
    obs: pd.DataFrame
    var_names: pd.Index
    obs_names: pd.Index


def read_expression(source: object, audit: Audit) -> tuple[Expression, pd.DataFrame | None]:
    """The matrix, and an AnnData's table of samples. An array's rows and columns count from 1."""
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".h5ad":
        source = _read_h5ad(Path(source), audit)
    sheet = None
    if isinstance(source, Annotated):
        if source.X is None:
            raise InputError("The AnnData has no X. Put the log expression there.")
        values = _numbers(source.X.toarray() if hasattr(source.X, "toarray") else source.X).T
        genes, samples, sheet = source.var_names, list(source.obs_names), source.obs
        refuse_repeated(samples, "The AnnData")
    elif isinstance(source, pd.DataFrame) and (samples := _only_samples(source)):
        genes, values = source.index, source.to_numpy()
    elif has_names(source):
        matrix = read_matrix(source, audit)
        genes, samples, values = matrix.names, list(matrix.samples), matrix.values
    else:
        values = _numbers(source)
        genes, samples = range(1, len(values) + 1), [str(j + 1) for j in range(values.shape[1])]
    names = np.array([str(gene) for gene in genes], object)
    summary = np.array([SUMMARY_ROW.fullmatch(name.strip()) is not None for name in names], bool)
    if summary.any():
        if summary.all():
            raise InputError("The matrix has only the summary rows of HTSeq or STAR, and no genes.")
        what = "summary rows of HTSeq or STAR left out"
        audit.count("summary_rows", summary.sum(), what, names[summary])
        names, values = names[~summary], values[~summary]
    repeats = names[pd.Index(names).duplicated()]
    audit.count("repeated_genes", len(repeats), "rows repeat a name, and stand alone", repeats)
    return Expression(names, samples, values, np.arange(len(samples))), sheet


def has_names(source: object) -> bool:
    return is_path(source) or isinstance(source, pd.DataFrame | Annotated)


def _only_samples(frame: pd.DataFrame) -> list[str]:
    """The samples of a frame that holds nothing else, and so can be used without a copy."""
    if not all(isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in set(frame.dtypes)):
        return []
    samples = read_matrix(frame.head(1), Audit()).samples
    return list(samples) if len(samples) == frame.shape[1] and frame.index.nlevels == 1 else []


def _numbers(source: object) -> np.ndarray:
    expected = "The matrix must be a file, a DataFrame, an AnnData or a 2-D array of numbers"
    try:
        values = np.ma.filled(source.astype(float), np.nan) if np.ma.isMA(source) else source
        values = np.asarray(values)
        values = values if values.dtype.kind in "iuf" else values.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{expected}: {error}.") from error
    if values.ndim != 2 or not values.size:
        raise InputError(f"{expected}, not one of shape {values.shape}.")
    return values


def _read_h5ad(path: Path, audit: Audit) -> object:
    try:
        import anndata

        data = anndata.read_h5ad(path)
    except ImportError as error:
        raise InputError("Reading .h5ad takes the package anndata. Install it.") from error
    except (OSError, KeyError, TypeError) as error:
        raise InputError(f"Cannot read {path.name} as an AnnData: {error}") from error
    audit.read("matrix", path)
    return data


def on_log_scale(expression: Expression, transform: str | None, audit: Audit) -> Expression:
    """Recognise counts. Refuse other unlogged values, and those that do not suit the transform."""
    lowest, highest = (
        np.concatenate([extreme.reduce(chunk, axis=1) for chunk in expression.raw_chunks()])
        for extreme in (np.fmin, np.fmax)
    )
    genes = expression.genes
    if len(infinite := genes[np.fmax(-lowest, highest) > LARGEST_VALUE]):
        fix = "If they are log(0), take log(x + 1) instead; if they are unknown, make them NA."
        raise InputError(broken_rule("Values must be finite", infinite, fix, "gene"))
    if transform is None:
        transform = _transform_for(expression, np.fmin.reduce(lowest), np.fmax.reduce(highest))
    elif transform != "as-is" and len(negative := genes[lowest < 0]):
        rule = f"Values for the {transform} transform must not be negative"
        fix = "If they are logarithms already, leave out the transform."
        raise InputError(broken_rule(rule, negative, fix, "gene"))
    expression = replace(expression, transform=transform)
    if transform not in ("log-cpm", "plain-cpm"):
        return expression
    depths = np.sum([np.nansum(chunk, axis=0) for chunk in expression.raw_chunks()], axis=0)
    if not depths.all():
        empty = np.array(expression.samples)[depths == 0]
        raise InputError(broken_rule("A sample must have counts", empty, "Remove it.", "sample"))
    if transform == "log-cpm":
        audit.understood["values"] = "read counts, normalised for depth and composition"
        sums = np.concatenate([chunk.sum(axis=1) for chunk in expression.raw_chunks()])
        expressed = np.flatnonzero(sums >= ENOUGH_READS * len(depths))
        depths = effective_depths(expression.raw(standing_for(expressed, sums)), depths)
    return replace(expression, depths=depths)


def _transform_for(expression: Expression, lowest: float, highest: float) -> str | None:
    some = expression.values[:: len(expression.genes) // 2000 + 1, expression.columns].ravel()
    some = some[np.abs(some) > 0]
    if not len(some):
        return None
    whole = np.mean(some == np.round(some))
    mostly_zero = len(some) < 0.5 * min(len(expression.genes), 1000) * len(expression.samples)
    if lowest >= 0 and whole > 0.5 and (highest > LARGEST_WHOLE_LOG or mostly_zero):
        return "log-cpm"
    if highest > LARGEST_LOG and highest > 10 * np.median(np.abs(some)):
        raise InputError(
            f"The matrix is not on a log scale: its values reach {highest:,.0f}. Use --transform "
            "(transform=) with log2 for TPM or intensities, log-cpm for estimated counts, or "
            "as-is to test them anyway."
        )
    return None
