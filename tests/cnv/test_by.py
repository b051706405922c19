"""Many cohorts in one input: each as if alone, read once, and saved whole or not at all."""

import json
import os
import subprocess
import sys
import tracemalloc
import weakref

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from cohorts import Toy
from distributed import Client, LocalCluster
from hypothesis import given
from hypothesis import strategies as st

import admire_bridge as ab
from admire_bridge.cli import main
from admire_bridge.cnv import study
from admire_bridge.cnv.annotate import flags
from admire_bridge.cnv.by import plan
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.prepare.subsets import Candidates
from admire_bridge.folders.names import folder_names
from admire_bridge.folders.replacing import save_folder
from admire_bridge.runtime import scratch
from admire_bridge.tables import reader as tables

TYPES = ["LUAD"] * 14 + ["GBM"] * 12 + ["OV"] * 10


@pytest.fixture(scope="module")
def toy():
    """Each type has an event of its own."""
    toy = Toy(36).add(1, 50, 51, 1.0, range(14)).add(2, 20, 21, -1.0, range(14, 26))
    return toy.add(3, 70, 71, 1.0, range(26, 36))


@pytest.fixture
def sheet(toy):
    return pd.DataFrame({"sample": toy.samples, "type": TYPES, "stage": ["I", "II"] * 18})


@pytest.fixture
def run(toy, sheet):
    def run(data=None, **options):
        given = {"sample_sheet": sheet, "by": "type", "resamples": 0}
        return ab.admire(toy.segments() if data is None else data, **given | options)

    return run


