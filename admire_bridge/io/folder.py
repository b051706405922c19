"""The result folder: tables as TSV or Parquet, and run.json, which says how to read them."""

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from admire_bridge import __version__
from admire_bridge.audit import checksum
from admire_bridge.errors import InputError, broken_rule

FORMAT_VERSION = 1
RECORD = "run.json"
# What run.json says about the folder, and not about the run.
FOLDER_KEYS = ("format_version", "software", "version", "analysis", "columns", "files")

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
NEEDS_APOSTROPHE = r"^(?=[=+\-@\t\r'])"

Writer = Callable[[Path], object]


def save_folder(
    folder: str | os.PathLike[str],
    analysis: str,
    record: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    other_files: Mapping[str, Writer] | None = None,
) -> Path:
    """Write a result, all of it or none. Only files of an earlier result are replaced."""
    folder = Path(folder).expanduser()
    writers: dict[str, Writer] = {name: partial(write_table, t) for name, t in tables.items()}
    writers |= other_files or {}
    earlier = replaceable_files(folder, analysis, writers)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
            new = Path(scratch, "new")
            for name, write in writers.items():
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                write(new / name)
            whole_record: dict[str, Any] = {
                "format_version": FORMAT_VERSION,
                "software": "admire-bridge",
                "version": __version__,
                "analysis": analysis,
                **record,
                "columns": {name: _column_types(table) for name, table in tables.items()},
                "files": {name: checksum(new / name) for name in writers},
            }
            _refuse_to_lose_inputs(folder, earlier, whole_record)
            text = json.dumps(whole_record, indent=2, ensure_ascii=False, allow_nan=False)
            (new / RECORD).write_text(text + "\n", encoding="utf-8")
            old = Path(scratch, "old")
            _move_all(
                [(folder / name, old / name) for name in earlier]
                + [(new / name, folder / name) for name in [*writers, RECORD]]
            )
    except OSError as error:
        raise InputError(f"Cannot write the result to {folder}: {error}.") from error
    return folder


def replaceable_files(folder: Path, analysis: str, wanted: Iterable[str]) -> list[str]:
    """The files of the result now in the folder; an error if others are in the way of `wanted`."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the result.")
    ours = []
    if (folder / RECORD).exists():
        record = read_record(folder)
        if record["analysis"] != analysis:
            raise InputError(
                f"{folder} holds a {record['analysis']} result, which a {analysis} result would "
                "replace. Name another folder."
            )
        ours = [RECORD] + [
            name
            for name, digest in record["files"].items()
            if _lies_in(folder, name) and checksum(folder / name) == digest
        ]
    if foreign := [name for name in wanted if os.path.lexists(folder / name) and name not in ours]:
        rule = f"Only unchanged files of an earlier result are replaced in {folder}"
        raise InputError(broken_rule(rule, foreign, "Move them or name another folder.", "file"))
    return ours


def _refuse_to_lose_inputs(folder: Path, earlier: list[str], record: Mapping[str, Any]) -> None:
    read = {source["sha256"] for source in record.get("inputs", [])} - {*record["files"].values()}
    digests = read_record(folder)["files"] if earlier else {}
    if lost := [name for name in earlier if digests.get(name) in read]:
        rule = f"A run must not replace the files in {folder} that it read"
        raise InputError(broken_rule(rule, lost, "Name another folder.", "file"))


def read_record(folder: Path) -> dict[str, Any]:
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
    if changed := [
        name
        for name in record["columns"]
        if not _lies_in(folder, name) or checksum(folder / name) != record["files"][name]
    ]:
        rule = f"The tables in {folder} must be as the run wrote them"
        raise InputError(broken_rule(rule, changed, "Restore them or run again.", "file"))
    return {name: _read_table(folder / name, types) for name, types in record["columns"].items()}


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write Parquet, or a TSV in which users' text stays text when a spreadsheet opens it."""
    if path.suffix == ".parquet":
        table.to_parquet(path, index=False)
        return
    safe = table.copy(deep=False)
    for column in _text_columns(_column_types(table)):
        safe[column] = _as_plain_text(safe[column])
    safe.columns = _as_plain_text(safe.columns)
    safe.to_csv(path, sep="\t", index=False, lineterminator="\n")


def _as_plain_text(cells: Any) -> Any:
    return cells.astype("string[python]").str.replace(NEEDS_APOSTROPHE, "'", regex=True)


def _read_table(path: Path, types: Mapping[str, str]) -> pd.DataFrame:
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    # Reals are read as text first: pandas 2 would otherwise be off in their last digit.
    reals = {name: kind for name, kind in types.items() if kind.startswith("float")}
    as_text = dict.fromkeys([*reals, *_text_columns(types)], str)
    table = pd.read_csv(
        path,
        sep="\t",
        header=0,
        lineterminator="\n",
        names=list(types),
        dtype={**types, **as_text},
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
    ).astype(dict.fromkeys(reals, object))
    table = table.astype(reals)
    for column in _text_columns(types):
        table[column] = table[column].str.removeprefix("'")
    return table


def _column_types(table: pd.DataFrame) -> dict[str, str]:
    return {
        str(name): str(dtype) if pd.api.types.is_numeric_dtype(dtype) else "text"
        for name, dtype in table.dtypes.items()
    }


def _text_columns(types: Mapping[str, str]) -> list[str]:
    return [name for name, kind in types.items() if kind == "text"]


def _lies_in(folder: Path, name: str) -> bool:
    path = folder / name
    return path.is_file() and path.resolve().is_relative_to(folder.resolve())


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Make every move, or undo those made, also on Ctrl-C."""
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise
