"""Cohorts from several sources, in which one sample need not be like the next."""

import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from inputs.cohorts import (
    MARKERS,
    assert_same,
    cohort_of,
    copies_by_bin,
    counts,
    dense,
    plain,
    seg,
    segments_of,
)
from inputs.test_genomes import REFERENCES, mixed_sexes

import admire_bridge as ab
from admire_bridge.genome.annotation import shipped

pytestmark = pytest.mark.filterwarnings("ignore::admire_bridge.AdmireWarning")


def test_whole_copies_among_log_ratios_are_converted():
    table = segments_of(copies_by_bin())
    table["log2"] = table["log2"].where(table["sample"] != "S3", table.pop("copies"))
    cohort, audit = cohort_of(table)
    assert_same(cohort, cohort_of(plain())[0])
    assert counts(audit)["samples_in_copies"] == 1


def test_log_ratios_among_copies_are_named():
    table = segments_of(copies_by_bin())
    table["copies"] = table["copies"].where(table["sample"] != "S3", table.pop("log2"))
    with pytest.raises(ab.InputError, match=r"not log ratios.*\(S3\)"):
        cohort_of(table)


def test_copies_in_a_matrix_of_log_ratios_are_named():
    values = np.random.default_rng(0).normal(0, 0.2, (len(MARKERS), 8))
    values[:, 2] = 2 * 2 ** values[:, 2]
    with pytest.raises(ab.InputError, match=r"like copies.*sample_3"):
        cohort_of(values, markers=MARKERS)


@pytest.mark.parametrize("n_lists", [1, 8, 14])
def test_lists_of_alterations_among_profiles(n_lists):
    table = plain()
    is_left_out = (table["sample"].str[1:].astype(int) < n_lists) & (table.log2 == 0)
    assert_same(
        cohort_of(table[~is_left_out], markers=MARKERS)[0], cohort_of(table, markers=MARKERS)[0]
    )


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False])
def test_columns_are_told_by_their_contents(tmp_path, header, index):
    table = plain().set_axis(["who", "where", "from", "to", "n", "level"], axis=1)
    table.to_csv(tmp_path / "a.csv", header=header, index=index)
    cohort, audit = cohort_of(tmp_path / "a.csv")
    assert_same(cohort, cohort_of(plain())[0])
    assert ("columns" in audit.understood) == (header or index)


@pytest.mark.parametrize("header", [True, False])
def test_row_numbers_are_never_the_sample(tmp_path, header):
    for sample, rows in plain(3).groupby("sample"):
        rows.drop(columns="sample").to_csv(
            tmp_path / f"{sample}.csv", header=header, index_label="ID"
        )
    assert_same(cohort_of(tmp_path)[0], cohort_of(plain(3))[0])


