"""GISTIC's own output is read as it stands in the files."""

import gzip
import json
import shutil

import pandas as pd
import pytest

import admire_bridge as ab


@pytest.fixture
def folder(shared, tmp_path):
    source = shared / "data/cohorts/glioma_hg16/gistic"
    for file in [*source.glob("*.*"), source / "broad_run/broad_significance_results.txt"]:
        shutil.copyfile(file, tmp_path / file.name)
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_every_part_of_a_run(folder):
    gistic = ab.read_gistic(folder)
    peaks = gistic.to_frame().set_index("peak")
    assert peaks["direction"].value_counts().to_dict() == {"gain": 13, "loss": 24}
    assert peaks.loc["amp_4"].tolist()[:7] == [
        *("chr4", 48833544, 53319627, "gain", "4q11", 2.0295e-07, 0.096625)
    ]
    assert peaks.loc["del_9", "genes"].startswith("CDKN2A,CDKN2B")
    assert gistic.calls.shape == gistic.copy_changes.shape == (37, 105)
    assert gistic.calls.loc["amp_2", ["AA_1", "AA_2"]].tolist() == [0, 1]
    assert (gistic.copy_changes.loc["del_9"] < -0.1).equals(gistic.calls.loc["del_9"] > 0)
    assert gistic.tables["scores.tsv"].iloc[0].tolist() == [
        *("chr1", 328296, 3321970, "gain", 1, 0.045449, 0.353461, 0.133333)
    ]
    assert gistic.arms.set_index(["arm", "direction"]).loc["1p", "loss"].tolist() == [
        0.1,
        1.46,
        0.218,
    ]
    assert (gistic.record["genome"], gistic.record["confidence"]) == ("hg16", 0.9)
    assert gistic.record["changes"] == {}
    again = ab.GisticResult.from_saved(json.loads(json.dumps(gistic.record)), gistic.tables)
    assert "13 amplification and 24 deletion peaks in 105 samples" in again.summary()


def test_ranges_are_zero_based(folder):
    gistic = ab.read_gistic(folder)
    limits = [
        ranges.df.set_index("peak").loc["amp_1", ["Start", "End"]].tolist()
        for ranges in (gistic.peaks, gistic.narrow_peaks, gistic.regions)
    ]
    assert limits == [[201511509, 201914639], [201512198, 201894643], [200873269, 201948767]]


def test_a_nearby_gene_is_not_in_the_peak_and_equal_limits_share_their_genes(folder):
    gistic = ab.read_gistic(folder)
    assert gistic.peak_genes.query("peak == 'amp_10'").values.tolist() == [
        ["amp_10", "LRIG3", False]
    ]
    n_genes = gistic.to_frame().set_index("peak")["n_genes"]
    assert n_genes["amp_10"] == 0
    assert n_genes["del_13"] == n_genes["del_14"] > 100


def test_chromosome_23_is_x(shared):
    gistic = ab.read_gistic(shared / "data/cohorts/laml_hg19/gistic")
    assert gistic.record["genome"] == "hg19"
    assert gistic.tables["scores.tsv"]["chrom"].iloc[-1] == "chrX"


def test_prefixed_gzipped_and_windows_files_read_the_same(folder):
    plain = ab.read_gistic(folder)
    for file in list(folder.iterdir()):
        data = file.read_bytes().replace(b"\t\n", b"\n").replace(b"\n", b"\r\n")
        (folder / f"run7.{file.name}.gz").write_bytes(gzip.compress(data))
        file.unlink()
    saved = ab.read_gistic(folder)
    for name, table in plain.tables.items():
        pd.testing.assert_frame_equal(saved.tables[name], table)


def test_the_order_of_columns_does_not_matter(folder):
    plain = ab.read_gistic(folder)
    for file in folder.glob("*.conf_90.txt"):
        rows = [line.split("\t")[::-1] for line in file.read_text().splitlines()]
        file.write_text("\n".join(map("\t".join, rows)))
    turned = ab.read_gistic(folder)
    pd.testing.assert_frame_equal(turned.to_frame(), plain.to_frame())
    pd.testing.assert_frame_equal(turned.calls, plain.calls, check_like=True)


def test_of_two_runs_one_must_be_named(folder):
    shutil.copy(folder / "all_lesions.conf_90.txt", folder / "all_lesions.conf_99.txt")
    with pytest.raises(ab.InputError, match="2 GISTIC runs"):
        ab.read_gistic(folder)
    other = ab.read_gistic(folder / "all_lesions.conf_99.txt")
    assert other.record["changes"]["no_genes"]["count"] == 37


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("all_lesions.conf_90.txt", "chr1:201511510-", "chr1:", "limits must read.*line 2"),
        ("all_lesions.conf_90.txt", "chr1:201511510-", "chr1:901511510-", "limits must read"),
        ("all_lesions.conf_90.txt", "Peak  2\t", "Peak  1\t", "each peak must stand once"),
        ("all_lesions.conf_90.txt", "Amplification Peak  2\t", "Sum\t", "must be named like"),
        ("all_lesions.conf_90.txt", "3.1071e-08", "7.5", "q-values run from 0 to 1"),
        ("all_lesions.conf_90.txt", "t>0.9\t0", "t>0.9\t3", "calls are 0, 1 or 2"),
        ("all_lesions.conf_90.txt", "\tAA_2\t", "\tAA_1\t", "each sample must stand once"),
        ("all_lesions.conf_90.txt", "Region Limits", "Other", "no column 'Region Limits'"),
        ("amp_genes.conf_90.txt", "chr7:54701111", "chr7:54701112", "every peak.*amp_7"),
        ("scores.gistic", "Amp\t", "Up\t", "Amp or Del"),
    ],
)
def test_a_damaged_file_is_named(folder, file, old, new, message):
    edit(folder / file, old, new)
    with pytest.raises(ab.InputError, match=f"{file}.*{message}"):
        ab.read_gistic(folder)


def test_a_run_without_peaks_or_arms(gistic_folder):
    folder = gistic_folder()
    labels = "cytoband\nq value\nresidual q value\nwide peak boundaries\ngenes in wide peak\n"
    (folder / "amp_genes.conf_75.txt").write_text(labels)
    (folder / "broad_significance_results.txt").write_text("# WARNING: too few arms\n")
    gistic = ab.read_gistic(folder)
    assert gistic.to_frame().empty
    assert {"chrom", "start", "end", "q_value", "genes"} <= set(gistic.to_frame())
    assert not hasattr(gistic, "arms")


def test_the_wrong_folder_gets_a_hint(gistic_folder):
    with pytest.raises(ab.InputError, match=r"no all_lesions.*Did you mean .*theirs"):
        ab.read_gistic(gistic_folder().parent)


def test_a_named_genome_is_checked(folder):
    with pytest.raises(ab.InputError, match=r"on hg16 .* not on hg19"):
        ab.read_gistic(folder, genome="GRCh37")
