"""Samples, genes and covariates find each other, and what does not is listed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import admire_bridge as ab
from admire_bridge.tables.sample_names import match_samples

PATIENT = "TCGA-AB-0001"


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (["-01"], ["-11A-01R", "-01A-11R-A29S-07"], {"-01": "-01A-11R-A29S-07"}),
        (["-01A-11D"], ["-01", "-06"], {"-01A-11D": "-01"}),
        (["-01B-21D"], ["-01A-21R", "-01B-11R", "-01B-21R"], {"-01B-21D": "-01B-21R"}),
        (["-01"], ["-11A"], {}),
        (["-01"], ["-06A"], {}),
        ([""], ["-11A"], {}),
        (["-10A"], [""], {}),
        ([""], ["-11A", "-01A"], {"": "-01A"}),
        (["-10A", "-01A"], [""], {"-01A": ""}),
        ([""], ["-01A", "-06A"], {}),
        (["-01A", "-06A"], [""], {}),
    ],
)
def test_barcodes_match_by_sample_and_never_a_tumour_with_a_normal(ours, theirs, expected):
    matches = match_samples([PATIENT + end for end in ours], [PATIENT + end for end in theirs])
    assert matches == {PATIENT + a: PATIENT + b for a, b in expected.items()}


def test_names_respelt_by_r_match_unless_that_is_ambiguous():
    ours, theirs = ["1-a", "T 2", "b-1", "b.1", "S1"], ["X1.a", "t.2", "b.1", "S10"]
    assert match_samples(ours, theirs) == {"1-a": "X1.a", "T 2": "t.2", "b.1": "b.1"}


def statistics(result):
    return result.to_frame().drop(columns="matrix_row")


def with_samples(events, **columns):
    return replace(events, tables=events.tables | {"samples.tsv": events.samples.assign(**columns)})


@pytest.mark.parametrize(
    "name", ["{e}", "{e}.0", "ENSG{n:011}", "ENSG{n:011}.12", "GENE_{n}", "old_symbol_{n}|{e}"]
)
def test_any_kind_of_gene_name_in_any_order_gives_one_result(data, events, result, name):
    names = [name.format(n=n, e=7000 + n) for n in range(1, len(data.matrix) + 1)]
    matrix = data.matrix.set_axis(names).iloc[::-1, ::-1]
    other = ab.dosage_test(events, matrix, adjust=data.samples["purity"][::-1])
    pd.testing.assert_frame_equal(statistics(other), statistics(result))


def test_barcodes_of_three_lengths_join_and_carriers_go_into_twilight(data, events, result):
    patient = {name: f"TCGA-AB-{i:04}" for i, name in enumerate(sorted(data.matrix))}
    tcga = with_samples(events, sample=events.samples["sample"].map(patient) + "-01")
    tumours = data.matrix.rename(columns=lambda name: patient[name] + "-01A-11R-A29S-07")
    normals = -data.matrix.rename(columns=lambda name: patient[name] + "-11A-11R-A29S-07") + 16
    matrix = pd.concat([normals, tumours], axis=1)
    other = ab.dosage_test(tcga, matrix, sample_sheet=data.samples.rename(patient), adjust="purity")
    pd.testing.assert_frame_equal(statistics(other), statistics(result))
    assert set(other.left_out["name"]) == set(normals)

    event = result.genes["event"][0]
    by_barcode = ab.twilight(matrix, tcga.carriers(event), permutations=20)
    by_name = ab.twilight(data.matrix, events.carriers(event), permutations=20)
    assert by_barcode.record["test"]["case_samples"] == events.carriers(event).sum()
    np.testing.assert_allclose(by_barcode.genes["score"], by_name.genes["score"])


def test_each_patient_counts_once(data, events):
    twice = with_samples(events, patient=[f"p{i // 2}" for i in range(60)])
    result = ab.dosage_test(twice, data.matrix)
    first = twice.samples.groupby("patient")["sample"].min()
    assert set(result.samples["sample"]) == set(first)
    assert result.record["changes"]["same_patient"]["count"] == 30
    pd.testing.assert_frame_equal(
        result.to_frame(), ab.dosage_test(events, data.matrix[first]).to_frame()
    )


def test_everything_left_out_is_listed(data, events, result):
    absent, flat, sparse, doubled = result.genes["gene"][:4]
    matrix = data.matrix.drop(index=absent).rename(columns={"tumour_1": "stranger"})
    matrix.loc[flat], matrix.loc["unknown"] = 1.0, 2.0
    matrix.loc[sparse, matrix.columns[:40]] = np.nan
    matrix = pd.concat([matrix.loc[[doubled]] * -1, matrix])
    other = ab.dosage_test(events, matrix, adjust=data.samples["purity"].drop("tumour_2"))
    assert dict(zip(other.left_out["reason"], other.left_out["name"], strict=True)) == {
        "no_expression": "tumour_1",
        "no_copy_number": "stranger",
        "no_covariate": "tumour_2",
        "not_in_annotation": "unknown",
        "not_in_matrix": absent,
        "same_gene": doubled,
        "sparse_genes": sparse,
        "constant_genes": flat,
    }
    assert len(other.genes) == len(result.genes) - 3
    assert other.gene(doubled)["slope"] > 0


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda m: m.iloc[:, :7], {}, "at least 8 samples .* 7 match"),
        (lambda m: m.T, {}, "Transpose"),
        (lambda m: m.add_suffix("_at", axis=0), {}, "Too few genes match: 0 of"),
        (lambda m: m.to_numpy(), {}, "matched by name"),
        (lambda m: m, {"adjust": "purity"}, "no sample sheet"),
        (lambda m: m, {"adjust": np.arange(60.0)}, "by sample name"),
        (lambda m: m, {"block": {f"tumour_{i}": i for i in range(1, 61)}}, "Adjust for less"),
        (lambda m: m, {"adjust": pd.Series({"other": 0.5})}, "names none of the samples"),
    ],
)
def test_bad_input_is_explained(data, events, change, options, message):
    with pytest.raises(ab.InputError, match=message):
        ab.dosage_test(events, change(data.matrix), **options)


def test_a_result_without_genes_is_refused(data):
    with pytest.raises(ab.InputError, match="has no genes"):
        ab.dosage_test(ab.admire(data.segments, resamples=0), data.matrix)


def test_whole_number_covariates_are_read_as_in_twilight(data, events):
    ages = pd.Series([55 + 2 * (i % 7) for i in range(len(data.samples))], data.samples.index)
    sheet = data.samples.assign(age=ages, x=ages)

    def slopes(**options):
        return list(ab.dosage_test(events, data.matrix, permutations=20, **options).genes["slope"])

    expected = pytest.approx(sorted(slopes(adjust=ages + 0.5)))
    for name in ("age", "x:number"):
        assert sorted(slopes(sample_sheet=sheet, adjust=name)) == expected
    with pytest.raises(ab.InputError, match="'x:number' or 'x:category'"):
        slopes(sample_sheet=sheet, adjust="x")
    with pytest.raises(ab.InputError, match=r"^adjust .*set_index"):
        slopes(adjust=ages.reset_index(drop=True))


def test_counts_are_recognised(data, events):
    counts = (2**data.matrix).round()
    found = ab.dosage_test(events, counts, permutations=50)
    named = ab.dosage_test(events, counts, permutations=50, transform="log-cpm")
    assert found.genes.equals(named.genes)
    assert "read counts" in found.summary()
