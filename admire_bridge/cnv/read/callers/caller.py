"""What is known of a caller's files."""

from collections.abc import Mapping
from dataclasses import dataclass

from admire_bridge.cnv.read.column_names import COUNT, SAMPLE


@dataclass(frozen=True)
class Caller:
    name: str
    # The columns by which its files are known, with one of `values`.
    columns: tuple[str, ...]
    # The columns that can give the value, the usual one first, each with its scale. None: only
    # the numbers can tell. "a+b" is the sum of two columns.
    values: Mapping[str, str | None]
    # The columns that can give the number of markers.
    count: tuple[str, ...] = COUNT
    # The coordinate of a chromosome's first base.
    base: int = 1
    # What a gap between segments means. None: the file does not say.
    gaps: str | None = "missing"
    # The columns that can name the sample. Without one, it is the SM of an @RG line, or else the
    # name of the file, less one of the `endings`.
    sample: tuple[str, ...] = SAMPLE
    # How the names of its files end. Of a sample's files in a folder, the first here is read.
    endings: tuple[str, ...] = ()
    # The value that stands for a missing one.
    missing: float | None = None
    # What to subtract from log2 ratios: a column, or an entry of the file that ends in `summary`.
    # The ploidy is looked for in the same two places.
    offset: str | None = None
    summary: str | None = None
    # The names of the columns, where the caller writes no header.
    implied_header: tuple[str, ...] = ()
