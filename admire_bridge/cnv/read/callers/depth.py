"""Callers that segment the depth of reads."""

from admire_bridge.cnv.read.callers.caller import Caller

# Control-FREEC names its files after the one that it read.
_FREEC_INPUT = r"\.(bam|tumor\.mpileup\.gz)(?=(_normal)?$)"

CALLERS = (
    Caller(
        "cnvkit",
        ("chromosome", "start", "end", "gene", "log2"),
        {"log2": "log2", "cn": "copies"},
        allele=("cn2",),
        base=0,
        # Before 0.9.14, `batch` merges a focal gain into the gain around it in .call.cns.
        endings=(
            *(".cns", ".somatic.call.cns", ".tumor_only.call.cns", ".germline.call.cns"),
            *(".call.cns", ".cnr", ".bintest.cns"),
        ),
        of_normal=r"\.germline\.call\.cns",
    ),
    Caller(
        "gatk",
        ("CONTIG", "START", "END"),
        dict.fromkeys(
            ("LOG2_COPY_RATIO_POSTERIOR_50", "MEAN_LOG2_COPY_RATIO", "LOG2_COPY_RATIO"), "log2"
        ),
        endings=(".modelFinal.seg", ".called.seg", ".cr.seg", ".cr.igv.seg", ".denoisedCR.tsv"),
        of_normal=r"call-\w+Normal/",
    ),
    Caller(
        "ichorcna",
        ("start", "end", "copy.number"),
        {"seg.median.logR": "log2", "median": "log2"}
        | dict.fromkeys(("Corrected_Copy_Number", "logR_Copy_Number"), "copies"),
        endings=(".seg.txt",),
        summaries=("{}.params.txt",),
        purity=("Tumor Fraction",),
    ),
    Caller(
        "qdnaseq",
        ("CHROMOSOME", "START", "STOP", "DATAPOINTS"),
        {"LOG2_RATIO_MEAN": "log2"},
        gaps="neutral",
        added_to_name=r"\.seg$",
        implied_header=(
            "SAMPLE_NAME",
            "CHROMOSOME",
            "START",
            "STOP",
            "DATAPOINTS",
            "LOG2_RATIO_MEAN",
        ),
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
        endings=("_ratio.txt",),
        added_to_name=_FREEC_INPUT,
        of_normal="_normal_ratio",
        summaries=("{}_info.txt",),
        ploidy=("Output_Ploidy",),
        purity=("Sample_Purity",),
        missing=-1,
    ),
    Caller(
        "freec",
        ("chr", "start", "end", "status"),
        {"copy number": "copies"},
        base=0,
        gaps="neutral",
        endings=("_CNVs", "_CNVs.txt", "_CNVs.p.value.txt", ".p.value.txt"),
        added_to_name=_FREEC_INPUT,
        of_normal="_normal_CNVs",
        summaries=("{}_info.txt",),
        ploidy=("Output_Ploidy",),
        purity=("Sample_Purity",),
        implied_header=("chr", "start", "end", "copy number", "status"),
    ),
    Caller(
        "wisecondorx",
        ("chr", "start", "end", "zscore"),
        {"ratio": "log2"},
        neutral_call=("type", "neutral"),
        sample=("sample",),  # its "id" names a bin
        endings=("_segments.bed", "_bins.bed", "_aberrations.bed", "_regions.bed"),
    ),
    Caller(
        "cnmops",
        ("sampleName", "start", "end", "mean", "CN"),
        {"median": "log2", "mean": "log2"},
        gaps=None,
        neutral_call=("CN", "CN2"),
    ),
)
