"""What the result says, on disk and in the shell, and whether it is true."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import admire_bridge as ab
from admire_bridge.cli import main
from admire_bridge.dosage.simulation import simulate_dosage


def test_a_gene_in_nested_events_is_tested_and_counted_once(result):
    table, genes = result.to_frame(), result.genes
    assert table["gene"].duplicated().any()
    assert (table.groupby("gene")["q_value"].nunique() == 1).all()
    assert len(genes) == result.record["test"]["genes"] == table["gene"].nunique()
    np.testing.assert_allclose(genes["q_value"], stats.false_discovery_control(genes["p_value"]))


def test_each_event_ranks_its_genes_beside_their_place_in_the_peak(events, result):
    table = result.to_frame()
    assert list(table)[:6] == ["event", "gene", "slope", "correlation", "p_value", "q_value"]
    for _, genes in table.groupby("event"):
        assert genes["p_value"].is_monotonic_increasing
        assert list(genes["rank"]) == list(range(1, len(genes) + 1))
    places = events.event_genes.set_index(["event", "gene"]).loc[
        zip(table["event"], table["gene"], strict=True)
    ]
    assert list(table["in_peak"]) == list(places["in_peak"])
    assert list(table["peak_rank"]) == list(places["rank"])
    assert result.events["n_responsive"].sum() == table["responsive"].sum()


def test_slope_and_plot_are_those_of_the_genes_own_values(data, events):
    result = ab.dosage_test(events, data.matrix, permutations=10, hidden=False)
    for gene in result.genes["gene"][::40]:
        x, y = events.gene_values.loc[gene].sort_index(), data.matrix.loc[gene].sort_index()
        line = stats.linregress(x, y)
        assert list(result.gene(gene)[["slope", "correlation"]]) == pytest.approx(
            [line.slope, line.rvalue]
        )
        drawn = result.plot("dosage", gene=gene).axes[0].lines[0].get_xydata()
        np.testing.assert_allclose(drawn, np.column_stack([x, y]), atol=6e-4)


def test_threads_do_not_change_the_result(data, events, result):
    for threads in (1, 3):
        other = ab.dosage_test(events, data.matrix, adjust=data.samples, threads=threads)
        pd.testing.assert_frame_equal(other.to_frame(), result.to_frame(), check_exact=True)


def false_share(result, data):
    called = result.genes.query("responsive")["gene"]
    return (~data.truth["responsive"][called]).sum() / max(len(called), 1)


def test_the_fdr_holds_where_purity_is_unknown():
    adjusted, plain, found = [], [], []
    for seed in range(10):
        data = simulate_dosage(seed=seed, genes=1000, confounding=4)
        events = ab.admire(data.segments, annotation=data.annotation, resamples=0)
        result = ab.dosage_test(events, data.matrix, permutations=300)
        adjusted.append(false_share(result, data))
        unadjusted = ab.dosage_test(events, data.matrix, permutations=300, hidden=False)
        plain.append(false_share(unadjusted, data))
        true = data.truth["responsive"][result.genes["gene"]].to_numpy()
        found += list(result.genes["responsive"][true])
    assert np.mean(adjusted) <= 0.05 < np.mean(plain)
    assert np.mean(found) > 0.9


def test_blocks_take_out_a_subtype_that_goes_with_an_event(data, events, result):
    event = result.events.nlargest(1, "n_tested")["event"].item()
    subtype = events.carriers(event)
    sign = 1 if event.startswith("gain") else -1
    noise = np.random.default_rng(0).normal(size=data.matrix.shape)
    matrix = data.matrix * 0 + noise + 2 * sign * subtype
    assert ab.dosage_test(events, matrix, hidden=False).genes["responsive"].sum() > 30
    assert not ab.dosage_test(events, matrix).genes["responsive"].any()
    assert not ab.dosage_test(events, matrix, block=subtype, hidden=False).genes["responsive"].any()


def test_shuffled_names_give_nothing_beyond_the_fdr(data, events):
    rng, p, called = np.random.default_rng(0), [], 0
    for _ in range(40):
        matrix = data.matrix.set_axis(rng.permutation(data.matrix.columns), axis=1)
        genes = ab.dosage_test(events, matrix, permutations=200).genes
        p += list(genes["p_value"])
        called += genes["responsive"].any()
    assert called <= stats.binom.ppf(0.99, 40, 0.05)
    assert np.mean(np.array(p) <= 0.05) == pytest.approx(0.05, abs=0.02)


def test_the_shell_gives_pythons_result_and_it_loads_back(
    data, events, result, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    events.save("cnv")
    data.matrix.to_csv("matrix.csv")
    data.samples.to_csv("samples.csv")
    gene = result.genes["gene"][0]
    command = "dosage cnv matrix.csv --sample-sheet samples.csv --adjust purity --no-report -o"
    run = CliRunner().invoke(main, f"{command} out --plot-gene {gene} --plot-format svg")
    assert run.exit_code == 0, run.output
    assert result.summary() in run.output
    assert gene in (tmp_path / f"out/plots/gene_{gene}.svg").read_text()
    loaded = ab.load("out")
    pd.testing.assert_frame_equal(loaded.to_frame(), result.to_frame())
    pd.testing.assert_frame_equal(loaded.targets, result.targets)
    pd.testing.assert_frame_equal(loaded.points(gene), result.points(gene))

    run = CliRunner().invoke(main, f"{command} cnv")
    assert (run.exit_code, "holds a cnv result" in run.output) == (2, True)
    pd.testing.assert_frame_equal(ab.load("cnv").to_frame(), events.to_frame())
    with pytest.raises(ab.InputError, match="not a DosageResult"):
        ab.dosage_test("out", data.matrix)


def test_plots_show_the_genes_and_refuse_unknown_ones(result):
    event = result.events.nlargest(1, "n_tested").iloc[0]
    lines = result.plot("event", event=event["event"]).axes[0].lines
    assert [len(line.get_xdata()) for line in lines] == [
        event["n_tested"] - event["n_responsive"],
        event["n_responsive"],
    ]
    assert result.genes["gene"][0] in result.plot("top_genes").axes[0].get_title("left")
    for name, details in [
        ("dosage", {"gene": "x"}),
        ("event", {"event": "x"}),
        ("event", {"gene": "x"}),
        ("x", {}),
    ]:
        with pytest.raises(ab.InputError):
            result.plot(name, **details)


def test_without_events_the_table_keeps_its_columns(data, events, result, tmp_path):
    empty = {
        name: events.tables[name][:0] for name in ("events.tsv", "event_genes.tsv", "targets.tsv")
    }
    nothing = ab.dosage_test(replace(events, tables=events.tables | empty), data.matrix)
    loaded = ab.load(nothing.save(tmp_path))
    assert list(loaded.to_frame()) == list(result.to_frame())
    assert loaded.summary().startswith("0 dosage-responsive genes")
    assert loaded.plots == []


def test_the_folder_may_start_with_a_tilde(data, events, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    events.save("~/cnv")
    found = ab.dosage_test("~/cnv", data.matrix, permutations=10)
    assert [entry["file"] for entry in found.record["inputs"]] == ["run.json"]
