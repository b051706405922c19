"""Callers that fit the copies of both alleles, with purity and ploidy."""

from admire_bridge.cnv.read.callers.caller import Caller

CALLERS = (
    Caller(
        "facets",
        ("chrom", "start", "end", "cnlr.median"),
        {"cnlr.median": "log2", "tcn.em": "copies", "tcn": "copies"},
        endings=(".seg.tsv", ".cncf.txt", "_cncf.txt", ".cncf.tsv"),
        offset="dipLogR",
        summary=".summary.txt",
    ),
    Caller(
        "sequenza",
        ("chromosome", "start.pos", "end.pos", "depth.ratio"),
        {"depth.ratio": "ratio", "CNt": "copies"},
        count=("N.ratio",),
        endings=("_segments.txt",),
    ),
    Caller(
        "purple",
        ("chromosome", "start", "end", "bafCount"),
        {"copyNumber": "copies"},
        count=("depthWindowCount",),
        endings=(".purple.cnv.somatic.tsv",),
        summary=".purple.purity.tsv",
    ),
    Caller(
        "battenberg",
        ("chr", "startpos", "endpos", "ntot"),
        {"LogR": "log2", "ntot": "copies"},
        endings=("_subclones.txt", "_copynumber.txt"),
    ),
    Caller("ascat", ("chr", "startpos", "endpos"), {"nMajor+nMinor": "copies"}),
    Caller("gdc-ascat", ("GDC_Aliquot", "Major_Copy_Number"), {"Copy_Number": "copies"}),
)
