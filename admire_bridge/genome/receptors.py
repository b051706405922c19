"""The immunoglobulin and T-cell receptor loci, which every lymphocyte rearranges."""

from typing import NamedTuple

import pandas as pd

from admire_bridge.genome.names import bare_name


class Locus(NamedTuple):
    name: str
    chrom: str
    start: int
    end: int


# As the Hartwig Medical Foundation's hmftools gives them, rounded outwards to 10 kb. TRD lies
# within TRA.
_HUMAN = {
    "hg19": [
        Locus("IGK", "2", 89_150_000, 90_540_000),
        Locus("TRG", "7", 38_270_000, 38_410_000),
        Locus("TRB", "7", 141_990_000, 142_520_000),
        Locus("TRA", "14", 22_090_000, 23_030_000),
        Locus("IGH", "14", 106_030_000, 107_290_000),
        Locus("IGL", "22", 22_380_000, 23_270_000),
    ],
    "hg38": [
        Locus("IGK", "2", 88_850_000, 90_320_000),
        Locus("TRG", "7", 38_230_000, 38_370_000),
        Locus("TRB", "7", 142_290_000, 142_820_000),
        Locus("TRA", "14", 21_620_000, 22_560_000),
        Locus("IGH", "14", 105_580_000, 106_880_000),
        Locus("IGL", "22", 22_020_000, 22_930_000),
    ],
}
# A gene in or next to each human locus, and its start in hg38.
_NEIGHBOURS = {
    "IGK": ("RPIA", 88_691_673),
    "TRG": ("STARD3NL", 38_178_245),
    "TRB": ("PRSS1", 142_749_472),
    "TRA": ("DAD1", 22_564_907),
    "IGH": ("TMEM121", 105_526_583),
    "IGL": ("VPREB1", 22_244_786),
}
# V and J segments, but not the orphons (IGKV1OR2-108), which lie elsewhere.
_SEGMENT = r"(?i)^(IG[HKL]|TR[ABG])[VJ]\d(?!.*OR)"


def receptor_loci(build: str | None, genes: pd.DataFrame) -> list[Locus]:
    """In other builds, where the annotation has the gene segments or else their neighbours."""
    if build in _HUMAN:
        return _HUMAN[build]
    found = {}
    beside = genes[genes["gene"].isin([gene for gene, _ in _NEIGHBOURS.values()])]
    starts = {(gene.gene, bare_name(gene.chrom)): gene.start for gene in beside.itertuples()}
    for locus in _HUMAN["hg38"]:
        gene, start = _NEIGHBOURS[locus.name]
        if (gene, locus.chrom) in starts:
            shift = starts[gene, locus.chrom] - start
            found[locus.name] = locus._replace(start=locus.start + shift, end=locus.end + shift)
    for name, segments in genes.groupby(genes["gene"].str.extract(_SEGMENT)[0].str.upper()):
        chrom = segments["chrom"].mode()[0]
        own = segments[segments["chrom"] == chrom]
        if len(own) >= 3:
            found[name] = Locus(name, bare_name(chrom), own["start"].min(), own["end"].max())
    return list(found.values())
