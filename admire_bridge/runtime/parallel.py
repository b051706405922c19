"""The `Mapper` that spreads work, and threads: ours and those of BLAS."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import lru_cache
from threading import Lock
from typing import Protocol, TypeVar

from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")


class Mapper(Protocol):
    """Like the built-in map: results come in the order of the tasks, however many work on them."""

    def __call__(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], /
    ) -> Iterator[Result]: ...


def available_cores() -> int:
    """The cores that this process may use, which on a cluster is fewer than the node has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def thread_map(
    threads: int | None, prepare: Callable[[], object] | None = None
) -> Iterator[Mapper]:
    """For work that must stay in this process. The pool ends with it, so that R can fork."""
    threads = threads or available_cores()
    if threads == 1:
        yield map
        return
    pool = ThreadPoolExecutor(threads, initializer=prepare)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


class ProcessSetting:
    """A context that changes the whole process: the first thread in enters, the last out leaves."""

    def __init__(self, context: Callable[[], AbstractContextManager[object]]) -> None:
        self._context, self._entered = context, ExitStack()
        self._lock, self._users = Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._entered.enter_context(self._context())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._entered.close()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads would change the last bits, and fight with ours.

    Some builds of it have one limit for the process, and others one for each thread. Where two
    runs or tasks overlap, plain `threadpool_limits` lifts the former while the second still works.
    """
    with _blas_limit_of_process, limit_blas():
        yield


@contextmanager
def _blas_limit_from_any_thread() -> Iterator[None]:
    """threadpoolctl lets only the thread that set a limit lift it, so that gets its own."""
    with ThreadPoolExecutor(1) as keeper:
        limit = ExitStack()
        keeper.submit(lambda: limit.enter_context(limit_blas())).result()
        try:
            yield
        finally:
            keeper.submit(limit.close).result()


def limit_blas() -> AbstractContextManager[object]:
    """The limit holds at once; leaving the context lifts it."""
    limit: AbstractContextManager[object]
    limit = _libraries(len(sys.modules)).limit(limits=1, user_api="blas")
    return limit


@lru_cache(1)
def _libraries(_modules_imported: int) -> ThreadpoolController:
    """Each new thread would search for 2 ms, and only an import can bring another library."""
    return ThreadpoolController()


_blas_limit_of_process = ProcessSetting(_blas_limit_from_any_thread)