@pytest.fixture
def shell(toy, sheet, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy.segments().to_csv("all.seg", sep="\t", index=False)

    def shell(*arguments, by=("--by", "type"), code=0):
        sheet.to_csv("sheet.csv", index=False)
        command = ["cnv", "all.seg", "--sample-sheet", "sheet.csv", "-o", "out", "--resamples", "0"]
        done = CliRunner().invoke(main, [*command, "--no-report", "--no-gistic", *by, *arguments])
        assert done.exit_code == code, (done.output, done.exception)
        return done.output

    return shell


@pytest.fixture
def analysed(monkeypatch):
    """The number of samples and the options of each analysis of a cohort."""
    calls, analyse = [], plan.analyse

    def noted(cohort, options):
        calls.append((len(cohort.samples), options))
        return analyse(cohort, options)

    monkeypatch.setattr(plan, "analyse", noted)
    monkeypatch.setattr(flags, "analyse", noted)
    return calls


def assert_same(one, other):
    assert one.record == other.record
    assert list(one.tables) == list(other.tables)
    for name, table in one.tables.items():
        pd.testing.assert_frame_equal(table, other.tables[name], check_exact=True)


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def counts(result):
    return {key: change["count"] for key, change in result.record["changes"].items()}


@pytest.mark.parametrize("threads", [1, 2, 8])
@pytest.mark.parametrize("kind", ["segments", "matrix", "array"])
def test_each_cohort_is_its_subset(run, toy, sheet, kind, threads):
    options = {"threads": threads, "resamples": 10, "group": "stage"}
    data = toy.segments() if kind == "segments" else toy.matrix(0.1)
    if kind == "segments":
        data.loc[[3, 700], "seg_mean"] = np.inf, np.nan
    if kind == "array":
        data, options["markers"] = data[toy.samples].to_numpy(), toy.markers
        options["sample_names"] = toy.samples
    results = run(
        data, **options | {"sample_names": iter(toy.samples)} if kind == "array" else options
    )
    assert list(results) == ["GBM", "LUAD", "OV"]
    for (name, result), chrom in zip(results.items(), "213", strict=True):
        assert_same(result, run(data, by=None, subset=f"type={name}", **options))
        alone = run(data, by=None, keep=sheet["sample"][sheet.type == name], **options)
        pd.testing.assert_frame_equal(result.to_frame(), alone.to_frame(), check_exact=True)
        assert counts(result) == counts(alone)
        assert result.to_frame().nsmallest(1, "e_value").chrom.tolist() == [chrom]
    assert results.cohorts.n_samples.tolist() == [12, 14, 10]
    events = results.to_frame()
    own = events[events.cohort == "LUAD"].drop(columns="cohort").reset_index(drop=True)
    pd.testing.assert_frame_equal(own, results["LUAD"].to_frame())
    assert len(results.events) == results.cohorts.n_events.sum()


def test_files_are_parsed_and_normals_analysed_once(
    run, toy, sheet, tmp_path, monkeypatch, analysed
):
    genes = pd.DataFrame({"gene": ["A", "B"], "chrom": ["1", "9"], "start": 50_200_000})
    frames = {
        "data": toy.segments(),
        "sample_sheet": sheet,
        "annotation": genes.assign(end=50_600_000),
        "normals": Toy(8, seed=1).add(1, 50, 51, 1.0, range(8)).segments(),
    }
    files = {name: tmp_path / f"{name}.tsv" for name in frames}
    for name, frame in frames.items():
        frame.to_csv(files[name], sep="\t", index=False)
    parsed, read_grid = [], tables.read_grid
    monkeypatch.setattr(tables, "read_grid", lambda p, *a: parsed.append(p) or read_grid(p, *a))
    results = run(**files, group="stage", threads=2)
    assert sorted(parsed) == sorted(files.values())
    assert sorted(n for n, _ in analysed) == [8, 10, 12, 14]
    for _, options in analysed[1:]:
        assert (options.threads, options.sample_sheet, options.normals) == (1, None, None)
    gain = results["LUAD"].to_frame().nsmallest(1, "e_value").iloc[0]
    assert (gain.flag, gain.genes) == ("normals", "A")
    assert len(results.record["inputs"]) == 4
    parsed.clear()
    assert_same(
        results["LUAD"], run(**files, group="stage", threads=2, by=None, subset="type=LUAD")
    )
    assert sorted(parsed) == sorted(files.values())


def test_an_array_is_not_copied_for_its_names(toy):
    array = np.zeros((4000, 1000), np.float32)
    sheet = pd.DataFrame({"sample": ["sample_7"], "type": "A"})
    options = CnvOptions(markers=toy.markers, sample_sheet=sheet, by="type")
    tracemalloc.start()
    samples = Candidates.of(array, options).samples
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(samples) == 1000
    assert peak < array.nbytes / 4


def test_few_or_huge_cohorts_take_all_threads_in_turn(run, analysed, monkeypatch):
    few = run(threads=16)
    monkeypatch.setattr(scratch, "MOST_BYTES_IN_MEMORY", 100)
    from_disk = run(threads=2)
    assert [options.threads for _, options in analysed] == [16] * 3 + [2] * 3
    pd.testing.assert_frame_equal(few.to_frame(), from_disk.to_frame(), check_exact=True)


def test_on_a_cluster_a_cohort_is_a_task_that_needs_no_file(run, toy, sheet, tmp_path, monkeypatch):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, **local)
    with cluster, Client(cluster, set_as_default=False) as client:
        # The workers stay behind, in a folder without these files.
        monkeypatch.chdir(tmp_path)
        files = {"data": toy.segments(), "sample_sheet": sheet, "markers": toy.markers}
        for name, frame in files.items():
            frame.to_csv(f"{name}.csv", index=False)
        options = {name: f"{name}.csv" for name in files} | {"resamples": 10}
        monkeypatch.setattr(plan, "analyse", None)
        spread = run(scheduler=client, **options)
    monkeypatch.setattr(plan, "analyse", flags.analyse)
    for name, result in run(**options).items():
        assert_same(spread[name], result)


def test_what_is_left_out_is_counted(run, sheet):
    sheet["patient"] = sheet["sample"].mask(sheet.type == "OV", "one")
    sheet.loc[[0, 1], "type"] = "rare"
    sheet.loc[[2, 3, 15], "type"] = None, "NA", "gbm"
    with pytest.warns(ab.AdmireWarning) as caught:
        results = run(sample_sheet=sheet.drop(4))
    assert [str(warning.message) for warning in caught] == [
        "3 samples without a value of type left out: s2, s3, s4.",
        "2 cohorts of fewer than 3 patients left out: OV with 10 samples, rare with 2 samples.",
    ]
    assert results.cohorts.n_samples.tolist() == [12, 9]
    expected = {"no_cohort": 3, "small_cohorts": 2, "cohort_spellings": 1, "not_in_sheet": 1}
    assert counts(results) == expected


def test_spacing_does_not_split_a_cohort(run, sheet):
    sheet["type"] = ["small\xa0cell", "Small  cell", "small cell"] * 12
    results = run()
    assert (list(results), counts(results)) == (["small cell"], {"cohort_spellings": 12})
    assert len(run(by=None, subset="type=SMALL\xa0cell").samples) == 36


