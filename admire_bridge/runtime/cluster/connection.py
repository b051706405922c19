"""Reaching a cluster, and waiting for it, with a clear message for each way in which it fails."""

import asyncio
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from distributed import Client, Future, Security, rpc
from distributed.comm.core import CommClosedError

from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.progress import note

CONNECT_SECONDS = 5
POLL_SECONDS = 5.0
SECONDS_WITHOUT_WORKERS = 600.0
_WHAT_TO_GIVE = "Give the address of a running scheduler, such as tcp://host:8786, or its file."


@contextmanager
def connected(scheduler: object) -> Iterator[Client]:
    """A client of our own, which is closed afterwards, or the caller's, which is not."""
    if isinstance(scheduler, Client):
        if scheduler.status != "running" or scheduler.asynchronous:
            raise InputError("The Dask client given as scheduler must be open, and synchronous.")
        with _loss_explained(scheduler):
            yield scheduler
        return
    address = _address(scheduler)
    with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has an event loop already
        thread.submit(asyncio.run, _check_scheduler(address)).result()
    with closing(Client(address, set_as_default=False)) as client, _loss_explained(client):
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


def _address(scheduler: object) -> str:
    if not isinstance(scheduler, str | os.PathLike):
        raise InputError(
            "scheduler must be an address, a scheduler file or a distributed.Client, not a "
            f"{type(scheduler).__name__}."
        )
    if re.search(r"://|:\d+$", str(scheduler)):
        return str(scheduler)
    try:  # Dask itself would wait for ever for a missing file
        return str(json.loads(Path(scheduler).read_bytes())["address"].strip())
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        why = error.strerror if isinstance(error, OSError) else "it holds no address"
        raise InputError(
            f"'{scheduler}' is not a scheduler file: {why}. {_WHAT_TO_GIVE}"
        ) from error


@contextmanager
def _loss_explained(client: Client) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
            raise
        raise InputError(
            "The cluster dropped the work: its scheduler was stopped, restarted or cut off. Run "
            "again when it is back."
        ) from error


def result_of(function: Callable[[], object], client: Client) -> object:
    """Call a function on any one worker."""
    future = client.submit(function, pure=False)
    try:
        return wait_for(future, client)
    finally:
        future.release()


def wait_for(future: "Future[object]", client: Client) -> object:
    """The result of a task, for as long as there are workers to do it."""
    last_seen, noted = time.monotonic(), False
    while True:
        with suppress(TimeoutError):
            future.exception(POLL_SECONDS)  # result() could raise the task's own TimeoutError
            break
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
    return future.result()
