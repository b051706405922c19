"""`admire cnv` and `admire demo`, and the folder that they write."""

import hashlib
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pyranges
import pytest
from click.testing import CliRunner
from cohorts import Toy

import admire_bridge as ab
from admire_bridge.cli import main
from admire_bridge.runtime.progress import listener

FIRST_COLUMNS = "event chrom start end direction level parent e_value q_value n_samples"


def admire(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def segments():
    return Toy().add(1, 0, 100, 0.5, range(20)).add(1, 40, 42, 1, range(15, 25)).segments()


@pytest.fixture
def seg_file(segments, tmp_path):
    segments.to_csv(tmp_path / "cohort.seg", sep="\t", index=False)
    return tmp_path / "cohort.seg"


def test_the_shell_saves_what_python_returns(seg_file, segments, tmp_path):
    done = admire("cnv", seg_file, "-o", tmp_path / "out", "--no-report", "--seed", 5)
    assert done.exit_code == 0
    assert "40 samples of 40 patients" in done.stdout
    expected, loaded = ab.admire(segments, seed=5), ab.load(tmp_path / "out")
    assert list(expected.to_frame())[:10] == FIRST_COLUMNS.split()
    assert loaded.tables.keys() == expected.tables.keys()
    for name, table in expected.tables.items():
        pd.testing.assert_frame_equal(loaded.tables[name], table)

    record = json.loads((tmp_path / "out/run.json").read_text())
    assert (record["format_version"], record["version"], record["seed"]) == (2, ab.__version__, 5)
    assert record["options"]["fdr"] == 0.25
    assert record["inputs"][0]["sha256"] == hashlib.sha256(seg_file.read_bytes()).hexdigest()
    assert str(tmp_path) not in json.dumps(record)

    bed = pyranges.read_bed(str(tmp_path / "out/events.bed")).df.set_index("Name")
    events = expected.to_frame().set_index("event")
    np.testing.assert_array_equal(bed.loc[events.index, "Start"], events["start"] - 1)
    np.testing.assert_array_equal(bed.loc[events.index, "End"], events["end"])


@pytest.mark.parametrize("flavour", ["pyranges", "pyranges1"])
def test_ranges_come_back_in_their_own_flavour(segments, flavour):
    if flavour == "pyranges1" and sys.version_info < (3, 12):
        pytest.skip("pyranges1 needs Python 3.12")
    names = {"chrom": "Chromosome", "start": "Start", "end": "End"}
    kind = __import__(flavour).PyRanges
    result = ab.admire(kind(segments.eval("start = start - 1").rename(columns=names)))
    assert type(result.events) is type(result.peaks) is kind
    expected = ab.admire(segments).to_frame()
    assert sorted(result.events.Start) == sorted(expected["start"] - 1)
    assert sorted(result.events.End) == sorted(expected["end"])


def test_no_event_is_a_result(seg_file, tmp_path):
    done = admire("cnv", seg_file, "-o", tmp_path / "out", "--min-patients", 41)
    assert done.exit_code == 0
    assert "No recurrent event at FDR 0.25" in done.stdout
    (header,) = (tmp_path / "out/events.tsv").read_text().splitlines()
    assert header.split("\t")[:10] == FIRST_COLUMNS.split()
    assert (tmp_path / "out/events.bed").read_text() == ""
    loaded = ab.load(tmp_path / "out")
    assert list(loaded.to_frame()) == header.split("\t")
    assert len(loaded.events) == len(loaded.peaks) == 0


def test_bad_input_exits_with_2_and_keeps_the_earlier_result(seg_file, tmp_path):
    admire("cnv", seg_file, "-o", tmp_path / "out", "--no-report")
    before = ab.load(tmp_path / "out").to_frame()
    with seg_file.open("a") as stream:
        stream.write("s1\t1\t500\t100\t4\thigh\n")
    done = admire("cnv", seg_file, "-o", tmp_path / "out")
    assert done.exit_code == 2
    assert done.stderr.startswith("Error: cohort.seg")
    pd.testing.assert_frame_equal(ab.load(tmp_path / "out").to_frame(), before)


@pytest.mark.parametrize("noise", [[], ["--snr", "3"]])
def test_the_demo_finds_the_common_simulated_events(tmp_path, noise):
    assert admire("demo", "-o", tmp_path, *noise).exit_code == 0
    truth = pd.read_csv(tmp_path / "simulated/truth.tsv", sep="\t")
    common = truth.query("frequency > 0.5 and end - start > 1e6")
    events = ab.load(tmp_path).to_frame()
    assert len(common) >= 2
    for true in common.itertuples():
        slack = (true.end - true.start) / 5
        close = events[["start", "end"]].sub([true.start, true.end]).abs().max(axis=1) < slack
        assert (close & (events["direction"] == true.direction)).any()


def test_progress_is_reported(segments):
    heard = []
    token = listener.set(lambda *report: heard.append(report))
    try:
        ab.admire(segments)
    finally:
        listener.reset(token)
    assert {step for step, done, total in heard if done == total} >= {"Searching", "Peaks"}


def test_help_imports_nothing_heavy():
    code = (
        "import sys; from admire_bridge.cli import main; main(['--help'], standalone_mode=False);"
        "sys.exit(bool({'numpy', 'pandas', 'numba'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