def test_warnings_and_errors_name_their_cohort(run, toy, analysed):
    segments = toy.segments()
    segments.loc[segments["sample"] == "s30", "seg_mean"] = 500
    with pytest.raises(ab.InputError, match=r"^In the cohort OV: .*s30"):
        run(segments)
    assert not analysed
    segments.loc[segments["sample"] == "s30", "seg_mean"] = np.nan
    with pytest.warns(ab.AdmireWarning, match=r"^In the cohort OV: 1 samples have no usable"):
        run(segments)


def test_with_a_subset_and_a_list(run, sheet):
    options = {"keep": sheet["sample"][2:]}
    results = run(subset=["Type=luad", "stage=I", "type=OV"], **options)
    assert results.cohorts.n_samples.tolist() == [6, 5]
    assert_same(results["OV"], run(by=None, subset=["stage=I", "type=OV"], **options))


def test_a_cohort_of_one_group_is_analysed_without_groups(run, sheet):
    sheet.loc[sheet.type == "OV", "stage"] = "I"
    with pytest.warns(ab.AdmireWarning, match=r"1 cohorts analysed without comparing .*: OV"):
        results = run(group="stage")
    assert [result.groups.empty for result in results.values()] == [False, False, True]
    assert len(results["OV"].to_frame())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_sheet": None}, "--by names a column"),
        ({"by": "site"}, "no column 'site'"),
        ({"sample_sheet": pd.DataFrame({"id": ["s1"], "type": "NA"})}, "No sample has a value"),
        ({"by": "sample"}, "none of the 36 values of sample"),
        ({"patient": "type"}, "none of the 3 values of type"),
        ({"group": "type"}, "type has that in none"),
        ({"group": "site"}, "^The sample sheet table has no column 'site'"),
    ],
)
def test_faults_are_named_before_the_work(run, analysed, options, message):
    with pytest.raises(ab.InputError, match=message):
        run(**options)
    assert not analysed


def test_too_many_cohorts_are_refused(run, monkeypatch):
    monkeypatch.setattr(plan, "MOST_COHORTS", 2)
    with pytest.raises(ab.InputError, match="up to 2 cohorts, and type has 3"):
        run()


def test_the_shell_saves_what_python_gives(shell, run, tmp_path):
    assert "3 cohorts by type" in shell("--gistic")
    results = run(["all.seg"], sample_sheet="sheet.csv")
    results.save("python", gistic=True)
    assert contents(tmp_path / "out") == contents(tmp_path / "python")
    loaded = ab.load("out")
    assert_same(loaded, results)
    assert list(loaded) == list(results)
    assert_same(loaded["OV"], results["OV"])
    shell("--subset", "type=OV", "--gistic", "-o", "alone", by=())
    assert contents(tmp_path / "out/OV") == contents(tmp_path / "alone")
    shell("--subset", "type=OV", "--fdr", "0.01", "-o", "out/OV", by=())
    with pytest.raises(ab.InputError, match=r"OV/run\.json"):
        ab.load("out")
    # That is the user's own result now, and stays whole when its cohort goes.
    shell("--subset", "type=GBM")
    assert ab.load("out/OV").record["options"]["fdr"] == 0.01


def test_the_shell_holds_one_result_at_a_time(shell, monkeypatch):
    alive, held = weakref.WeakValueDictionary(), []
    findings = study.Study.findings

    def noted(*arguments):
        held.append(len(alive))
        made = findings(*arguments)
        alive[len(held)] = made.tables["peaks.tsv"]
        return made

    monkeypatch.setattr(study.Study, "findings", noted)
    shell()
    assert held == [0, 0, 0]


def test_a_rerun_leaves_no_stale_cohort(shell, tmp_path):
    shell()
    (tmp_path / "out/GBM/notes.txt").write_text("mine")
    shell("--subset", "type=OV")
    left = {p.name for p in (tmp_path / "out").iterdir()}
    assert left == {"GBM", "OV", "cohorts.tsv", "targets.tsv", "events.tsv", "run.json"}
    assert [p.name for p in (tmp_path / "out/GBM").iterdir()] == ["notes.txt"]
    assert list(ab.load("out")) == ["OV"]


