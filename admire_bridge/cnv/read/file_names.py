"""What the name of a caller's file says: whose it is, and of which kind."""

import re
from dataclasses import dataclass
from pathlib import Path

from admire_bridge.cnv.read.callers import CALLERS
from admire_bridge.cnv.read.callers.caller import Caller

_PACKED = (".gz", ".bgz", ".bz2", ".xz", ".zst")
WORKBOOKS = (".xlsx", ".xls")
_TABLES = (".seg", ".txt", ".tsv", ".csv", ".tab", ".igv", ".bed", ".bedgraph", ".vcf", *WORKBOOKS)
# From the most wanted kind of file to the least.
_CALLER_OF = {ending.casefold(): caller for caller in CALLERS for ending in caller.endings}
_RANK = {ending: rank for rank, ending in enumerate([*_CALLER_OF, *_TABLES, ""])}


@dataclass(frozen=True)
class FileName:
    path: Path
    # The name without its ending, and that without what the caller adds to a sample's name.
    stem: str
    sample: str
    # In lower case; "" if the file is no table.
    ending: str
    # The caller that ends its names so. Only the columns can confirm it.
    caller: Caller | None

    @property
    def rank(self) -> int:
        return _RANK[self.ending]

    @property
    def family(self) -> str:
        """The program, which can write the formats of several callers, as freec-ratio and freec."""
        return self.caller.name.partition("-")[0] if self.caller else ""

    @property
    def is_of_normal(self) -> bool:
        pattern = self.caller and self.caller.of_normal
        return bool(pattern and re.search(pattern, self.path.as_posix()))


def file_name(path: Path) -> FileName:
    name = path.stem if path.suffix.casefold() in _PACKED else path.name
    ending = max((ending for ending in _RANK if name.casefold().endswith(ending)), key=len)
    stem, caller = name[: len(name) - len(ending)] or name, _CALLER_OF.get(ending)
    return FileName(path, stem, sample_name(stem, caller), ending, caller)


def sample_name(written: str, caller: Caller | None) -> str:
    """A sample's name without what the caller added to it."""
    if caller is None or caller.added_to_name is None:
        return written
    return re.sub(caller.added_to_name, "", written) or written
