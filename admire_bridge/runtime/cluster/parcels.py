"""Pickles that leave out what the other side has, or gets by another way.

Both sides number the objects of a parcel alike. So a task can refer to the objects of its function,
and a result to those of both, by their numbers: nothing travels twice, and identity survives.
"""

import io
import pickle
import weakref
from typing import Any, NamedTuple

import cloudpickle
import numpy as np
from numba.extending import is_jitted

from admire_bridge.runtime.scratch import is_mapped

LARGE_BYTES = 2**12


class Parcel(NamedTuple):
    data: bytes
    large_arrays: list[np.ndarray]  # not in `data`: the receiver needs them after `known`
    objects: list[Any]  # all that either side knows once the parcel is opened


def pack(thing: Any, known: list[Any], large_apart: bool) -> Parcel:
    stream = io.BytesIO()
    packer = _Packer(stream, known, large_apart)
    packer.dump(thing)
    packed = [item for _, item in sorted(packer.memo.copy().values())]
    return Parcel(stream.getvalue(), packer.large_arrays, known + packer.large_arrays + packed)


def unpack(data: bytes, known: list[Any]) -> tuple[Any, list[Any]]:
    """The thing, and the counterparts of the parcel's `objects`."""
    unpacker: Any = _Unpacker(io.BytesIO(data))
    unpacker.known = known
    thing = unpacker.load()
    return thing, known + [item for _, item in sorted(unpacker.memo.copy().items())]


class WhileAlive(dict[int, Any]):
    """A value for each array, under its `id`, that goes when the array does."""

    def remember(self, array: np.ndarray, value: Any) -> None:
        self[id(array)] = value
        weakref.finalize(array, self.pop, id(array), None)


class _Packer(cloudpickle.Pickler):
    def __init__(self, stream: io.BytesIO, known: list[Any], large_apart: bool) -> None:
        super().__init__(stream, protocol=5)  # which keeps an array writeable, or not
        self._numbers = dict(zip(map(id, known), range(len(known)), strict=True))
        self._first_free, self._large_apart = len(known), large_apart
        self.large_arrays: list[np.ndarray] = []

    def persistent_id(self, thing: Any) -> int | None:
        number = self._numbers.get(id(thing))
        if number is None and self._large_apart and _is_large(thing) and _whole_of(thing) is None:
            number = self._numbers[id(thing)] = self._first_free + len(self.large_arrays)
            self.large_arrays.append(thing)
        return number

    def reducer_override(self, thing: Any) -> Any:
        if is_jitted(thing):
            return thing.py_func.__qualname__  # by value, it would be compiled again
        if (whole := _whole_of(thing)) is not None:
            offset = thing.ctypes.data - whole.ctypes.data
            layout = thing.shape, thing.dtype, whole, offset, thing.strides
            return _view, (thing.flags.writeable, *layout)
        if type(thing).__module__ == "distributed.client":
            return str, ("client",)  # among the options; a task has no use for it
        return super().reducer_override(thing)


class _Unpacker(pickle.Unpickler):
    known: list[Any]

    def persistent_load(self, number: int) -> Any:
        return self.known[number]


def _is_numbers(thing: Any) -> bool:
    return type(thing) in (np.ndarray, np.memmap) and thing.dtype.kind in "biufc"


def _is_large(thing: Any) -> bool:
    return _is_numbers(thing) and thing.nbytes >= LARGE_BYTES


def _whole_of(view: Any) -> np.ndarray | None:
    """The array that a view must remain a part of, if any.

    A copy would lose its strides, which decide the order of sums, or repeat a mapped file.
    """
    if not _is_numbers(view) or (view.flags.forc and not (_is_large(view) and is_mapped(view))):
        return None
    whole = view
    while isinstance(whole.base, np.ndarray):
        whole = whole.base
    return whole if whole is not view and _is_numbers(whole) and whole.flags.forc else None


def _view(writeable: bool, *layout: Any) -> np.ndarray:
    view = np.ndarray(*layout)
    view.flags.writeable &= writeable
    return view
