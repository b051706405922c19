import json
from dataclasses import replace

import pandas as pd
import pytest
from click.testing import CliRunner
from cohorts import Toy
from hypothesis import given
from hypothesis import strategies as st

import admire_bridge as ab
from admire_bridge.cli.compare import compare
from admire_bridge.gistic.builds import check_bands
from admire_bridge.gistic.matching import match_table

PEAKS = [
    ("Amplification", "1p12", "chr1:20000000-23000000", "chr1:21000000-21100000"),
    ("Amplification", "2q16", "chr2:60000000-61000000", "chr2:60400000-60500000"),
    ("Amplification", "4p14", "chr4:31000000-45000000", "chr4:44000000-44100000"),
    ("Deletion", "3p11", "chr3:10000000-11000000", "chr3:10400000-10500000"),
]


def rows(comparison, *columns):
    return comparison.to_frame()[list(columns)].to_numpy(object, na_value="").tolist()


def test_peaks_match_events_by_direction(result, gistic_folder):
    folder = gistic_folder(*PEAKS)
    genes = ["cytoband\t1p12\t2q16\t4p14", "q value\t0\t0\t0", "residual q value\t0\t0\t0"]
    genes.append("\t".join(["wide peak boundaries", *(peak[2] for peak in PEAKS[:3])]))
    genes += ["genes in wide peak\tG1_21\t[G2_60]\tG4_44", "\tG1_22\t\t"]
    (folder / "amp_genes.conf_75.txt").write_text("\n".join(genes))
    comparison = ab.compare_gistic(result, folder)
    assert rows(
        comparison, "status", "chrom", "event", "gistic_peak", "overlap", "broad_event"
    ) == [
        ["shared", "1", "gain_1", "amp_1", "narrow", ""],
        ["gistic_only", "2", "", "amp_2", "", ""],
        ["ours_only", "2", "loss_1", "", "", ""],
        ["broad", "3", "loss_2", "", "", ""],
        ["gistic_only", "3", "", "del_4", "", "loss_2"],
        ["shared", "4", "gain_2", "amp_3", "wide", ""],
    ]
    pair, event = comparison.to_frame().iloc[0], result.to_frame().iloc[0]
    assert (pair["width"], pair["q_value"]) == (event["end"] - event["start"] + 1, event["q_value"])
    assert (pair["gistic_width"], pair["gistic_narrow_width"]) == (3_000_001, 100_001)
    assert (pair["gistic_q_value"], pair["gistic_residual_q_value"]) == (0.01, 0.02)
    assert (pair["shared_genes"], pair["gistic_genes"]) == ("G1_21", "G1_21,G1_22")
    assert comparison.ranges.df["Start"].iloc[0] == event["start"] - 1
    assert "\n2 of GISTIC's 4 wide peaks" in comparison.summary()
    assert comparison.summary().startswith("2 of our 3 targets match 2 of GISTIC's 4 peaks")
    targets = comparison.to_frame("targets").fillna({"other": "", "overlap": ""})
    assert targets[["status", "chrom", "other", "overlap"]].values.tolist() == [
        ["shared", "1", "amp_1", "narrow"],
        ["other_only", "2", "amp_2", ""],
        ["ours_only", "2", "", ""],
        ["other_only", "3", "del_4", ""],
        ["shared", "4", "amp_3", "wide"],
    ]
    assert targets.loc[0, ["shared_genes", "other_q_value"]].tolist() == ["G1_21", 0.02]
    assert comparison.record["changes"]["samples_ours_only"]["count"] == 38


@pytest.mark.parametrize(
    ("options", "shared_peaks"), [({"match": "narrow"}, 1), ({"max_width": 1e9}, 3)]
)
def test_options(result, gistic_folder, options, shared_peaks):
    comparison = ab.compare_gistic(result, gistic_folder(*PEAKS), **options)
    assert comparison.record["counts"]["shared_peaks"] == shared_peaks


spans = st.lists(
    st.tuples(
        st.sampled_from("12"),
        st.integers(1, 12),
        st.integers(0, 6),
        st.sampled_from(["gain", "loss"]),
    ),
    max_size=6,
)


