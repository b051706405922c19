"""Callers that segment the depth of reads."""

from admire_bridge.cnv.read.callers.caller import Caller

CALLERS = (
    Caller(
        "cnvkit",
        ("chromosome", "start", "end", "gene", "log2"),
        {"log2": "log2", "cn": "copies"},
        base=0,
        endings=(".call.cns", ".cns", ".cnr", ".bintest.cns"),
    ),
    Caller(
        "gatk",
        ("CONTIG", "START", "END"),
        dict.fromkeys(
            ("LOG2_COPY_RATIO_POSTERIOR_50", "MEAN_LOG2_COPY_RATIO", "LOG2_COPY_RATIO"), "log2"
        ),
        endings=(".modelFinal.seg", ".called.seg", ".cr.seg", ".cr.igv.seg", ".denoisedCR.tsv"),
    ),
    Caller(
        "ichorcna",
        ("start", "end", "copy.number"),
        {"seg.median.logR": "log2", "median": "log2"}
        | dict.fromkeys(("Corrected_Copy_Number", "logR_Copy_Number"), "copies"),
        endings=(".seg.txt",),
    ),
    Caller(
        "qdnaseq",
        ("CHROMOSOME", "START", "STOP", "DATAPOINTS"),
        {"LOG2_RATIO_MEAN": "log2"},
        gaps="neutral",
    ),
    Caller(
        "qdnaseq-bins",
        ("chromosome", "start", "ratio_median"),
        {"ratio_median": "log2", "ratio": "log2"},
    ),
    Caller(
        "freec-ratio",
        ("Chromosome", "Start", "MedianRatio"),
        {"MedianRatio": "ratio", "Ratio": "ratio", "CopyNumber": "copies"},
        endings=(".bam_ratio.txt", "_ratio.txt"),
        missing=-1,
    ),
    Caller(
        "freec",
        ("chr", "start", "end", "status"),
        {"copy number": "copies"},
        base=0,
        gaps="neutral",
        endings=(".bam_CNVs", "_CNVs", "_CNVs.txt", "_CNVs.p.value.txt"),
        implied_header=("chr", "start", "end", "copy number", "status"),
    ),
)
