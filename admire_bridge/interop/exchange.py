"""Whole R objects to and from nodes. The other half is exchange.R."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.interop.r_files import received, sent
from admire_bridge.interop.r_vectors import (
    Node,
    pack_column,
    pack_names,
    pack_table,
    unpack_column,
    unpack_matrix,
    unpack_names,
    unpack_table,
)
from admire_bridge.interop.seqinfo import seqinfo_for
from admire_bridge.numeric.types import Ints
from admire_bridge.runtime.scratch import is_mapped


@dataclass(frozen=True)
class Ranges:
    """A GRanges."""

    # chrom, start and end (1-based, closed), and strand.
    places: pd.DataFrame
    columns: pd.DataFrame
    names: NDArray[np.object_] | None
    # name, length, circular and genome.
    seqinfo: pd.DataFrame


@dataclass(frozen=True)
class GroupedRanges:
    """A GRangesList, with a row of `samples` for each of its elements."""

    ranges: Ranges
    sizes: Ints
    names: NDArray[np.object_] | None
    samples: pd.DataFrame


@dataclass(frozen=True)
class Experiment:
    """A SummarizedExperiment, an ExpressionSet, a DGEList or an EList."""

    values: pd.DataFrame
    samples: pd.DataFrame
    ranges: Ranges | None
    counts: bool = False  # whether its class says that the values are read counts


@runtime_checkable
class _Result(Protocol):
    record: dict[str, Any]
    tables: dict[str, pd.DataFrame]

    def summary(self) -> str: ...


@dataclass(frozen=True)
class CarriedResult:
    """One of our results as R holds it: with tables, or with a result for each cohort."""

    class_name: str
    record: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    cohorts: dict[str, object] | None


def unpack(node: Node) -> Any:
    """What a Python user would have passed in place of the R object."""
    match node["type"]:
        case "null":
            return None
        case "opaque":
            return pd.read_feather(BytesIO(node["data"]))
        case "singles":
            values = received(node["file"], np.float32)
            return pd.DataFrame({unpack(node["names"]): values}, copy=False)
        case "table":
            return unpack_table(node)
        case "matrix":
            return _named_matrix(node) if {"rows", "names"} & set(node) else unpack_matrix(node)
        case "list":
            items, names = list(map(unpack, node["items"])), unpack_names(node)
            return items if names is None else dict(zip(names, items, strict=True))
        case "ranges":
            places, columns, seqinfo = (unpack(node[n]) for n in ("places", "columns", "seqinfo"))
            return Ranges(places, columns.reindex(places.index), unpack_names(node), seqinfo)
        case "grouped":
            ranges, sizes = unpack(node["ranges"]), unpack_column(node["sizes"])
            return GroupedRanges(ranges, sizes, unpack_names(node), unpack(node["samples"]))
        case "experiment":
            ranges = unpack(node["ranges"]) if "ranges" in node else None
            values, samples = _named_matrix(node["values"]), unpack(node["samples"])
            return Experiment(values, samples, ranges, "counts" in node)
        case "result":
            name, record = unpack(node["class"]), json.loads(unpack(node["record"]))
            if "cohorts" in node:
                return CarriedResult(name, record, {}, unpack(node["cohorts"]))
            return CarriedResult(name, record, unpack(node["tables"]), None)
    return _vector(node)


def _named_matrix(node: Node) -> pd.DataFrame:
    values = unpack_matrix(node)
    rows, columns = unpack_names(node, "rows"), unpack_names(node)
    return pd.DataFrame(
        values,
        pd.RangeIndex(1, len(values) + 1) if rows is None else rows,
        [str(j + 1) for j in range(values.shape[1])] if columns is None else columns,
        copy=False,
    )


def _vector(node: Node) -> object:
    values, names = unpack_column(node), unpack_names(node)
    if len(values) == 1:  # R has no scalars, and writes whole numbers as doubles
        (value,) = values.tolist()
        is_whole = isinstance(value, float) and value.is_integer()
        return None if pd.isna(value) else int(value) if is_whole else value
    if names is None and isinstance(values, np.ndarray):
        return values.tolist() if values.dtype == object else values
    return pd.Series(values, names)


def pack(value: object) -> Node:
    if value is None:
        return {"type": "null"}
    if isinstance(value, _Result):
        return _pack_result(value)
    if isinstance(value, pd.DataFrame):
        return pack_table(value)
    if isinstance(value, pd.Series):
        return {"type": "named", "values": pack_column(value), "names": pack_names(value.index)}
    if isinstance(value, Mapping):
        return list_node({name: pack(item) for name, item in value.items()})
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    return pack_column(value if pd.api.types.is_list_like(value) else [value])


def list_node(nodes: Mapping[str, Node]) -> Node:
    return {"type": "list", "items": list(nodes.values()), "names": pack_names(nodes)}


def _pack_result(result: _Result) -> Node:
    """The record and the tables, and what R shows of them without asking the engine."""
    tables = {
        name: _pack_opaque(table)
        if name.endswith(".parquet")
        else pack_table(table.reset_index(drop=True), with_types=True)
        for name, table in result.tables.items()
    }
    slots = {
        "record": pack(json.dumps(result.record)),
        "tables": list_node(tables),
        "summary": pack(result.summary()),
        "plots": pack_names(getattr(result, "plots", ())),
        "seqinfo": pack(seqinfo_for(result.tables.values(), result.record)),
    }
    node = {"type": "result", "class": pack(type(result).__name__), "slots": list_node(slots)}
    return node | {"cohorts": pack(dict(result))} if isinstance(result, Mapping) else node


def _pack_opaque(table: pd.DataFrame) -> Node:
    if list(table.dtypes) == [np.float32] and is_mapped(values := table.iloc[:, 0].to_numpy()):
        return {"type": "singles", "file": sent(values), "names": pack_names(table.columns)}
    stream = BytesIO()
    table.to_feather(stream)
    return {"type": "opaque", "data": bytearray(stream.getbuffer())}
