"""What is known of a caller's files."""

from collections.abc import Mapping
from dataclasses import dataclass

from admire_bridge.cnv.read.column_names import COUNT, SAMPLE
from admire_bridge.tables.patients import PATIENT_COLUMNS


@dataclass(frozen=True, eq=False)
class Caller:
    name: str
    # The columns by which its files are known, with one of `values`.
    columns: tuple[str, ...]
    # The columns that can give the value, the usual one first, each with its scale. None: only
    # the numbers can tell. "a+b" is the sum of two columns, and "a*b" their product.
    values: Mapping[str, str | None]
    # The columns that can give the copies of one allele, minor or major. With one of them, the
    # first of the `values` that is in copies is read too, whichever is tested.
    allele: tuple[str, ...] = ()
    # The columns that can give the number of markers.
    count: tuple[str, ...] = COUNT
    # The coordinate of a chromosome's first base. None: 0 in a BED file, and 1 in any other.
    base: int | None = 1
    # The value that stands for a missing one.
    missing: float | None = None
    # The names of the columns, where the caller writes no header.
    implied_header: tuple[str, ...] = ()

    # What a gap between segments means. None: the file does not say.
    gaps: str | None = "missing"
    # A column of calls and its word for two copies. A file without the word lists alterations only.
    neutral_call: tuple[str, str] | None = None

    # The columns that can name the sample. Without one, it is the SM of an @RG line, or else the
    # name of the file, less one of the `endings`.
    sample: tuple[str, ...] = SAMPLE
    # A pattern for what the caller adds to a sample's name.
    added_to_name: str | None = None
    patient: tuple[str, ...] = PATIENT_COLUMNS

    # How the names of its files end. Of a sample's files, the first here is read.
    endings: tuple[str, ...] = ()
    # A pattern for the path of a file that only a matched normal has.
    of_normal: str | None = None
    # Where it writes several solutions for a sample: the folder that holds the one that it chose.
    chosen_solutions: str | None = None

    # Figures on the whole sample. Each is a column, a line above the table, or an entry of one of
    # the `summaries`: files whose names have the sample's in the place of {}.
    summaries: tuple[str, ...] = ()
    ploidy: tuple[str, ...] = ("ploidy",)
    purity: tuple[str, ...] = ("purity",)
    # What to subtract from log2 ratios.
    offset: str | None = None