@given(spans, spans)
def test_pairs_are_those_that_share_a_base(ours, theirs):
    def frame(spans, key):
        table = pd.DataFrame(spans, columns=["chrom", "start", "end", "direction"])
        names = [f"{key}{n}" for n in range(len(spans))]
        figures = {"q_value": 0.1, "residual_q_value": 0.1, "band": "", "genes": "", key: names}
        return table.assign(end=table["start"] + table["end"], **figures)

    def bases(chrom, start, length, direction):
        return {(chrom, direction, base) for base in range(start, start + length + 1)}

    events, peaks = frame(ours, "event"), frame(theirs, "peak")
    table = match_table(events, events, peaks, peaks, {}, 5, "wide")
    pairs = table.loc[table["status"] == "shared", ["event", "gistic_peak"]]
    assert sorted(pairs.values.tolist()) == [
        [f"event{e}", f"peak{p}"]
        for e, event in enumerate(ours)
        for p, peak in enumerate(theirs)
        if len(bases(*event)) <= 5 and bases(*event) & bases(*peak)
    ]
    assert set(table["event"].dropna()) == set(events["event"])
    assert set(table["gistic_peak"].dropna()) == set(peaks["peak"])


def test_the_shell_leaves_the_result_whole(result, gistic_folder, tmp_path):
    ours, theirs = result.save(tmp_path / "ours"), gistic_folder(*PEAKS)
    for _ in range(2):
        run = CliRunner().invoke(compare, [str(ours), str(theirs), "--plot-format", "svg"])
        assert run.exit_code == 0, run.output
    loaded, fresh = ab.load(ours / "comparison"), ab.compare_gistic(ours, theirs)
    assert rows(loaded, "status", "event", "q_value") == rows(fresh, "status", "event", "q_value")
    assert loaded.record == json.loads(json.dumps(fresh.record))
    assert (ours / "comparison/summary.txt").read_text() in run.output
    assert "GISTIC2" in (ours / "comparison/plots/genome.svg").read_text()
    with pytest.raises(ab.InputError, match="would replace"):
        fresh.save(ours)
    pd.testing.assert_frame_equal(ab.load(ours).to_frame(), result.to_frame())
    with pytest.raises(ab.InputError, match="not a GisticComparison"):
        ab.compare_gistic(ours / "comparison", theirs)


def test_the_plot_draws_each_range_at_its_place_and_level(result, gistic_folder):
    folder = gistic_folder(*PEAKS)
    header = "Arm\t# Genes" + "".join(
        f"\t{side} {name}"
        for side in ("Amp", "Del")
        for name in ("frequency", "z-score", "q-value")
    )
    arms = "3p\t50\t0\t0\t1\t0.6\t9\t0.001\n3q\t50\t0\t0\t1\t0.1\t0\t0.9\n"
    (folder / "broad_significance_results.txt").write_text(f"{header}\n{arms}")
    comparison = ab.compare_gistic(result, folder)

    def bars(axes):
        boxes = [path.get_extents() for drawn in axes.collections for path in drawn.get_paths()]
        return sorted((round(b.x0), round(b.x1), round((b.y0 + b.y1) / 2)) for b in boxes)

    ours, theirs = comparison.plot("chr3").axes
    assert bars(ours) == [(0, 100, -1)]
    assert bars(theirs) == [(0, 50, -1), (10, 11, -3), (10, 11, -2)]
    ours, _ = comparison.plot("genome").axes
    assert bars(ours) == [(20, 22, 1), (160, 161, -1), (200, 300, -1), (330, 332, 1)]
    with pytest.raises(ab.InputError, match="chromosomes"):
        comparison.plot("chr9")


def test_two_results_are_compared_by_their_targets(analyse, result, tmp_path):
    toy = Toy(seed=1).add(1, 20, 22, 1.0, range(30)).add(2, 60, 61, 1.0, range(20))
    toy.markers["chrom"] = "chr" + toy.markers["chrom"]
    folders = [own.save(tmp_path / n) for n, own in {"a": result, "b": analyse(toy)}.items()]
    run = CliRunner().invoke(compare, [*map(str, folders), "--plot-format", "svg"])
    assert run.output.startswith("1 of our 3 targets match 1 of the other's 2 targets")
    comparison = ab.load(folders[0] / "comparison")
    table = comparison.to_frame()
    assert sorted(table[["chrom", "direction", "status"]].values.tolist()) == [
        ["1", "gain", "shared"],
        ["2", "gain", "other_only"],
        ["2", "loss", "ours_only"],
        ["4", "gain", "ours_only"],
    ]
    assert table["other_frequency"][0] >= 0.75 > table["frequency"][0]
    assert "The other result" in (folders[0] / "comparison/plots/genome.svg").read_text()
    with pytest.raises(ab.InputError, match="has targets, not 'events'"):
        comparison.to_frame("events")


