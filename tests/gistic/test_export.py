"""Our results in GISTIC's files: what maftools demands of them, and what the numbers are."""

import csv
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from cohorts import Toy

import admire_bridge as ab


def cells(path):
    return [line.split("\t") for line in path.read_text().splitlines()]


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0, quoting=csv.QUOTE_NONE)


def exported(result, tmp_path):
    return result.save(tmp_path / "ours", gistic=True) / "gistic"


def as_maftools_reads(folder):
    """The samples, and the genes of each peak, after checking each rule of maftools' reader."""
    (lesions,) = folder.glob("all_lesions.conf_*")
    conf = re.fullmatch(r"all_lesions\.(conf_\d+)\.txt", lesions.name)[1]
    header, *rows = cells(lesions)
    assert (header[5], header[8], header[-1]) == ("q values", "Amplitude Threshold", "")
    assert {len(row) for row in rows} == {len(header)}
    rows = [row for row in rows if "CN values" not in row[0]]
    assert all({"1", "2"} & set(row[9:]) for row in rows)
    keys = [(row[0][:3], row[1], row[2].split("(")[0]) for row in rows]
    assert len(set(keys)) == len(keys)

    genes = {}
    for side in ("Amp", "Del"):
        path = folder / f"{side.lower()}_genes.{conf}.txt"
        assert path.exists() == any(key[0] == side for key in keys)
        columns = list(zip(*cells(path), strict=True))[1:-1] if path.exists() else []
        genes |= {(side, c[0], c[3]): [g for g in c[4:] if g and "|" not in g] for c in columns}
    assert set(genes) == set(keys)
    assert all(genes.values())

    scores = cells(folder / "scores.gistic")
    assert {len(row) for row in scores} == {8}
    assert {row[1] for row in scores[1:]} <= {*map(str, range(1, 25)), "X", "Y"}
    assert "#" in (folder / "broad_significance_results.txt").read_text()
    return header[9:-1], [genes[key] for key in keys]


def test_maftools_gets_every_peak_gene_and_sample(result, toy, tmp_path):
    samples, genes = as_maftools_reads(exported(result, tmp_path))
    assert sorted(samples) == sorted(toy.samples)
    targets = result.to_frame("targets").sort_values(["direction", "chrom"])
    assert genes == [listed.split(",") for listed in targets["genes"]]
    assert genes[2] == ["G2_60"]


@pytest.mark.parametrize(
    "options",
    [{"annotated": False}, {"resamples": 0}, {"confidence": 0.975}, {"unsegmented": True}],
    ids=str,
)
def test_maftools_reads_any_kind_of_run(analyse, toy, tmp_path, options):
    folder = exported(analyse(toy, **options), tmp_path)
    assert len(as_maftools_reads(folder)[1]) == 3
    assert (folder / "all_data_by_genes.txt").exists() == options.get("annotated", True)


def test_one_peak_replaces_an_earlier_run(analyse, result, tmp_path):
    exported(result, tmp_path)
    single = analyse(Toy().add(2, 60, 61, -1, np.arange(20)))
    assert as_maftools_reads(exported(single, tmp_path))[1] == [["G2_60"]]


def test_a_gene_is_listed_once_in_a_direction(result, tmp_path):
    targets = result.to_frame("targets")
    gains = targets.index[targets["direction"] == "gain"]
    targets["genes"] = "C"
    targets.loc[gains, "genes"] = ["A,B,C", "B,C,A,D"]
    changed = replace(result, tables=result.tables | {"targets.tsv": targets})
    assert sorted(as_maftools_reads(exported(changed, tmp_path))[1]) == [
        *(["A", "C"], ["B", "D"], ["C"])
    ]


def test_no_event(analyse, tmp_path):
    folder = exported(analyse(Toy(), annotated=False), tmp_path)
    assert ab.read_gistic(folder).calls.shape == (0, 40)
    assert not list(folder.glob("*_genes.*"))


