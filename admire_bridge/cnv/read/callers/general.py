"""The segmenters of arrays, the portals that pass their tables on, and any other table."""

from admire_bridge.cnv.read.callers.caller import Caller

_LOG2_COLUMNS = (
    *("seg.mean", "segment_mean", "log2", "log2ratio", "log2_copy_ratio", "log2R", "logR"),
    *("log_ratio", "lrr", "median.logR", "FOLD_CHANGE_LOG"),
)
_COPY_COLUMNS = ("copy_number", "total_cn", "total_copy_number", "tcn", "cn", "copies")
_MAJOR_AND_MINOR = ("major_cn+minor_cn", "nMajor+nMinor")
_MINOR_COLUMNS = ("minor_copies", "minor_cn", "minor_copy_number", "nMinor", "lcn")
_COLUMNS_OF_ANY_SCALE = ("Seg.CN", "value", "segVal", "mean", "ratio", "copy_ratio", "score")


CALLERS = (
    Caller(
        "gdc",
        ("GDC_Aliquot", "Num_Probes"),
        {"Segment_Mean": "log2"},
        # The first is without the probes of germline variants.
        endings=(".nocnv_grch38.seg.v2.txt", ".grch38.seg.v2.txt"),
    ),
    Caller(
        "depmap",
        ("ProfileID",),
        {"SegmentMean": "ratio", "SegmentAbsoluteCN": "copies"},
        sample=("ProfileID",),
        patient=("ModelID",),
        endings=("OmicsCNSegmentsProfile.csv", "OmicsAbsoluteCNSegmentsProfile.csv"),
    ),
    Caller(
        "depmap-wgs",
        ("ModelID",),
        {"SEGMENT_COPY_NUMBER": "ratio"},
        sample=("SequencingID", "ModelID"),
        patient=("ModelID",),
    ),
    Caller("ccle", ("DepMap_ID", "Status"), {"Segment_Mean": "ratio"}, sample=("DepMap_ID",)),
    Caller("pscbs", ("chromosome", "start", "end", "nbrOfLoci"), {"mean": "log2"}),
    Caller("dnacopy", ("chrom", "loc.start", "loc.end"), {"seg.mean": "log2"}, gaps=None),
    Caller("xena", ("sample", "Chrom", "Start", "End"), {"value": None}, base=None, gaps=None),
    # Any other table. Without a header it is GISTIC's, with or without the number of markers.
    Caller(
        "seg",
        (),
        dict.fromkeys(_LOG2_COLUMNS, "log2")
        | dict.fromkeys(_COPY_COLUMNS, "copies")
        | dict.fromkeys(_MAJOR_AND_MINOR, "copies")
        | dict.fromkeys(_COLUMNS_OF_ANY_SCALE),
        allele=_MINOR_COLUMNS,
        base=None,
        gaps=None,
        implied_header=("sample", "chrom", "start", "end", "n_markers", "Seg.CN"),
    ),
)
