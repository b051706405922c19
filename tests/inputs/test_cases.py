"""Inputs that were once misread, each with its right result. See the README beside them."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from inputs.cohorts import cohort_of, counts, dense

import admire_bridge as ab
from admire_bridge.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::admire_bridge.AdmireWarning")

MYC = 128_750_000


@pytest.fixture
def admire(shared, tmp_path, monkeypatch):
    """Runs the shell's command among the cases; gives the events and run.json, or the error."""
    monkeypatch.chdir(shared / "cases")

    def run(arguments):
        quick = ["-o", str(tmp_path / "out"), "--resamples", "0", "--no-report"]
        done = CliRunner().invoke(main, ["cnv", *arguments.split(), *quick])
        if done.exit_code:
            assert done.exit_code == 2
            return None, done.output
        events = pd.read_csv(tmp_path / "out/events.tsv", sep="\t", dtype={"chrom": str})
        return events, json.loads((tmp_path / "out/run.json").read_text())

    return run


@pytest.fixture
def check(shared, monkeypatch):
    monkeypatch.chdir(shared / "cases")

    def run(path):
        done = CliRunner().invoke(main, ["check", path])
        assert done.exit_code == 0, done.output
        return done.output

    return run


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("folders/cnvkit_with_normals", ["3 with 3 samples", "3 matched normals left out (N1"]),
        ("folders/freec_with_normals", ["3 with 3 samples", "3 matched normals left out"]),
        ("folders/sequenza", ["3 with 3 samples", "format: sequenza", "9 other files"]),
        ("folders/oncoanalyser", ["3 with 3 samples", "caller's ploidy (T1: 2.05"]),
        ("folders/ascat_sarek", ["3 with 3 samples", "ploidy (T1_vs_N1.tumour: 2.1"]),
        ("folders/freec_sarek", ["3 with 3 samples", "format: freec-ratio", "21 other files"]),
        ("folders/facets_suite", ["3 with 3 samples", "9 other files"]),
        ("folders/battenberg", ["3 with 3 samples", "from LogR"]),
        ("folders/gdc_wgs", ["2 with 3 samples, by barcode", "TCGA-05-4244-01A-11D-A92T-36"]),
        ("folders/ascatngs", ["6 with 6 samples", "format: ascatngs"]),
        ("folders/cnv_facets", ["4 with 4 samples", "from CNLR_MEDIAN"]),
        ("folders/purple", ["4 samples with copies against their autosomal median (T1: 3.6"]),
        ("segments/barcodes.seg", ["4 with 5 samples", "1 control cell", "3 normals by their"]),
        ("segments/viral.cns", ["22 chromosomes", "(CMV, HBV, HPV16)"]),
        ("segments/cnmops.tsv", ["5 with 5 samples", "log2 ratios from median"]),
        ("segments/absolute_modal_cn.tsv", ["5 with 5 samples", "copies from modal_cn"]),
        ("segments/ascat_summary.tsv", ["5 with 5 samples", "copies from Tumour TCN"]),
        ("segments/fast.seg.bz2", ["12 with 12 samples"]),
    ],
)
def test_what_the_shell_understands(check, path, said):
    output = check(path)
    assert [words for words in said if words not in output] == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("folders/probes", "probes at differing positions"),
        ("folders/probes --gaps missing", "probes at differing positions"),
        ("segments/mixed_scale.seg.gz", "25 samples break this (TCGA-RZ-AB0B-01"),
        ("segments/mixed_builds.seg.gz", "92 fit hg38 (TCGA-2H-A9GH-01"),
        ("segments/mixed_builds.seg.gz --genome hg38", "93 fit hg19 (TCGA-2H-A9GF-01"),
        ("segments/hg19.seg --markers segments/hg38_markers.tsv", "markers are of another build"),
    ],
)
def test_what_the_shell_refuses(admire, arguments, said):
    events, message = admire(arguments)
    assert events is None and said in message and "leave out" not in message