def test_peaks_and_calls_read_back(result, toy, tmp_path):
    folder = exported(result, tmp_path)
    gistic = ab.read_gistic(folder)
    names = table(folder / "peak_events.txt")
    ours = result.to_frame("targets").set_index("target").loc[names["target"]]
    assert names["event"].tolist() == ours["event"].tolist()
    assert (
        gistic.to_frame()[["start", "end"]].values.tolist()
        == ours[["start", "end"]].values.tolist()
    )
    assert gistic.to_frame()["band"].tolist() == ["1p12", "4p13", "2q16"]
    np.testing.assert_allclose(gistic.to_frame()["q_value"], ours["q_value"], rtol=1e-4)
    assert cells(folder / "regions_track.conf_90.bed")[3] == [
        *("chr2", str(ours["start"].iloc[2] - 1), str(ours["end"].iloc[2]), "Any-DP1")
    ]
    for peak, target in zip(gistic.calls.index, ours.itertuples(), strict=True):
        marker = (int(target.chrom) - 1) * 1000 + round(target.summit / 1e5) - 1
        change = 2 ** (toy.values[marker] + 1) - 2
        # A few passengers have a breakpoint on the summit.
        assert (abs(gistic.copy_changes.loc[peak, toy.samples] - change) < 5e-3).mean() >= 0.9
        assert gistic.calls.loc[peak].tolist() == result.target_calls.loc[target.Index].tolist()
        assert (gistic.calls.loc[peak] > 0).sum() == target.n_patients


def test_scores_gene_and_arm_tables_by_their_definitions(result, toy, tmp_path):
    folder = exported(result, tmp_path)
    change = 2 ** (toy.values.clip(-1.5, 1.5) + 1) - 2
    for kind, sign in (("Amp", 1), ("Del", -1)):
        runs = table(folder / "scores.gistic").loc[kind]
        by_marker = runs.iloc[
            np.repeat(range(len(runs)), (runs["End"] - runs["Start"]) // 10**5 + 1)
        ]
        altered = sign * change > 0.1
        np.testing.assert_allclose(by_marker["frequency"], altered.mean(axis=1), atol=1e-6)
        np.testing.assert_allclose(by_marker["G-score"], abs(change * altered).mean(1), atol=1e-5)
    log_q = by_marker["-log10(q-value)"].to_numpy()
    assert log_q[2500] == pytest.approx(-np.log10(result.to_frame()["q_value"].iloc[2]))
    assert not log_q[:1000].any()

    gene = table(folder / "all_data_by_genes.txt").loc["G1_20"]
    assert gene["Cytoband"] == "1p12"
    expected = 2 ** (toy.values[204] + 1) - 2
    np.testing.assert_allclose(gene[toy.samples].astype(float), expected, atol=3e-3)
    calls = table(folder / "all_thresholded.by_genes.txt")
    assert calls.columns[0] == "Locus ID"
    assert (calls.loc["G2_60", toy.samples[10:25]] == -2).all()

    medians = np.median(toy.values[2000:2500], axis=0)
    arm = table(folder / "broad_values_by_arm.txt").loc["3p", toy.samples]
    np.testing.assert_allclose(arm, 2 ** (medians + 1) - 2, atol=2e-3)
    test = table(folder / "broad_significance_results.txt").loc["3p"]
    lost, gained = (medians < -0.1).sum(), (medians > 0.1).sum()
    assert (test["# Genes"], test["Del frequency"]) == (50, pytest.approx(lost / 40))
    assert test["Del frequency score"] == pytest.approx(lost / (40 - gained), rel=1e-3)
    assert test["Del z-score"] > 3 > test["Amp z-score"]


def test_odd_names_stay_text_and_a_gap_stays_empty(analyse, tmp_path):
    toy = Toy().add(1, 20, 22, 1.0, np.arange(15))
    toy.samples[:3] = ["=1+1", 'say "a"', "Zoë"]
    toy.values[:1000, 2] = np.nan
    folder = exported(analyse(toy), tmp_path)
    assert {"'=1+1", "say 'a'", "Zoë"} <= set(as_maftools_reads(folder)[0])
    assert ab.read_gistic(folder).calls["Zoë"].isna().all()
    assert np.isnan(table(folder / "all_data_by_genes.txt").loc["G1_20", "Zoë"])


def test_the_gliomas_give_gistics_own_numbers(glioma, tmp_path):
    result, theirs = glioma
    folder = exported(result, tmp_path)
    as_maftools_reads(folder)
    assert sorted(table(folder / "peak_events.txt")["target"]) == sorted(result.target_calls.index)
    ours = ab.read_gistic(folder)
    scores = ours.tables["scores.tsv"].merge(
        theirs.tables["scores.tsv"], on=["chrom", "start", "direction"]
    )
    assert len(scores) > 1000
    for figure in ("frequency", "amplitude"):
        assert (scores[f"{figure}_x"] - scores[f"{figure}_y"]).abs().quantile(0.9) < 0.011

    def calls_at(run, gene):
        peaks = run.peak_genes.query("gene == @gene and in_peak")["peak"]
        return run.calls.loc[peaks.iloc[0]].sort_index() > 0

    for gene in ("EGFR", "MDM2", "MDM4", "PDGFRA"):
        assert (calls_at(ours, gene) == calls_at(theirs, gene)).mean() > 0.9