def test_a_failed_run_leaves_the_earlier_one(shell, tmp_path, monkeypatch):
    shell()
    before, analyse = contents(tmp_path / "out"), plan.analyse

    def failing(cohort, options):
        if len(cohort.samples) == 10:
            raise MemoryError
        return analyse(cohort, options)

    monkeypatch.setattr(plan, "analyse", failing)
    shell("--fdr", "0.1", code=1)
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("name", "over_a_result"),
    [("OV", False), ("OV/peaks.tsv", False), ("cohorts.tsv", True), ("OV/groups.tsv", True)],
)
def test_foreign_files_are_refused_before_the_work(shell, tmp_path, analysed, name, over_a_result):
    if over_a_result:
        shell("--group", "stage")
        analysed.clear()
    (tmp_path / "out" / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / "out" / name).write_text("mine")
    before = contents(tmp_path / "out")
    assert f"({name})" in shell("--group", "stage", code=2)
    assert (contents(tmp_path / "out"), analysed) == (before, [])


def test_any_text_names_a_cohort(shell, sheet, tmp_path):
    names = [
        "../up",
        "..",
        "a/b",
        "a_b",
        "A:B",
        "nul",
        "=1+1",
        "run.json",
        "肺",
        "ER+",
        "ER-",
        "007",
    ]
    sheet["type"] = np.repeat(names, 3)
    shell()
    loaded = ab.load("out")
    assert {name: result.samples["sample"][0] for name, result in loaded.items()} == {
        name: f"s{3 * n}" for n, name in enumerate(names)
    }
    folders = loaded.cohorts.set_index("cohort").folder[names].tolist()
    assert " ".join(folders) == "up unnamed a_b_3 a_b A_B_2 nul_ 1+1 run_json 肺 ER+ ER- 007"
    assert "\n'=1+1\t" in (tmp_path / "out/cohorts.tsv").read_text("utf-8")
    assert {p.name for p in tmp_path.iterdir()} == {"all.seg", "sheet.csv", "out"}


def test_a_locale_that_cannot_name_a_folder_is_named(shell, sheet):
    sheet["type"] = "肺"
    shell()
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "admire_bridge", "cnv", "all.seg", "--by", "type", "-o", "c"]
    done = subprocess.run(
        [*command, "--sample-sheet", "sheet.csv"], env=ascii_only, capture_output=True
    )
    assert (done.returncode, b"LC_ALL=C.UTF-8" in done.stderr) == (2, True)


@given(st.lists(st.text(min_size=1) | st.text("aAßẞ _/.é", min_size=1), unique=True, max_size=8))
def test_folders_are_plain_and_distinct(names):
    folders = folder_names([*names, "é" * 300]).values()
    assert len({folder.casefold() for folder in folders}) == len(names) + 1
    for folder in folders:
        assert folder[0].isalnum() and len(folder.encode()) < 100
        assert not set(folder) & set('/\\.:*?"<>| \0\n')


@pytest.mark.parametrize(("by", "place"), [((), "out"), (("--by", "type"), "out/OV")])
def test_a_comparison_is_set_aside_with_its_result(shell, tmp_path, by, place):
    shell(by=by)
    comparison = save_folder(tmp_path / place / "comparison", "comparison", {}, {})
    assert "comparison" not in shell(by=by)
    assert comparison.exists()
    with pytest.warns(ab.AdmireWarning, match="describes the earlier result"):
        ab.load("out").save("out", gistic=True)
    assert not comparison.exists()
    kept = json.loads((tmp_path / place / "comparison-outdated-1/run.json").read_text())
    assert kept["analysis"] == "comparison"


@pytest.mark.parametrize("command", [["compare"], ["dosage", "-o", "dosage"]])
def test_a_further_step_asks_for_one_cohort_without_loading_any(shell, tmp_path, command):
    shell()
    (tmp_path / "out/GBM/events.tsv").unlink()
    done = CliRunner().invoke(main, [*command, "out", "all.seg"])
    assert done.exit_code == 2
    assert "Give the folder of one: out/GBM, out/LUAD, out/OV" in done.output


@pytest.mark.parametrize("step", [ab.compare_gistic, ab.dosage_test])
def test_a_further_step_asks_for_one_of_the_results(run, step):
    with pytest.raises(ab.InputError, match=r"results\['GBM'\]"):
        step(run(), "unread")
