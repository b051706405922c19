import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

import admire_bridge as ab


def scores(result):
    return result.genes["score"]


def test_every_form_of_input_gives_one_result(data, run, tmp_path):
    matrix, sheet, _ = data
    before, group = matrix.copy(), sheet["group"]
    matrix.to_csv(tmp_path / "matrix.csv.gz")
    sheet[::-1].to_csv(tmp_path / "sheet.tsv", sep="\t")
    cells = sparse.csr_matrix(matrix.T)
    annotated = anndata.AnnData(cells, sheet.copy(), pd.DataFrame(index=matrix.index))
    expected = run().genes.drop(columns="gene")
    for result in [
        run(tmp_path / "matrix.csv.gz", sample_sheet=tmp_path / "sheet.tsv"),
        run(matrix.reset_index().assign(description="text")),
        run(annotated, sample_sheet=None),
        run(matrix, group[::-1]),
        run(matrix, group[::-1].to_dict()),
        run(matrix, group == "treated"),
        run(matrix.to_numpy(), list(group)),
        run(matrix.set_axis(range(15, -1, -1), axis=1), group[::-1].reset_index(drop=True)),
        run(matrix.to_numpy(), np.where(group == "treated", 10, 9)),
    ]:
        assert result.genes.drop(columns="gene").equals(expected)
    assert matrix.equals(before)


def test_the_baseline_is_said_and_can_be_chosen(data, run):
    usual = run()
    assert (usual.baseline, usual.case) == ("control", "treated")
    assert "against the baseline control" in usual.summary()
    ordered = pd.Categorical(data.samples["group"], ["unused", "treated", "control"])
    for turned in (run(baseline="Treated"), run(case="control"), run(labels=ordered)):
        assert turned.baseline == "treated"
        assert_allclose(scores(turned), -scores(usual))


def test_two_levels_of_a_larger_factor_and_unlabelled_samples(data, run):
    labels = pd.Series([1, 2, 3, None] * 4, data.matrix.columns)
    result = run(labels=pd.concat([labels, pd.Series({"other": 1})]), baseline=3, case=1)
    two = labels[labels.isin([1, 3])]
    assert_allclose(scores(result), -scores(run(data.matrix[two.index], two)))
    counts = {key: change["count"] for key, change in result.record["changes"].items()}
    assert counts == {"samples_not_in_matrix": 1, "unlabelled": 4, "other_groups": 4}


def test_pairs_by_name_in_any_order_and_without_the_single(data, run):
    matrix = data.matrix.iloc[:, 1:].sample(frac=1, axis=1, random_state=0)
    result = run(matrix, paired=True, block="patient", score="t")
    t = stats.ttest_rel(data.matrix.iloc[:, 9:], data.matrix.iloc[:, 1:8], axis=1).statistic
    assert_allclose(scores(result), t)
    assert result.record["changes"]["unpaired"]["examples"] == ["sample_9"]


def test_covariates_by_name_or_as_data_and_batch_numbers_as_categories(data, run):
    batch = pd.Series([1, 2, 3, 4] * 4, data.matrix.columns, name="run")
    sheet = data.samples.assign(run=batch.map("run {}".format))
    named = run(sample_sheet=sheet, adjust=["run", "response"])
    own = run(adjust=pd.concat([batch, sheet["response"]], axis=1)[::-1])
    assert_allclose(scores(own), scores(named))
    assert run(adjust=list(sheet["response"])).genes.equals(run(adjust="response").genes)
    assert "run: as 4 categories" in own.summary()
    assert "response: as a number" in own.summary()


def test_unlogged_values_are_refused_or_transformed(data, run):
    rng = np.random.default_rng(0)
    depth = np.repeat([1, 3], 8)
    counts = rng.poisson(rng.lognormal(4, 1, (400, 1)) * depth)
    counts[0] = 0
    with pytest.raises(ab.InputError, match="too few reads"):
        run(rng.poisson(0.3, counts.shape), depth)
    genes = run(counts, depth, transform="plain-cpm").genes
    sizes = counts.sum(axis=0)
    assert_allclose(
        genes["mean_expression"], np.log2(1e6 * (counts / sizes + 2 / sizes.mean())).mean(1)
    )
    assert np.isnan(genes["score"][0])
    assert abs(genes["log_fold_change"].median()) < 0.02
    with pytest.raises(ab.InputError, match="not on a log scale"):
        run(2**data.matrix)
    assert run(counts, depth, transform="as-is", penalty=0).genes["log_fold_change"].median() > 50
    positive = data.matrix.abs()
    assert_allclose(scores(run(2**positive - 1, transform="log2")), scores(run(positive)))


