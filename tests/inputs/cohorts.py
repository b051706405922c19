"""Small cohorts for the tests of the input, and a writer for each caller's files."""

import numpy as np
import pandas as pd
from cohorts import as_matrix

from admire_bridge.cnv.prepare import build_cohort
from admire_bridge.cnv.read.options import InputOptions
from admire_bridge.runtime.audit import Audit

BIN = 100_000
BINS = 400
CHROMOSOMES = ["1", "2", "3", "4", "5"]
MARKERS = pd.DataFrame(
    [(chrom, place * BIN + BIN // 2) for chrom in CHROMOSOMES for place in range(BINS)],
    columns=["chrom", "pos"],
)


def cohort_of(data, **options):
    audit = Audit()
    return build_cohort(data, InputOptions.given(options), audit), audit


def counts(audit):
    return {key: change["count"] for key, change in audit.changes.items()}


def dense(cohort):
    return as_matrix(cohort.profiles).T


def assert_same(one, other):
    assert one.samples == other.samples
    assert one.markers.chromosomes == other.markers.chromosomes
    np.testing.assert_array_equal(one.markers.positions, other.markers.positions)
    np.testing.assert_array_equal(one.patients, other.patients)
    np.testing.assert_allclose(dense(one), dense(other), atol=1e-6)


def seg(*rows):
    """Rows of sample, chrom, start, end, [n_markers,] log2."""
    columns = ["sample", "chrom", "start", "end", "n_markers", "log2"]
    return pd.DataFrame(rows, columns=[c for c in columns if len(rows[0]) == 6 or c != "n_markers"])


def copies_by_bin(n_samples=16, seed=0):
    """Samples x chromosomes x bins: passengers, a gain on 2 and a loss of both copies on 4."""
    rng = np.random.default_rng(seed)
    copies = np.full((n_samples, len(CHROMOSOMES), BINS), 2)
    for number, sample in enumerate(copies):
        for chromosome in sample:
            first = 4 * rng.integers(BINS // 4 - 12)
            chromosome[first : first + 4 * rng.integers(1, 12)] = rng.choice([1, 3])
        if number % 3:
            sample[1, 100 - 4 * rng.integers(3) : 108 + 4 * rng.integers(3)] = 5
        if number % 2:
            sample[3, 300 - 4 * rng.integers(3) : 308 + 4 * rng.integers(3)] = 0
    return copies


def segments_of(copies, chromosomes=CHROMOSOMES):
    rows = []
    for number, sample in enumerate(copies):
        for chrom, bins in zip(chromosomes, sample, strict=True):
            firsts = np.flatnonzero(np.diff(bins, prepend=np.inf))
            for first, stop in zip(firsts, [*firsts[1:], len(bins)], strict=True):
                rows.append(
                    (f"S{number}", chrom, first * BIN + 1, stop * BIN, stop - first, bins[first])
                )
    frame = pd.DataFrame(rows, columns=["sample", "chrom", "start", "end", "n_markers", "copies"])
    return frame.assign(log2=np.log2(np.maximum(frame["copies"] / 2, 2**-5)))


def plain(n_samples=16, seed=0):
    return segments_of(copies_by_bin(n_samples, seed)).drop(columns="copies")


def _bins(s):
    bins = s.loc[s.index.repeat(s.n_markers)]
    return bins.assign(start=bins.start + BIN * bins.groupby(level=0).cumcount()).reset_index(
        drop=True
    )


def _table(header, *columns):
    return pd.DataFrame(dict(zip(header.split(), columns, strict=True)))


def _altered(s):
    return s[s.copies != 2]


# For each caller: how a sample's file is named, and its table.
WRITERS = {
    "dnacopy": (
        "{}.seg",
        lambda s: _table(
            "ID chrom loc.start loc.end num.mark seg.mean",
            s["sample"],
            s.chrom,
            s.start,
            s.end,
            s.n_markers,
            s.log2,
        ),
    ),
    "gdc": (
        "{}/x.nocnv_grch38.seg.v2.txt",
        lambda s: _table(
            "GDC_Aliquot Chromosome Start End Num_Probes Segment_Mean",
            s["sample"],
            s.chrom,
            s.start,
            s.end,
            s.n_markers,
            s.log2,
        ),
    ),
    "gdc-ascat": (
        "{}.allelic_specific.seg.txt",
        lambda s: _table(
            "GDC_Aliquot Chromosome Start End Copy_Number Major_Copy_Number Minor_Copy_Number",
            s["sample"],
            s.chrom,
            s.start,
            s.end,
            2 * s.copies,
            2 * s.copies,
            0,
        ),
    ),
    "xena": (
        "{}.tsv.gz",
        lambda s: _table(
            "sample Chrom Start End value", s["sample"], s.chrom, s.start, s.end, s.copies
        ),
    ),
    "cnvkit": (
        "{}.cns",
        lambda s: _table(
            "chromosome start end gene log2 probes weight",
            s.chrom,
            s.start - 1,
            s.end,
            "A,B",
            s.log2,
            s.n_markers,
            9.5,
        ),
    ),
    "gatk": (
        "{}.called.seg",
        lambda s: _table(
            "CONTIG START END NUM_POINTS_COPY_RATIO MEAN_LOG2_COPY_RATIO CALL",
            s.chrom,
            s.start,
            s.end,
            s.n_markers,
            s.log2,
            "+",
        ),
    ),
    "ichorcna": (
        "{}.seg.txt",
        lambda s: _table(
            "ID chrom start end num.mark seg.median.logR copy.number logR_Copy_Number",
            s["sample"],
            s.chrom,
            s.start,
            s.end,
            s.n_markers,
            s.log2,
            s.copies,
            s.copies,
        ),
    ),
    "sequenza": (
        "{}_segments.txt",
        lambda s: _table(
            "chromosome start.pos end.pos N.BAF depth.ratio N.ratio CNt LPP",
            s.chrom,
            s.start,
            s.end,
            1,
            s.copies / 2,
            s.n_markers,
            s.copies,
            -7.1,
        ),
    ),
    "facets": (
        "{}.seg.tsv",
        lambda s: _table(
            "chrom num.mark cnlr.median start end tcn.em",
            s.chrom,
            s.n_markers,
            s.log2 - 0.25,
            s.start,
            s.end,
            s.copies,
        ),
    ),
    "purple": (
        "{}.purple.cnv.somatic.tsv",
        lambda s: _table(
            "chromosome start end copyNumber bafCount depthWindowCount majorAlleleCopyNumber",
            s.chrom,
            s.start,
            s.end,
            1.5 * s.copies,
            0,
            s.n_markers,
            1.0,
        ),
    ),
    "qdnaseq": (
        "{}.seg",
        lambda s: (
            lambda a: _table(
                "SAMPLE_NAME CHROMOSOME START STOP DATAPOINTS LOG2_RATIO_MEAN",
                a["sample"],
                a.chrom,
                a.start,
                a.end,
                a.n_markers,
                a.log2,
            )
        )(_altered(s)),
    ),
    "qdnaseq-bins": (
        "{}.txt",
        lambda s: (
            lambda b: _table("chromosome start ratio ratio_median", b.chrom, b.start, 0.5, b.log2)
        )(_bins(s)),
    ),
    "freec": (
        "{}.bam_CNVs",
        lambda s: (
            lambda a: _table(
                "chr start end copies status",
                a.chrom,
                a.start - 1,
                a.end,
                a.copies,
                np.where(a.copies > 2, "gain", "loss"),
            )
        )(_altered(s)),
    ),
    "freec-ratio": (
        "{}.bam_ratio.txt",
        lambda s: (
            lambda b: _table(
                "Chromosome Start Ratio MedianRatio CopyNumber",
                b.chrom,
                b.start,
                0.5,
                b.copies / 2,
                b.copies,
            )
        )(_bins(s)),
    ),
    "battenberg": (
        "{}_subclones.txt",
        lambda s: _table(
            "chr startpos endpos BAF LogR ntot", s.chrom, s.start, s.end, 0.5, s.log2, s.copies
        ),
    ),
    "ascat": (
        "{}.txt",
        lambda s: _table(
            "sample chr startpos endpos nMajor nMinor",
            s["sample"],
            s.chrom,
            s.start,
            s.end,
            s.copies - s.copies // 2,
            s.copies // 2,
        ),
    ),
    "pscbs": (
        "{}.tsv",
        lambda s: _table(
            "sampleName chromosome start end nbrOfLoci mean",
            s["sample"],
            s.chrom,
            s.start,
            s.end,
            s.n_markers,
            s.log2,
        ),
    ),
}


def _columns(header, *values):
    """Each value is the name of a column, a function of the rows, or a constant."""

    def table(s):
        cells = [v(s) if callable(v) else s[v] if v in list(s) else v for v in values]
        return _table(header, *cells)

    return table


_PLACE = ("chrom", "start", "end")
WRITERS |= {
    "battenberg-clones": (
        "{}_copynumber.txt",
        _columns(
            "chr startpos endpos nMaj1_A nMin1_A frac1_A nMaj2_A nMin2_A frac2_A",
            *_PLACE,
            lambda s: s.copies - (s.copies == 3),
            0,
            lambda s: np.where(s.copies == 3, 0.5, 1),
            lambda s: np.where(s.copies == 3, 3, np.nan),
            lambda s: np.where(s.copies == 3, 1, np.nan),
            lambda s: np.where(s.copies == 3, 0.5, np.nan),
        ),
    ),
    "ascatngs": (
        "{}.copynumber.caveman.csv",
        _columns(
            "n chr from to a b c d", lambda s: range(1, len(s) + 1), *_PLACE, 2, 1, "copies", 0
        ),
    ),
    "absolute": (
        "{}.segtab.txt",
        _columns(
            "sample Chromosome Start.bp End.bp n_probes copy_ratio modal_cn",
            *("sample", *_PLACE, "n_markers", 0.5, "copies"),
        ),
    ),
    "titancna": (
        "optimalClusterSolution/{}_cluster2.segs.txt",
        _columns(
            "Sample Chromosome Start_Position.bp. End_Position.bp. Length.snp. Median_Ratio "
            "Median_logR TITAN_call Copy_Number",
            *("sample", *_PLACE, "n_markers", 0.5, "log2", "HET", 2),
        ),
    ),
    "wisecondorx": (
        "{}_segments.bed",
        _columns("chr start end ratio zscore", *_PLACE, "log2", 3.5),
    ),
    "cnmops": (
        "{}.tsv",
        _columns(
            "seqnames start end sampleName median mean CN",
            *(*_PLACE, "sample", "log2", 0.1, lambda s: "CN" + s.copies.astype(str)),
        ),
    ),
    "depmap": (
        "{}/OmicsCNSegmentsProfile.csv",
        _columns(
            "ProfileID Chromosome Start End SegmentMean NumProbes Status",
            *("sample", *_PLACE, lambda s: s.copies / 2, "n_markers", "+"),
        ),
    ),
    "depmap-wgs": (
        "{}/OmicsCNSegmentsWGS.csv",
        _columns(
            "SequencingID ModelID CONTIG START END SEGMENT_COPY_NUMBER",
            *("sample", lambda s: "ACH-" + s["sample"], *_PLACE, lambda s: s.copies / 2),
        ),
    ),
    "ccle": (
        "{}/CCLE_segment_cn.csv",
        _columns(
            "DepMap_ID Chromosome Start End Segment_Mean Num_Probes Status",
            *("sample", *_PLACE, lambda s: s.copies / 2, "n_markers", "+"),
        ),
    ),
}


def _vcf(s, source, length, fields, values):
    """As DRAGEN and Canvas write it: POS is the base before a variant, but not before REF."""
    lines = ["##fileformat=VCFv4.2", "##EstimatedTumorPurity=0.65", "##OverallPloidy=2.00"]
    lines.append(f"#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {s['sample'].iloc[0]}")
    for row in s.itertuples():
        call = "REF" if row.copies == 2 else "GAIN" if row.copies > 2 else "LOSS"
        alt = "." if call == "REF" else "<CNV>"
        name = f"{source}:{call}:{row.chrom}:{row.start}-{row.end}"
        lines.append(
            f"{row.chrom} {row.start - (call != 'REF')} {name} N {alt}"
            f" 99 PASS END={row.end};{length}={row.end - row.start + 1} {fields} {values(row)}"
        )
    return "\n".join(lines).replace(" ", "\t") + "\n"


VCF_WRITERS = {
    "dragen": (
        "{}.cnv.vcf",
        lambda s: _vcf(
            s, "DRAGEN", "REFLEN", "GT:CN:CNF:BC", lambda r: f"0/1:2:{r.copies}:{r.n_markers}"
        ),
    ),
    "canvas": (
        "{}/CNV.vcf",
        lambda s: _vcf(
            s, "Canvas", "CNVLEN", "RC:BC:CN:MCC", lambda r: f"99.5:{r.n_markers}:{r.copies}:."
        ),
    ),
}
HEADERLESS = ("freec", "ascatngs")


def write_as(caller, segments, folder, name=None):
    usual, content = (WRITERS | VCF_WRITERS)[caller]
    for sample, own in segments.groupby("sample"):
        path = folder / (name or usual).replace("{}", sample)
        path.parent.mkdir(exist_ok=True, parents=True)
        if caller in VCF_WRITERS:
            path.write_text(content(own))
        else:
            separator = "," if path.suffix == ".csv" else "\t"
            content(own).to_csv(path, sep=separator, index=False, header=caller not in HEADERLESS)
    return folder
