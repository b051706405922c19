"""The record of what a run read, and of everything that it dropped or repaired."""

import hashlib
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TypedDict

from admire_bridge.runtime.errors import AdmireWarning, first_few

EXAMPLES_KEPT = 1000


def checksum(path: Path) -> str:
    """Of a file; or of the names and checksums of the files in a folder, such as a Zarr array."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        listing = "".join(f"{checksum(f)}  {f.relative_to(path).as_posix()}\n" for f in files)
        return hashlib.sha256(listing.encode()).hexdigest()
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


class Change(TypedDict):
    count: int
    what: str
    examples: list[str]


@dataclass
class Audit:
    """Plain lists and dicts throughout, so that it goes into run.json as it is."""

    inputs: list[dict[str, str]] = field(default_factory=list)
    understood: dict[str, str] = field(default_factory=dict)
    changes: dict[str, Change] = field(default_factory=dict)

    def read(self, role: str, path: Path) -> None:
        """Record an input file, by name only: results get shared, and paths are private."""
        self.inputs.append({"role": role, "file": path.name, "sha256": checksum(path)})

    def count(self, key: str, n: int, what: str, examples: Iterable[object] = ()) -> None:
        """Add `n` to the things dropped or repaired; `what` reads on from the number."""
        if n:
            change = self.changes.setdefault(key, {"count": 0, "what": what, "examples": []})
            change["count"] += int(n)
            room = EXAMPLES_KEPT - len(change["examples"])
            change["examples"] += [str(example) for example in islice(examples, room)]

    def warn(self, key: str, what: str, things: Collection[object], fix: str = "") -> None:
        """Like `count`, for what the user must see at once."""
        self.count(key, len(things), what, things)
        if len(things):
            message = f"{len(things):,} {what}: {first_few(things)}. {fix}"
            warnings.warn(message.rstrip(), AdmireWarning, stacklevel=3)

    def lines(self) -> list[str]:
        """What was understood and changed, a line each."""
        lines = [f"{topic}: {reading}" for topic, reading in self.understood.items()]
        for change in self.changes.values():
            examples = f" ({first_few(change['examples'])})" if change["examples"] else ""
            lines.append(f"{change['count']:,} {change['what']}{examples}")
        return lines
