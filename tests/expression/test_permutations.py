import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import admire_bridge as ab
from admire_bridge.expression.core import filtering
from admire_bridge.expression.core.counting import Grid
from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.permutations import Shuffler, unique_permutations
from admire_bridge.expression.core.pooled import pool


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({}, 924),
        ({"paired": True}, 64),
        ({"block": list("aabbbbaabbbb")}, 6 * 70),
        ({"balanced": True}, 1 + 20 * 20),
        ({"balanced": True, "paired": True}, 1 + 20),
    ],
)
def test_few_permutations_are_all_used(options, count, data, run):
    labels = [0] * 6 + [1] * 6
    common = {"permutations": 1000, "keep_permutations": True, **options}
    result, other = (run(data.matrix.iloc[:, :12], labels, seed=s, **common) for s in (1, 2))
    rows = result.permutations.to_numpy()
    assert len(rows) == len(np.unique(rows, axis=0)) == count
    assert list(rows[0]) == labels
    assert result.genes["p_value"].equals(other.genes["p_value"])
    if "paired" in options:
        assert (rows[:, :6] != rows[:, 6:]).all()
    if "balanced" in options:
        assert (rows[1:, :6].sum(axis=1) == 3).all()
    if "block" in options:
        assert (rows[:, [0, 1, 6, 7]].sum(axis=1) == 2).all()


@pytest.mark.parametrize("samples", [10, 80])
def test_random_permutations_are_unique_and_even(samples, run):
    matrix, sheet, _ = ab.simulate_expression(genes=200, samples=samples)
    rows = run(matrix, sheet["group"], permutations=250, keep_permutations=True).permutations
    assert len(rows.drop_duplicates()) == 250
    assert (rows.sum(axis=1) == samples // 2).all()
    assert_allclose(rows.mean(), 0.5, atol=0.13)


def test_memory_does_not_grow_with_the_permutations():
    design = Design(np.arange(200.0), np.zeros(200, int), np.empty((200, 0)))

    def peak(count):
        tracemalloc.start()
        permutations = unique_permutations(Shuffler(design), count, 1)
        pool(lambda orders: orders.astype(float), permutations, design.variable, map)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(200)  # loads the kernels
    assert peak(20_000) < 1.2 * peak(200)


def plain_ks(scores):
    size = np.abs(scores)
    p = stats.rankdata(-size, "max").reshape(size.shape) / size.size
    return np.abs(stats.rankdata(p, "max", axis=1) / p.shape[1] - p).max(axis=1)


@pytest.mark.parametrize("freedom", [2, 100])
def test_ks_on_the_grid_is_that_of_table_6_1(freedom):
    rng = np.random.default_rng(0)
    scores = rng.standard_t(freedom, (40, 5000)) * rng.uniform(0.9, 1.1, (40, 1))
    shares = filtering.distributions(scores, Grid.over(np.abs(scores), filtering.CELLS))
    assert_allclose(filtering.ks_distances(shares), plain_ks(scores), atol=5e-4)


def test_filtering_keeps_uniform_permutations_and_finds_more(run):
    matrix, sheet, truth = ab.simulate_expression(confounding=4)
    plain, filtered = (run(matrix, sheet["group"], permutations=200, filter=f) for f in (0, 1))
    ks = filtered.permutation_map.query("not observed").groupby("set")["ks"]
    assert ks.max()["filtered"] < ks.median()["random"]
    assert len(filtered.permutations.drop_duplicates()) == 200
    real = truth["differential"].to_numpy()
    before, after = ((r.genes["q_value"][real] <= 0.05).sum() for r in (plain, filtered))
    assert after > before + 40


def test_with_too_few_permutations_all_come_back_ranked(data):
    values = data.matrix.iloc[:, 4:11].to_numpy()
    with pytest.warns(ab.AdmireWarning, match="only 35 permutations"):
        result = ab.filter_permutations(values, [0, 0, 0, 0, 1, 1, 1], score="fc")
    rows = result.permutations.to_numpy()
    assert sorted(tuple(np.flatnonzero(row)) for row in rows) == list(combinations(range(7), 3))
    assert list(rows[0]) == [0, 0, 0, 0, 1, 1, 1]
    assert np.diff(plain_ks((rows / 3 - (1 - rows) / 4)[1:] @ values.T)).min() > -0.005


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"adjust": "response"},
        {"block": "batch"},
        {"paired": True, "block": "patient"},
        {"labels": "response", "score": "spearman"},
    ],
)
def test_filtered_permutations_can_be_given_back(options, data, run, tmp_path):
    direct = run(filter=True, **options)
    arguments = {"labels": "group", "sample_sheet": data.samples, "permutations": 60} | options
    arguments["patient"] = None if "block" in options else "none"
    found = ab.filter_permutations(data.matrix, **arguments)
    for source in (found, found.permutations.to_numpy(), found.save(tmp_path) / "permutations.tsv"):
        assert run(permutation_file=source, **options).genes.equals(direct.genes)


def test_own_permutations_in_words_and_any_column_order(run):
    result = run(keep_permutations=True)
    words = result.permutations.map(["control", "treated"].__getitem__).iloc[:, ::-1]
    assert run(permutation_file=words).genes.equals(result.genes)


def test_wrong_permutations_are_refused(run):
    rows = run(keep_permutations=True).permutations
    for source, options, message in [
        (rows[1:], {}, "first row .* must be the observed labelling"),
        (rows.assign(sample_1=[0] + [1] * 59), {}, "must rearrange the labels"),
        (rows.assign(sample_1=[0] + [np.nan] * 59), {}, "must rearrange the labels"),
        (rows, {"block": "batch"}, "within their blocks"),
        (rows, {"adjust": "batch"}, "permutations of 1, 2, 3"),
        (rows.iloc[:, 1:], {}, "a column for each sample"),
        (rows[:1], {}, "at least one more"),
        (rows, {"filter": True}, "Use one"),
    ]:
        with pytest.raises(ab.InputError, match=message):
            run(permutation_file=source, **options)
