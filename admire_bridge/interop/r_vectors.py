"""R's vectors, matrices and tables to and from nodes: dicts of byte buffers with a `type`.

Bytes are all that every reticulate and rpy2 carries quickly and without loss. The other half is
exchange.R.
"""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from admire_bridge.interop.r_files import received
from admire_bridge.numeric.types import Ints
from admire_bridge.runtime import scratch
from admire_bridge.runtime.errors import InputError

Node = dict[str, Any]

NA_INTEGER = -(2**31)
# R's NA is one particular NaN.
_NA_REAL_BITS = 0x7FF0_0000_0000_07A2
_LARGEST_EXACT_DOUBLE = 2**53


def unpack_column(node: Node) -> Any:
    """A NumPy array, or a pandas array for factors and for integers or logicals with NA."""
    kind = node["type"]
    if kind == "double":
        return _unpack_doubles(node)
    codes = np.frombuffer(node["data"], np.int32)
    missing = codes == NA_INTEGER
    if kind == "integer":
        return pd.arrays.IntegerArray(codes, missing) if missing.any() else codes
    if kind == "logical":
        return pd.arrays.BooleanArray(codes != 0, missing) if missing.any() else codes != 0
    if kind == "ragged":
        flat, stops = unpack_column(node["values"]).tolist(), np.cumsum(codes)
        cells = (flat[stop - size : stop] for size, stop in zip(codes, stops, strict=True))
        return np.fromiter(cells, object, len(codes))
    levels = node["levels"].decode(errors="backslashreplace").split("\0")[:-1]
    codes = np.where(missing, 0, codes) - 1
    if kind == "character":
        return np.array([*levels, None], object)[codes]
    return pd.Categorical.from_codes(codes, levels, ordered=kind == "ordered")


def _unpack_doubles(node: Node) -> NDArray[np.float64]:
    values = received(node["file"], np.float64) if "file" in node else np.frombuffer(node["data"])
    for block in scratch.blocks(len(values)):
        own = values[block]
        own[np.isnan(own)] = np.nan  # R's NA is a signalling NaN, at which NumPy warns
        scratch.release(values)
    return values


def unpack_names(node: Node, field: str = "names") -> Any:
    return unpack_column(node[field]) if field in node else None


def unpack_table(node: Node) -> pd.DataFrame:
    columns = dict(enumerate(map(unpack_column, node["columns"])))
    table = pd.DataFrame(columns, unpack_names(node, "rows"), copy=False)
    table.columns = pd.Index(unpack_column(node["names"]))
    if "types" in node:
        types = zip(table.dtypes.items(), unpack_column(node["types"]), strict=True)
        table = table.astype({name: kind for (name, own), kind in types if kind and own != kind})
    return table


def unpack_matrix(node: Node) -> NDArray[np.generic]:
    values = unpack_column(node["values"])
    if not isinstance(values, np.ndarray):
        values = values.to_numpy(float, na_value=np.nan)
    return np.reshape(values, tuple(unpack_column(node["dim"])), order="F")


def pack_column(values: object) -> Node:
    column = pd.Series(values, copy=False)
    if isinstance(column.dtype, pd.CategoricalDtype):
        kind = "ordered" if column.cat.ordered else "factor"
        return _pack_coded(kind, column.cat.codes.to_numpy(), column.cat.categories)
    kind = pd.api.types.infer_dtype(column)
    if kind in ("boolean", "integer"):
        return _pack_whole(column, "logical" if kind == "boolean" else "integer")
    if kind in ("floating", "mixed-integer-float"):
        return _pack_doubles(column.to_numpy(np.float64, na_value=np.nan))
    if kind == "mixed" and all(map(pd.api.types.is_list_like, column)):
        flat = pack_column(list(chain.from_iterable(column)))
        return {"type": "ragged", "data": _buffer(column.map(len), np.int32), "values": flat}
    return _pack_coded("character", *pd.factorize(column))


def pack_table(table: pd.DataFrame, *, with_types: bool = False) -> Node:
    """`with_types` lets the table come back as it is: R has fewer kinds of number than pandas."""
    node = {
        "type": "table",
        "columns": [pack_column(column) for _, column in table.items()],
        "names": pack_names(table.columns),
        "size": pack_column([len(table)]),
    }
    if not pd.api.types.is_integer_dtype(table.index.dtype):
        node["rows"] = pack_names(table.index)
    if with_types:
        is_number = pd.api.types.is_numeric_dtype
        node["types"] = pack_names(kind if is_number(kind) else "" for kind in table.dtypes)
    return node


def pack_matrix(table: pd.DataFrame) -> Node:
    return {
        "type": "matrix",
        "values": pack_column(table.to_numpy().ravel("F")),
        "dim": pack_column(table.shape),
        "rows": pack_names(table.index),
        "names": pack_names(table.columns),
    }


def pack_names(names: Iterable[object]) -> Node:
    listed = list(names)
    return _pack_coded("character", np.arange(len(listed)), listed)


def _pack_whole(column: pd.Series, kind: str) -> Node:
    present = column.dropna() if column.hasnans else column
    largest = max(-int(present.min()), int(present.max())) if len(present) else 0
    if largest > _LARGEST_EXACT_DOUBLE:
        raise InputError(f"R cannot hold {largest} in {column.name} exactly. Make the column text.")
    if largest >= -NA_INTEGER:
        return _pack_doubles(column.to_numpy(np.float64, na_value=np.nan))
    codes = np.full(len(column), NA_INTEGER, np.int32)
    codes[column.notna().to_numpy()] = present.to_numpy(np.int32)
    return {"type": kind, "data": _buffer(codes, np.int32)}


def _pack_doubles(values: NDArray[np.float64]) -> Node:
    data = _buffer(values, np.float64)
    np.frombuffer(data, np.uint64)[np.isnan(values)] = _NA_REAL_BITS
    return {"type": "double", "data": data}


def _pack_coded(kind: str, codes: Ints, levels: Collection[object]) -> Node:
    text = "\0".join([*map(str, np.asarray(levels, object).tolist()), ""])
    if text.count("\0") != len(levels):
        raise InputError("R's text cannot hold the character NUL. Remove it.")
    node = {
        "type": kind,
        "data": _buffer(np.where(codes < 0, NA_INTEGER, codes.astype(np.int32) + 1), np.int32),
        "levels": bytearray(text, "utf-8", "backslashreplace"),
        "count": {"type": "integer", "data": _buffer([len(levels)], np.int32)},
    }
    # Marking the encoding doubles the time that R takes for text, and ASCII needs no mark.
    return node if text.isascii() else node | {"utf8": "yes"}


def _buffer(values: ArrayLike, dtype: type) -> bytearray:
    return bytearray(np.ascontiguousarray(values, dtype).data)
