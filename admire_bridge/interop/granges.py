"""GRanges to and from PyRanges, through rpy2."""

import pandas as pd

from admire_bridge.interop.exchange import Ranges
from admire_bridge.interop.r_session import RObject, read_r, to_r
from admire_bridge.interop.r_vectors import Node, pack_column, pack_table
from admire_bridge.interop.ranges import FLAVOURS, PyRanges, frame_of, is_ranges, to_ranges
from admire_bridge.interop.seqinfo import Seqinfo, as_lists
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule

# The column for the names of the ranges. BED's `Name` is a metadata column like any other.
NAMES = "range_name"
_OF_PYRANGES = {"Chromosome": "chrom", "Start": "start", "End": "end", "Strand": "strand"}
_OF_GRANGES = ("seqnames", "ranges", "seqlevels", "seqlengths", "isCircular", "width", "element")


def from_granges(granges: object, flavour: str = FLAVOURS[0]) -> PyRanges:
    """A PyRanges of `pyranges` or `pyranges1` from a GRanges, or from an .rds file with one.

    Its Seqinfo goes along: see `seqinfo_of`.
    """
    if flavour not in FLAVOURS:
        raise InputError(f"flavour must be one of {', '.join(FLAVOURS)}, not {flavour!r}.")
    read = read_r(granges, "ranges", Audit())
    if not isinstance(read, Ranges):
        raise InputError("This is not a GRanges. For a GRangesList, unlist it first.")
    _refuse_reserved(read.columns, (*_OF_PYRANGES, *_OF_PYRANGES.values(), NAMES))
    table = read.places.drop(columns="strand")
    if (read.places["strand"] != "*").any():
        table["Strand"] = read.places["strand"].cat.rename_categories({"*": "."})
    table = pd.concat([table, read.columns], axis=1)
    if read.names is not None:
        table[NAMES] = read.names
    ranges = to_ranges(table, flavour)
    _notes(ranges)["seqinfo"] = as_lists(read.seqinfo)
    return ranges


def to_granges(ranges: PyRanges, seqinfo: Seqinfo | None = None) -> RObject:
    """A GRanges from a PyRanges of either flavour; by default with the Seqinfo it came with."""
    if not is_ranges(ranges):
        raise InputError(f"This is a {type(ranges).__name__}, not a PyRanges.")
    table = frame_of(ranges).reset_index(drop=True)
    if "Start" not in table:  # an empty PyRanges of `pyranges` has no columns
        table = pd.DataFrame({"Chromosome": [], "Start": [], "End": []}, dtype=int)
    _refuse_reserved(table, (*_OF_GRANGES, *_OF_PYRANGES.values()))
    table = table.rename(columns=_OF_PYRANGES)
    table["chrom"] = table["chrom"].astype("category")
    table["start"] = table["start"].astype("int64") + 1
    if "strand" in table:
        strand = table["strand"].astype("category").cat.set_categories(["+", "-", "*"])
        table["strand"] = strand.cat.as_unordered().fillna("*")
    node: Node = {"type": "ranges"}
    if NAMES in table:
        node["names"] = pack_column(table.pop(NAMES))
    node["table"] = pack_table(table)
    if seqinfo := seqinfo or seqinfo_of(ranges):
        node["seqinfo"] = pack_table(pd.DataFrame(seqinfo))
    granges = to_r(node)

    from rpy2.robjects.methods import RS4

    return RS4(granges)


def seqinfo_of(ranges: PyRanges) -> Seqinfo | None:
    """The lists `name`, `length`, `circular` and `genome` of a PyRanges from `from_granges`."""
    return _notes(ranges).get("seqinfo")


def _notes(ranges: PyRanges) -> dict[str, Seqinfo]:
    # To `pyranges`, setting an attribute means adding a column.
    notes: dict[str, Seqinfo] = (
        ranges.attrs if isinstance(ranges, pd.DataFrame) else ranges.__dict__
    )
    return notes


def _refuse_reserved(table: pd.DataFrame, reserved: tuple[str, ...]) -> None:
    if taken := [name for name in table.columns if name in reserved]:
        rule = "A metadata column must not have a name that GRanges or PyRanges keeps for itself"
        raise InputError(broken_rule(rule, taken, "Rename or drop them.", "column"))
