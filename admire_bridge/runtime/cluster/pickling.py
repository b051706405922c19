"""Pickles that give a worker the same arrays and kernels that a thread would see."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from numba.extending import is_jitted

from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.scratch import blocks, is_mapped, release


class SharedFiles:
    """A mapped array goes to the workers as a file, written once, which they map in turn."""

    def __init__(self, folder: Callable[[], str]) -> None:
        self._folder = folder
        self._written: dict[int, tuple[np.ndarray, Path]] = {}  # the array keeps its id taken

    def path_of(self, array: np.ndarray) -> Path:
        if id(array) not in self._written:
            self._written[id(array)] = array, self._write(array)
        return self._written[id(array)][1]

    def _write(self, array: np.ndarray) -> Path:
        values = array.ravel("K")
        try:
            path = Path(self._folder(), "matrix.npy")
            with path.open("wb") as file:
                header = np.lib.format.header_data_from_array_1_0(array)
                np.lib.format.write_array_header_1_0(file, header)
                for block in blocks(len(values)):
                    file.write(values[block].data)
                    release(array)
        except OSError as error:
            raise InputError(
                f"The workers' copy of the matrix ({array.nbytes / 1e9:.1f} GB) cannot be written: "
                f"{error.strerror}. Set TMPDIR to a shared folder with more room."
            ) from error
        return path


def pickled(thing: object, files: SharedFiles | None = None) -> np.ndarray:
    """As an array of bytes, which Dask passes on without a look inside."""
    stream = io.BytesIO()
    _Pickler(stream, files).dump(thing)
    return np.frombuffer(stream.getbuffer(), np.uint8)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO, files: SharedFiles | None) -> None:
        super().__init__(stream, protocol=5)  # which keeps an array writeable, or not
        self._files = files

    def reducer_override(self, thing: Any) -> object:
        if is_jitted(thing):
            return thing.py_func.__qualname__  # by value, it would be compiled again
        if _is_numbers(thing) and (whole := _whole_of(thing)).flags.forc:
            files = self._files if is_mapped(thing) else None
            if files and whole is thing:
                return _mapped, (files.path_of(thing), thing.flags.writeable)
            # A copy of a view would repeat a file, or lose the strides that order its sums.
            if files or not (thing.flags.forc or is_mapped(thing)):
                offset = thing.ctypes.data - whole.ctypes.data
                layout = thing.shape, thing.dtype, whole, offset, thing.strides
                return _view, (thing.flags.writeable, *layout)
        return super().reducer_override(thing)


def _is_numbers(thing: Any) -> bool:
    return type(thing) in (np.ndarray, np.memmap) and thing.dtype.kind in "biufc"


def _whole_of(view: np.ndarray) -> np.ndarray:
    while isinstance(view.base, np.ndarray) and _is_numbers(view.base):
        view = view.base
    return view


def _view(writeable: bool, *layout: Any) -> np.ndarray:
    view = np.ndarray(*layout)
    view.flags.writeable &= writeable
    return view


def _mapped(path: Path, writeable: bool) -> np.ndarray:
    try:
        return np.asarray(np.load(path, mmap_mode="r+" if writeable else "r"))
    except OSError as error:
        raise InputError(
            f"A large matrix goes to the workers as a file, but one cannot open {path}: "
            f"{error.strerror}. Set TMPDIR to a folder that all workers share with this "
            "machine, and run them under the same user."
        ) from error
