"""Results on disk: they load back whole, and a failed run loses nothing."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import admire_bridge as ab
from admire_bridge.cli import main
from admire_bridge.folders.format import read_record, read_tables, write_result
from admire_bridge.folders.replacing import replacing, save_folder

TABLE = pd.DataFrame({"name": ["a", "b"], "value": [1.5, np.nan]})


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


names = st.text(st.sampled_from("=+-@'\"\t\n\r 07NAé基#,"), min_size=1, max_size=6)


@given(st.lists(st.tuples(names, st.floats(), st.integers(-(2**62), 2**62)), max_size=5), names)
def test_tables_come_back_exactly(tmp_path_factory, rows, title):
    table = pd.DataFrame(rows, columns=[title, "real", "whole"])
    table = table.astype({title: str, "real": float, "whole": int})
    folder = save_folder(tmp_path_factory.mktemp("r"), "cnv", {}, {"t.tsv": table})
    pd.testing.assert_frame_equal(read_tables(folder, read_record(folder))["t.tsv"], table)


def test_names_are_not_formulas_in_a_spreadsheet(tmp_path):
    table = pd.DataFrame({"=name": ["=1+1", "@SUM(A1)", "plain"], "value": [-1.0, 2, 3]})
    save_folder(tmp_path, "cnv", {}, {"t.tsv": table})
    expected = "'=name\tvalue\n'=1+1\t-1.0\n'@SUM(A1)\t2.0\nplain\t3.0\n"
    assert (tmp_path / "t.tsv").read_text() == expected


def test_a_new_result_replaces_the_old_one_and_nothing_else(tmp_path):
    save_folder(tmp_path, "cnv", {}, {"old.tsv": TABLE, "both.tsv": TABLE})
    (tmp_path / "notes.txt").write_text("mine")
    save_folder(tmp_path, "cnv", {}, {"both.tsv": TABLE[:1]})
    assert {p.name for p in tmp_path.iterdir()} == {"both.tsv", "notes.txt", "run.json"}
    assert len(read_tables(tmp_path, read_record(tmp_path))["both.tsv"]) == 1


@pytest.mark.parametrize("name", ["t.tsv", "run.json"])
@pytest.mark.parametrize("over_a_result", [False, True])
def test_files_that_others_wrote_or_edited_are_kept(tmp_path, name, over_a_result):
    if over_a_result:
        save_folder(tmp_path, "cnv", {}, {"t.tsv": TABLE})
    (tmp_path / name).write_text("{}")
    before = contents(tmp_path)
    with pytest.raises(ab.InputError, match=name):
        save_folder(tmp_path, "cnv", {}, {"t.tsv": TABLE})
    assert contents(tmp_path) == before


def test_a_result_of_another_analysis_is_kept(tmp_path):
    before = contents(save_folder(tmp_path, "cnv", {}, {"events.tsv": TABLE}))
    with pytest.raises(ab.InputError, match="holds a cnv result"):
        save_folder(tmp_path, "twilight", {}, {"genes.tsv": TABLE})
    assert contents(tmp_path) == before


def test_a_run_does_not_replace_its_own_input(tmp_path):
    before = contents(save_folder(tmp_path, "cnv", {}, {"t.tsv": TABLE}))
    record = {"inputs": [{"sha256": read_record(tmp_path)["files"]["t.tsv"]}]}
    with pytest.raises(ab.InputError, match="that it read"):
        save_folder(tmp_path, "cnv", record, {"other.tsv": TABLE[:1]})
    assert contents(tmp_path) == before


def test_a_failed_write_leaves_the_earlier_result(tmp_path):
    def full_disk(path):
        raise OSError("No space left on device")

    before = contents(save_folder(tmp_path, "cnv", {}, {"t.tsv": TABLE}))
    with pytest.raises(ab.InputError, match="No space"):
        save_folder(tmp_path, "cnv", {}, {"t.tsv": TABLE[:1]}, {"plot.png": full_disk})
    assert contents(tmp_path) == before


@pytest.mark.parametrize("moves_made", range(4))
def test_ctrl_c_during_the_swap_leaves_the_earlier_result(tmp_path, monkeypatch, moves_made):
    before = contents(save_folder(tmp_path, "cnv", {}, {"t.tsv": TABLE}))
    replace, calls = Path.replace, iter(range(100))

    def interrupted(source, target):
        if next(calls) == moves_made:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save_folder(tmp_path, "cnv", {}, {"t.tsv": TABLE[:1]})
    assert contents(tmp_path) == before


def test_an_edited_table_or_a_newer_format_is_not_loaded(tmp_path):
    save_folder(tmp_path, "cnv", {}, {"t.tsv": TABLE})
    (tmp_path / "t.tsv").write_text("name\tvalue\n")
    with pytest.raises(ab.InputError, match="as the run wrote them"):
        ab.load(tmp_path)
    (tmp_path / "run.json").write_text(json.dumps(read_record(tmp_path) | {"format_version": 99}))
    with pytest.raises(ab.InputError, match="Upgrade"):
        ab.load(tmp_path)


KILLED_RUN = """
import os, sys
from pathlib import Path
import pandas as pd
from admire_bridge.folders.replacing import replacing, save_folder

