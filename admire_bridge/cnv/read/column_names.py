"""The usual names of a table's columns. They match in any letter case and with any punctuation."""

from admire_bridge.tables.patients import PATIENT_COLUMNS
from admire_bridge.tables.sample_names import SAMPLE_COLUMNS

# Beside segments, "name" is as often a segment's, and "samples" a count of them.
SAMPLE = tuple(name for name in SAMPLE_COLUMNS if name not in ("name", "samples"))
# These name the samples of a table that has none of SAMPLE.
SAMPLE_SOURCE = (
    *("specimen", "specimen_id", "tumor_id", "tumour_id", "ModelID", "DepMap_ID", "model_name"),
    *("cell_line", "CCLE_name", *PATIENT_COLUMNS),
)
CHROM = ("chrom", "chromosome", "chr", "contig", "seqnames", "seqname")
START = (
    *("start", "loc.start", "start.pos", "start.bp", "chromStart", "start_position", "seg.start"),
    *("segment_start", "begin", "Start_Position.bp."),
)
END = (
    *("end", "loc.end", "end.pos", "end.bp", "chromEnd", "end_position", "seg.end"),
    *("segment_end", "stop", "End_Position.bp."),
)
POSITION = ("pos", "position", "marker_position", "physical_position", "maploc", "location", "bp")
COUNT = (
    *("n_markers", "num.mark", "num_markers", "num_probes", "n.probes", "probes", "markers"),
    *("nbrOfLoci", "num_points_copy_ratio", "datapoints", "bins", "n_bins", "num_snps"),
)
