"""Inputs that resemble something else: annotations like samples, samples like totals."""

import numpy as np
import pandas as pd
import pytest
from inputs.cohorts import MARKERS, assert_same, cohort_of, counts, plain, seg

import admire_bridge as ab
from admire_bridge.runtime.audit import Audit
from admire_bridge.tables.matrix import read_matrix

N = len(MARKERS)


@pytest.fixture
def matrix():
    values = np.random.default_rng(0).normal(0, 0.2, (N, 12)).round(3)
    return MARKERS.join(pd.DataFrame(values).add_prefix("s"))


def saved(table, path):
    table.to_csv(path, sep="\t", index=False)
    return path


def test_annotations_of_probes_are_no_samples(matrix):
    extra = {"gc": 45.0, "Mappability": 0.9, "bases": 100, "s0.B Allele Freq": 0.5, "BAF_s1": 0.5}
    cohort, audit = cohort_of(matrix.assign(**extra))
    assert_same(cohort, cohort_of(matrix)[0])
    assert audit.changes["annotation_columns"]["examples"] == list(extra)


def test_only_the_log_ratios_of_a_snp_array_are_samples(matrix):
    table = MARKERS.copy()
    for name in ("s0", "s1", "s2"):
        table[f"{name}.GType"], table[f"{name}.Theta"] = "AB", 0.5
        table[f"{name}.Log R Ratio"] = matrix[name]
    cohort, audit = cohort_of(table)
    assert cohort.samples == tuple(f"s{n}.Log R Ratio" for n in range(3))
    assert counts(audit) == {"annotation_columns": 6}


@pytest.mark.parametrize(
    ("low", "high", "scale"), [(30, 60, None), (30, 60, "log2"), (-9, -5, None), (0.3, 0.6, None)]
)
def test_a_column_at_an_impossible_level_is_named(matrix, low, high, scale):
    with pytest.raises(ab.InputError, match=r"mystery \(median"):
        cohort_of(matrix.assign(mystery=np.linspace(low, high, N)), value_scale=scale)


def test_uncentred_samples_stay(matrix):
    clean = cohort_of(matrix)[0]
    assert_same(cohort_of(matrix.assign(s0=matrix.s0 + 1.5))[0], clean)
    matrix.iloc[:, 2:] += 6
    assert_same(cohort_of(matrix, value_scale="log2")[0], clean)


def test_expression_samples_may_have_any_name_and_level():
    table = pd.DataFrame({"gene": ["a", "b"], "GC": [50, 60], "x_BAF": [0.5, 0.4]})
    assert read_matrix(table, Audit()).samples == ("GC", "x_BAF")


@pytest.mark.parametrize("half", [50, np.arange(N) + 1])
def test_a_file_of_bins_is_a_matrix(tmp_path, matrix, half):
    bins = matrix.assign(start=matrix.pos - half, end=matrix.pos + half, gc=40).drop(columns="pos")
    assert_same(cohort_of(saved(bins, tmp_path / "bins.tsv"))[0], cohort_of(matrix)[0])


def test_segments_with_unknown_columns_are_no_matrix(tmp_path):
    table = plain(1).drop(columns="sample").rename(columns={"log2": "fold", "n_markers": "k"})
    with pytest.raises(ab.InputError, match="--value-column"):
        cohort_of(saved(table.assign(low=table.fold - 1), tmp_path / "a.tsv"))


@pytest.mark.parametrize("name", ["Name", "patient", "ModelID"])
def test_lesser_names_for_the_column_of_samples(tmp_path, name):
    clean, table = cohort_of(plain())[0], plain().rename(columns={"sample": name})
    for data in (table, saved(table, tmp_path / "all.tsv")):
        assert_same(cohort_of(data)[0], clean)
    assert cohort_of(plain().assign(**{name: "x"}))[0].samples == clean.samples


def test_files_keep_their_names_beside_names_of_segments_or_of_one_patient(tmp_path):
    for sample, rows in plain(3).groupby("sample"):
        extra = {
            "S0": {"name": [f"segment {n}" for n in range(len(rows))]},
            "S1": {"name": np.where(rows.log2 == 0, "neutral", "altered")},
            "S2": {"patient": "P"},
        }[sample]
        saved(rows.drop(columns="sample").assign(**extra), tmp_path / f"{sample}.seg")
    clean = cohort_of(plain(3))[0]
    for files in (tmp_path.glob("*.seg"), set(tmp_path.iterdir()), pd.Series(tmp_path.iterdir())):
        assert_same(cohort_of(files)[0], clean)
    with pytest.raises(ab.InputError, match="no input"):
        cohort_of(tmp_path.glob("*.cns"))


def test_the_sample_list_takes_shorter_barcodes():
    ends = ["0001-01A-11D", "0001-06A-11D", "0001-10A-01D", "0002-01A-11D", "0003-11A-01D"]
    names = [f"TCGA-AB-{end}" for end in ends]
    table = plain(5).replace({f"S{n}": name for n, name in enumerate(names)})
    cohort, audit = cohort_of(table, keep=["TCGA-AB-0001", "TCGA-AB-0003-11"])
    assert cohort.samples == (names[0], names[1], names[4])
    assert "unknown_samples" not in counts(audit)


@pytest.mark.parametrize(
    ("table", "message"), [(plain(2)[:0], "holds no segments"), (pd.DataFrame(), "is empty")]
)
def test_an_empty_table_is_called_empty(table, message):
    with pytest.raises(ab.InputError, match=message):
        cohort_of(table)


@pytest.mark.parametrize("word", ["unknown", "Not Reported", "[Not Available]", "?", "None"])
def test_unknown_patients_are_not_one_patient(word):
    sheet = pd.DataFrame({"sample": [f"S{n}" for n in range(5)], "patient": [word] * 3 + ["a"] * 2})
    cohort, audit = cohort_of(plain(5), sample_sheet=sheet)
    assert cohort.patient_names == ("S0", "S1", "S2", "a")
    in_file = plain(5).merge(sheet)
    cohort, audit = cohort_of(in_file)
    assert cohort.patient_names == ("S0", "S1", "S2", "a")
    assert counts(audit)["unknown_patient"] == 3


@pytest.mark.parametrize("rows", [1, 99])
def test_a_sample_named_total_keeps_its_last_segment(tmp_path, rows):
    others, own = (plain(4).query(f"sample {test} 'S3'") for test in ("!=", "=="))
    table = pd.concat([others, own.assign(sample="Total")[:rows]])
    path = saved(table, tmp_path / "a.seg")
    assert len(ab.read_segments(path)) == len(table)
    path.write_text(path.read_text() + "Total\t\t\t\t8000\t\n")
    assert counts(cohort_of(path)[1])["rows_of_totals"] == 1


def test_y_without_sexes_is_not_called_unmeasured(matrix):
    matrix["chrom"] = matrix.chrom.replace("5", "Y")
    matrix.iloc[0, 2:] = np.nan
    found = counts(cohort_of(matrix)[1])
    assert (found["y_markers"], found["uncovered_markers"]) == (400, 1)


@pytest.mark.parametrize("end", [92_000_000, 93_500_000])
def test_nothing_but_the_x_transposed_region_names_that_cause(end):
    table = seg(("a", "X", 89_000_000, end, 0.1), ("b", "X", 89_000_000, end, -0.1))
    with pytest.raises(ab.InputError, match="resembles Y") as error:
        cohort_of(table, genome="hg19")
    assert "--exclude" not in str(error.value)
