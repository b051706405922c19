"""The genes of a GTF or GFF3 file, which can be gigabytes long and is read as a stream."""

from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from admire_bridge.runtime.errors import InputError

ENDINGS = (".gtf", ".gff", ".gff3")
# The types of the Sequence Ontology for a whole gene: gene, ncRNA_gene, pseudogene and so on.
WHOLE_GENE = r"(?i)gene$"
_GENE_PART = r"(?i)(transcript|RNA|exon|CDS)$"
_COLUMNS = ("chrom", "source", "type", "start", "end", "score", "strand", "phase", "attributes")
_KEPT = dict.fromkeys(("chrom", "type", "start", "end", "attributes"), pa.string())


def read_gff(path: Path) -> pd.DataFrame:
    """The rows of genes; in a file without any, those of transcripts and exons."""
    for types, names in (
        (WHOLE_GENE, ("gene_name", "Name", "gene", "gene_id", "ID")),
        (_GENE_PART, ("gene_name", "gene", "gene_id")),
    ):
        if batches := [_genes_in(rows, names) for rows in _rows_of_type(path, types) if len(rows)]:
            return pa.concat_tables(batches).to_pandas()
    raise InputError(
        f"{path.name} has no genes, transcripts or exons in nine columns with tabs between them. "
        "Give the GTF or GFF3 file as it was downloaded."
    )


def _rows_of_type(path: Path, types: str) -> list[pa.RecordBatch]:
    is_past_features = False

    def on_other_line(line: arrow_csv.InvalidRow) -> str:
        nonlocal is_past_features
        text = line.text.strip()
        is_past_features |= text.startswith(("##FASTA", ">"))
        is_idle = not text or text.startswith(("#", "track", "browser"))
        return "skip" if is_idle or is_past_features else "error"

    try:
        with arrow_csv.open_csv(
            path,
            arrow_csv.ReadOptions(column_names=_COLUMNS, use_threads=False, block_size=2**23),
            arrow_csv.ParseOptions(
                delimiter="\t", quote_char=False, invalid_row_handler=on_other_line
            ),
            arrow_csv.ConvertOptions(column_types=_KEPT, include_columns=list(_KEPT)),
        ) as batches:
            return [
                rows.filter(
                    pc.and_not(
                        pc.match_substring_regex(rows["type"], types),
                        pc.starts_with(rows["chrom"], "#"),
                    )
                )
                for rows in batches
            ]
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(
            f"{path.name} must have nine columns with tabs between them, in UTF-8 "
            f"({str(error)[:160]}). Give the GTF or GFF3 file as it was downloaded."
        ) from error


def _genes_in(rows: pa.RecordBatch, names: tuple[str, ...]) -> pa.Table:
    def found(pattern: str) -> pa.Array:
        return pc.struct_field(pc.extract_regex(rows["attributes"], pattern), "value")

    # GTF has `key "value";` and GFF3 has `key=value;`.
    name = pc.coalesce(*(found(rf'(?:^"?|;)\s*{key}[ =]+"*(?P<value>[^";]+)') for key in names))
    return pa.table(
        {
            "gene": pa.array([text and unquote(text) for text in name.to_pylist()], pa.string()),
            "entrez": found(r"GeneID:(?P<value>\d+)"),
            "ensembl": found(r"(?P<value>ENS[A-Z]*G\d{11})"),
            **{column: rows[column] for column in ("chrom", "start", "end")},
        }
    )
