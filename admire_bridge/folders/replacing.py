"""Put a result in the place of an earlier one: all of it or none, and no file of the user's."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from admire_bridge.folders.format import (
    RECORD,
    Writer,
    is_intact,
    read_record,
    result_folder,
    write_result,
)
from admire_bridge.folders.unfinished import (
    NEW,
    OLD,
    READY,
    lies_within,
    settle_killed_runs,
    unfinished_in,
)
from admire_bridge.runtime.audit import checksum
from admire_bridge.runtime.errors import AdmireWarning, InputError, broken_rule, first_few

# Where `admire compare` writes, within the result that it describes.
COMPARISON = "comparison"


def save_folder(
    folder: str | os.PathLike[str],
    analysis: str,
    record: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    other_files: Mapping[str, Writer] | None = None,
) -> Path:
    """Write a result, all of it or none. Only files of an earlier result are replaced."""
    folder = result_folder(folder)
    with replacing(folder, analysis) as new, _writing(folder):
        write_result(new, analysis, record, tables, other_files or {})
    return folder


@contextmanager
def replacing(folder: Path, analysis: str) -> Iterator[Path]:
    """An empty folder for a result, which takes the place of the earlier one if nothing fails."""
    _refuse_other_contents(folder, analysis)
    with ExitStack() as stack:
        with _writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            scratch = stack.enter_context(unfinished_in(folder))
        new, old, ready = scratch / NEW, scratch / OLD, scratch / READY
        yield new
        with _writing(folder):
            written = listed_files(new)
            earlier = replaceable_files(folder, analysis, written)
            _refuse_to_lose_inputs(folder, earlier, written, read_record(new))
            outdated = _outdated_comparisons(folder, earlier, written)
            _move_all(
                [(folder / name, old / name) for name in reversed(earlier)]
                + outdated
                + [(new, ready)]
                + [(ready / name, folder / name) for name in written]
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


def replaceable_files(folder: Path, analysis: str, wanted: Iterable[str]) -> dict[str, str]:
    """The files of the result now in the folder, with their checksums.

    It is an error if other files are in the way of `wanted`.
    """
    _refuse_other_contents(folder, analysis)
    listed = listed_files(folder)
    ours = {
        name: digest
        for name, digest in listed.items()
        if is_intact(folder, name, digest) and lies_within(folder / name, folder)
    }
    wanted = list(wanted)
    parents = {parent.as_posix() for name in wanted for parent in Path(name).parents[:-1]}
    in_the_way = [*sorted(name for name in parents if not (folder / name).is_dir()), *wanted]
    if foreign := [n for n in in_the_way if n not in ours and os.path.lexists(folder / n)]:
        rule = f"Only unchanged files of an earlier result are replaced in {folder}"
        raise InputError(broken_rule(rule, foreign, "Move them or name another folder.", "file"))
    return ours


def listed_files(folder: Path) -> dict[str, str]:
    """The checksums that a result and the results within it record. A record follows its files."""
    settle_killed_runs(folder)
    if not (folder / RECORD).exists():
        return {}
    listed: dict[str, str] = {}
    for name, digest in read_record(folder)["files"].items():
        part = name.removesuffix(f"/{RECORD}")
        if part != name and is_intact(folder, name, digest):
            listed |= {f"{part}/{own}": d for own, d in listed_files(folder / part).items()}
        listed[name] = digest
    return listed | {RECORD: checksum(folder / RECORD)}


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write the result to {folder}: {error}.") from error


def _refuse_other_contents(folder: Path, analysis: str) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the result.")
    settle_killed_runs(folder)
    if (folder / RECORD).exists() and (held := read_record(folder)["analysis"]) != analysis:
        raise InputError(
            f"{folder} holds a {held} result, which a {analysis} result would replace. "
            "Name another folder."
        )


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
