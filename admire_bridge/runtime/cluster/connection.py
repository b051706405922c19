"""Reaching a cluster, and waiting for it, with a clear message for each way in which it fails."""

import asyncio
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from concurrent.futures import Future as Download
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker, Security, rpc
from distributed.comm import CommClosedError

from admire_bridge.runtime.cluster.worker import SOURCE_DIGEST
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.progress import note
from admire_bridge.runtime.version import __version__

CONNECT_SECONDS = 5
POLL_SECONDS = 5.0
SECONDS_WITHOUT_WORKERS = 600.0
_WHAT_TO_GIVE = "Give the address of a running scheduler, such as tcp://host:8786, or its file."


@contextmanager
def connected(scheduler: Any) -> Iterator[Client]:
    """A client of our own, which is closed afterwards, or the caller's, which is not."""
    if isinstance(scheduler, Client):
        if scheduler.status != "running" or scheduler.asynchronous:
            raise InputError("The Dask client given as scheduler must be open, and synchronous.")
        yield scheduler
        return
    address = _address(scheduler)
    with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has an event loop already
        thread.submit(asyncio.run, _check_scheduler(address)).result()
    with closing(Client(address, set_as_default=False)) as client:
        yield client


async def _check_scheduler(address: str) -> None:
    """A Client would wait for ever at a port that is open but silent, such as the dashboard's."""
    try:
        secure = Security().get_connection_args("client")
        async with asyncio.timeout(CONNECT_SECONDS), rpc(address, connection_args=secure) as peer:
            found = (await peer.identity())["type"]
    except (OSError, ValueError, TypeError) as error:
        why = f" ({error})" if str(error) else ""
        raise InputError(f"No Dask scheduler answers at {address}{why}. {_WHAT_TO_GIVE}") from error
    if found in ("Worker", "Nanny"):
        raise InputError(f"{address} is the address of a worker. {_WHAT_TO_GIVE}")


def _address(scheduler: Any) -> str:
    if not isinstance(scheduler, str | os.PathLike):
        raise InputError(
            "scheduler must be an address, a scheduler file or a distributed.Client, not a "
            f"{type(scheduler).__name__}."
        )
    if re.search(r"://|:\d+$", str(scheduler)):
        return str(scheduler)
    try:  # Dask itself would wait for ever for a missing file
        return json.loads(Path(scheduler).read_bytes())["address"].strip()
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        why = error.strerror if isinstance(error, OSError) else "it holds no address"
        raise InputError(
            f"'{scheduler}' is not a scheduler file: {why}. {_WHAT_TO_GIVE}"
        ) from error


def entry_point() -> Callable[..., bytes | str]:
    """`worker.run`, or the version of a worker that is unfit for it.

    A local function travels by value, so that it also runs where this package is missing. Each task
    checks, since workers come and go.
    """

    def run(*arguments: Any) -> bytes | str:
        try:
            if (version := import_module("admire_bridge").__version__) != __version__:
                return f"version {version}"
            worker = import_module("admire_bridge.runtime.cluster.worker")
        except ImportError as error:
            return f"none that can be imported ({error})"
        if worker.SOURCE_DIGEST != SOURCE_DIGEST:
            return "other code under that version, from another commit"
        return worker.run(*arguments)

    return run


@contextmanager
def failures_explained(client: Client) -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise InputError(
            f"One task ended {error.allowed_failures + 1} workers in a row. Most often they run "
            "out of memory: give each more, or fewer threads. Their logs tell the cause."
        ) from error
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
            raise
        raise InputError(
            "The cluster dropped the work: its scheduler was stopped, restarted or cut off. Run "
            "again when it is back."
        ) from error


def download(future: Future) -> Download[bytes | str]:
    """Fetch a result once it is there. To ask for each in its turn would keep workers waiting."""
    client = future.client
    fetching = client.gather(future, asynchronous=True)
    return asyncio.run_coroutine_threadsafe(fetching, client.loop.asyncio_loop)


def result_of(download: Download[bytes | str], client: Client) -> bytes:
    """Wait for a task of the `entry_point`, for as long as there are workers to do it."""
    _wait(download, client)
    result = download.result()
    if isinstance(result, str):
        raise InputError(
            f"Every worker needs admire-bridge {__version__}, but one has {result}. Install the "
            "same version everywhere, and restart the workers."
        )
    return result


def _wait(download: Download, client: Client) -> None:
    last_seen, noted = time.monotonic(), False
    while not wait([download], POLL_SECONDS).done:
        if client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > SECONDS_WITHOUT_WORKERS:
            raise InputError(
                f"The cluster has had no worker for {SECONDS_WITHOUT_WORKERS / 60:g} minutes. "
                "Start some with `dask worker`, and run again once they have arrived."
            )
        elif not noted:
            note("The cluster has no workers; waiting for one.")
            noted = True