@pytest.mark.parametrize(
    ("arguments", "n_patients"),
    [
        ("folders/cnvkit_sarek_null", 20),
        ("segments/patient_column.tsv", 5),
        ("segments/sex.seg.gz --sample-sheet segments/sex_right.csv", 40),
        ("segments/sex.seg.gz --sample-sheet segments/sex_swapped.csv", 40),
    ],
)
def test_null_cohorts_have_no_event(admire, arguments, n_patients):
    events, record = admire(arguments)
    assert (len(events), record["cohort"]["patients"]) == (0, n_patients)
    assert ("contradicted_sex" in record["changes"]) == ("swapped" in arguments)


def test_one_known_sex_leaves_x_its_own_background(admire, tmp_path):
    (tmp_path / "one.csv").write_text("sample,sex\nS1,male\n")
    events, record = admire(f"segments/sex.seg.gz --sample-sheet {tmp_path}/one.csv")
    assert events.empty
    assert record["understood"]["chromosome X"].startswith("focal events only")


def test_the_focal_gain_that_cnvkits_calls_lose(admire):
    events, _ = admire("folders/cnvkit_both")
    focal = events.query("extent == 'focal' and direction == 'gain' and chrom == 'chr8'")
    assert ((focal.start < MYC) & (focal.end > MYC)).any()


def test_a_lone_call_of_qdnaseq(shared):
    segments = ab.read_segments(shared / "cases/folders/qdnaseq")
    assert sorted(set(segments["sample"])) == list("ABCD")
    lone = segments.query("sample == 'B'").iloc[:, 1:6].to_numpy().tolist()
    assert lone == [["1", 1_000_001, 90_000_000, 100, 0.4]]


def test_lists_of_alterations_among_profiles_keep_their_changes(shared):
    mixed, audit = cohort_of(shared / "cases/segments/some_altered_only.seg.gz")
    whole, _ = cohort_of(shared / "data/cohorts/tcga_hg19/uvm.seg.gz")
    assert counts(audit)["alteration_lists"] == 30

    def on_3p(cohort):
        start, stop = cohort.markers.by_chromosome[2]
        stop = start + np.searchsorted(cohort.markers.positions[start:stop], 88_000_000)
        return np.nanmean(dense(cohort)[:, start:stop], axis=1)

    # They differ by what centring subtracts from a complete profile.
    np.testing.assert_allclose(on_3p(mixed), on_3p(whole), atol=0.2)
    # No gap is filled where the array has no probes.
    assert len(mixed.markers) == pytest.approx(len(whole.markers), rel=0.01)


def test_log10_is_doubted_and_log2_is_not(shared):
    path = shared / "cases/segments/log10.seg.gz"
    with pytest.warns(ab.AdmireWarning, match="may be log10"):
        ab.read_segments(path)
    told, whole = (
        ab.read_segments(path, value_scale="log10"),
        ab.read_segments(shared / "data/cohorts/tcga_hg19/uvm.seg.gz"),
    )
    np.testing.assert_allclose(told["log2"], whole["log2"], atol=1e-9)
    assert not any("may be" in line for table in (told, whole) for line in table.attrs["audit"])


def test_pseudoautosomal_genes_have_their_values_and_an_event(admire, tmp_path):
    events, _ = admire("segments/par.seg --genome hg19")
    assert "CRLF2" in events.query("chrom == 'X' and direction == 'loss'").genes.item()
    values = ab.load(tmp_path / "out").gene_values
    np.testing.assert_allclose(values.loc[["CRLF2", "P2RY8"]], -1.05, atol=0.1)
    assert values.loc["PCDH11X"].isna().all()


def test_mouse_accessions(admire):
    _, record = admire("annotation/mouse.seg --annotation annotation/mouse.gff")
    assert record["understood"]["genes"] == "2 from the annotation"
