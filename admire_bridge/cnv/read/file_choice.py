"""Which of a folder's tables are samples, and which only say again what a better one says."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, islice
from pathlib import Path

import numpy as np

from admire_bridge.cnv.read import column_names
from admire_bridge.cnv.read.callers import ANY_TABLE
from admire_bridge.cnv.read.file_names import WORKBOOKS, FileName, sample_name
from admire_bridge.cnv.read.options import ReadOptions
from admire_bridge.cnv.read.recognition import Columns, Unrecognised, columns_of, is_matrix
from admire_bridge.cnv.read.source_files import Source, read_file
from admire_bridge.cnv.read.vcf import holds_copy_numbers
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.runtime.progress import tracked
from admire_bridge.tables.layout import column_key, is_comment
from admire_bridge.tables.unpacking import lines_of

_CHROM_KEYS = frozenset(map(column_key, column_names.CHROM))
_HEADER_LINES = 30
# A table of mutations also has samples, positions and scores.
_SHORTEST_TYPICAL_SEGMENT = 100


class FileChoice:
    """Goes through files from the best on, and reads those that bring new samples."""

    def __init__(self, files: list[FileName], options: ReadOptions, audit: Audit) -> None:
        self.files, self.options, self.audit = files, options, audit
        self.read: list[FileName] = []
        self.unreadable: dict[FileName, InputError] = {}
        # Tables of positions and values that were left out, though they name no known sample.
        self.doubtful: list[FileName] = []
        self.other_callers: set[str] = set()
        # For the samples of recognised callers: the file, by each name that the sample goes by.
        self.owner: dict[str, FileName] = {}
        # The columns of the files that were known by their endings, by folder and sample.
        self.keys: dict[tuple[Path, str], list[str]] = {}
        own = [file for file in files if file.caller]
        self.in_folder = Counter(file.path.parent for file in own)
        self.of_name = Counter((file.ending, file.sample) for file in own)
        self.of_folder_name = Counter((file.ending, file.path.parent.name) for file in own)

    def sources(self) -> Iterator[Source]:
        # Matrices and tables without samples are the data only where there is nothing better.
        fallback: list[tuple[FileName, Source, Audit]] = []
        for file in tracked(self.files, "Reading", len(self.files)):
            if self._is_second(file, self._names(file)) or self._is_other_output(file):
                continue
            attempt = Audit()
            if (opened := self._opened(file, attempt)) is None:
                continue
            source, columns = opened
            if columns is None or not _stands_alone(file, columns):
                if columns is not None and _may_be_a_profile(file, columns):
                    self.doubtful.append(file)
                if not self.read:
                    fallback.append((file, source, attempt))
            elif self._is_new(file, columns):
                yield self._taken(file, source, attempt)
        if self.read:
            return
        self.doubtful = []
        _refuse_several_kinds([(file, source) for file, source, _ in fallback])
        for file, source, attempt in fallback:
            yield self._taken(file, source, attempt)

    def report(self) -> None:
        """A file that cannot be read is a lost sample if it is named like those that could."""
        endings = {file.ending for file in self.read}
        lost = [file for file in self.doubtful if not self._extends_a_name(file, "._")]
        for file, error in self.unreadable.items():
            if file.ending in endings and not self._extends_a_name(file, "._"):
                if file.ending not in (".txt", ".vcf") or not isinstance(error, Unrecognised):
                    raise InputError(f"{error} If it is not a sample, move it out of the folder.")
                lost.append(file)
        what = "files left out that are not like the samples' files"
        fix = "If one is a sample, give it beside the folder."
        self.audit.warn("unlike_files", what, [file.path.name for file in lost], fix)
        if others := sorted(self.other_callers - {self.read[0].family, ""}):
            self.audit.understood["other callers"] = (
                f"{', '.join(others)}, left out for the same samples; --format chooses one"
            )

    def _names(self, file: FileName) -> set[str]:
        """What tells a caller's sample from others: its name, and that of its own folder."""
        if not file.caller:
            return set()
        folder = file.path.parent
        is_telling = self.of_name[file.ending, file.sample] == 1 or file.caller.chosen_solutions
        names = {file.sample} if is_telling else set()
        is_own = self.in_folder[folder] == self.of_folder_name[file.ending, folder.name] == 1
        if is_own and ("_vs_" in folder.name or file.sample.startswith(folder.name)):
            names.add(folder.name)
        return names

    def _is_second(self, file: FileName, names: set[str], needs_all: bool = False) -> bool:
        """Whether a better kind of file, or another solution, was read under any or all names."""
        has_solutions = bool(file.caller and file.caller.chosen_solutions)
        are_taken = [
            name in self.owner and (has_solutions or self.owner[name].ending != file.ending)
            for name in names
        ]
        is_second = bool(names) and (all if needs_all else any)(are_taken)
        if is_second:
            self.other_callers.add(file.family)
        return is_second

    def _is_other_output(self, file: FileName) -> bool:
        """Whether a file can be left unread, as most of a pipeline's large ones can."""
        if file.ending.endswith(".vcf"):
            is_companion = file.caller is None and self._extends_a_name(file, ".")
            return is_companion or not holds_copy_numbers(file.path)
        if not self.keys or file.caller:
            return False
        if self._extends_a_name(file, "."):
            return True
        return file.ending not in (".seg", *WORKBOOKS) and not _has_chromosome_column(file.path)

    def _extends_a_name(self, file: FileName, marks: str) -> bool:
        """Whether the name goes on from a sample's: S1.cobalt.ratio.tsv from S1.purple.cnv.tsv."""
        name = file.path.name
        heads = (name[:place] for place, mark in enumerate(name) if mark in marks)
        return any(head in self.owner and self.owner[head].caller for head in heads)

    def _opened(self, file: FileName, audit: Audit) -> tuple[Source, Columns | None] | None:
        """The table and its columns, which a matrix lacks; None if it holds no copy numbers."""
        source = None
        try:
            source = read_file(file.path, self.options, audit)
            if not is_matrix(source.table, self.options, has_markers=False):
                return source, columns_of(source.table, self.options)
            if source.table.width <= 3:
                raise Unrecognised(f"{file.path.name} has positions, but no values.")
        except InputError as error:
            table = source.table if source and isinstance(error, Unrecognised) else None
            if table is None or table.header is None or _CHROM_KEYS.intersection(table.keys):
                self.unreadable[file] = error
            return None
        return source, None

    def _is_new(self, file: FileName, columns: Columns) -> bool:
        """Whether a table brings samples that no better file had. They are then its own."""
        table, folder = columns.table, file.path.parent
        listed = set() if columns.sample is None else set(table.labels(columns.sample)[1])
        listed = {sample_name(name, columns.caller) for name in listed}
        by_callers = {name for name in listed if name in self.owner and self.owner[name].caller}
        if by_callers == listed and self._is_second(file, listed, needs_all=True):
            return False
        # S1.called.cns is S1.cns with further columns; S1.2.cns is another sample.
        head = self.keys.get((folder, file.sample.rpartition(".")[0]))
        if head is not None and head != table.keys:
            return False
        if columns.caller is not ANY_TABLE:
            for name in self._names(file) | listed | {file.sample}:
                self.owner.setdefault(name, file)
            if file.caller:
                self.keys[folder, file.sample] = table.keys
        return True

    def _taken(self, file: FileName, source: Source, attempt: Audit) -> Source:
        self.audit.inputs += attempt.inputs
        for key, change in attempt.changes.items():
            self.audit.count(key, change["count"], change["what"], change["examples"])
        self.read.append(file)
        return source


