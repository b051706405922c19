"""The tables behind what a user points at: files, folders and objects."""

import io
from collections.abc import Iterator, Set, ValuesView
from dataclasses import replace
from pathlib import Path

import pandas as pd

from admire_bridge.cnv.read.file_names import file_name
from admire_bridge.cnv.read.options import ReadOptions
from admire_bridge.cnv.read.pipeline_folders import best_of_each_sample, normals_among, read_folder
from admire_bridge.cnv.read.source_files import Source, read_file
from admire_bridge.interop.ranges import frame_of, is_ranges
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.progress import tracked
from admire_bridge.tables.reader import is_path, read_table


def items_of(data: object) -> list[object]:
    """The input as a list of tables and paths."""
    if isinstance(data, list | tuple):
        items = list(data)
    elif isinstance(data, Iterator | Set | ValuesView) and not isinstance(data, io.IOBase):
        items = list(data)
        # The order of a set, or of a folder's listing, differs from run to run.
        items = sorted(items, key=str) if all(map(is_path, items)) else items
    else:
        items = list(data) if isinstance(data, pd.Series) and all(map(is_path, data)) else [data]
    if not items:
        hint = " A generator can be read only once: pass a list." * isinstance(data, Iterator)
        raise InputError(f"There is no input: the list of files is empty.{hint}")
    return [Path(item).expanduser() if is_path(item) else item for item in items]


def read_sources(items: list[object], options: ReadOptions, audit: Audit) -> Iterator[Source]:
    # A pattern such as *.cns brings a sample's other files along.
    files = [file_name(item) for item in items if isinstance(item, Path) and item.is_file()]
    lesser = {file.path for file in files}
    for family in {file.family for file in files}:
        lesser -= {f.path for f in best_of_each_sample([f for f in files if f.family == family])}
    what = "files left out for a better one of the same sample"
    audit.count("other_files", len(lesser), what, sorted(path.name for path in lesser))
    normals = normals_among(files)
    for item in tracked(items, "Reading", len(items)) if len(items) > 1 else items:
        if is_ranges(item):
            yield Source(read_table(frame_of(item), audit, "PyRanges"), base=0)
        elif isinstance(item, pd.DataFrame):
            if item.columns.empty:
                raise InputError("The input table is empty: it has no columns.")
            yield Source(read_table(item, audit, "input"))
        elif not isinstance(item, Path):
            raise InputError(
                "The input must be files, a folder, a DataFrame, a PyRanges or an array, "
                f"not {type(item).__name__}."
            )
        elif item.is_dir():
            yield from read_folder(item, options, audit)
        elif item not in lesser:
            yield replace(read_file(item, options, audit), is_normal=item in normals)
