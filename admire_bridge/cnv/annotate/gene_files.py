"""Genes and bands from the user's files or objects, with chromosomes named as they are there."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate import gff
from admire_bridge.cnv.read import column_names
from admire_bridge.cnv.read.regions import is_bed
from admire_bridge.genome.annotation import GENE_COLUMNS, merged_loci
from admire_bridge.interop.ranges import frame_of, is_ranges
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.tables.coordinates import read_chromosomes, read_positions
from admire_bridge.tables.reader import Table, is_path, read_table

_CHROM = (*column_names.CHROM, "chromosome_name", "Chromosome/scaffold name")
_START = (*column_names.START, "txStart", "Gene start (bp)")
_END = (*column_names.END, "txEnd", "Gene end (bp)")
_NAMES = (
    *("gene_name", "symbol", "gene_symbol", "hgnc_symbol", "Hugo_Symbol", "external_gene_name"),
    *("gene", "name2", "name"),
)
_ENTREZ = ("entrez", "entrez_id", "entrez_gene_id", "NCBI gene (formerly Entrezgene) ID", "gene_id")
_ENSEMBL = ("ensembl", "ensembl_id", "ensembl_gene_id", "Gene stable ID", "gene_id")
_BAND = ("band", "cytoband", "name", "arm")
_STAIN = ("stain", "gieStain")
_MAT_TABLES = {
    "genes": ("rg", {"symb": "gene", "locus_id": "entrez"}),
    "bands": ("cyto", {"name": "band", "stain": "stain"}),
}
# What pandas and spreadsheets add to an ID that they take for a number: 7157.0 and 7,157.
_NUMBER_FORMATTING = r"\.0$|[,.\s](?=\d{3}\b)"
# A table can list a gene exon by exon, and introns reach about this length.
_LONGEST_INTRON = 1_000_000


def read_genes(source: object, audit: Audit) -> pd.DataFrame:
    """A row for each locus of each gene."""
    table, genes = read_ranges(source, audit, "genes", (*_NAMES, *_ENTREZ, *_ENSEMBL))
    entrez = column_text(table, _ENTREZ).str.replace(_NUMBER_FORMATTING, "", regex=True)
    genes["entrez"] = entrez.str.extract(r"^([1-9]\d*)$")[0].fillna("")
    genes["ensembl"] = column_text(table, _ENSEMBL).str.extract(r"^(ENS[A-Z]*G\d+)")[0].fillna("")
    genes["gene"] = column_text(table, _NAMES, 3)
    for other in (genes["ensembl"], genes["entrez"], column_text(table, ("gene_id", ""))):
        genes["gene"] = genes["gene"].mask(genes["gene"].isin(("", ".", "NA")), other)
    is_whole = column_text(table, ("feature", "type")).str.lower().str.endswith("gene")
    if is_whole.any() and (column_text(table, ("feature", "type")) == "exon").any():
        genes = genes[is_whole]
    unnamed = genes["gene"] == ""
    if unnamed.all():
        raise InputError(
            f"{table.name} must name its genes, in a column gene_name or BED's fourth. "
            f"{table.listing()}"
        )
    audit.count("unnamed_genes", unnamed.sum(), "rows of the annotation left out without a name")
    gap = 0 if _ending(source) == ".mat" else _LONGEST_INTRON
    return merged_loci(genes.loc[~unnamed, list(GENE_COLUMNS)], gap)


def read_bands(source: object, audit: Audit) -> pd.DataFrame:
    """The columns of UCSC's cytoBand table: chrom, start, end, band and stain."""
    table, bands = read_ranges(source, audit, "bands", (*_BAND, *_STAIN))
    bands = bands.assign(
        band=column_text(table, _BAND, 3), stain=column_text(table, _STAIN, 4).str.lower()
    )
    if (bands["band"] == "").all():
        raise InputError(
            f"{table.name} must name its bands, in a column band or the fourth. {table.listing()}"
        )
    return bands


def has_bands(annotation: object) -> bool:
    return _ending(annotation) == ".mat"


def _ending(source: object) -> str:
    return Path(Path(source).name.lower().removesuffix(".gz")).suffix if is_path(source) else ""


def _table(source: object, audit: Audit, role: str, known: tuple[str, ...]) -> Table:
    ending = _ending(source)
    if not is_path(source) or ending not in (".mat", *gff.ENDINGS):
        source = frame_of(source) if is_ranges(source) else source
        return read_table(source, audit, role, known=known, header=None)
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    frame = _from_mat(path, role) if ending == ".mat" else gff.read_gff(path)
    audit.read(role, path)
    return replace(read_table(frame, audit, role), name=f"The {role} of {path.name}")


def read_ranges(
    source: object, audit: Audit, role: str, known: tuple[str, ...]
) -> tuple[Table, pd.DataFrame]:
    """The table, and its chrom, start and end, 1-based. A file without a header is BED."""
    table = _table(source, audit, role, (*_CHROM, *_START, *_END, *known))
    if not len(table):
        raise InputError(f"{table.name} holds no {role}.")
    chrom, start, end = (table.find(*names) for names in (_CHROM, _START, _END))
    if table.header is None and table.width >= 3 and table.is_numeric(1) and table.is_numeric(2):
        chrom, start, end = 0, 1, 2
    if chrom is None or start is None or end is None:
        raise InputError(
            f"{table.name} must give the chromosome, start and end of the {role}. "
            f"{table.listing()} A GTF or GFF3 file needs its usual ending."
        )
    is_zero_based = (
        is_ranges(source) or is_bed(table) or table.header is None or "txstart" in table.keys
    )
    codes, labels = read_chromosomes(table, chrom)
    first, last = read_positions(table, start, audit), read_positions(table, end, audit)
    first = np.maximum(first + (is_zero_based or (first == 0).any()), 1)
    rule = "a row must have a start, and an end that is not before it"
    table.refuse(~(first <= last + 1), rule, "Correct them.", end)
    columns = {
        "chrom": np.array(labels, object)[codes],
        "start": first.astype(np.int64),
        "end": np.maximum(first, last).astype(np.int64),
    }
    return table, pd.DataFrame(columns)


def column_text(table: Table, names: tuple[str, ...], place: int | None = None) -> pd.Series:
    """The column with one of the names, or at its place in BED; "" throughout if there is none."""
    column = table.find(*names) if table.header else place
    is_there = column is not None and column < table.width
    return pd.Series(table.text(column or 0) if is_there else [""] * len(table), dtype=object)


def _from_mat(path: Path, role: str) -> pd.DataFrame:
    """The genes or the bands of GISTIC's reference file, whose starts are 0-based."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    part, own_fields = _MAT_TABLES[role]
    fields = {"chr": "chrom", "start": "chromStart", "end": "chromEnd", **own_fields}
    try:
        with path.open("rb") as stream:
            rows = loadmat(stream, variable_names=[part], squeeze_me=True)[part].ravel()
        return pd.DataFrame(
            {
                name: [str(cell) if np.size(cell) else "" for cell in rows[field]]
                for field, name in fields.items()
            }
        )
    except (OSError, ValueError, LookupError, NotImplementedError, MatReadError) as error:
        raise InputError(
            f"{path.name} must be a GISTIC reference file with the table {part}, saved as MAT "
            f"version 7 or earlier ({error}). Give such a file, or a GTF, GFF3 or BED file."
        ) from error
