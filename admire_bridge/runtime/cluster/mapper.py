"""A `Mapper` on a Dask cluster: scatter the function, and map it over batches of tasks."""

import math
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from importlib import import_module
from itertools import islice
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np
from distributed import Client, KilledWorker
from distributed.comm.core import CommClosedError

from admire_bridge.runtime.cluster.connection import connected, result_of, wait_for
from admire_bridge.runtime.cluster.pickling import SharedFiles, pickled
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.parallel import Mapper, Result, Task
from admire_bridge.runtime.version import __version__

# A few batches for each thread even out the load. The cluster may yet grow, hence the least.
BATCHES_PER_THREAD = 4
LEAST_THREADS = 4
# These two bound the results that wait in the workers' memory.
MOST_TASKS_IN_BATCH = 32
MOST_BATCHES_PER_THREAD = 16
MOST_LOSSES_IN_A_ROW = 3


@contextmanager
def cluster_map(scheduler: object) -> Iterator[Mapper]:
    with connected(scheduler) as client, ExitStack() as ending:
        # Unfit workers show before the input is read.
        _checked(result_of(_entry_point(), client))
        yield _ClusterMapper(client, ending)


class _ClusterMapper:
    def __init__(self, client: Client, ending: ExitStack) -> None:
        self._client, self._ending = client, ending
        self._files = SharedFiles(self._new_folder)

    def __call__(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], /
    ) -> Iterator[Result]:
        tasks = list(tasks)
        threads = max(sum(self._client.nthreads().values()), LEAST_THREADS)
        size = min(math.ceil(len(tasks) / (BATCHES_PER_THREAD * threads)), MOST_TASKS_IN_BATCH) or 1
        batches = deque(tasks[first : first + size] for first in range(0, len(tasks), size))
        at_once = MOST_BATCHES_PER_THREAD * threads
        for outcomes in self._despite_losses(pickled(function, self._files), batches, at_once):
            for outcome in pickle.loads(outcomes.data):
                for warning in outcome.warnings:
                    warnings.warn(warning, stacklevel=2)
                if outcome.refusal:
                    raise outcome.refusal
                yield outcome.value

    def _despite_losses(
        self, function: np.ndarray, batches: deque[list[Task]], at_once: int
    ) -> Iterator[np.ndarray]:
        """Dask repeats a lost worker's tasks, but cancels them if scattered data went with it."""
        losses = 0
        while batches:
            try:
                for outcomes in self._scatter_and_map(function, batches, at_once):
                    losses = 0
                    yield outcomes
            except KilledWorker as error:
                raise _ended_workers(error.allowed_failures + 1) from error
            except (CancelledError, CommClosedError) as error:
                losses += 1
                if self._client.status != "running":
                    raise
                if losses > MOST_LOSSES_IN_A_ROW:
                    raise _ended_workers(losses) from error

    def _scatter_and_map(
        self, function: np.ndarray, batches: deque[list[Task]], at_once: int
    ) -> Iterator[np.ndarray]:
        """Takes each batch off the queue once it is done."""
        client = self._client
        with self._ending.enter_context(ExitStack()) as releasing:
            if not client.nthreads():  # unlike scatter, a task makes an adaptive cluster grow
                result_of(_entry_point(), client)
            scattered = client.scatter(function, hash=False)
            releasing.callback(scattered.release)
            while batches:
                sent = [pickled(batch, self._files) for batch in islice(batches, at_once)]
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    keys = [f"admire-{uuid4().hex}" for _ in sent]
                    futures = client.map(_entry_point(), sent, [scattered] * len(sent), key=keys)
                for future in futures:
                    releasing.callback(future.release)
                for future in futures:
                    outcomes = _checked(wait_for(future, client))
                    future.release()
                    batches.popleft()
                    yield outcomes

    def _new_folder(self) -> str:
        # On a network file system, a file that a worker still maps can hold up its folder.
        folder = TemporaryDirectory(prefix="admire-", ignore_cleanup_errors=True)
        return self._ending.enter_context(folder)


def _entry_point() -> Callable[..., object]:
    """`worker.run`, or what a worker that is unfit for it has instead.

    A local function travels by value, so that it also runs where this package is missing. Each
    batch checks, since workers come and go.
    """

    def run(*pickles: np.ndarray) -> object:
        try:
            if (version := import_module("admire_bridge").__version__) != __version__:
                return f"version {version}"
            worker = import_module("admire_bridge.runtime.cluster.worker")
        except ImportError as error:
            return f"none that can be imported ({error})"
        return worker.run(*pickles) if pickles else ()

    return run


def _checked(result: object) -> np.ndarray:
    if isinstance(result, str):
        raise InputError(
            f"Every worker needs admire-bridge {__version__}, but one has {result}. Install the "
            "same version everywhere, and restart the workers."
        )
    return np.asarray(result)


def _ended_workers(count: int) -> InputError:
    return InputError(
        f"One task ended {count} workers in a row. Most often they run out of memory: give each "
        "more, or fewer threads. Their logs tell the cause."
    )
