import subprocess
import sys
import xml.etree.ElementTree as ET
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import Toy, as_matrix, as_rows
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader
from scipy.cluster.hierarchy import to_tree, ward

import admire_bridge as ab
from admire_bridge.cnv.core.artefacts.cleaning import OVERSEGMENTED
from admire_bridge.report.charts.chart import Axis
from admire_bridge.report.cnv import genome, look
from admire_bridge.report.cnv.evidence import evidence
from admire_bridge.report.cnv.locus import sample_blocks, target_focus
from admire_bridge.report.cnv.plots import cnv_chart
from admire_bridge.report.cnv.tracks import Tracks

SAVED = Path(__file__).parents[1] / "saved/format-1"


def texts(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


@pytest.fixture(scope="module")
def both_layouts(planted):
    runs, matrix = Tracks(planted), Tracks(planted)
    dense = as_matrix(planted.cohort.profiles)
    matrix.cohort = replace(planted.cohort, profiles=as_rows(dense))
    return dense, [runs, matrix]


@given(st.sampled_from("1234"), st.integers(0, 99), st.floats(0.01, 60), st.integers(1, 40))
def test_a_column_is_the_mean_of_its_markers_or_the_nearest(both_layouts, chrom, mb, span, count):
    dense, layouts = both_layouts
    edges = np.linspace(mb * 1e6 + 7, (mb + span) * 1e6 + 7, count + 1)
    own = pd.DataFrame(dense[1000 * (int(chrom) - 1) :][:1000], np.arange(1, 1001) * 100_000)
    expected = np.full((dense.shape[1], count), np.nan)
    for column, (low, high) in enumerate(pairwise(edges)):
        inside = own[(own.index > low) & (own.index <= high)]
        if len(inside):
            expected[:, column] = inside.mean()
        elif own.index[0] <= low < own.index[-1]:
            expected[:, column] = own.iloc[np.argmin(np.abs(own.index - (low + high) / 2))]
    for tracks in layouts:
        found = tracks.values(np.arange(dense.shape[1]), tracks.columns(chrom, edges))
        np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("count", [3, 50, 5000])
def test_the_profile_keeps_the_height_of_the_tips(both_layouts, count):
    dense, layouts = both_layouts
    capped = dense.clip(-1.5, 1.5)
    for tracks in layouts:
        gain, loss = tracks.profile(tracks.genome_columns(count))
        assert len(gain) == count
        assert np.nanmax(gain) == pytest.approx(np.nanmax(capped.clip(min=0).mean(1)), abs=1e-5)
        assert np.nanmin(loss) == pytest.approx(np.nanmin(capped.clip(max=0).mean(1)), abs=1e-5)


def test_drawing_leaves_the_cohort_as_it_was():
    result = ab.admire(Toy(6).add(2, 10, 15, -1, range(6)).matrix(noise=0.1), resamples=0)
    before = result.cohort.profiles.values.copy()
    for name in ["genome", "locus", "heatmap"]:
        result.plot(name)
    np.testing.assert_array_equal(result.cohort.profiles.values, before)


def test_the_genome_is_labelled_with_the_genes_of_the_targets(planted):
    targets = planted.to_frame("targets").dropna(subset="gene")
    assert len(targets) >= 2
    assert set(targets["gene"]) <= set(texts(planted.plot("genome")))


def test_the_locus_of_a_target_shows_its_ranked_genes_and_its_carriers(planted, target_at):
    target = planted.to_frame("targets").set_index("target").loc[target_at("3")]
    ranked = target["genes"].split(",")
    assert set(ranked) == {"FAR", "NEAR"}
    for name in target_at("3"), *ranked:
        shown = texts(planted.plot("locus", target=name))
        assert {f"{ranked[0]} (1)", f"{ranked[1]} (2)", f"{ranked[0]} loss"} <= set(shown)
    chart = cnv_chart(planted, "locus", target=target_at("3"))
    carriers, others = (panel.marks[0].cells for panel in chart.panels[2:4])
    column = int(carriers.shape[1] * chart.panels[2].x.shares(71e6))
    white = len(look.LOG2_COLOURS) // 2
    assert carriers[0, column] < white - 12 < others[:, column].min()


def test_any_event_has_a_locus(planted):
    for event in planted.to_frame()["event"]:
        notes = cnv_chart(planted, "locus", event=event).notes
        assert [note.text for note in notes if getattr(note, "bold", False)] == [event]


def test_a_selection_of_samples_says_so(planted, target_at):
    n = (planted.target_calls.loc[target_at("1")] > 0).sum()
    blocks = sample_blocks(target_focus(Tracks(planted), target_at("1")), 8)
    assert list(blocks) == [f"6 of {n} carriers", f"2 of {40 - n} others"]


def test_the_oncoprint_has_each_patients_calls_under_their_own_tracks(planted):
    chart = cnv_chart(planted, "oncoprint", tracks="age")
    age, *rows = (panel.marks[0].cells[0].reshape(40, -1)[:, 0] for panel in chart.panels)
    names = [note.link for note in chart.notes if getattr(note, "link", "")]
    calls = planted.target_calls.loc[names].fillna(3).to_numpy()
    ages = planted.sample_sheet["age"].to_numpy(float)
    shades = 1 + (31 * ages / 39).round()
    assert sorted(zip(age, *rows, strict=True)) == sorted(zip(shades, *calls, strict=True))
    assert (np.diff((rows[0] % 3 > 0).astype(int)) <= 0).all()
    assert {"kind", "<s>a", "b", "age"} <= set(texts(planted.plot("oncoprint")))
    assert "kind" not in texts(planted.plot("oncoprint", tracks="age"))


@given(st.integers(1, 30), st.integers(0, 99))
def test_samples_are_in_an_order_of_wards_tree(count, seed):
    rows = np.random.default_rng(seed).normal(size=(count + 1, 4))
    places = np.argsort(genome.ward_order(rows))
    for node in to_tree(ward(rows), rd=True)[1]:
        assert np.ptp(places[node.pre_order()]) == node.count - 1


def test_equal_samples_can_be_ordered():
    assert sorted(genome.ward_order(np.ones((9, 3)))) == list(range(9))


@pytest.mark.parametrize("kind", ["pdf", "svg", "png"])
def test_names_stay_text_in_every_format(planted, target_at, tmp_path, kind):
    path = tmp_path / f"locus.{kind}"
    drawn = texts(planted.plot("locus", target=target_at("1")))
    assert "<i>$x^$</i>" in drawn
    planted.save_plot("locus", path, target=target_at("1"))  # as a formula, it would not parse
    assert path.read_bytes()[:4] == {"pdf": b"%PDF", "svg": b"<?xm", "png": b"\x89PNG"}[kind]
    if kind == "svg":
        tags = {element.tag.rpartition("}")[2] for element in ET.parse(path).iter()}
        assert not tags & {"img", "b", "i", "script"}


def test_a_reports_pdf_says_what_the_figure_says(planted, tmp_path):
    planted.save(tmp_path, report=True)
    for name, file in {
        "genome": "genome",
        "oncoprint": "oncoprint",
        "locus": "locus_target_1",
    }.items():
        (page,) = PdfReader(tmp_path / f"plots/{file}.pdf", strict=True).pages
        figure, written = planted.plot(name), page.extract_text()
        assert page.mediabox[2:] == pytest.approx(72 * figure.get_size_inches())
        assert [text for text in texts(figure) if text not in written] == []
        assert page._get_fonts()[1] == set()  # none is left unembedded


@given(st.lists(st.floats(0, 1), max_size=genome.MOST_LABELS))
def test_labels_neither_collide_nor_leave_the_picture(places):
    moved = genome.spread(np.sort(places))
    assert (np.diff(moved) > 0.999 * genome.LABEL_GAP).all()
    assert ((moved > 0) & (moved < 1)).all()


@given(st.floats(-1e3, 1e3), st.floats(1e-3, 1e6))
def test_ticks_are_few_and_say_where_they_are(low, span):
    ticks = Axis.between(low, low + span).ticks
    assert 2 <= len(ticks) <= 7
    assert [float(text) for text in ticks.values()] == pytest.approx(list(ticks), abs=1e-3 * span)


def test_without_an_event_there_is_no_locus(quiet):
    assert quiet.plots == ["genome", "heatmap"]
    assert "No target in 8 patients, at FDR 1e-06" in texts(quiet.plot("genome"))
    with pytest.raises(ab.InputError, match="genome, heatmap, not 'locus'"):
        quiet.plot("locus")


def test_a_wrong_request_says_what_there_is(planted, tmp_path):
    for name, details, message in [
        ("locus", {"event": "gain_99"}, r"no event 'gain_99'\. It has \w+_\d"),
        ("locus", {"target": "MYC"}, "no target 'MYC'.* It has .*(FAR|NEAR)"),
        ("locus", {"target": "FAR", "event": "gain_1"}, "not both"),
        ("genome", {"event": "gain_1"}, "does not take event"),
        ("oncoprint", {"tracks": "stage"}, r"\(kind, age\), and 'stage' is not"),
    ]:
        with pytest.raises(ab.InputError, match=message):
            planted.plot(name, **details)
    with pytest.raises(ab.InputError, match="pdf, svg, png"):
        planted.save(tmp_path, report=True, plot_format="jpg")


def test_a_loaded_result_gives_the_same_report(planted, tmp_path):
    first = planted.save(tmp_path / "first", report=True)
    again = ab.load(first).save(tmp_path / "again", report=True)
    plots = sorted(path.stem for path in (first / "plots").iterdir())
    loci = [f"locus_{target}" for target in planted.to_frame("targets")["target"][:3]]
    assert plots == ["genome", "heatmap", *loci, "oncoprint"]
    for name in ["report.html", *(f"plots/{plot}.pdf" for plot in plots)]:
        assert (again / name).read_bytes() == (first / name).read_bytes()


def test_results_of_format_1_get_their_reports_without_matplotlib(tmp_path):
    script = (
        "import sys, admire_bridge as ab\n"
        "for kind in 'cnv', 'twilight', 'dosage':\n"
        "    ab.load(f'{sys.argv[1]}/{kind}').save(kind, report=True)\n"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, SAVED], cwd=tmp_path, check=True)
    for plot in "cnv/plots/oncoprint", "twilight/plots/volcano", "dosage/plots/top_genes":
        assert len(PdfReader(tmp_path / f"{plot}.pdf").pages) == 1


def test_the_evidence_follows_the_tables(planted):
    def against(artefact=None, **figures):
        strong = {"q_value": 0.01, "n_patients": 9, "n_genes": 2, "event": "", "flag": np.nan}
        target = planted.to_frame("targets").head(1)
        target = target.assign(**strong | {"focal_frequency": target["frequency"]} | figures)
        aside = target.assign(**{"reason": "probe dropout"} | (artefact or {"chrom": "4"}))
        tables = planted.tables | {"targets.tsv": target, "artefacts.tsv": aside}
        (points,) = evidence(ab.CnvResult(planted.record, tables))
        return " ".join(point.text for point in points if not point.is_for)

    assert against() == against({"reason": OVERSEGMENTED}) == against({"end": 0}) == ""
    assert "set aside: probe dropout" in against({"n_patients": 3})
    assert "Chance is not ruled out" in against(q_value=0.06)
    assert "only 4 patients" in against(n_patients=4)
    assert "only a broad change" in against(focal_frequency=0.0)
    assert "cannot tell 6 genes apart" in against(n_genes=6)
    assert "normal samples too" in against(flag="TRB,normals")
