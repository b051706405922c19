"""A `Mapper` on a Dask cluster.

Functions and large arrays go there once, inside tasks of their own. The scheduler keeps a task's
arguments, so it can restore them after the loss of any worker, which it cannot for scattered data.
"""

import pickle
import tempfile
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
from distributed import Client, Future

from admire_bridge.runtime import scratch
from admire_bridge.runtime.cluster.connection import (
    Download,
    connected,
    download,
    entry_point,
    failures_explained,
    result_of,
)
from admire_bridge.runtime.cluster.parcels import WhileAlive, pack, unpack
from admire_bridge.runtime.cluster.worker import InBundle, InFile
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.parallel import Mapper

# Tasks under way or done but not yet taken: enough to keep all busy behind a slow one.
AHEAD_PER_THREAD = 8
LEAST_AHEAD = 128

_Submitted = tuple[Download, list[Any]]  # with the objects that the result may refer to


@contextmanager
def cluster_map(scheduler: Any) -> Iterator[Mapper]:
    with connected(scheduler) as client, failures_explained(client), ExitStack() as ending:
        mapper = _ClusterMapper(client, ending)
        # Unfit workers show before the input is read, and an adaptive cluster starts to grow.
        list(mapper(abs, [0]))
        yield mapper


class _Packed(NamedTuple):
    pickled: np.ndarray
    bundles: dict[str, Future]
    objects: list[Any]


class _ClusterMapper:
    def __init__(self, client: Client, ending: ExitStack) -> None:
        self._client, self._ending, self._run = client, ending, entry_point()
        self._sent = WhileAlive()  # for each large array, its place and the bundle that holds it
        self._futures: weakref.WeakSet[Future] = weakref.WeakSet()
        ending.callback(self._release)

    def __call__(self, function: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
        shared = self._pack(function, [])
        held = self._hold(shared.pickled)

        def submit(task: Any) -> _Submitted:
            own = self._pack(task, shared.objects)
            bundles = shared.bundles | own.bundles
            return download(self._submit(self._run, held, own.pickled, bundles)), own.objects

        waiting = map(submit, tasks)
        ahead = max(LEAST_AHEAD, AHEAD_PER_THREAD * sum(self._client.nthreads().values()))
        return self._in_order(deque(islice(waiting, ahead)), waiting)

    def _in_order(self, submitted: deque[_Submitted], waiting: Iterator[_Submitted]) -> Iterator:
        while submitted:
            result, known = submitted.popleft()
            outcome, _ = unpack(result_of(result, self._client), known)
            for warning in outcome.warnings:
                warnings.warn(warning, stacklevel=2)
            if outcome.refusal:
                raise outcome.refusal
            submitted.extend(islice(waiting, 1))
            yield outcome.value

    def _pack(self, thing: Any, known: list[Any]) -> _Packed:
        parcel = pack(thing, known, large_apart=True)
        self._send([array for array in parcel.large_arrays if id(array) not in self._sent])
        sent = [self._sent[id(array)] for array in parcel.large_arrays]
        pickled = pickle.dumps((parcel.data, [place for place, _ in sent]))
        bundles = {str(bundle.key): bundle for _, bundle in sent if bundle is not None}
        return _Packed(np.frombuffer(pickled, np.uint8), bundles, parcel.objects)

    def _send(self, arrays: list[np.ndarray]) -> None:
        """Arrays in memory go together: each further thing that tasks depend on slows them."""
        for array in filter(scratch.is_mapped, arrays):
            self._sent.remember(array, (self._write(array), None))
        if in_memory := [array for array in arrays if id(array) not in self._sent]:
            bundle = self._hold(in_memory)
            for number, array in enumerate(in_memory):
                self._sent.remember(array, (InBundle(str(bundle.key), number), bundle))

    def _write(self, array: np.ndarray) -> InFile:
        values = array.ravel("K")
        try:
            path = self._folder / f"{uuid4().hex}.npy"
            with path.open("wb") as file:
                header = np.lib.format.header_data_from_array_1_0(array)
                np.lib.format.write_array_header_1_0(file, header)
                for block in scratch.blocks(len(values)):
                    file.write(values[block].data)
                    scratch.release(array)
        except OSError as error:
            raise InputError(
                f"The workers' copy of the matrix ({array.nbytes / 1e9:.1f} GB) cannot be written: "
                f"{error.strerror}. Set TMPDIR to a shared folder with more room."
            ) from error
        weakref.finalize(array, path.unlink, missing_ok=True)
        return InFile(path, array.flags.writeable)

    @cached_property
    def _folder(self) -> Path:
        # On a network file system, a file that a worker still maps can hold up its folder.
        folder = tempfile.TemporaryDirectory(prefix="admire-", ignore_cleanup_errors=True)
        return Path(self._ending.enter_context(folder))

    def _hold(self, data: Any) -> Future:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._submit(lambda same: same, data)

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        future = self._client.submit(function, *arguments, key=f"admire-{uuid4().hex}")
        self._futures.add(future)
        return future

    def _release(self) -> None:
        """Dask drops the tasks and data that no client wants any more."""
        for future in list(self._futures):
            future.release()
        self._sent.clear()
