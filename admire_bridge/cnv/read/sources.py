"""The tables behind what a user points at: files, folders and objects."""

import io
import os
import warnings
from collections.abc import Iterator, Set, ValuesView
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from admire_bridge.cnv.read.callers import CALLER_NAMED, CALLERS
from admire_bridge.cnv.read.column_names import CHROM
from admire_bridge.cnv.read.options import ReadOptions
from admire_bridge.cnv.read.recognition import KNOWN_COLUMNS, Unrecognised, columns_of, is_matrix
from admire_bridge.interop.ranges import frame_of, is_ranges
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import AdmireWarning, InputError, first_few
from admire_bridge.runtime.progress import tracked
from admire_bridge.tables.reader import Table, is_path, read_table

_PACKED = (".gz", ".bgz", ".bz2", ".xz")
_TABLES = (".seg", ".txt", ".tsv", ".csv", ".tab", ".igv", ".bed", ".bedgraph", ".xlsx", ".xls")
_ENDINGS = [ending.casefold() for caller in CALLERS for ending in caller.endings]
ROLE = "copy numbers"


@dataclass(frozen=True)
class Source:
    table: Table
    path: Path | None = None
    # The coordinate of a chromosome's first base, where the kind of object settles it.
    base: int | None = None


def split_name(path: Path) -> tuple[str, str]:
    """The sample that a file's name stands for, and the name's ending in lower case."""
    name = path.stem if path.suffix.casefold() in _PACKED else path.name
    endings = [ending for ending in (*_ENDINGS, *_TABLES) if name.casefold().endswith(ending)]
    ending = max(endings, key=len, default="")
    return name[: len(name) - len(ending)] or name, ending


def read_sources(data: object, options: ReadOptions, audit: Audit) -> Iterator[Source]:
    items = _items(data)
    if not items:
        hint = " A generator can be read only once: pass a list." * isinstance(data, Iterator)
        raise InputError(f"There is no input: the list of files is empty.{hint}")
    for item in tracked(items, "Reading", len(items)) if len(items) > 1 else items:
        if is_ranges(item):
            yield Source(read_table(frame_of(item), audit, "PyRanges"), base=0)
        elif isinstance(item, pd.DataFrame):
            if item.columns.empty:
                raise InputError("The input table is empty: it has no columns.")
            yield Source(read_table(item, audit, "input"))
        elif not is_path(item):
            raise InputError(
                "The input must be files, a folder, a DataFrame, a PyRanges or an array, "
                f"not {type(item).__name__}."
            )
        elif (path := Path(item).expanduser()).is_dir():
            yield from _folder(path, options, audit)
        else:
            yield _file(path, options, audit)


def _items(data: object) -> list[object]:
    if isinstance(data, list | tuple):
        return list(data)
    if isinstance(data, Iterator | Set | ValuesView) and not isinstance(data, io.IOBase):
        items = list(data)
        # The order of a set, or of a folder's listing, differs from run to run.
        return sorted(items, key=str) if all(map(is_path, items)) else items
    return list(data) if isinstance(data, pd.Series) and all(map(is_path, data)) else [data]


def _file(path: Path, options: ReadOptions, audit: Audit) -> Source:
    freec = CALLER_NAMED["freec"]
    is_freec = split_name(path)[1] in map(str.casefold, freec.endings)
    if is_freec and path.is_file() and not path.stat().st_size:
        # No alteration, no line.
        audit.read(ROLE, path)
        empty = read_table(pd.DataFrame(columns=freec.implied_header), audit, path.name)
        return Source(Table(path.name, empty.header, empty.columns), path)
    named = [given for name, given in vars(options).items() if name.endswith("_column") and given]
    known = [*KNOWN_COLUMNS, *(name for name in named if not name.isdecimal())]
    header = True if options.format == "matrix" else None
    return Source(read_table(path, audit, ROLE, known=known, header=header), path)


def _folder(folder: Path, options: ReadOptions, audit: Audit) -> Iterator[Source]:
    """The copy-number tables in a folder and below it. Every other file is counted."""
    files = _files_below(folder)
    in_options = {Path(given).resolve() for given in vars(options).values() if is_path(given)}
    files = [path for path in files if path.resolve() not in in_options]
    chosen = _one_for_each_sample([path for path in files if split_name(path)[1]])
    read: set[Path] = set()
    doubtful: dict[Path, InputError] = {}
    for path in tracked(chosen, "Reading", len(chosen)):
        attempt = Audit()
        try:
            source = _file(path, options, attempt)
            if not is_matrix(source.table, options, has_markers=False):
                columns_of(source.table, options)
            elif source.table.width <= 3:
                raise Unrecognised(f"{path.name} has positions, but no values.")
        except InputError as error:
            is_other_table = isinstance(error, Unrecognised) and source.table.find(*CHROM) is None
            if not is_other_table or source.table.header is None:
                doubtful[path] = error
            continue
        audit.inputs += attempt.inputs
        for key, change in attempt.changes.items():
            audit.count(key, change["count"], change["what"], change["examples"])
        read.add(path)
        yield source
    if not read:
        reason = "".join(f" {error}" for error in list(doubtful.values())[:1])
        raise InputError(f"{folder} holds no table of copy numbers.{reason}")
    skipped = [str(path.relative_to(folder)) for path in files if path not in read]
    audit.count("other_files", len(skipped), "other files in the folder left out", skipped)
    _report_damaged(doubtful, {split_name(path)[1] for path in read})


def _report_damaged(doubtful: dict[Path, InputError], endings_read: set[str]) -> None:
    """A file that cannot be read is a lost sample if it is named like those that could."""
    alike = {path: e for path, e in doubtful.items() if split_name(path)[1] in endings_read}
    for path, error in alike.items():
        if split_name(path)[1] != ".txt" or not isinstance(error, Unrecognised):
            raise InputError(f"{error} If it is not a sample, move it out of the folder.")
    if alike:
        names = first_few([path.name for path in alike])
        warnings.warn(
            f"Left out, since they hold no segments: {names}.", AdmireWarning, stacklevel=2
        )


def _files_below(folder: Path) -> list[Path]:
    """Without hidden files, Excel's lock files, and earlier results."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if not name.startswith((".", "__MACOSX"))
            and not Path(parent, name, "run.json").exists()
        ]
        found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(found)


def _one_for_each_sample(files: list[Path]) -> list[Path]:
    """Callers write several files for a sample: S1.cns goes before S1.cnr and S1.anything."""
    best: dict[tuple[Path, str], tuple[int, Path]] = {}
    for path in files:
        stem, ending = split_name(path)
        if ending in _ENDINGS:
            rank = (_ENDINGS.index(ending), path)
            best[path.parent, stem] = min(rank, best.get((path.parent, stem), rank))

    def is_companion(path: Path) -> bool:
        parts = path.name.split(".")
        return any((path.parent, ".".join(parts[:n])) in best for n in range(1, len(parts)))

    chosen = {path for _, path in best.values()}
    return [
        path
        for path in files
        if path in chosen or not (split_name(path)[1] in _ENDINGS or is_companion(path))
    ]
