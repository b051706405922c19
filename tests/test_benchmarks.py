"""The benchmark command on tiny inputs: its tables and its bookkeeping, and never a time."""

import csv
import io
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks import commands
from benchmarks.bench import Bench
from benchmarks.inputs import Input, Store
from benchmarks.markdown import number
from benchmarks.peers import PEERS, Races
from benchmarks.processes import COLD_DONE, WARM_DONE, Failure, Measurement, measure

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks read /proc")


def test_a_feature_runs_through_each_front_end_and_absent_data_is_named(need, tmp_path):
    need(shutil.which("Rscript"), "needs R")
    arguments = "--scale 0.01 --groups features --features reading --sizes usual large --tsv"
    command = [sys.executable, "-m", "benchmarks", *arguments.split(), tmp_path / "raw.tsv"]
    variables = os.environ | {"ADMIRE_SHARED": str(tmp_path)}
    text = subprocess.check_output(command, cwd=ROOT, env=variables, text=True)
    header, cells = (line[2:-2].split(" | ") for line in text.splitlines() if line[:2] == "| ")
    row = dict(zip(header, cells, strict=True))
    raw = list(csv.DictReader((tmp_path / "raw.tsv").read_text().splitlines(), delimiter="\t"))

    times = ["Shell, s", "Python, s (warm)", "R, s (warm)"]
    assert list(row) == ["Feature", "Input", *times, "MB", "Floor, s"]
    assert row["Input"].startswith("20 samples, ")
    assert ["(" in row[column] for column in times] == [False, True, True]
    assert [run["front_end"] for run in raw] == ["shell", "python", "r", "floor: parse"]
    assert row["MB"] == " / ".join(number(float(run["peak_mb"])) for run in raw[:3])
    assert "Skipped: Reading, usual (no real data" in text


@pytest.mark.parametrize(
    ("scale", "ratios"), [(1, ["242", "268", "720", "3,400"]), (0.5, ["", "", "", ""])]
)
def test_stored_figures_are_marked_and_stand_beside_the_same_work(scale, ratios, tmp_path):
    calls = []

    def run(work, data, call, front_end, least):
        calls.append(call)
        return Measurement(warm=0.5, warm_cpu=1)

    races = Races(SimpleNamespace(store=Store(tmp_path, scale), run=run), run_peers=False)
    data = Input("", tmp_path, {})
    rows = [races.row(replace(peer, recipe=lambda _: data)) for peer in PEERS if peer.stored]
    assert [row[3] for row in rows] == [
        "121 (stored)",
        "134 (stored)",
        "360 (stored, extrapolated)",
        "1,700 (stored, extrapolated)",
    ]
    assert [row[-1] for row in rows] == ratios
    assert (calls[2].options["permutations"], calls[3].options["bootstrap"]) == (1000, 1000)


def test_a_baseline_runs_its_own_code_and_the_ratio_is_its_time_over_ours(tmp_path, monkeypatch):
    for name in ("ours", "earlier"):
        (package := tmp_path / name / "admire_bridge").mkdir(parents=True)
        (package / "__init__.py").touch()
        note = f"open({str(tmp_path / 'log')!r}, 'a').write('{name} ')"
        (package / "__main__.py").write_text(note)
    data = Input("Toy", tmp_path, {"samples": 3}, ("toy.seg",))
    small = replace(commands.COMMANDS["small"], recipe=lambda _: data)
    monkeypatch.setitem(commands.COMMANDS, "small", small)
    monkeypatch.setattr(commands, "ROOT", tmp_path / "ours")
    monkeypatch.chdir(ROOT)
    seconds = {"ours": 2, "earlier": 5}

    def timed(command, variables):
        return replace(
            measure(command, variables), cold=seconds[Path(variables["PYTHONPATH"]).name]
        )

    monkeypatch.setattr("benchmarks.bench.measure", timed)
    bench = Bench(Store(tmp_path, 1), tmp_path, io.StringIO(), 1)
    (table,) = commands.tables(bench, ["small"], tmp_path / "earlier")
    cells = table.splitlines()[-1][2:-2].split(" | ")
    assert (cells[1], cells[2], cells[4], cells[6]) == ("Toy: 3 samples", "2.0", "5.0", "2.5")
    assert (tmp_path / "log").read_text().split() == ["ours", "ours", "earlier", "earlier"]


def test_the_peak_is_that_of_the_cold_work():
    script = f"""
import sys
cold = b"x" * 100_000_000
del cold
print("{COLD_DONE}", flush=True); sys.stdin.read()
warm = b"x" * 300_000_000
print("{WARM_DONE} 2 3")
"""
    run = measure([sys.executable, "-c", script], {})
    assert 100 < run.peak < 200
    assert (run.warm, run.warm_cpu) == (2, 3)


def test_a_process_that_fails_gives_no_figure():
    with pytest.raises(Failure, match="out of luck"):
        measure([sys.executable, "-c", "raise SystemExit('out of luck')"], {})