def kill_after(n_moves):
    moves, move = iter(range(n_moves)), Path.replace
    Path.replace = lambda *paths: os._exit(9) if next(moves, None) is None else move(*paths)

for n_moves, folder in enumerate(sys.argv[1:]):
    if not os.fork():
        kill_after(n_moves)
        later = dict.fromkeys(["a.tsv", "new/b.tsv"], pd.DataFrame({"n": [2]}))
        save_folder(folder, "cnv", {}, later)
        os._exit(0)
    os.wait()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_kill_at_any_move_leaves_one_whole_result(tmp_path):
    earlier = dict.fromkeys(["a.tsv", "old/b.tsv"], pd.DataFrame({"n": [1]}))
    folders = [save_folder(tmp_path / str(n), "cnv", {}, earlier) for n in range(8)]
    subprocess.run([sys.executable, "-c", KILLED_RUN, *folders], check=True)
    found = []
    for folder in folders:
        copy = shutil.copytree(folder, folder.with_suffix(".copy"))
        tables = read_tables(folder, read_record(folder))
        (n,) = {table.n.item() for table in tables.values()}
        found.append(n)
        save_folder(copy, "cnv", {}, {"c.tsv": TABLE})
        assert sorted(map(str, contents(copy))) == ["c.tsv", "run.json"]
        assert not list(copy.glob(".unfinished-*"))
    assert found == [1] * 4 + [2] * 4


def test_a_run_that_is_still_going_is_left_alone(tmp_path):
    with replacing(tmp_path, "cnv") as new:
        write_result(new, "cnv", {}, {"late.tsv": TABLE}, {})
        save_folder(tmp_path, "cnv", {}, {"early.tsv": TABLE})
    assert sorted(map(str, contents(tmp_path))) == ["late.tsv", "run.json"]


@pytest.mark.parametrize("journey", ["git on Windows", "links"])
def test_a_result_that_travelled_is_not_edited(tmp_path, journey):
    table = TABLE[["value", "name"]]
    original, copy = save_folder(tmp_path / "a", "cnv", {}, {"t.tsv": table}), tmp_path / "b"
    before = contents(original)
    copy.mkdir()
    for name, data in before.items():
        if journey == "links":
            (copy / name).symlink_to(original / name)
        else:
            (copy / name).write_bytes(data.replace(b"\n", b"\r\n"))
    assert read_tables(copy, read_record(copy))["t.tsv"]["name"].tolist() == ["a", "b"]
    save_folder(copy, "cnv", {}, {"t.tsv": table[:1]})
    assert len(read_tables(copy, read_record(copy))["t.tsv"]) == 1
    assert contents(original) == before


def test_an_empty_name_is_not_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["demo", "-o", ""]).exit_code == 2
    with pytest.raises(ab.InputError, match="is empty"):
        save_folder("", "cnv", {}, {"t.tsv": TABLE})
    assert not contents(tmp_path)
