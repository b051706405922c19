import json

import matplotlib
import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

import admire_bridge as ab
from admire_bridge.cli.twilight import twilight
from admire_bridge.expression.core.survey import plane


@pytest.fixture
def command(data, tmp_path):
    data.matrix.to_csv(tmp_path / "matrix.tsv", sep="\t")
    data.samples.to_csv(tmp_path / "samples.csv")
    inputs = [tmp_path / "matrix.tsv", "--sample-sheet", tmp_path / "samples.csv"]

    def command(*flags, inputs=(*inputs, "--group", "group", "--permutations", 60)):
        arguments = [*inputs, "--penalty", 0.02, "-o", tmp_path / "out", *flags]
        return CliRunner().invoke(twilight, list(map(str, arguments)))

    return command


def test_every_kind_of_result_loads_as_it_was_saved(data, run, tmp_path):
    matrix = data.matrix.rename(index={"gene_1": "=1+1", "gene_2": "NA", "gene_3": "007"})
    matrix.iloc[5] = np.nan
    for result in [
        run(matrix, filter=True, bootstrap=3),
        ab.sep(run().genes["p_value"]),
        ab.filter_permutations(data.matrix, data.samples["group"], permutations=20),
    ]:
        loaded = ab.load(result.save(tmp_path))
        assert loaded.record == result.record == json.loads(json.dumps(result.record))
        assert loaded.tables.keys() == result.tables.keys()
        assert all(table.equals(loaded.tables[name]) for name, table in result.tables.items())
        assert loaded.summary() == result.summary()


def test_the_shell_gives_the_result_of_python_and_all_plots(command, run, tmp_path):
    done = command("--adjust", "batch", "--bootstrap", 3, "--filter", "--patient", "none")
    assert "treated (8 samples) against the baseline control (8)" in done.output
    genes = ab.load(tmp_path / "out").genes
    assert genes.equals(run(adjust="batch", bootstrap=3, filter=True).genes)
    assert " ".join(genes.columns[:8]) == (
        "gene score expected p_value q_value local_fdr log_fold_change mean_expression"
    )
    plots = [path.read_bytes()[:4] for path in (tmp_path / "out" / "plots").iterdir()]
    assert plots == [b"%PDF"] * 6
    command("--no-report")
    assert not list((tmp_path / "out").rglob("*.pdf"))


def test_the_shell_takes_bare_p_values(command, run, tmp_path):
    genes = run(score="z").genes
    genes["p_value"].to_csv(tmp_path / "p.txt", index=False, header=False)
    inputs = ["--p-values", tmp_path / "p.txt"]
    command("--no-report", inputs=inputs)
    assert ab.load(tmp_path / "out").genes["q_value"].equals(genes["q_value"])
    assert "--filter takes a MATRIX" in command("--filter", inputs=inputs).output


def test_the_output_folder_is_checked_before_the_work(command, tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "genes.tsv").write_text("mine")
    monkeypatch.setattr("admire_bridge.api.expression.twilight", None)
    assert isinstance(command().exception, ab.InputError)
    assert (tmp_path / "out" / "genes.tsv").read_text() == "mine"


def test_plots_show_the_result_and_leave_matplotlib_alone(run, tmp_path):
    settings = dict.copy(matplotlib.rcParams)
    result = run(labels=["$\\a$"] * 8 + ["b"] * 8)
    _, up, down = result.plot("volcano").axes[0].lines
    found = result.genes.query("q_value <= 0.05")["log_fold_change"]
    assert sorted([*up.get_xdata(), *down.get_xdata()]) == sorted(found)
    result.save_plot("scores", tmp_path / "scores.svg")
    assert "<svg" in (tmp_path / "scores.svg").read_text()
    assert dict.copy(matplotlib.rcParams) == settings
    with pytest.raises(ab.InputError, match="has the plots local_fdr, gene_lists"):
        ab.sep(result.genes["p_value"]).plot("volcano")


def test_the_map_holds_the_histogram_of_the_observed_p_values(run):
    result = run()
    shares = np.histogram(result.genes["p_value"], 20, (0, 1))[0] / 400
    assert_allclose(result.permutation_map.filter(like="p_to_").iloc[0], shares, atol=0.006)


@pytest.mark.parametrize("width", [3, 30])
def test_scaling_keeps_the_distances_of_flat_data(width):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(10, 2)) @ rng.normal(size=(2, width))
    assert_allclose(pdist(plane(rows)), pdist(rows))
