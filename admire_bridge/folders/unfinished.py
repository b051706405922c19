"""The hidden folder in which a result is written, and what becomes of it if the run is killed.

The result is written to `new`. Then the earlier result's files move to `old`, `new` is renamed
`ready`, and its files move into place. Up to that renaming a killed run is undone, and from then on
it is completed.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

NEW, OLD, READY = "new", "old", "ready"
_PREFIX = ".unfinished-"
_LOCK = "lock"


@contextmanager
def unfinished_in(folder: Path) -> Iterator[Path]:
    """The hidden folder, with `new` in it. It is locked for as long as this process lives."""
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=folder) as name, ExitStack() as held:
        # Some cluster file systems have no locks. No other run can then take it for abandoned.
        with suppress(OSError, NotImplementedError):
            held.enter_context(FileLock(Path(name, _LOCK)))
        Path(name, NEW).mkdir()
        yield Path(name)


def settle_killed_runs(folder: Path) -> None:
    """Leave one whole result in the folder, and nothing of the runs that were killed in it."""
    for scratch in sorted(folder.glob(f"{_PREFIX}*")):
        # A lock that is held, which is an OSError, means that the run is still going.
        with suppress(OSError, NotImplementedError):
            if scratch.is_symlink() or not any((scratch / n).exists() for n in (NEW, OLD, READY)):
                continue
            with FileLock(scratch / _LOCK, timeout=0):
                if (scratch / READY).exists():
                    _move_in(scratch / READY, folder)
                elif (scratch / NEW).exists():
                    _move_in(scratch / OLD, folder)
            shutil.rmtree(scratch)


def _move_in(source: Path, folder: Path) -> None:
    """The deepest files first, and a record after the files that it lists."""
    if source.is_symlink():
        return
    for parent, _, names in os.walk(source, topdown=False):
        for name in sorted(names, key=lambda name: name == "run.json"):
            target = folder / Path(parent, name).relative_to(source)
            if not os.path.lexists(target) and lies_within(target, folder):
                target.parent.mkdir(parents=True, exist_ok=True)
                Path(parent, name).replace(target)


def lies_within(path: Path, folder: Path) -> bool:
    """Whether moving the file leaves all outside the folder alone. A link moves, not its target."""
    return path.parent.resolve().is_relative_to(folder.resolve())
