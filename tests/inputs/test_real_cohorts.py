import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from inputs.cohorts import MARKERS, assert_same, cohort_of, copies_by_bin, counts, plain

import admire_bridge as ab
from admire_bridge.cli import main

GLIOMA = {"markers": "markersfile.txt.gz", "exclude": "cnvfile.txt.gz", "keep": "samples_141.txt"}
MOUSE = {"exclude": "mm10.blacklist.bed", "sample_sheet": "mousePairedOrganoidsInfo.txt"}
# Files beside it, genome, samples, patients, and counts that the data's README states.
COHORTS = {
    "cohorts/glioma_hg16/segmentationfile.txt.gz": (
        GLIOMA,
        "hg16",
        141,
        141,
        {"not_kept": 86, "excluded_markers": 12942},
    ),
    "cohorts/laml_hg19/LAML_CBS_segments.tsv.gz": ({}, "hg19", 191, 191, {}),
    "cohorts/luad_hg19/segments.seg.gz": ({}, "hg19", 518, 516, {"one_base_overlaps": 9}),
    "cohorts/acc_hg19/segments.seg.gz": ({}, "hg19", 90, 90, {"one_base_overlaps": 3}),
    "cohorts/crc_panel_hg19/segments.seg.gz": ({}, "hg19", 1134, 1099, {"duplicate_rows": 508}),
    "cohorts/mouse/mousePairedOrganoids.txt": (MOUSE, "mm10", 10, 10, {"one_base_overlaps": 180}),
    "matrices/nakao.tsv.gz": ({}, "hg16", 40, 40, {"position_zero": 13}),
    "matrices/neve2006.tsv.gz": ({}, "hg16", 50, 50, {}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", COHORTS)
def test_a_real_cohort_is_read_as_it_is(shared, name):
    beside, genome, n_samples, n_patients, stated = COHORTS[name]
    path = shared / "data" / name
    cohort, audit = cohort_of(
        path, **{option: path.with_name(file) for option, file in beside.items()}
    )
    assert (len(cohort.samples), len(cohort.patient_names)) == (n_samples, n_patients)
    assert audit.understood["genome"] == genome
    assert stated.items() <= counts(audit).items()
    assert cohort.markers.chromosomes[-1].removeprefix("chr") == "X"
    covered = np.zeros(len(cohort.markers), bool)
    for sample in range(n_samples):
        values, stops = cohort.profiles.runs(sample)
        covered |= np.repeat(np.isfinite(values), np.diff(stops, prepend=0))
    assert covered.all()


def test_read_segments_changes_nothing(shared):
    path = shared / "data/cohorts/mouse/mousePairedOrganoids.txt"
    assert_same(cohort_of(ab.read_segments(path))[0], cohort_of(path)[0])


def test_check_gives_figures_for_each_sample(tmp_path):
    table = plain(4).query("sample != 'S1' or chrom == '1'")
    table.assign(log2=table.log2 + 0.75 * (table["sample"] == "S2")).to_csv(
        tmp_path / "a.csv", index=False
    )
    samples = ab.check(tmp_path / "a.csv").samples
    assert samples["segments"].tolist() == table.groupby("sample").size().tolist()
    assert samples["center"].tolist() == [0, 0, 0.75, 0]
    assert samples["note"].tolist() == ["", "low coverage", "far off center", ""]
    shown = CliRunner().invoke(main, ["check", str(tmp_path / "a.csv")])
    assert "format: seg, log2 ratios from log2" in shown.output
    assert "low coverage" in shown.output
    assert CliRunner().invoke(main, ["check", str(tmp_path), "--genome", "hg99"]).exit_code == 2


def test_reading_imports_nothing_heavy(tmp_path):
    plain(4).to_csv(tmp_path / "a.csv", index=False)
    code = (
        "import sys, admire_bridge as ab; ab.check(sys.argv[1], genome='hg19');"
        "print(*{'scipy', 'bioframe', 'pyranges', 'numba', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.csv"]).strip() == b""


def test_check_measures_alterations_and_noise():
    copies = copies_by_bin(4).reshape(4, -1)
    values = np.log2(np.maximum(copies, 0.5) / 2).T
    noisy = values + np.random.default_rng(0).normal(0, [0.01, 0.01, 0.01, 0.2], values.shape)
    for data in (plain(4), values):
        samples = ab.check(data, markers=MARKERS).samples
        np.testing.assert_allclose(samples["gained"], (copies > 2).mean(axis=1))
        np.testing.assert_allclose(samples["lost"], (copies < 2).mean(axis=1))
    samples = ab.check(noisy, markers=MARKERS).samples
    np.testing.assert_allclose(samples["noise"], [0.01, 0.01, 0.01, 0.2], rtol=0.1)
    assert samples["note"].tolist() == ["", "", "", "noisy"]
