"""What a worker does with a task."""

import hashlib
import pickle
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from admire_bridge.runtime.cluster.parcels import WhileAlive, pack, unpack
from admire_bridge.runtime.errors import AdmireWarning, InputError
from admire_bridge.runtime.parallel import ProcessSetting, one_blas_thread

Bundles = dict[str, list[np.ndarray]]

# Installations from different commits can bear the same version.
SOURCE_DIGEST = hashlib.sha256(
    repr(sorted(f.read_text("utf-8") for f in Path(__file__).parents[2].rglob("*.py"))).encode()
).hexdigest()


class InBundle(NamedTuple):
    key: str
    number: int

    def array(self, bundles: Bundles) -> np.ndarray:
        bundle = bundles[self.key]
        # Dask leaves an array wherever it lay in a message. NumPy would copy it at each use.
        if not (received := bundle[self.number]).flags.aligned:
            aligned = received.copy("K")
            aligned.flags.writeable = received.flags.writeable
            bundle[self.number] = aligned
        return bundle[self.number]


class InFile(NamedTuple):
    path: Path
    writeable: bool

    def array(self, _: Bundles) -> np.ndarray:
        try:
            return np.load(self.path, mmap_mode="r+" if self.writeable else "r")
        except OSError as error:
            raise InputError(
                f"A large matrix goes to the workers as a file, but one cannot open {self.path}: "
                f"{error.strerror}. Set TMPDIR to a folder that all workers share with this "
                "machine, and run them under the same user."
            ) from error


class Outcome(NamedTuple):
    value: Any
    refusal: InputError | None  # if raised, Dask would log it as a crash
    warnings: list[Warning]


def run(function: np.ndarray, task: np.ndarray, bundles: Bundles) -> bytes:
    """A packed `Outcome`. Function and task are pickles of a parcel and its arrays' places."""
    value, refusal, known = None, None, list[Any]()
    _thread.warnings = caught = list[Warning]()
    try:
        with _opening:
            if id(function) not in _opened:
                _opened.remember(function, _open(function, [], bundles))
        call, known = _opened[id(function)]
        argument, known = _open(task, known, bundles)
        with one_blas_thread(), _warnings_by_thread:
            value = call(argument)
    except InputError as error:
        refusal = error
    finally:
        del _thread.warnings
    return pack(Outcome(value, refusal, caught), known, large_apart=False).data


def _open(sent: np.ndarray, known: list[Any], bundles: Bundles) -> tuple[Any, list[Any]]:
    data, places = pickle.loads(sent.data)
    return unpack(data, known + [place.array(bundles) for place in places])


@contextmanager
def _collecting_warnings() -> Iterator[None]:
    show = warnings.showwarning

    def collect(message: Any, *where: Any, **more: Any) -> None:
        if hasattr(_thread, "warnings"):
            _thread.warnings.append(message)
        else:
            show(message, *where, **more)

    with warnings.catch_warnings(action="always", category=AdmireWarning):
        warnings.showwarning = collect
        yield


_thread = threading.local()
_warnings_by_thread = ProcessSetting(_collecting_warnings)
# All tasks of a function share it and its caches, for as long as Dask keeps its pickle.
_opened, _opening = WhileAlive(), threading.Lock()
