"""The result folder: tables as TSV or Parquet, and run.json, which says how to read them."""

import json
import os
import tempfile
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

import pandas as pd

from admire_bridge import __version__
from admire_bridge.audit import checksum
from admire_bridge.errors import AdmireWarning, InputError, broken_rule, first_few
from admire_bridge.io.parquet import read_parquet, write_parquet
from admire_bridge.parallel import thread_map

FORMAT_VERSION = 1
RECORD = "run.json"
# Where `admire compare` writes, within the result that it describes.
COMPARISON = "comparison"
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
    with replacing(folder, analysis) as new, _writing(folder):
        write_result(new, analysis, record, tables, other_files or {})
    return folder


@contextmanager
def replacing(folder: Path, analysis: str) -> Iterator[Path]:
    """An empty folder for a result, which takes the place of the earlier one if nothing fails."""
    _refuse_other_contents(folder, analysis)
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder)
    with scratch:
        new, old = Path(scratch.name, "new"), Path(scratch.name, "old")
        new.mkdir()
        yield new
        with _writing(folder):
            written = _listed_files(new)
            earlier = replaceable_files(folder, analysis, written)
            _refuse_to_lose_inputs(folder, earlier, written, read_record(new))
            outdated = _outdated_comparisons(folder, earlier, written)
            _move_all(
                [(folder / name, old / name) for name in reversed(earlier)]
                + outdated
                + [(new / name, folder / name) for name in written]
            )
    emptied = {parent for name in earlier for parent in Path(name).parents[:-1]}
    for parent in sorted(emptied, reverse=True):
        with suppress(OSError):
            (folder / parent).rmdir()
    if outdated:
        warnings.warn(
            "The comparison with GISTIC describes the earlier result, and is now in "
            f"{first_few([target for _, target in outdated])}. Run admire compare again.",
            AdmireWarning,
            stacklevel=2,
        )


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
        "columns": {name: _column_types(table) for name, table in tables.items()},
        "files": dict(zip([*tables, *other_files, *parts], digests, strict=True)),
    }
    text = json.dumps(whole_record, indent=2, ensure_ascii=False, allow_nan=False)
    (folder / RECORD).write_text(text + "\n", encoding="utf-8")


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write the result to {folder}: {error}.") from error


def replaceable_files(folder: Path, analysis: str, wanted: Iterable[str]) -> dict[str, str]:
    """The files of the result now in the folder, with their checksums.

    It is an error if other files are in the way of `wanted`.
    """
    _refuse_other_contents(folder, analysis)
    listed = _listed_files(folder)
    ours = {name: digest for name, digest in listed.items() if _is_intact(folder, name, digest)}
    wanted = list(wanted)
    parents = {parent.as_posix() for name in wanted for parent in Path(name).parents[:-1]}
    in_the_way = [*sorted(name for name in parents if not (folder / name).is_dir()), *wanted]
    if foreign := [n for n in in_the_way if n not in ours and os.path.lexists(folder / n)]:
        rule = f"Only unchanged files of an earlier result are replaced in {folder}"
        raise InputError(broken_rule(rule, foreign, "Move them or name another folder.", "file"))
    return ours


def _refuse_other_contents(folder: Path, analysis: str) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the result.")
    if (folder / RECORD).exists() and (held := read_record(folder)["analysis"]) != analysis:
        raise InputError(
            f"{folder} holds a {held} result, which a {analysis} result would replace. "
            "Name another folder."
        )


def earlier_names(folder: Path) -> list[str]:
    """The names of the files that the result in a folder wrote, if there is one."""
    return list(_listed_files(folder))


def _listed_files(folder: Path) -> dict[str, str]:
    """The checksums that a result and the results within it record. A record follows its files."""
    if not (folder / RECORD).exists():
        return {}
    listed: dict[str, str] = {}
    for name, digest in read_record(folder)["files"].items():
        part = name.removesuffix(f"/{RECORD}")
        if part != name and _is_intact(folder, name, digest):
            listed |= {f"{part}/{own}": d for own, d in _listed_files(folder / part).items()}
        listed[name] = digest
    return listed | {RECORD: checksum(folder / RECORD)}


def _refuse_to_lose_inputs(
    folder: Path, earlier: Mapping[str, str], written: Mapping[str, str], record: Mapping[str, Any]
) -> None:
    read = {source["sha256"] for source in record.get("inputs", [])} - {*written.values()}
    if lost := [name for name, digest in earlier.items() if digest in read]:
        rule = f"A run must not replace the files in {folder} that it read"
        raise InputError(broken_rule(rule, lost, "Name another folder.", "file"))


def _outdated_comparisons(
    folder: Path, earlier: Mapping[str, str], written: Mapping[str, str]
) -> list[tuple[Path, Path]]:
    """The moves that set aside the comparisons of results that change or go."""
    moves = []
    for name, digest in earlier.items():
        inner = (folder / name).with_name(COMPARISON)
        if Path(name).name == RECORD and digest != written.get(name) and _is_comparison(inner):
            places = (inner.with_name(f"{COMPARISON}-outdated-{n}") for n in count(1))
            moves.append((inner, next(place for place in places if not os.path.lexists(place))))
    return moves


def _is_comparison(folder: Path) -> bool:
    with suppress(InputError):
        return bool(read_record(folder)["analysis"] == "comparison")
    return False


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
    refuse_changed(folder, record, record["columns"])
    return {name: _read_table(folder / name, types) for name, types in record["columns"].items()}


def refuse_changed(folder: Path, record: Mapping[str, Any], names: Iterable[str]) -> None:
    if changed := [name for name in names if not _is_intact(folder, name, record["files"][name])]:
        rule = f"The files in {folder} must be as the run wrote them"
        raise InputError(broken_rule(rule, changed, "Restore them or run again.", "file"))


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write Parquet, or a TSV in which users' text stays text when a spreadsheet opens it."""
    if path.suffix == ".parquet":
        write_parquet(table, path)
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
        return read_parquet(path)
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


def _is_intact(folder: Path, name: str, digest: str) -> bool:
    path = folder / name
    lies_within = path.is_file() and path.resolve().is_relative_to(folder.resolve())
    return lies_within and checksum(path) == digest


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
