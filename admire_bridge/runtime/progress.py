"""Progress of long steps: a bar on a terminal, or whatever the caller listens with."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

# Called with the step's name, the items done and their total, in place of drawing a bar.
listener: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("listener", default=None)

QUIET_SECONDS = 1.0


def tracked(items: Iterable[Item], step: str, total: int) -> Iterator[Item]:
    """Yield the items and report each. Call it from the main thread: R is not thread-safe."""
    report = listener.get()
    if report is None:
        from tqdm import tqdm

        yield from tqdm(items, step, total, leave=False, disable=None, delay=QUIET_SECONDS)
        return
    for done, item in enumerate(items, 1):
        report(step, done, total)
        yield item


def note(line: str) -> None:
    """Say why nothing seems to happen, from any thread. Under R, `sys.stderr` would call R."""
    print(line, file=sys.__stderr__, flush=True)
