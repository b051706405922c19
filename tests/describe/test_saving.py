"""The result folder, from Python and from the shell."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from cohorts import Toy

import admire_bridge as ab
from admire_bridge.cli.cnv import cnv
from admire_bridge.cnv.annotate.matrices import BySample

MATRICES = ("event_amplitudes", "event_calls", "gene_values", "gene_calls", "arm_values")


def assert_saves_and_loads(result, folder):
    loaded = ab.load(result.save(folder / "first"))
    assert loaded.record == result.record
    for name, table in result.tables.items():
        pd.testing.assert_frame_equal(loaded.tables[name], table)
    for name in (*MATRICES, "genes", "bands", "arms", "groups"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(result, name))
    loaded.save(folder / "second")
    # run.json holds the checksum of every other file.
    assert (folder / "second/run.json").read_bytes() == (folder / "first/run.json").read_bytes()


def test_a_loaded_result_equals_the_original(analysed, toy, tmp_path):
    sheet = pd.DataFrame({"sample": toy.samples, "kind": [*["=A"] * 20, *["007"] * 19, None]})
    assert_saves_and_loads(analysed(sample_sheet=sheet, group="kind"), tmp_path)


def test_a_result_without_events(analysed, result, tmp_path):
    sheet = pd.DataFrame({"sample": Toy(8).samples, "kind": ["A", "B"] * 4})
    empty = analysed(Toy(8).segments(), fdr=1e-9, sample_sheet=sheet, group="kind")
    assert empty.event_calls.shape == (0, 8)
    assert empty.to_frame().dtypes.equals(result.to_frame().dtypes)
    assert empty.event_genes.dtypes.equals(result.event_genes.dtypes)
    assert empty.groups.dtypes.equals(result.groups.dtypes)
    assert_saves_and_loads(empty, tmp_path)


def test_matrices_are_written_as_they_are(result, tmp_path):
    result.save(tmp_path)
    for name in MATRICES:
        written = pd.read_csv(tmp_path / f"{name}.tsv", sep="\t", index_col=0)
        pd.testing.assert_frame_equal(written, getattr(result, name), check_dtype=False, atol=6e-5)


def test_names_in_a_matrix_stay_text(tmp_path):
    index = pd.Index(["=cmd()", 'a\t"b"', "two\nlines", "é"], name="gene")
    matrix = pd.DataFrame({"-1": [0.5, np.nan, 1, -2], "gene": [1, 2, 3, 4.0]}, index)
    BySample.of(matrix).write(tmp_path / "m.tsv")
    assert (tmp_path / "m.tsv").read_text(encoding="utf-8") == (
        'gene\t\'-1\tgene\n\'=cmd()\t0.5\t1\n"a\t""b"""\t\t2\n"two\nlines"\t1\t3\né\t-2\t4\n'
    )


def test_changing_a_table_leaves_the_result_alone(result):
    for name in (*MATRICES, "arms"):
        before = getattr(result, name).copy()
        table = getattr(result, name)
        table.iloc[0, -1] = 99
        pd.testing.assert_frame_equal(getattr(result, name), before)


def test_resolved_options_are_recorded(analysed, result):
    assert (result.record["options"]["cap"], result.record["options"]["join"]) == (1.5, 0)
    assert analysed(resamples=0).record["options"]["join"] == 3
    paper = analysed(method="paper", resamples=0).record["options"]
    assert (paper["cap"], paper["join"]) == (None, 0)


@pytest.mark.parametrize("flags", [[], ["--no-report", "--no-gistic"]])
def test_shell(toy, genes, bands, flags, tmp_path):
    sheet = pd.DataFrame({"sample": toy.samples, "kind": ["A", "B"] * 20, "site": "x"})
    arguments = [*flags, "--group", "kind", "--subset", "site=x", "-o", str(tmp_path / "out")]
    for name, table in {"annotation": genes, "bands": bands, "sample-sheet": sheet}.items():
        table.to_csv(tmp_path / f"{name}.tsv", sep="\t", index=False)
        arguments += [f"--{name}", str(tmp_path / f"{name}.tsv")]
    toy.segments().to_csv(tmp_path / "toy.seg", sep="\t", index=False)
    run = CliRunner().invoke(cnv, [str(tmp_path / "toy.seg"), *arguments], catch_exceptions=False)
    assert "focally)  G1_50120" in run.output
    files = json.loads((tmp_path / "out/run.json").read_text())["files"]
    assert {"groups.tsv", "arms.tsv", "event_genes.tsv", "gene_calls.tsv"} <= files.keys()
    assert ("report.html" in files) == ("gistic/scores.gistic" in files) == (not flags)
