"""The public functions and the shell take R's objects and .rds files."""

import subprocess
import sys

import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

import admire_bridge as ab
from admire_bridge.cli import main


@pytest.fixture(scope="module")
def cohort(r, tmp_path_factory):
    """A GRanges, and the events of the same segments."""
    data = ab.simulate_cohort(samples=30, probes=1000).data
    path = tmp_path_factory.mktemp("cohort") / "segments.csv"
    data.to_csv(path, index=False)
    granges = r("makeGRangesFromDataFrame(read.csv(path), TRUE)", path=str(path))
    return granges, ab.admire(data, resamples=0).to_frame()


@pytest.mark.parametrize("form", ["x", "split(x[, -1], x$sample)", "as.data.frame(x)"])
def test_admire_takes_objects(r, cohort, form):
    granges, events = cohort
    assert len(events)
    assert_frame_equal(ab.admire(r(form, x=granges), resamples=0).to_frame(), events)


def test_the_shell_takes_an_rds_file_and_records_it(r, cohort, tmp_path):
    granges, events = cohort
    r("saveRDS(x, path)", x=granges, path=str(tmp_path / "cohort.RDS"))
    command = [
        "cnv",
        tmp_path / "cohort.RDS",
        "--resamples",
        0,
        "--no-report",
        "-o",
        tmp_path / "o",
    ]
    done = CliRunner().invoke(main, list(map(str, command)))
    assert done.exit_code == 0, done.output
    result = ab.load(tmp_path / "o")
    assert_frame_equal(result.to_frame(), events, check_dtype=False)
    assert [entry["file"] for entry in result.record["inputs"]] == ["cohort.RDS"]


def test_the_shell_splits_an_rds_file_by_its_own_column(r, cohort, tmp_path):
    code = "x <- split(x[, -1], x$sample); mcols(x)$type <- c('A', 'B'); saveRDS(x, path)"
    r(code, x=cohort[0], path=str(path := tmp_path / "cohort.rds"))
    command = ["cnv", path, "--by", "type", "--resamples", 0, "--no-report", "-o", tmp_path / "o"]
    done = CliRunner().invoke(main, list(map(str, command)))
    assert done.exit_code == 0, done.output
    saved, alone = ab.load(tmp_path / "o/B"), ab.admire(path, subset="type=B", resamples=0)
    assert_frame_equal(saved.to_frame(), alone.to_frame())
    for key in ("inputs", "seqinfo", "cohort"):
        assert saved.record[key] == alone.record[key]


def test_twilight_takes_objects_and_files(r, tmp_path):
    matrix, samples, _ = ab.simulate_expression(genes=200)
    matrix.round(3).to_csv(tmp_path / "matrix.csv")
    expected = ab.twilight(tmp_path / "matrix.csv", samples["group"]).genes
    values = r("as.matrix(read.csv(path, row.names = 1))", path=str(tmp_path / "matrix.csv"))
    labels = r("factor(rep(c('z', 'a'), each = 10), c('z', 'a'))")
    whole = r(
        "SummarizedExperiment(list(exprs = x), colData = DataFrame(group = y))", x=values, y=labels
    )
    r("saveRDS(as(x, 'ExpressionSet'), path)", x=whole, path=str(tmp_path / "set.rds"))
    for given in [(values, labels), (whole, "group"), (tmp_path / "set.rds", "group")]:
        assert_frame_equal(ab.twilight(*given).genes, expected)


def test_wrong_files_are_input_errors(r, tmp_path):
    with pytest.raises(ab.InputError, match="no file"):
        ab.admire(tmp_path / "a.rds")
    (tmp_path / "a.rds").write_text("sample\tchrom\n")
    with pytest.raises(ab.InputError, match="not a file that saveRDS wrote"):
        ab.admire(tmp_path / "a.rds")
    with pytest.raises(ab.InputError, match="class function"):
        ab.admire(r("lm"))


def test_starting_r_leaves_the_library_path_alone(r):
    code = """
import os
from admire_bridge.interop.r_session import to_r
before = os.environ.get("LD_LIBRARY_PATH")
to_r({"type": "null"})
assert os.environ.get("LD_LIBRARY_PATH") == before
"""
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", code], check=True)


def test_without_rpy2_only_rds_files_fail(tmp_path):
    (tmp_path / "a.rds").touch()
    code = """
import sys
sys.modules["rpy2"] = None
import admire_bridge as ab
print(ab.sep([n / 500 for n in range(1, 500)]).pi0)
ab.admire("a.rds")
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert float(done.stdout) > 0.9
    assert "InputError: R's objects and .rds files need R and the package rpy2" in done.stderr


def test_a_multi_assay_experiment_gives_its_ranged_experiment(r):
    data = ab.simulate_cohort(samples=8, probes=200, snr=10).data
    multi = r(
        """rows <- GRanges(1, IRanges(scan(text = pos, quiet = TRUE), width = 1))
        names <- paste0("s", 1:8)
        cn <- matrix(scan(text = values, quiet = TRUE), ncol = 8, dimnames = list(NULL, names))
        ranged <- SummarizedExperiment::SummarizedExperiment(cn, rowRanges = rows)
        MultiAssayExperiment::MultiAssayExperiment(
            list(rna = cn[1:5, ], cn = ranged),
            data.frame(age = 41:48, row.names = names))""",
        pos=" ".join(map(str, data["pos"])),
        values=" ".join(map(str, data.iloc[:, 3:].to_numpy().ravel("F"))),
    )
    result = ab.admire(multi, resamples=0)
    assert len(result.cohort.markers) == 200
    assert result.sample_sheet["age"].tolist() == list(range(41, 49))
