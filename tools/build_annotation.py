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
import numpy as np
import pandas as pd

from admire_bridge.genome.annotation import (
    GENE_COLUMNS,
    SHIPPED_BUILDS,
    merged_loci,
    one_locus_each,
)

DATA = Path(__file__).parents[1] / "admire_bridge" / "genome" / "data"
CHROMOSOMES = [*map(str, range(1, 23)), "X", "Y"]

# A gene whose length differs by no more than this between the builds shows their offset.
SAME_LENGTH = 50
# A position is carried over if the offsets at such genes on either side of it agree this well.
SAME_OFFSET = 2_000
# Ends that differ by less than this are left as each source gives them.
SAME_END = 10_000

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
TYPES = """
SELECT DISTINCT UPPER(symbol) AS gene, gene_type = 'protein-coding' AS coding
FROM gene_info JOIN genetype USING (_id) JOIN chromosome_locations USING (_id)
ORDER BY gene, coding DESC
"""
# The sign is the strand, and starts are 0-based as at UCSC.
LOCATIONS = """
SELECT _id, seqname AS chrom, ABS(start_location) + 1 AS start, ABS(end_location) AS end,
    SIGN(start_location) AS strand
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


def hg38_transcripts(database, identities):
    """Without long ones on a gene's rarer strand: those run on into a paralogue."""
    rows = pd.read_sql(LOCATIONS, database).merge(identities)
    usual = np.sign(rows.groupby(["_id", "chrom"])["strand"].transform("sum"))
    is_rare, length = rows["strand"] * usual < 0, rows["end"] - rows["start"]
    longest = length.mask(is_rare).groupby([rows["_id"], rows["chrom"]]).transform("max")
    return rows[~is_rare | (length <= 2 * longest)]


def carried_over(genes, source, target):
    """Genes on the build of `source` at their places on that of `target`, where those are sure."""
    both = source.merge(target, on=["gene", "chrom"], suffixes=("", "_there"))
    both["offset"] = both["start_there"] - both["start"]
    anchors = both[(both["end_there"] - both["end"] - both["offset"]).abs() <= SAME_LENGTH]
    anchors = anchors.assign(at=(anchors["start"] + anchors["end"]) // 2).sort_values("at")
    moved = genes.copy()
    for side in ("start", "end"):
        places = genes[["chrom"]].assign(at=genes[side]).sort_values("at")
        before, after, nearest = (
            pd.merge_asof(places, anchors, on="at", by="chrom", direction=way)["offset"]
            for way in ("backward", "forward", "nearest")
        )
        moved[side] += nearest.where((before - after).abs() <= SAME_OFFSET).set_axis(places.index)
    stretch = (moved["end"] - moved["start"]) - (genes["end"] - genes["start"])
    return moved[stretch.abs() <= SAME_END].astype({"start": int, "end": int})


def overlap(both):
    return (both["start_old"] < both["end"]) & (both["end_old"] > both["start"])


def reconciled(hg19, hg38, on_other_scaffolds):
    """Each build, completed from the other.

    The source of hg38 is the newer by a decade, and so it gives hg19 its further genes and longer
    transcripts. But it cuts short a gene of which part aligns better to an alternate scaffold.
    """
    older = carried_over(hg19[hg19["gene"].isin(on_other_scaffolds)], hg19, hg38)
    both = hg38.merge(older, on=["gene", "chrom"], how="left", suffixes=("", "_old"))
    length = both["end"] - both["start"]
    lost = both["end_old"] - both["start_old"] - length
    # An old extent of several times the length is a read-through that has since been renamed.
    is_cut = overlap(both) & (lost > 10 * SAME_END) & (lost < length)
    print("completed in hg38:", *both.loc[is_cut, "gene"])
    hg38 = pd.concat([older[older["gene"].isin(both.loc[is_cut, "gene"])], hg38])
    hg38 = hg38.drop_duplicates("gene").reset_index(drop=True)

    newer = carried_over(hg38, hg38, hg19)
    both = newer.merge(hg19, on="gene", how="left", suffixes=("", "_old"))
    agree = [(both[side] - both[f"{side}_old"]).abs() <= SAME_END for side in ("start", "end")]
    is_news = both["start_old"].isna() | (overlap(both) & ~(agree[0] & agree[1]))
    hg19 = pd.concat([newer[is_news.to_numpy()], hg19]).drop_duplicates("gene")
    return {"hg19": hg19, "hg38": hg38}


def write(table, name):
    order = table["chrom"].map({name: place for place, name in enumerate(CHROMOSOMES)})
    table = table.assign(order=order).sort_values(["order", "start", "end", table.columns[0]])
    table.drop(columns="order").to_csv(
        DATA / f"{name}.tsv.gz", sep="\t", index=False, compression={"method": "gzip", "mtime": 0}
    )
    print(f"{name}: {len(table):,} rows")


def write_types(database):
    """Of the genes that have a position, by their symbols in capitals."""
    types = pd.read_sql(TYPES, database).drop_duplicates("gene")
    compression = {"method": "gzip", "mtime": 0}
    types.to_csv(DATA / "gene_types.tsv.gz", sep="\t", index=False, compression=compression)


def main(library="/usr/lib/R/site-library"):
    library = Path(library)
    path = library / "org.Hs.eg.db" / "extdata" / "org.Hs.eg.sqlite"
    database = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
    identities = pd.read_sql(IDENTITIES, database)
    transcripts = {
        "hg19": hg19_transcripts(library, database, identities),
        "hg38": hg38_transcripts(database, identities),
    }
    genes = {}
    for build in SHIPPED_BUILDS:
        pieces = transcripts[build][list(GENE_COLUMNS)]
        pieces = pieces[pieces["chrom"].isin(CHROMOSOMES)].reset_index(drop=True)
        genes[build] = one_locus_each(merged_loci(pieces)).reset_index(drop=True)
    elsewhere = transcripts["hg38"].query("chrom not in @CHROMOSOMES")["gene"]
    for build, table in reconciled(genes["hg19"], genes["hg38"], elsewhere).items():
        write(table, f"{build}.genes")
        bands = bioframe.assembly_info(build).cytobands
        bands = bands.assign(chrom=bands["chrom"].str.removeprefix("chr"), start=bands["start"] + 1)
        bands = bands.loc[bands["chrom"].isin(CHROMOSOMES)]
        write(bands[["band", "chrom", "start", "end", "stain"]], f"{build}.bands")
    write_types(database)


if __name__ == "__main__":
    main(*sys.argv[1:])