def _stands_alone(file: FileName, columns: Columns) -> bool:
    """Whether a table is surely of samples' segments, whatever else lies in the folder."""
    if columns.caller is not ANY_TABLE or file.ending in (".seg", ".seg.txt"):
        return True
    if file.ending == ".vcf":  # callers export their segments so, under any name
        return False
    if columns.sample is None or columns.end is None or columns.guessed or not len(columns.table):
        return False
    start, end = (columns.table.numbers(c, whole=True) for c in (columns.start, columns.end))
    return bool(np.mean(end - start >= _SHORTEST_TYPICAL_SEGMENT) > 0.5)


def _may_be_a_profile(file: FileName, columns: Columns) -> bool:
    return file.ending != ".vcf" and columns.table.find("gene", "gene_name") is None


def _has_chromosome_column(path: Path) -> bool:
    lines = (line for line in lines_of(path) if not is_comment(line) or "chr" in line[:9].lower())
    return any(
        _CHROM_KEYS.intersection(map(column_key, re.split(r"[\t,; ]", line[:10_000])))
        for line in islice(lines, _HEADER_LINES)
    )


def _refuse_several_kinds(tables: list[tuple[FileName, Source]]) -> None:
    """Refuse S1_segments.tsv beside S1_genes.tsv, where nothing tells which is the profile."""
    kinds: dict[tuple[str, ...], list[FileName]] = defaultdict(list)
    for file, source in tables:
        kinds[(str(source.table.width), *source.table.keys)].append(file)
    samples = [_by_sample(files) for files in kinds.values() if len(files) > 1]
    for one, other in combinations(samples, 2):
        if shared := sorted(one.keys() & other.keys()):
            pair = f"{one[shared[0]].path.name} and {other[shared[0]].path.name}"
            raise InputError(
                f"The folder has two kinds of table for {first_few(shared)}, such as {pair}. "
                "Give the files of one kind."
            )


def _by_sample(files: list[FileName]) -> dict[str, FileName]:
    """The files of one kind, by what is left of their names without the end that all share."""
    first = files[0].stem
    tails = [first[place:] for place, mark in enumerate(first) if mark in "._-"]
    tail = next((tail for tail in tails if all(f.stem.endswith(tail) for f in files)), "")
    return {file.stem.removesuffix(tail): file for file in files}
