"""The files of a caller's or a pipeline's output folder that are read: one for each sample."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from admire_bridge.cnv.read import cbioportal
from admire_bridge.cnv.read.file_choice import FileChoice
from admire_bridge.cnv.read.file_names import FileName, file_name
from admire_bridge.cnv.read.options import ReadOptions
from admire_bridge.cnv.read.source_files import Source
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.tables.reader import is_path


def read_folder(folder: Path, options: ReadOptions, audit: Audit) -> Iterator[Source]:
    """The copy-number tables in a folder and below it. Every other file is counted."""
    in_options = {Path(given).resolve() for given in vars(options).values() if is_path(given)}
    paths = [path for path in _files_below(folder) if path.resolve() not in in_options]
    files = [file for file in map(file_name, cbioportal.without_other_data(paths)) if file.ending]
    normals = normals_among(files)
    choice = FileChoice(_in_order_of_worth(files, options.format), options, audit)
    for source in choice.sources():
        yield replace(source, is_normal=source.path in normals)
    if not choice.read:
        reason = "".join(f" {error}" for error in list(choice.unreadable.values())[:1])
        raise InputError(f"{folder} holds no table of copy numbers.{reason}")
    read = {file.path for file in choice.read}
    skipped = [str(path.relative_to(folder)) for path in paths if path not in read]
    audit.count("other_files", len(skipped), "other files in the folder left out", skipped)
    choice.report()


def best_of_each_sample(files: Sequence[FileName]) -> list[FileName]:
    """Of the files that a caller wrote for a sample in one folder, the best; and all others."""
    best: dict[tuple[Path, str], FileName] = {}
    for file in sorted(files, key=lambda file: file.rank):
        if file.caller:
            best.setdefault((file.path.parent, file.sample), file)
    return [f for f in files if not f.caller or best[f.path.parent, f.sample] == f]


def normals_among(files: Sequence[FileName]) -> set[Path]:
    """The files of matched normals: by the caller's names, or by a pair's folder, T1_vs_N1."""
    marked = {(file.path.parent, file.sample) for file in files if file.is_of_normal}
    paired = {file.path.parent.name.partition("_vs_")[2] for file in files} - {""}
    return {
        file.path
        for file in files
        if (file.path.parent, file.sample) in marked or file.path.parent.name in paired
    }


def _files_below(folder: Path) -> list[Path]:
    """Without hidden files, Excel's lock files, and earlier results."""
    found, seen = [], set()
    # Workflow managers publish their results as links, also to folders.
    for parent, folders, names in os.walk(folder, followlinks=True):
        if Path(parent).resolve() in seen:
            folders.clear()
            continue
        seen.add(Path(parent).resolve())
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith((".", "__MACOSX"))
            and not Path(parent, name, "run.json").exists()
        )
        found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(found)


def _in_order_of_worth(files: list[FileName], wanted: str | None) -> list[FileName]:
    """Callers' own kinds of file come first, and among callers the one that has most samples."""
    if wanted and any(file.caller and file.caller.name == wanted for file in files):
        files = [file for file in files if file.caller and file.caller.name == wanted]
    files = best_of_each_sample(sorted(files, key=_is_other_solution))
    samples = Counter(name for name, _ in {(f.family, f.sample) for f in files if f.caller})
    return sorted(files, key=lambda f: (-samples[f.family], f.rank, _is_other_solution(f), f.stem))


def _is_other_solution(file: FileName) -> bool:
    chosen = file.caller and file.caller.chosen_solutions
    return bool(chosen) and chosen not in file.path.parts
