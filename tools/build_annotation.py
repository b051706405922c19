"""Build the gene and band tables in admire_bridge/genome/data/.

    apt-get install r-bioc-org.hs.eg.db r-bioc-biovizbase
    python tools/build_annotation.py

A folder as the argument stands in for R's site library. The bands come from bioframe.
"""

import io
import sqlite3
import subprocess
import sys
from pathlib import Path

import bioframe
import pandas as pd

from admire_bridge.genome.annotation import (
    GENE_COLUMNS,
    SHIPPED_BUILDS,
    merged_loci,
    one_locus_each,
)

DATA = Path(__file__).parents[1] / "admire_bridge" / "genome" / "data"
CHROMOSOMES = [*map(str, range(1, 23)), "X", "Y"]

GENESYMBOL_AS_CSV = """
suppressMessages(library(GenomicRanges))
invisible(lazyLoad(commandArgs(TRUE)))
write.csv(as.data.frame(unname(genesymbol)), row.names = FALSE, na = "")
"""
# A gene with several Ensembl IDs gets the one that NCBI gives it, or else the lowest.
IDENTITIES = """
SELECT _id, symbol AS gene, gene_id AS entrez, COALESCE(
    (SELECT MIN(ensembl_id) FROM ncbi2ensembl n WHERE n._id = genes._id),
    (SELECT MIN(ensembl_id) FROM ensembl e WHERE e._id = genes._id), '') AS ensembl, map
FROM genes JOIN gene_info USING (_id)
LEFT JOIN (SELECT _id, MIN(cytogenetic_location) AS map FROM cytogenetic_locations GROUP BY _id)
USING (_id)
"""
# The sign is the strand, and starts are 0-based as at UCSC.
LOCATIONS = """
SELECT _id, seqname AS chrom, ABS(start_location) + 1 AS start, ABS(end_location) AS end
FROM chromosome_locations
"""


def hg19_transcripts(library, database, identities):
    """The positions of biovizBase under today's symbols, where the old one leads to just one."""
    command = ["Rscript", "-e", GENESYMBOL_AS_CSV, library / "biovizBase" / "data" / "Rdata"]
    text = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    old = pd.read_csv(io.StringIO(text), na_filter=False)
    old["chrom"] = old["seqnames"].str.removeprefix("chr")
    old = old[old["chrom"].isin(CHROMOSOMES)]

    known = identities.assign(chrom=identities["map"].str.extract(r"^(\d+|X|Y)"))
    aliases = pd.read_sql("SELECT _id, alias_symbol AS symbol FROM alias", database)
    by_ensembl = pd.read_sql("SELECT _id, ensembl_id FROM ensembl", database)
    genes = old[["symbol", "ensembl_id", "chrom"]].drop_duplicates(["symbol", "chrom"])
    clues = [
        genes.merge(known[["_id", "gene"]], left_on="symbol", right_on="gene"),
        genes.merge(known[["_id"]].assign(symbol="LOC" + known["entrez"])),
        genes.merge(aliases).merge(by_ensembl),
        genes.merge(aliases),
        genes.merge(by_ensembl),
    ]
    matches = [
        clue[["symbol", "chrom", "_id"]]
        .merge(known[["_id", "chrom"]])
        .drop_duplicates()
        .drop_duplicates(["symbol", "chrom"], keep=False)
        for clue in clues
    ]
    # The best clue wins, and no two old symbols become one gene.
    matched = pd.concat(matches).drop_duplicates(["symbol", "chrom"]).drop_duplicates("_id")
    named = old.merge(matched.merge(identities), on=["symbol", "chrom"], how="left")
    is_taken = named["gene"].isna() & named["symbol"].isin(named["gene"])
    return named[~is_taken].fillna({"gene": named["symbol"], "entrez": "", "ensembl": ""})


def write(table, name):
    order = table["chrom"].map({name: place for place, name in enumerate(CHROMOSOMES)})
    table = table.assign(order=order).sort_values(["order", "start", "end", table.columns[0]])
    table.drop(columns="order").to_csv(
        DATA / f"{name}.tsv.gz", sep="\t", index=False, compression={"method": "gzip", "mtime": 0}
    )
    print(f"{name}: {len(table):,} rows")


def main(library="/usr/lib/R/site-library"):
    library = Path(library)
    path = library / "org.Hs.eg.db" / "extdata" / "org.Hs.eg.sqlite"
    database = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
    identities = pd.read_sql(IDENTITIES, database)
    transcripts = {
        "hg19": hg19_transcripts(library, database, identities),
        "hg38": pd.read_sql(LOCATIONS, database).merge(identities),
    }
    for build in SHIPPED_BUILDS:
        pieces = transcripts[build][list(GENE_COLUMNS)]
        pieces = pieces[pieces["chrom"].isin(CHROMOSOMES)].reset_index(drop=True)
        write(one_locus_each(merged_loci(pieces)), f"{build}.genes")
        bands = bioframe.assembly_info(build).cytobands
        bands = bands.assign(chrom=bands["chrom"].str.removeprefix("chr"), start=bands["start"] + 1)
        bands = bands.loc[bands["chrom"].isin(CHROMOSOMES)]
        write(bands[["band", "chrom", "start", "end", "stain"]], f"{build}.bands")


if __name__ == "__main__":
    main(*sys.argv[1:])
