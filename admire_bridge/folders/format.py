"""The result folder: tables as TSV or Parquet, and run.json, which says how to read them."""

import hashlib
import json
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from admire_bridge.folders.saved_tables import column_types, read_saved_table, write_table
from admire_bridge.folders.unfinished import settle_killed_runs
from admire_bridge.runtime.audit import checksum
from admire_bridge.runtime.errors import InputError, broken_rule
from admire_bridge.runtime.parallel import thread_map
from admire_bridge.runtime.version import __version__

FORMAT_VERSION = 2
RECORD = "run.json"
# What run.json says about the folder, and not about the run.
FOLDER_KEYS = ("format_version", "software", "version", "analysis", "columns", "files")


Writer = Callable[[Path], object]


def write_result(
    folder: Path,
    analysis: str,
    record: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    other_files: Mapping[str, Writer],
    parts: Collection[str] = (),
) -> None:
    """Fill a folder from `replacing`. `parts` are the records of results that lie within it."""
    writers: dict[str, Writer] = {name: partial(write_table, t) for name, t in tables.items()}
    writers |= other_files

    def written(name: str) -> Path:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        writers[name](folder / name)
        return folder / name

    with thread_map(record.get("options", {}).get("threads")) as mapper:
        # Tables are written, and files summed, on the side. matplotlib must stay on this thread.
        of_tables = mapper(lambda name: checksum(written(name)), tables)
        others = chain(map(written, other_files), map(folder.joinpath, parts))
        of_others = list(mapper(checksum, others))
        digests = [*of_tables, *of_others]
    whole_record: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "software": "admire-bridge",
        "version": __version__,
        "analysis": analysis,
        **record,
        "columns": {name: column_types(table) for name, table in tables.items()},
        "files": dict(zip([*tables, *other_files, *parts], digests, strict=True)),
    }
    text = json.dumps(whole_record, indent=2, ensure_ascii=False, allow_nan=False)
    (folder / RECORD).write_text(text + "\n", encoding="utf-8")


def result_folder(name: str | os.PathLike[str]) -> Path:
    """The folder that a user names. An empty name, as from an unset variable, is refused."""
    if not os.fspath(name).strip():
        raise InputError(
            "The name of the result's folder is empty. Name one, or give . for this one."
        )
    return Path(name).expanduser()


def read_record(folder: Path) -> dict[str, Any]:
    if not (folder / RECORD).exists():
        settle_killed_runs(folder)
    try:
        record: dict[str, Any] = json.loads((folder / RECORD).read_text(encoding="utf-8"))
        version, *_ = (record[key] for key in FOLDER_KEYS)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder} holds no {RECORD} that admire-bridge wrote. Name another folder."
        ) from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder} has result format {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade admire-bridge."
        )
    return record


def read_tables(folder: Path, record: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    """The tables of a result, with the types and the exact values that were saved."""
    refuse_changed(folder, record, record["columns"])
    return {
        name: read_saved_table(folder / name, types) for name, types in record["columns"].items()
    }


def refuse_changed(folder: Path, record: Mapping[str, Any], names: Iterable[str]) -> None:
    if changed := [name for name in names if not is_intact(folder, name, record["files"][name])]:
        rule = f"The files in {folder} must be as the run wrote them"
        raise InputError(broken_rule(rule, changed, "Restore them or run again.", "file"))


def is_intact(folder: Path, name: str, digest: str) -> bool:
    """Whether a file has the recorded content. It may be a link, or have git's CRLF line ends."""
    path = folder / name
    if Path(name).is_absolute() or ".." in Path(name).parts or not path.is_file():
        return False
    return checksum(path) == digest or _checksum_with_lf(path) == digest


def _checksum_with_lf(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as lines:
        for line in lines:
            digest.update(line[:-2] + b"\n" if line.endswith(b"\r\n") else line)
    return digest.hexdigest()
