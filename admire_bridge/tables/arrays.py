"""Matrices of bare numbers, which may be larger than memory: arrays, .npy files and Zarr."""

import warnings
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

import numpy as np
from numpy.typing import ArrayLike

from admire_bridge.numeric.types import Floats
from admire_bridge.runtime import scratch
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import AdmireWarning, InputError, first_few
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.tables.reader import is_path

if TYPE_CHECKING:
    import zarr

_ZARR_METADATA = ("zarr.json", ".zarray", ".zgroup")
# The last is NaN as xarray writes it in an attribute.
_NO_MARK = ("none", "nan", "aaaaaaaa+h8=")
# Tiles are turned a strip at a time, which suits the cache.
_STRIP_VALUES = 2**16
_BLOCKS_IN_A_TILE = 4
# Each column of a tile is written to a place of its own, and the system keeps only so many open.
_WIDEST_BAND = 256


class StoredArray(Protocol):
    """What NumPy's, Zarr's, Dask's and HDF5's arrays have in common."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[np.generic]: ...
    def __getitem__(self, tile: tuple[slice, slice], /) -> ArrayLike: ...


def array_in(data: object, audit: Audit, role: str) -> StoredArray | None:
    """The array that `data` is or names, still unread; None if it is other input."""
    items = data if isinstance(data, list | tuple) else [data]
    if not any(map(_is_array, items)):
        return None
    if len(items) > 1:
        raise InputError("An array must be the only input. Put all samples in one array.")
    array = _opened(Path(items[0]).expanduser(), audit, role) if is_path(items[0]) else items[0]
    if hasattr(array, "nchunks_initialized"):
        _check_zarr(cast("zarr.Array[Any]", array), audit)
    return cast(StoredArray, array)


def _opened(path: Path, audit: Audit, role: str) -> StoredArray:
    try:
        array = _open_zarr(path) if path.is_dir() else np.lib.format.open_memmap(path, "r")
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path.name} as an array of numbers: {error}.") from error
    audit.read(role, path)
    return array


def copy_transposed(array: StoredArray, columns: list[int], out: Floats, mapper: Mapper) -> None:
    """Write each of an array's `columns` to a row of `out`, reading it as it is stored."""
    wanted = np.array(columns)
    height, width = _tile_shape(array)

    def copy(corner: tuple[int, int]) -> None:
        left, top = corner
        places = np.flatnonzero((left <= wanted) & (wanted < left + width))
        if not len(places):
            return
        try:
            tile = np.asanyarray(array[top : top + height, left : left + width])
        except Exception as error:  # each codec has errors of its own
            raise InputError(f"Cannot read the array from row {top + 1:,} on: {error}.") from error
        own, step = wanted[places] - left, max(1, _STRIP_VALUES // len(places))
        for first in range(0, len(tile), step):
            with np.errstate(over="ignore"):
                strip = np.ma.filled(tile[first : first + step, own].astype(np.float32), np.nan)
            out[places, top + first : top + first + len(strip)] = strip.T
        scratch.release(array)
        scratch.release(out)

    list(mapper(copy, product(range(0, array.shape[1], width), range(0, array.shape[0], height))))


def _is_array(item: object) -> bool:
    if not is_path(item):
        # Zarr's, Dask's and HDF5's arrays have chunks.
        return isinstance(item, np.ndarray) or (hasattr(item, "chunks") and hasattr(item, "ndim"))
    path = Path(item).expanduser()
    return path.suffix.casefold() in (".npy", ".zarr") or any(
        (path / name).exists() for name in _ZARR_METADATA
    )


def _open_zarr(path: Path) -> StoredArray:
    try:
        import zarr
    except ImportError as error:
        raise InputError(
            "Zarr needs admire-bridge to be installed with its extra [dask]."
        ) from error

    opened = zarr.open(path, mode="r")
    if not isinstance(opened, zarr.Group):
        return opened
    matrices = {name: array for name, array in opened.arrays() if array.ndim == 2}
    if len(matrices) != 1:
        raise InputError(
            f"{path.name} must hold one matrix, and has {len(matrices)} "
            f"({first_few(sorted(matrices)) or 'none'}). Give the path of the array within it."
        )
    return matrices.popitem()[1]


def _check_zarr(array: "zarr.Array[Any]", audit: Audit) -> None:
    """Zarr and xarray have ways to pack values and to mark missing ones, which NumPy cannot see."""
    packing = [name for name in ("scale_factor", "add_offset") if name in array.attrs]
    marks = {name: array.attrs.get(name) for name in ("_FillValue", "missing_value")}
    marks["fill_value"] = array.fill_value or None
    packing += [f"{n} {mark}" for n, mark in marks.items() if str(mark).lower() not in _NO_MARK]
    if packing:
        raise InputError(
            f"The Zarr array must hold plain values, with NaN for a missing one, but it has "
            f"{', '.join(packing)}. Save it as floats, with a fill value of NaN."
        )
    absent = max(array.nchunks - array.nchunks_initialized, 0)
    what = f"chunks that the Zarr array lacks read as {'missing' if array.fill_value else 0}"
    audit.count("absent_chunks", absent, what)
    if absent and not array.fill_value:
        advice = "Zarr leaves out a chunk of zeros; check that none was lost in copying."
        warnings.warn(f"{absent:,} {what}. {advice}", AdmireWarning, stacklevel=2)


def _tile_shape(array: StoredArray) -> tuple[int, int]:
    """Whole chunks, so that none is unpacked twice. A plain array's are its rows or columns."""
    n_rows, n_columns = array.shape
    chunk = getattr(array, "chunksize", None) or getattr(array, "chunks", None)
    if chunk is None:
        is_by_columns = isinstance(array, np.ndarray) and array.strides[0] < array.strides[1]
        chunk = (n_rows, 1) if is_by_columns else (1, min(n_columns, _WIDEST_BAND))
    n_chunks = max(1, _BLOCKS_IN_A_TILE * scratch.BLOCK_VALUES // (chunk[0] * chunk[1]))
    down = min(n_chunks, -(-n_rows // chunk[0]))
    return chunk[0] * down, chunk[1] * (n_chunks // down)
