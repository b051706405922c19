"""Users' text as the names of folders, safe on Linux, macOS and Windows."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import count

from admire_bridge.runtime.errors import InputError

_MOST_BYTES = 80
_WINDOWS_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")


def folder_names(names: Sequence[str]) -> dict[str, str]:
    """A folder for each name. They differ in more than letter case, and none has a dot."""
    folders: dict[str, str] = {}
    taken: set[str] = set()
    # A name that is safe as it is keeps it.
    for name in sorted(names, key=lambda name: _safe(name) != name):
        numbered = (_safe(name) + f"_{n}" * (n > 1) for n in count(1))
        folders[name] = next(folder for folder in numbered if _key(folder) not in taken)
        taken.add(_key(folders[name]))
    return {name: folders[name] for name in names}


def refuse_unwritable(folders: Iterable[str]) -> None:
    for folder in folders:
        try:
            os.fsencode(folder)
        except UnicodeEncodeError as error:
            raise InputError(
                f"In this locale a folder cannot be named {folder!a}. Set LC_ALL=C.UTF-8, or "
                "rename the cohort."
            ) from error


def _safe(name: str) -> str:
    # Plus and minus tell ER+ from ER-, but in front they would read as a flag or a formula.
    safe = re.sub(r"[^\w+-]+", "_", unicodedata.normalize("NFKC", name)).lstrip("_+-")
    safe = safe.encode()[:_MOST_BYTES].decode(errors="ignore").rstrip("_") or "unnamed"
    return f"{safe}_" if _WINDOWS_DEVICE.fullmatch(safe) else safe


def _key(folder: str) -> str:
    return unicodedata.normalize("NFKD", folder.upper().casefold())