def test_patients_come_from_the_segments():
    table = plain(4)
    number = table["sample"].str[1:].astype(int)
    table["Patient_ID"] = "P" + (number // 2).astype(str)
    sheet = pd.DataFrame({"patient": ["P0", "P1"], "stage": ["I", "II"]})
    for data, options in [
        (table, {}),
        (ab.read_segments(table), {}),
        (table, {"sample_sheet": sheet}),
        (table.rename(columns={"Patient_ID": "mouse"}), {"patient": "mouse"}),
    ]:
        assert cohort_of(data, **options)[0].patients.tolist() == [0, 0, 1, 1]
    regions = table.assign(sample="R" + (number % 2).astype(str))
    assert cohort_of(regions)[0].samples == ("P0/R0", "P0/R1", "P1/R0", "P1/R1")


def test_a_non_breaking_space_makes_no_new_sample(tmp_path):
    table = plain(3).replace("S1", "my tumour")
    odd = table.assign(
        sample=table["sample"].mask(
            table.index % 2 == 0, table["sample"].str.replace(" ", "\xa0") + "\u200b"
        )
    )
    odd.to_csv(tmp_path / "a.csv", index=False)
    for data in (odd, tmp_path / "a.csv"):
        assert_same(cohort_of(data)[0], cohort_of(table)[0])


@pytest.mark.parametrize("are_named", [True, False])
def test_the_order_of_tied_probes_leaves_no_trace(are_named):
    values = np.random.default_rng(0).normal(0, 0.3, (300, 4))
    matrix = pd.DataFrame(values, columns=list("abcd")).assign(chrom=1, pos=np.arange(3, 303) // 3)
    matrix = matrix.assign(probe=matrix.index.map("p{}".format)) if are_named else matrix
    assert_same(cohort_of(matrix.sample(frac=1, random_state=0))[0], cohort_of(matrix)[0])


def test_shared_dropouts_make_no_replicates():
    rng = np.random.default_rng(0)
    rows = []
    for sample in range(40):
        for chrom in range(1, 13):
            place = 1_000_000 * (1 + sample // 2)
            dropout = [
                (1, place, 99, 0),
                (place + 1, place + 300, 4, -2),
                (place + 301, 10**8, 99, 0),
            ]
            own = dropout if chrom <= 6 else [(1, 10**8, 202, 0)]
            rows += [(f"s{sample}", chrom, *row[:3], row[3] + rng.normal(0, 0.03)) for row in own]
    assert len(cohort_of(seg(*rows))[0].patient_names) == 40


def test_the_shifted_panel_has_no_replicates(shared):
    from cnv_cohorts import cohort

    for seed in range(2):
        shifted = cohort("crc").shifted(np.random.default_rng(seed))
        assert "replicates" not in counts(cohort_of(shifted)[1])


@pytest.mark.parametrize("reference", REFERENCES)
@pytest.mark.parametrize("has_y", [True, False])
def test_wrong_sexes_are_not_believed(reference, has_y):
    table, sheet = mixed_sexes("hg19", REFERENCES[reference])
    table = table if has_y else table[table.chrom != "Y"]
    assert "contradicted_sex" not in counts(cohort_of(table, sample_sheet=sheet)[1])
    for n_wrong in (2, 14, 30) if has_y else (14, 30):
        sexes = np.where(sheet.index < n_wrong, sheet.Sex[::-1], sheet.Sex)
        cohort, audit = cohort_of(table, sample_sheet=sheet.assign(Sex=sexes))
        assert counts(audit)["contradicted_sex"] >= n_wrong
        assert np.nanmax(np.abs(dense(cohort))) < 0.15


def test_losses_of_x_and_y_contradict_no_label():
    table, sheet = mixed_sexes("hg19", REFERENCES["two copies"])
    number = table["sample"].str[1:].astype(int)
    table.loc[(table.chrom == "Y") & (number % 4 == 1), "log2"] = -5
    table.loc[(table.chrom == "X") & (number % 6 == 0), "log2"] = -1
    assert "contradicted_sex" not in counts(cohort_of(table, sample_sheet=sheet)[1])


@pytest.mark.parametrize("par_in_men", [0, -1])
def test_a_pseudoautosomal_loss_is_the_same_in_both_sexes(par_in_men):
    rows = []
    for number, (x, par) in enumerate([(0, 0), (-1, par_in_men)] * 2):
        ends = [(1, 1_300_000, par), (1_300_001, 1_660_000, par - 1), (1_660_001, 2_650_000, par)]
        rows += [(f"s{number}", "X", *row) for row in [*ends, (2_650_001, 155_000_000, x)]]
        rows += [(f"s{number}", "1", 1, 249_000_000, 0)]
    cohort, _ = cohort_of(seg(*rows), genome="hg19")
    on_x = slice(cohort.markers.bounds[1], None)
    positions = cohort.markers.positions[on_x]
    is_lost = (positions > 1_300_000) & (positions <= 1_660_000)
    np.testing.assert_array_equal(dense(cohort)[:, on_x], [-1.0 * is_lost] * 4)


def test_all_normals_are_taken_and_no_tumour():
    rows = [(f"TCGA-AA-{n:04}-10A", 1, 1, 10**7, 0.0) for n in range(1200)]
    tumours = plain(4)
    both = pd.concat([seg(*rows), tumours])
    result = ab.admire(tumours, normals=both, resamples=0)
    assert result.record["understood"]["normals"].startswith("1,200,")
    noisy = plain(8).assign(log2=lambda t: t.log2 + np.sin(np.arange(len(t))) / 20)
    renamed = noisy[noisy["sample"] != "S0"].assign(sample=lambda t: "N" + t["sample"])
    with pytest.raises(ab.InputError, match=r"tumours too.*7 samples"):
        ab.admire(noisy, normals=renamed)
    with pytest.raises(ab.InputError, match="tumours too"):
        ab.admire(tumours, normals=seg(*rows[:5]).replace("-10A", "-01A", regex=True))


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.parametrize(
    ("row", "n_blocks", "limit"),
    [
        (b"a\t1\t1\t9\t5\t0." + b"1" * 200 + b"\n", 240, "bytes"),
        (b"a\t1\t1\t9\t5\t0\n", 600, "rows"),
    ],
    ids=["5 GB", "60 million rows"],
)
def test_a_huge_packed_file_is_refused_within_4_gb(tmp_path, row, n_blocks, limit):
    (tmp_path / "a.seg.gz").write_bytes(gzip.compress(row * 100_000) * n_blocks)
    code = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2);"
        "from admire_bridge.cli import main; main()"
    )
    command = [sys.executable, "-c", code, "check", tmp_path / "a.seg.gz"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert f" {limit} in a file" in done.stderr


def test_the_genes_of_the_two_builds_agree():
    hg19, hg38 = (shipped(build, "genes").set_index("gene") for build in ("hg19", "hg38"))
    both = hg19.join(hg38, how="inner", rsuffix="_38")
    assert len(both) > 0.97 * len(hg38)
    assert {"CCAT1", "MICA"} < set(both.index)
    difference = ((both.end - both.start) - (both.end_38 - both.start_38)).abs()
    assert (difference > 50_000).mean() < 0.003
    assert difference["CNTNAP2"] < 1000


def test_contents_that_leave_doubt_are_not_guessed(tmp_path):
    table = plain(1).set_axis(["what", "where", "from", "to", "n", "level"], axis=1)
    table.assign(what=np.where(table.level == 0, "flat", "altered")).to_csv(tmp_path / "S0.csv")
    assert cohort_of(tmp_path / "S0.csv")[0].samples == ("S0",)
    with pytest.raises(ab.InputError, match="--value-column"):
        cohort_of(table.assign(level=np.linspace(0, 0.4, len(table))))


def test_cnmops_without_copies_is_no_list_of_alterations():
    table = plain().rename(columns={"sample": "sampleName", "log2": "median"})
    assert set(ab.read_segments(table.assign(mean=0.1, CN=None))["gaps"]) == {"missing"}


def test_real_sexes_are_believed_where_x_is_often_lost(shared):
    folder = shared / "data/cohorts/tcga_hg19"
    _, audit = cohort_of(folder / "sarc.seg.gz", sample_sheet=folder / "clinical.tsv.gz")
    assert audit.understood["chromosome X"] == "on each sex's own baseline"
    assert "contradicted_sex" not in counts(audit)
