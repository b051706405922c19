"""Genes and chromosome bands as tables: 1-based and closed, with "" for an unknown ID."""

from importlib.resources import files

import numpy as np
import pandas as pd

GENE_COLUMNS = {
    "gene": str,
    "entrez": str,
    "ensembl": str,
    "chrom": str,
    "start": np.int64,
    "end": np.int64,
}
BAND_COLUMNS = {
    "band": str,
    "arm": str,
    "chrom": str,
    "start": np.int64,
    "end": np.int64,
    "stain": str,
}
SHIPPED_BUILDS = ("hg19", "hg38")


def shipped(build: str, kind: str) -> pd.DataFrame:
    """The "genes" or the "bands" of one of SHIPPED_BUILDS."""
    with files(__package__).joinpath("data", f"{build}.{kind}.tsv.gz").open("rb") as stream:
        table = pd.read_csv(stream, sep="\t", compression="gzip", dtype=str, na_filter=False)
    return table.astype({"start": np.int64, "end": np.int64})


def no_rows(columns: dict[str, type]) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in columns.items()})


def merged_loci(pieces: pd.DataFrame, gap: int = 0) -> pd.DataFrame:
    """Join the transcripts or exons of a gene that lie within `gap` bases of each other."""
    keys = ["gene", "ensembl", "chrom"]
    pieces = pieces.sort_values("start", kind="stable")
    gene = pieces.groupby(keys, sort=False).ngroup()
    reached = pieces["end"].groupby(gene).cummax().groupby(gene).shift()
    locus = (pieces["start"] > reached + gap).groupby(gene).cumsum()
    spans = dict.fromkeys(GENE_COLUMNS, "first") | {"end": "max"}
    return pieces.groupby([gene, locus]).agg(spans).reset_index(drop=True)


def one_locus_each(loci: pd.DataFrame) -> pd.DataFrame:
    """Give each name to its longest locus. Another with an Ensembl ID of its own goes by that."""
    # Y comes last, so that a pseudoautosomal gene is placed on X.
    order = np.lexsort((loci["start"] - loci["end"], loci["chrom"].str.endswith("Y")))
    loci = loci.iloc[order]
    own_id = (loci["ensembl"] != "") & ~loci["ensembl"].duplicated()
    names = loci["gene"].mask(loci["gene"].duplicated() & own_id, loci["ensembl"])
    return loci.assign(gene=names).drop_duplicates("gene")
