"""What each copy-number caller writes. A new caller is a new row of CALLERS.

Names of columns match in any letter case and with any punctuation.
"""

from collections.abc import Mapping
from dataclasses import dataclass

SCALES = {
    "log2": "log2 ratios",
    "log10": "log10 ratios",
    "ratio": "linear ratios",
    "copies": "absolute copies",
}

SAMPLE = (
    *("sample", "sample_id", "sample_name", "Tumor_Sample_Barcode", "ID", "GDC_Aliquot"),
    *("aliquot", "barcode", "array"),
)
PATIENT = (
    *("patient", "patient_id", "case_id", "donor", "donor_id", "subject", "subject_id"),
    *("individual", "participant", "participant_id"),
)
# These name the samples of a table that has none of SAMPLE.
SAMPLE_SOURCE = (
    *("specimen", "specimen_id", "tumor_id", "tumour_id", "ModelID", "DepMap_ID", "model_name"),
    *("cell_line", "CCLE_name", *PATIENT),
)
CHROM = ("chrom", "chromosome", "chr", "contig", "seqnames", "seqname")
START = (
    *("start", "loc.start", "start.pos", "start.bp", "chromStart", "start_position", "seg.start"),
    *("segment_start", "begin"),
)
END = (
    *("end", "loc.end", "end.pos", "end.bp", "chromEnd", "end_position", "seg.end"),
    *("segment_end", "stop"),
)
POSITION = ("pos", "position", "marker_position", "physical_position", "maploc", "location", "bp")
COUNT = (
    *("n_markers", "num.mark", "num_markers", "num_probes", "n.probes", "probes", "markers"),
    *("nbrOfLoci", "num_points_copy_ratio", "datapoints", "bins", "n_bins", "num_snps"),
)

_LOG2_COLUMNS = (
    *("seg.mean", "segment_mean", "log2", "log2ratio", "log2_copy_ratio", "log2R", "logR"),
    *("log_ratio", "lrr"),
)
_COPY_COLUMNS = ("copy_number", "total_cn", "total_copy_number", "tcn", "cn", "copies")
_UNTOLD_COLUMNS = ("Seg.CN", "value", "segVal", "mean", "ratio", "copy_ratio", "score")


@dataclass(frozen=True)
class Caller:
    name: str
    # The columns by which its files are known, with one of `values`.
    columns: tuple[str, ...]
    # The columns that can give the value, the usual one first, each with its scale. None: only
    # the numbers can tell. "a+b" is the sum of two columns.
    values: Mapping[str, str | None]
    # The columns that can give the number of markers.
    count: tuple[str, ...] = COUNT
    # The coordinate of a chromosome's first base.
    base: int = 1
    # What a gap between segments means. None: the file does not say.
    gaps: str | None = "missing"
    # The columns that can name the sample. Without one, it is the SM of an @RG line, or else the
    # name of the file, less one of the `endings`.
    sample: tuple[str, ...] = SAMPLE
    # How the names of its files end. Of a sample's files in a folder, the first here is read.
    endings: tuple[str, ...] = ()
    # The value that stands for a missing one.
    missing: float | None = None
    # What to subtract from log2 ratios: a column, or an entry of the file that ends in `summary`.
    # The ploidy is looked for in the same two places.
    offset: str | None = None
    summary: str | None = None
    # The names of the columns, where the caller writes no header.
    implied_header: tuple[str, ...] = ()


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
    Caller(
        "battenberg",
        ("chr", "startpos", "endpos", "ntot"),
        {"LogR": "log2", "ntot": "copies"},
        endings=("_subclones.txt", "_copynumber.txt"),
    ),
    Caller("ascat", ("chr", "startpos", "endpos"), {"nMajor+nMinor": "copies"}),
    Caller("gdc-ascat", ("GDC_Aliquot", "Major_Copy_Number"), {"Copy_Number": "copies"}),
    Caller("gdc", ("GDC_Aliquot", "Num_Probes"), {"Segment_Mean": "log2"}),
    Caller("pscbs", ("chromosome", "start", "end", "nbrOfLoci"), {"mean": "log2"}),
    Caller("dnacopy", ("chrom", "loc.start", "loc.end"), {"seg.mean": "log2"}, gaps=None),
    Caller("xena", ("sample", "Chrom", "Start", "End"), {"value": None}, gaps=None),
    # Any other table. Without a header it is GISTIC's, with or without the number of markers.
    Caller(
        "seg",
        (),
        dict.fromkeys(_LOG2_COLUMNS, "log2")
        | dict.fromkeys(_COPY_COLUMNS, "copies")
        | dict.fromkeys(_UNTOLD_COLUMNS),
        gaps=None,
        implied_header=("sample", "chrom", "start", "end", "n_markers", "Seg.CN"),
    ),
)
CALLER_NAMED = {caller.name: caller for caller in CALLERS}
ANY_TABLE = CALLERS[-1]
MATRIX = "matrix"
