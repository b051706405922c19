import gzip
from math import log2

import numpy as np
import pandas as pd
import pytest
from inputs.cohorts import (
    MARKERS,
    VCF_WRITERS,
    WRITERS,
    assert_same,
    cohort_of,
    copies_by_bin,
    counts,
    dense,
    plain,
    seg,
    segments_of,
    write_as,
)

import admire_bridge as ab
from admire_bridge.cnv.read.callers import CALLER_NAMED

NONE = np.nan
ALIQUOT = "f4171ca1-a9b6-4e8a-8e80-a259329ac696"
ASCAT = "0aeed974-9ad8-4208-9c09-43418386665f"
# The caller, the number of segments, and the first: sample, chrom, start, end, markers, log2.
FILES = {
    "battenberg_subclones.tsv": (
        "battenberg",
        59,
        "sample1",
        "12",
        21087078,
        22042871,
        NONE,
        1.338599,
    ),
    "cnvkit.call.cns": ("cnvkit", 59, "cnvkit", "chr1", 464424, 3003530, 32, -0.505883),
    "cnvkit.cns": ("cnvkit", 59, "cnvkit", "chr1", 464424, 3003530, 32, -0.505883),
    "dnacopy.seg": ("dnacopy", 59, "TR_01_T", "1", 975000, 248775000, 1401, 0.0037),
    "dnacopy_log10.seg": ("dnacopy", 59, "TR_28_T", "1", 88986, 9886572, 625, 0.0016 * log2(10)),
    "facets.seg.tsv": (
        "facets",
        13,
        "facets",
        "1",
        14700,
        6600900,
        19055,
        0.022847986 - 0.000147654,
    ),
    "freec_CNVs.txt": ("freec", 7, "freec", "5", 1251681, 1290795, NONE, log2(6 / 2)),
    "freec_ratio.txt": ("freec-ratio", 6, "freec", "1", 1, 150000, 3, log2(1.37141)),
    "gatk.called.seg": ("gatk", 59, "SM-74NF5", "1", 721156, 6525391, 849, 0.15629),
    "gatk.cr.seg": ("gatk", 8, "SM-74P4M-1", "20", 68100, 10032789, 809, 0.664444),
    "gatk.modelFinal.seg": ("gatk", 8, "SM-74P4M-1", "20", 68100, 10032789, 809, 0.661499),
    "gdc_ascat3.allelic_specific.seg.txt": (
        "gdc-ascat",
        50,
        ASCAT,
        "chr1",
        61735,
        3754463,
        NONE,
        log2(4 / 3),
    ),
    "gdc_masked.seg.txt": ("gdc", 59, ALIQUOT, "1", 3301765, 15954128, 7096, 0.0015),
    "gdc_masked_tcgabiolinks.tsv": (
        "gdc",
        59,
        "TCGA-E2-A1B1-01A-21D-A12N-01",
        "1",
        3301765,
        15954128,
        7096,
        0.0015,
    ),
    "ichorcna.seg.txt": ("ichorcna", 10, "x1", "1", 1000001, 85500000, 169, 0.07963965),
    "igv_stray_quote.seg": ("dnacopy", 26, "GenomeWideSNP_416532", "1", 51598, 76187, 14, -0.7116),
    "pscbs_with_warning.seg": ("pscbs", 11, "MySample", "chr1", 10400, 40010, 146, 0.2612699),
    "purple.cnv.somatic.tsv": (
        "purple",
        59,
        "purple.cnv.somatic",
        "chr1",
        1,
        86871328,
        77794,
        log2(2.8129 / 3.024),
    ),
    "qdnaseq_bins.txt": ("qdnaseq-bins", 10, "qdnaseq_bins", "1", 850001, 1350000, 10, -0.237),
    "qdnaseq_calls.seg": ("qdnaseq", 1, "sample1", "21", 14000001, 25000000, 21, 0.17),
    "sequenza_segments.txt": (
        "sequenza",
        59,
        "sequenza",
        "chr1",
        13868,
        890743,
        6802,
        log2(0.70953788),
    ),
    "xena_absolute.tsv": ("xena", 50, "sample1", "chr1", 61735, 3754463, NONE, log2(4 / 3)),
    "xena_log2.tsv": ("xena", 59, "TCGA-E2-A1B1-01A", "1", 3301765, 15954128, NONE, 0.0015),
    "xena_upload.tsv": ("xena", 5, "sample1", "chr3", 321, 654, NONE, 2.3),
}
OPTIONS = {
    "dnacopy_log10.seg": {"value_scale": "log10"},
    "xena_upload.tsv": {"value_scale": "log2", "gaps": "missing"},
}


@pytest.fixture(scope="module")
def dialects(shared):
    return shared / "data" / "dialects"


