"""Callers that fit the copies of both alleles, with purity and ploidy."""

from admire_bridge.cnv.read.callers.caller import Caller

_BATTENBERG_CLONES = "nMaj1_A*frac1_A+nMin1_A*frac1_A+nMaj2_A*frac2_A+nMin2_A*frac2_A"

CALLERS = (
    # Also facets-suite, whose second pass ("hisens") resolves focal events, and cnv_facets's VCF.
    Caller(
        "facets",
        ("chrom",),
        {"cnlr.median": "log2", "tcn.em": "copies"},
        added_to_name=r"_(hisens|purity)$",
        endings=(
            *(".seg.tsv", "_hisens.cncf.txt", "_purity.cncf.txt", ".cncf.txt", "_cncf.txt"),
            *(".cncf.tsv", "_hisens_diplogR.adjusted.seg", "_purity_diplogR.adjusted.seg"),
            *("_diplogR.adjusted.seg", "_hisens_diplogR.unadjusted.seg"),
            *("_purity_diplogR.unadjusted.seg", "_diplogR.unadjusted.seg"),
        ),
        summaries=("{}.summary.txt", "{}_hisens.out", "{}_purity.out", "{}.out", "{}.txt"),
        offset="dipLogR",
    ),
    Caller(
        "sequenza",
        ("chromosome", "start.pos", "end.pos", "depth.ratio"),
        {"depth.ratio": "ratio", "CNt": "copies"},
        count=("N.ratio",),
        endings=("_segments.txt",),
        summaries=("{}_alternative_solutions.txt",),
        purity=("cellularity",),
    ),
    Caller(
        "purple",
        ("chromosome", "start", "end", "bafCount"),
        {"copyNumber": "copies"},
        count=("depthWindowCount",),
        endings=(".purple.cnv.somatic.tsv",),
        summaries=("{}.purple.purity.tsv",),
    ),
    Caller(
        "battenberg",
        ("chr", "startpos", "endpos", "ntot"),
        {"LogR": "log2", "ntot": "copies"},
        endings=("_copynumber_extended.txt", "_subclones.txt"),
        summaries=("{}_purity_ploidy.txt", "{}_cellularity_ploidy.txt"),
        purity=("purity", "cellularity"),
    ),
    Caller(
        "battenberg-clones",
        ("chr", "startpos", "endpos"),
        {_BATTENBERG_CLONES: "copies"},
        # The files with _1 are from before segments are merged.
        endings=("_copynumber.txt", "_copynumber_1.txt", "_subclones_1.txt"),
        summaries=("{}_purity_ploidy.txt",),
    ),
    Caller(
        "ascat",
        ("chr", "startpos", "endpos"),
        {"nMajor+nMinor": "copies"},
        endings=(".segments.txt", ".cnvs.txt", ".segments_raw.txt"),
        summaries=("{}.purityploidy.txt",),
        purity=("purity", "AberrantCellFraction"),
    ),
    Caller(
        "ascatngs",
        ("Normal TCN",),
        {"Tumour TCN": "copies"},
        implied_header=(
            *("", "chrom", "start", "end"),
            *("Normal TCN", "Normal BCN", "Tumour TCN", "Tumour BCN"),
        ),
        endings=(".copynumber.caveman.csv", ".ascat_ngs.summary.csv"),
        summaries=("{}.samplestatistics.txt",),
        purity=("rho",),
    ),
    Caller(
        "gdc-ascat",
        ("GDC_Aliquot", "Major_Copy_Number"),
        {"Copy_Number": "copies"},
        endings=(".ascat3.allelic_specific.seg.txt", ".ascat2.allelic_specific.seg.txt"),
    ),
    Caller(
        "absolute",
        ("Chromosome",),
        dict.fromkeys(("rescaled_total_cn", "modal_total_cn", "modal_cn"), "copies"),
        endings=(".segtab.txt",),
        summaries=("*.ABSOLUTE.table.txt", "../*.ABSOLUTE.table.txt"),
    ),
    Caller(
        "titancna",
        ("Chromosome", "TITAN_call"),
        {"Median_logR": "log2", "Copy_Number": "copies"},
        count=("Length.snp.",),
        added_to_name=r"_cluster\d+$",
        endings=(".titan.ichor.seg.txt", ".segs.txt"),
        chosen_solutions="optimalClusterSolution",
        summaries=("{}.params.txt",),
        ploidy=("Average tumour ploidy estimate",),
    ),
    Caller(
        "dragen",
        ("CHROM", "DRAGEN"),
        {"CNF": "copies", "SM": "ratio", "CN": "copies"},
        count=("BC",),
        neutral_call=("DRAGEN", "REF"),
        endings=(".cnv.vcf",),
        ploidy=("OverallPloidy",),
        purity=("EstimatedTumorPurity",),
    ),
    Caller(
        "canvas",
        ("CHROM", "Canvas"),
        {"CN": "copies"},
        count=("BC",),
        neutral_call=("Canvas", "REF"),
        ploidy=("OverallPloidy",),
        purity=("EstimatedTumorPurity",),
    ),
)