def test_targets_at_two_places_in_one_gene_match(result):
    targets = result.to_frame("targets")
    moved = targets.assign(start=targets["end"] + 1, end=targets["end"] + 9)
    other = replace(result, tables=result.tables | {"targets.tsv": moved})
    assert ab.compare_gistic(result, other).to_frame()["overlap"].tolist() == ["gene"] * 3
    assert ab.compare_gistic(result, other, match="narrow").record["counts"]["shared_targets"] == 0


def test_nothing_on_either_side(analyse, gistic_folder, tmp_path):
    comparison = ab.compare_gistic(analyse(Toy(), annotated=False), gistic_folder())
    loaded = ab.load(comparison.save(tmp_path / "none", report=True))
    assert loaded.to_frame().empty
    assert loaded.summary().startswith("0 of our 0 targets match 0 of GISTIC's 0")


def test_different_builds_are_an_error(glioma, laml):
    with pytest.raises(ab.InputError, match=r"result is on hg16.*output on hg19"):
        ab.compare_gistic(glioma[0], laml[1])
    with pytest.raises(ab.InputError, match=r"result is on hg19.*output on hg16"):
        ab.compare_gistic(laml[0], glioma[1])
    with pytest.raises(ab.InputError, match="result is on hg19, and the other on hg16"):
        ab.compare_gistic(laml[0], glioma[0])


@pytest.mark.parametrize(
    ("peak", "message"),
    [
        (("17q25.3", "chr17:82000000-83257441"), r"on hg38 \(by the length of chromosome 17"),
        (("18q23", "chr18:79000000-80100000"), "on hg38 or .*reach"),
        (("1q44", "chr1:280000000-281000000"), "runs past the ends"),
        # ERBB2 in hg38, at a place that hg19 has too.
        (("17q12", "chr17:39700000-39750000"), "outside their cytoband"),
    ],
)
def test_what_gives_a_build_away(laml, gistic_folder, peak, message):
    band, limits = peak
    with pytest.raises(ab.InputError, match=f"builds differ.*{message}"):
        ab.compare_gistic(laml[0], gistic_folder(("Amplification", band, limits, limits)))


def test_real_peaks_lie_in_the_bands_of_their_own_build_only(glioma, laml):
    for (own, gistic), (other, _) in [(glioma, laml), (laml, glioma)]:
        peaks = gistic.tables["narrow_peaks.tsv"].assign(band=gistic.to_frame()["band"])
        check_bands(peaks, own.bands)
        with pytest.raises(ab.InputError, match="builds differ"):
            check_bands(peaks, other.bands)


def test_a_result_that_names_no_build_is_judged_by_its_markers(glioma, laml):
    unnamed = replace(laml[0], record=laml[0].record | {"understood": {}})
    assert ab.compare_gistic(unnamed, laml[1]).record["genome"] == "hg19"
    with pytest.raises(ab.InputError, match="builds differ"):
        ab.compare_gistic(unnamed, glioma[1])


def test_barcodes_of_any_length_name_the_same_samples(laml):
    assert ab.compare_gistic(*laml).record["changes"] == {}


def test_most_of_gistics_strong_peaks_in_the_gliomas_are_targets(glioma):
    from gistic_comparison import by_peak, target_widths

    strong = by_peak(ab.compare_gistic(*glioma)).query("other_q_value < 0.01")
    assert len(strong) == 11
    assert strong["shared"].sum() >= 9
    assert len(target_widths(*glioma).dropna()) >= 7


def test_most_of_gistics_strong_peaks_in_the_leukaemias_are_targets(laml):
    from gistic_comparison import by_peak

    strong = by_peak(ab.compare_gistic(*laml)).query("other_q_value < 0.01")
    assert strong["shared"].mean() > 0.5
