"""Against the stored outputs of twilight 1.83.7."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import admire_bridge as ab

CASES = ["fc", "t", "z", "paired_fc", "paired_t", "paired_z", "pearson", "spearman"]
POOL = 3051 * 200


def run_case(case, golub, reference):
    matrix, sheet = golub
    score, paired = case.removeprefix("paired_"), case.startswith("paired")
    correlation = score in ("pearson", "spearman")
    file = reference / f"perm_{score if correlation else 'paired' if paired else 'unpaired'}.tsv.gz"
    rows = pd.read_csv(file, sep="\t")
    labels = sheet.loc[rows.columns, "synthetic_covariate" if correlation else "label"]
    options = {"score": score, "paired": paired, "permutation_file": file, "local_fdr": "spline"}
    return ab.twilight(matrix[rows.columns], labels, **options), rows


def plain_scores(case, x, y):
    """The textbook formulas, for one labelling."""
    if case in ("pearson", "spearman"):
        x, y = x - x.mean(axis=1, keepdims=True), y - y.mean()
        return x @ y / np.sqrt((x**2).sum(axis=1) * (y @ y)), None
    if case.startswith("paired"):
        d = (x[:, 10:] - x[:, :10]) * (2 * y[10:] - 1)
        return d.mean(axis=1), d.std(axis=1, ddof=1) / np.sqrt(10)
    a, b = x[:, y == 1], x[:, y == 0]
    variance = (a.var(axis=1) * a.shape[1] + b.var(axis=1) * b.shape[1]) / (len(y) - 2)
    return a.mean(axis=1) - b.mean(axis=1), np.sqrt(variance * (1 / a.shape[1] + 1 / b.shape[1]))


@pytest.mark.parametrize("case", CASES)
def test_scores_line_and_p_values(case, golub, reference):
    result, rows = run_case(case, golub, reference)
    ours, theirs = result.genes, pd.read_csv(reference / f"golub_{case}.tsv.gz", sep="\t")
    facts = pd.read_csv(reference / "golub_summary.tsv", sep="\t", index_col=0).loc[case]
    assert list(ours["gene"]) == list(theirs["gene"])
    assert_allclose(ours["score"], theirs["observed"], rtol=0, atol=1e-9)
    assert result.s0 == pytest.approx(facts["s0"], abs=1e-9)

    gaps = np.abs(ours["score"].to_numpy() - ours["score"].to_numpy()[:, np.newaxis])
    alone = (gaps < 1e-10).sum(axis=1) == 1
    assert_allclose(ours["expected"][alone], theirs["expected"][alone], rtol=0, atol=1e-9)
    assert result.confidence_line == pytest.approx(facts["ci_line"], abs=1e-9)
    assert list(ours["candidate"][alone]) == list(theirs["candidate"][alone] == 1)

    x = golub[0][rows.columns]
    x = (x.rank(axis=1) if case == "spearman" else x).to_numpy()
    scores = [plain_scores(case, x, y) for y in rows.to_numpy()]
    studentised = case.endswith(("t", "z"))
    pool = np.sort(np.abs([d / (se + result.s0) if studentised else d for d, se in scores]), None)
    size = ours["score"].abs()
    reached, passed = (POOL - np.searchsorted(pool, size + shift) for shift in (-1e-11, 1e-11))
    # twilight breaks ties by position, which lowers a p-value by at most the other tied scores.
    shortfall = ours["p_value"] - theirs["pvalue"]
    assert (shortfall >= -1e-9).all()
    assert (shortfall <= (reached - passed - 1) / POOL + 1e-9).all()
    assert_allclose(ours["p_value"], reached / POOL, rtol=0, atol=1e-9)


def test_sep(golub, reference):
    result, _ = run_case("z", golub, reference)
    theirs = pd.read_csv(reference / "golub_z_sep_fdr.tsv.gz", sep="\t")
    pi0 = pd.read_csv(reference / "golub_z_sep_runs.tsv", sep="\t")["pi0"].mean()
    first = pd.read_csv(reference / "golub_z.tsv.gz", sep="\t")["qvalue"]
    first_pi0 = pd.read_csv(reference / "golub_summary.tsv", sep="\t", index_col=0).loc["z", "pi0"]
    assert result.pi0 == pytest.approx(pi0, abs=0.003)
    assert_allclose(result.genes["local_fdr"], theirs["fdr_mean"], rtol=0, atol=0.005)
    assert_allclose(result.genes["q_value"], first * pi0 / first_pi0, rtol=0, atol=0.003)