def test_bad_input_is_refused_with_its_cause(data, run):
    matrix, sheet, _ = data
    group, other_pairs = sheet["group"], sheet.assign(patient=[*"abcdefghhgfedcba"])
    for arguments, message in [
        ({"labels": "grupo"}, "no column 'grupo'"),
        ({"labels": "group", "sample_sheet": None}, "no sample sheet"),
        ({"labels": "patient", "score": "z"}, "8 groups.*baseline and case"),
        ({"labels": "patient", "score": "pearson"}, "takes numbers"),
        ({"labels": ["a"] * 16}, "two groups"),
        ({"labels": [0, 1]}, "2 values for 16 samples"),
        ({"labels": None}, "one value for each sample"),
        ({"labels": [*group[:15], "Treated"], "baseline": "control", "case": "treated"}, "spell"),
        ({"baseline": "sham"}, "no group 'sham'"),
        ({"adjust": "group"}, "determine it"),
        ({"block": "group"}, "determine it"),
        ({"paired": True, "block": "batch"}, "one sample of each group"),
        (
            {"paired": True, "patient": "none", "matrix": matrix.iloc[:, [1, 0, *range(2, 16)]]},
            "pairs are not clear",
        ),
        ({"paired": True, "patient": "none", "sample_sheet": other_pairs}, "different"),
        ({"balanced": True, "block": "batch", "patient": "none"}, "Leave out balanced"),
        ({"matrix": matrix.T}, "Transpose"),
        ({"matrix": matrix.add_prefix("X")}, "names none of the samples"),
        ({"matrix": matrix.iloc[:, 7:9]}, "at least 3 samples"),
        ({"matrix": matrix * 0}, "No gene can be tested"),
        ({"matrix": matrix * np.nan}, "No gene can be tested"),
        ({"matrix": matrix.assign(sample_2=-np.inf)}, "must be finite"),
        ({"matrix": -matrix, "transform": "log-cpm"}, "not be negative"),
        ({"matrix": np.zeros(16), "labels": group}, "2-D array"),
        ({"permutation": 5}, "Did you mean permutations"),
    ]:
        with pytest.raises(ab.InputError, match=message):
            run(**arguments)


@pytest.mark.parametrize("genes", [1, 5])
def test_a_few_genes_and_samples_are_enough(genes, data, run):
    result = run(data.matrix.iloc[:genes, 6:9])
    assert "pi0: 1.000 (not estimated" in result.summary()
    assert result.genes["q_value"].between(0, 1).all()
    assert all(result.plot(name).axes for name in result.plots)


HTSEQ = [
    "__no_feature",
    "__ambiguous",
    "__too_low_aQual",
    "__not_aligned",
    "__alignment_not_unique",
]
STAR = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]


@pytest.mark.parametrize("rows", [HTSEQ, STAR, ["X__no_feature", "no_feature", "n_unmapped"]])
def test_summary_rows_are_neither_genes_nor_depth(rows, data, run, tmp_path):
    counts = (2**data.matrix).round().astype(int)
    unassigned = counts.sum() * np.repeat([1, 5], 8)
    whole = pd.concat([pd.DataFrame([unassigned] * len(rows), rows), counts])
    whole.to_csv(tmp_path / "counts.tsv", sep="\t")
    symbols = [None] * len(rows) + list(counts.index)
    annotated = whole.rename_axis("gene_id").reset_index()
    annotated.insert(1, "gene_name", symbols)
    expected = run(counts, transform="log-cpm").genes
    for source in (whole, tmp_path / "counts.tsv", annotated):
        result = run(source, transform="log-cpm")
        assert result.genes.equals(expected)
    changes = run(whole, transform="log-cpm").record["changes"]["summary_rows"]
    assert (changes["count"], changes["examples"]) == (len(rows), rows)


AGES = np.array([55, 57, 58, 60, 61, 63, 68, 55, 57, 58, 60, 61, 63, 68, 60, 61])


@pytest.mark.parametrize("name", ["age", "AgeAtDiagnosis", "patient_age", "x:number"])
def test_an_age_is_a_number_whatever_its_origin_and_dtype(name, run):
    expected = scores(run(adjust=AGES + 0.5))
    for ages in (AGES, AGES.astype(float), AGES - 55, AGES + 0.5):
        assert_allclose(scores(run(adjust={name: ages})), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("x", [0, 1, 2, 3]),
        ("x", [1.0, 2.0, 3.0, 4.0]),
        ("Batch ID", [101, 205, 206, 340]),
        ("age_group", [2, 3, 5, 9]),
        ("x:category", [0.5, 1, 2, 7]),
    ],
)
def test_codes_are_categories(name, codes, run):
    assert_allclose(scores(run(adjust={name: codes * 4})), scores(run(adjust={"x": [*"abcd"] * 4})))


def test_an_ambiguous_covariate_stops_the_run_until_its_kind_is_named(data, run):
    sheet = data.samples.assign(x=AGES)
    with pytest.raises(ab.InputError, match=r"x has 7 different whole.*'x:number' or 'x:category'"):
        run(sample_sheet=sheet, adjust="x")
    assert "x: as a number" in run(sample_sheet=sheet, adjust="x:number").summary()
    assert "x: as 7 categories" in run(sample_sheet=sheet, adjust="x:category").summary()
    with pytest.raises(ab.InputError, match="patient is to be a number, but holds text"):
        run(adjust="patient:number")


@pytest.mark.parametrize("argument", ["labels", "block", "adjust"])
def test_a_series_of_a_filtered_table_is_refused_by_its_argument(argument, data, run):
    matrix, rows = data.matrix.iloc[:, 2:], data.samples.reset_index().iloc[2:]
    arguments = {"labels": rows["group"].to_numpy(), argument: rows["group"]}
    with pytest.raises(ab.InputError, match=rf"^{argument} .*set_index.*to_numpy") as refusal:
        run(matrix, **arguments)
    assert "sheet" not in str(refusal.value)