def test_every_sample_file_is_stated(dialects):
    assert {path.name for path in dialects.iterdir()} == {*FILES, "README.md", "facets.summary.txt"}


@pytest.mark.parametrize("name", FILES)
def test_a_callers_file_is_read_to_its_values(dialects, name):
    caller, n_rows, sample, chrom, start, end, n_markers, value = FILES[name]
    segments = ab.read_segments(dialects / name, **OPTIONS.get(name, {}))
    assert any(line.startswith(f"format: {caller},") for line in segments.attrs["audit"])
    assert len(segments) == n_rows
    assert segments.iloc[0, :4].tolist() == [sample, chrom, start, end]
    np.testing.assert_allclose(
        segments.iloc[0, 4:6].tolist(),
        [n_markers, value],
        atol=2e-4 if caller == "purple" else 1e-6,
    )
    assert set(segments["gaps"]) == {"neutral" if caller in ("freec", "qdnaseq") else "missing"}


def test_the_traps_of_the_sample_files(dialects):
    assert {"X", "Y"} < set(ab.read_segments(dialects / "dnacopy.seg")["chrom"])
    upload = ab.read_segments(dialects / "xena_upload.tsv", **OPTIONS["xena_upload.tsv"])
    assert upload["chrom"].tolist() == ["chr3", "chr5", "chr7", "chrX", "chrX"]
    assert upload["start"].tolist() == [321, 123, 10_000_000, 11111, 12_000_000]
    with pytest.raises(ab.InputError, match="--value-scale"):
        ab.read_segments(dialects / "xena_upload.tsv")
    copies = ab.read_segments(dialects / "cnvkit.call.cns", value_column="cn", ploidy=2)
    assert copies["log2"].tolist()[:2] == [-1, 0]


@pytest.fixture(scope="module")
def segments():
    return segments_of(copies_by_bin())


@pytest.fixture(scope="module")
def events(segments):
    found = ab.admire(plain(), markers=MARKERS, fdr=0.05).to_frame()
    assert {("2", "gain"), ("4", "loss")} <= set(
        zip(found["chrom"], found["direction"], strict=True)
    )
    return found


def test_every_caller_has_a_writer():
    assert {*WRITERS, *VCF_WRITERS, "seg"} == set(CALLER_NAMED)


@pytest.mark.parametrize("caller", WRITERS | VCF_WRITERS)
def test_a_cohort_gives_the_same_events_in_each_dialect(tmp_path, segments, events, caller):
    folder = write_as(caller, segments, tmp_path)
    result = ab.admire(folder, markers=MARKERS, fdr=0.05)
    pd.testing.assert_frame_equal(result.to_frame(), events)
    cohort, audit = cohort_of(folder)
    assert audit.understood["format"].startswith(f"{caller},")
    assert_same(cohort_of(ab.read_segments(folder))[0], cohort)

    inferred = ab.admire(folder, fdr=0.05).to_frame()
    for event in events.itertuples():
        same = inferred[(inferred.chrom == event.chrom) & (inferred.direction == event.direction)]
        assert ((same.start <= event.end) & (same.end >= event.start)).any()


def test_callers_can_be_mixed(tmp_path, segments):
    for caller, (_, own) in zip(WRITERS, segments.groupby("sample"), strict=False):
        write_as(caller, own, tmp_path)
    mixed, _ = cohort_of(tmp_path, markers=MARKERS, ploidy=None)
    assert_same(mixed, cohort_of(plain(), markers=MARKERS)[0])


def test_facets_is_lowered_by_its_diplogr(tmp_path, segments):
    write_as("facets", segments[segments["sample"] == "S0"], tmp_path)
    assert ab.read_segments(tmp_path)["log2"].mode()[0] == -0.25
    (tmp_path / "S0.summary.txt").write_text("Parameter\tValue\nid\tS0\ndipLogR\t-0.25\n")
    assert ab.read_segments(tmp_path)["log2"].mode()[0] == 0


def test_a_stated_ploidy_goes_before_the_median(tmp_path, segments):
    write_as("purple", segments[segments["sample"] == "S0"], tmp_path)
    (tmp_path / "S0.purple.purity.tsv").write_text("purity\tploidy\n0.9\t1.5\n")
    sheet = pd.DataFrame({"sample": ["S0"], "ploidy": [6]})
    for options, usual in [({}, 1), ({"ploidy": 3}, 0), ({"sample_sheet": sheet}, -1)]:
        assert ab.read_segments(tmp_path, **options)["log2"].mode()[0] == usual


def test_an_empty_list_of_alterations_is_a_neutral_sample(tmp_path, segments):
    (write_as("freec", segments, tmp_path) / "quiet.bam_CNVs").touch()
    cohort, _ = cohort_of(tmp_path, markers=MARKERS)
    assert (dense(cohort)[cohort.samples.index("quiet")] == 0).all()


