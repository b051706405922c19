"""What a worker does with a batch of tasks."""

import pickle
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from admire_bridge.runtime.cluster.pickling import pickled
from admire_bridge.runtime.errors import AdmireWarning, InputError
from admire_bridge.runtime.parallel import ProcessSetting, one_blas_thread


class Outcome(NamedTuple):
    """Of one task."""

    warnings: list[Warning]
    value: Any = None
    refusal: InputError | None = None  # if raised, Dask would log it as a crash


def run(batch: np.ndarray, function: np.ndarray) -> np.ndarray:
    """The outcomes, up to the first refusal. Arguments and result are pickles."""
    outcomes = []
    caught = _thread.warnings = list[Warning]()
    try:
        call, tasks = _opened(function), pickle.loads(batch.data)
        with one_blas_thread(), _warnings_by_thread:
            for task in tasks:
                value = call(task)
                outcomes.append(Outcome(caught.copy(), value))
                caught.clear()
    except InputError as error:
        outcomes.append(Outcome(caught, refusal=error))
    finally:
        del _thread.warnings
    return pickled(outcomes)


def _opened(function: np.ndarray) -> Callable[[object], object]:
    """A worker's threads share one copy, for as long as Dask keeps the pickle."""
    with _opening:
        if id(function) not in _functions:
            _functions[id(function)] = pickle.loads(function.data)
            weakref.finalize(function, _functions.pop, id(function))
        return _functions[id(function)]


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
_functions: dict[int, Callable[[object], object]] = {}
_opening = threading.Lock()
