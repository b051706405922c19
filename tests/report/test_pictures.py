import re
import xml.etree.ElementTree as ET
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from cohorts import Toy, as_matrix, as_rows
from hypothesis import given
from hypothesis import strategies as st

import admire_bridge as ab
from admire_bridge.report import cnv_genome, page_loci
from admire_bridge.report.cnv import Pictures
from admire_bridge.report.cnv_tracks import Tracks
from admire_bridge.report.page import report_files
from admire_bridge.report.page_cnv import cnv_report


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


def test_the_locus_shows_the_carriers_first_and_the_genes(planted, event_at):
    locus = Pictures(planted).loci.of(event_at("3"), 400, 300)
    carriers, others = locus.blocks
    assert set(range(20, 30)) <= {int(planted.cohort.samples[s][1:]) for s in carriers.samples[:10]}
    assert len(carriers.samples) + len(others.samples) == 40
    column = int(300 * (71e6 - locus.start) / (locus.end - locus.start))
    assert carriers.values[:10, column].max() < -0.6 < others.values[:, column].min()
    assert {gene.name for gene in locus.genes} == {"FAR", "NEAR"}


def test_a_selection_of_samples_says_so(planted, event_at):
    n = planted.to_frame().set_index("event").loc[event_at("1"), "n_samples"]
    blocks = Pictures(planted).loci.of(event_at("1"), 8, 50).blocks
    assert [block.label for block in blocks] == [f"6 of {n} carriers", f"2 of {40 - n} others"]


@pytest.mark.parametrize("kind", ["pdf", "svg", "png"])
def test_names_stay_text_in_every_format(planted, event_at, odd_names, tmp_path, kind):
    path = tmp_path / f"locus.{kind}"
    assert {odd_names[2], "<i>$x^$</i>"} <= set(texts(planted.plot("locus", event=event_at("1"))))
    planted.save_plot("locus", path, event=event_at("1"))  # as a formula, they would not parse
    assert path.read_bytes()[:4] == {"pdf": b"%PDF", "svg": b"<?xm", "png": b"\x89PNG"}[kind]
    if kind == "svg":
        tags = {element.tag.rpartition("}")[2] for element in ET.parse(path).iter()}
        assert not tags & {"img", "b", "i", "script"}


@given(st.lists(st.floats(0, 1), max_size=cnv_genome.MOST_LABELS))
def test_labels_neither_collide_nor_leave_the_picture(places):
    moved = cnv_genome._spread(np.sort(places))
    assert (np.diff(moved) > 0.999 * cnv_genome.LABEL_GAP).all()
    assert ((moved > 0) & (moved < 1)).all()


def test_without_an_event_there_is_no_locus(quiet):
    assert quiet.plots == ["genome", "heatmap"]
    assert "No recurrent event in 8 patients, FDR 1e-06" in texts(quiet.plot("genome"))
    with pytest.raises(ab.InputError, match="genome, heatmap, not 'locus'"):
        quiet.plot("locus")


def test_a_wrong_request_says_what_there_is(planted):
    with pytest.raises(ab.InputError, match=r"no event 'gain_99'\. It has \w+_\d"):
        planted.plot("locus", event="gain_99")
    with pytest.raises(ab.InputError, match="does not take event"):
        planted.plot("genome", event="gain_1")
    with pytest.raises(ab.InputError, match="pdf, svg, png"):
        report_files(cnv_report(planted), planted.record, "jpg")


def test_a_loaded_result_gives_the_same_page(planted, tmp_path):
    planted.save(tmp_path / "first", report=True)
    again = ab.load(tmp_path / "first")
    report_files(cnv_report(again), again.record, "pdf")["report.html"](tmp_path / "again.html")
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "first/report.html").read_bytes()
    plots = {re.sub(r"_\w+", "", path.name) for path in (tmp_path / "first/plots").iterdir()}
    assert plots == {"genome.pdf", "heatmap.pdf", "locus.pdf"}


def test_loci_are_coarsened_to_fit_the_page(planted, monkeypatch):
    def size():
        return sum(map(len, page_loci.packed_loci(Pictures(planted).loci)["packed"].values()))

    allowed = 0.7 * size()
    monkeypatch.setattr(page_loci, "MOST_BYTES", allowed)
    assert size() <= allowed