def test_missing_bins_of_freec_are_gaps(tmp_path):
    ratios = [1.0] * 40 + [-1] * 5 + [2.0] * 15
    rows = "".join(f"1\t{1000 * n + 1}\t{r}\t{r}\t2\n" for n, r in enumerate(ratios))
    (tmp_path / "a_ratio.txt").write_text(
        "Chromosome\tStart\tRatio\tMedianRatio\tCopyNumber\n" + rows
    )
    found = ab.read_segments(tmp_path)[["start", "end", "log2"]]
    assert found.to_numpy().tolist() == [[1, 40000, 0], [45001, 60000, 1]]


@pytest.mark.parametrize("column", ["log2", "copies"])
def test_alterations_alone_are_never_read_with_missing_gaps(segments, column):
    altered = segments.loc[segments.copies != 2, ["sample", "chrom", "start", "end", column]]
    with pytest.raises(ab.InputError, match="--gaps neutral"):
        cohort_of(altered)
    if column == "copies":
        with pytest.raises(ab.InputError, match="--ploidy"):
            cohort_of(altered, gaps="neutral")
    filled, _ = cohort_of(altered, gaps="neutral", ploidy=2, markers=MARKERS)
    assert_same(filled, cohort_of(plain(), markers=MARKERS)[0])


def test_neutral_gaps_reach_over_the_whole_build():
    only = seg(("a", "8", 1, 146_000_000, 0.5), ("b", "8", 1, 146_000_000, 0.6))
    cohort, _ = cohort_of(only, gaps="neutral", genome="hg19")
    assert len(cohort.markers.chromosomes) == 22
    assert set(dense(cohort)[0]) == {0, 0.5}


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("seg.mean", lambda s: s.copies),
        ("seg.mean", lambda s: s.copies / 2),
        ("seg.mean", lambda s: np.where(s["sample"] == "S3", s.copies * 1.1, s.log2)),
        ("value", lambda s: s.copies / 2),
        ("value", lambda s: s.n_markers),
        ("value", lambda s: np.sign(s.log2)),
        ("copy_number", lambda s: s.log2 - 0.01),
    ],
)
def test_a_doubtful_scale_stops_and_names_the_option(segments, column, values):
    table = segments[["sample", "chrom", "start", "end"]].assign(**{column: values(segments)})
    with pytest.raises(ab.InputError, match="--value-scale"):
        ab.read_segments(table)


def test_options_name_the_columns_of_any_table(tmp_path):
    table = plain().set_axis(["who", "where", "from", "to", "n", "level"], axis=1).iloc[:, ::-1]
    with pytest.raises(ab.InputError, match=r"--chrom-column.*--value-column"):
        cohort_of(table)
    roles = [f"{role}_column" for role in ("value", "count", "end", "start", "chrom", "sample")]
    expected, _ = cohort_of(plain())
    assert_same(cohort_of(table, **dict(zip(roles, table.columns, strict=True)))[0], expected)
    table.to_csv(tmp_path / "bare.txt", header=False, index=False)
    numbers = dict(zip(roles, range(1, 7), strict=True))
    assert_same(cohort_of(tmp_path / "bare.txt", **numbers)[0], expected)


def test_two_columns_that_could_be_the_value_stop():
    with pytest.raises(ab.InputError, match="--value-column"):
        ab.read_segments(plain().assign(logR=0.5))


def test_a_folder_gives_one_file_for_each_sample_and_counts_the_rest(tmp_path, segments):
    write_as("cnvkit", segments, tmp_path)
    (tmp_path / "S1.cnr").write_text((tmp_path / "S2.cns").read_text())
    (tmp_path / "MANIFEST.txt").write_text("id\tsize\nS1\t5\n")
    (tmp_path / "plot.png").write_bytes(b"\x89PNG\0")
    cohort, audit = cohort_of(tmp_path)
    assert_same(cohort, cohort_of(plain())[0])
    assert counts(audit)["other_files"] == 3


@pytest.mark.parametrize(
    "content", [b"", b"chromosome\tstart\n1\t5\n", gzip.compress(b"x" * 99, mtime=0)[:-9]]
)
def test_a_damaged_sample_in_a_folder_is_an_error(tmp_path, segments, content):
    (write_as("cnvkit", segments, tmp_path) / "broken.cns").write_bytes(content)
    with pytest.raises(ab.InputError, match=r"broken\.cns"):
        cohort_of(tmp_path)


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path, segments):
    for sample in ("S0", "S1"):
        (tmp_path / sample).mkdir()
        write_as(
            "cnvkit",
            segments[segments["sample"] == sample].assign(sample="tumor"),
            tmp_path / sample,
        )
    cohort, audit = cohort_of(tmp_path)
    assert cohort.samples == ("S0/tumor", "S1/tumor")
    assert counts(audit)["renamed"] == 2
