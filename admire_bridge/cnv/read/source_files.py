"""One file of copy numbers as a table."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from admire_bridge.cnv.read.callers import CALLER_NAMED
from admire_bridge.cnv.read.file_names import file_name
from admire_bridge.cnv.read.options import ReadOptions
from admire_bridge.cnv.read.recognition import KNOWN_COLUMNS
from admire_bridge.cnv.read.vcf import read_vcf
from admire_bridge.runtime.audit import Audit
from admire_bridge.tables.reader import Table, read_table

ROLE = "copy numbers"


@dataclass(frozen=True)
class Source:
    table: Table
    path: Path | None = None
    # The coordinate of a chromosome's first base, where the kind of object settles it.
    base: int | None = None
    # Whether the caller's names for its files say that this is a matched normal's.
    is_normal: bool = False


def read_file(path: Path, options: ReadOptions, audit: Audit) -> Source:
    name, freec = file_name(path), CALLER_NAMED["freec"]
    if name.ending.endswith(".vcf"):
        return Source(read_vcf(path, audit, ROLE), path)
    if name.caller is freec and path.is_file() and not path.stat().st_size:
        # No alteration, no line.
        audit.read(ROLE, path)
        empty = read_table(pd.DataFrame(columns=freec.implied_header), audit, path.name)
        return Source(replace(empty, name=path.name), path)
    named = [given for key, given in vars(options).items() if key.endswith("_column") and given]
    known = [*KNOWN_COLUMNS, *(column for column in named if not column.isdecimal())]
    header = True if options.format == "matrix" else None
    return Source(_upright(read_table(path, audit, ROLE, known=known, header=header)), path)


def _upright(table: Table) -> Table:
    """R drops a matrix of one row to a vector, so QDNAseq writes a lone call as a column, x."""
    names = CALLER_NAMED["qdnaseq"].implied_header
    if table.width != 1 or len(table) > len(names) + 1:
        return table
    cells = (table.header or []) + table.text(0).tolist()
    if cells[:1] != ["x"] or len(cells) != len(names) + 1:
        return table
    row = pd.DataFrame([cells[1:]], columns=names)
    return replace(read_table(row, Audit(), ROLE), name=table.name)
