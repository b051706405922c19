"""The ranking of a target's genes, and the genes that are left out of it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import admire_bridge as ab
from admire_bridge.dosage.core.drivers import chance_of_response


@pytest.fixture(scope="module")
def trio(events):
    """A result with one target, whose genes by copy number are three neighbours."""
    targets = events.to_frame("targets").head(1)
    place = events.genes["gene"].tolist().index(targets["gene"][0])
    genes = events.genes["gene"][place - 1 : place + 2].tolist()
    tables = events.tables | {"targets.tsv": targets.assign(genes=",".join(genes))}
    return replace(events, tables=tables), genes


def with_slopes(data, events, genes, slopes):
    matrix = data.matrix.copy()
    noise = np.random.default_rng(0).normal(8, 0.2, (len(genes), matrix.shape[1]))
    matrix.loc[genes] = noise + events.gene_values.loc[genes, matrix.columns].mul(slopes, axis=0)
    return matrix


@pytest.mark.parametrize(
    ("slopes", "order"),
    [
        ([1, 1, 1], [0, 1, 2]),
        ([1, 3, 1], [0, 1, 2]),
        ([0, 0, 1], [2, 0, 1]),
        ([-2, 1, 1], [1, 2, 0]),
    ],
)
def test_a_response_counts_but_not_its_strength(data, trio, slopes, order):
    events, genes = trio
    result = ab.dosage_test(events, with_slopes(data, events, genes, slopes), permutations=50)
    assert result.targets["gene"].tolist() == [genes[n] for n in order]
    assert result.targets["weight"].sum() == pytest.approx(1, abs=1e-3)
    assert genes[order[0]] in result.summary().splitlines()[1].partition(";")[0]


def test_a_gene_without_a_row_keeps_its_place(data, trio):
    events, genes = trio
    matrix = with_slopes(data, events, genes, [1, 1, 0]).drop(genes[0])
    targets = ab.dosage_test(events, matrix, permutations=50).targets
    assert targets["gene"].tolist() == genes
    assert targets["slope"].isna().tolist() == [True, False, False]


@pytest.mark.parametrize("scale", ["counts", "tpm", "log"])
def test_unexpressed_genes_are_left_out_on_any_scale(data, trio, scale):
    events, genes = trio
    counts = (100 * 2 ** with_slopes(data, events, genes, [1, 1, 1])).round()
    counts.loc[genes[0]] = (counts.loc[genes[0]] / 20_000).round().clip(0, 3)
    counts.loc[genes[1], counts.loc[genes[1]].rank() <= 45] = 0
    matrix, options = {
        "counts": (counts, {}),
        "tpm": (1e6 * counts / counts.sum(), {"transform": "log2"}),
        "log": (np.log2(counts + 1), {}),
    }[scale]
    result = ab.dosage_test(events, matrix, permutations=20, **options)
    assert set(result.targets["gene"]) == set(genes[1:])
    assert result.left_out.query("reason == 'not_expressed'")["name"].tolist() == genes[:1]
    every = ab.dosage_test(events, matrix, permutations=20, min_expression=0, **options)
    assert set(every.targets["gene"]) == set(genes)


def test_an_uncertain_slope_says_little():
    slopes, errors = np.array([[0, 1, 0, 1, np.nan], [0.1, 0.1, 20, 20, np.nan]])
    assert chance_of_response(slopes, errors) == pytest.approx([0.03, 1, 0.5, 0.5, 0.5], abs=0.01)


def test_hidden_factors_hold_the_purity(data, events):
    samples = ab.dosage_test(events, data.matrix, permutations=10).samples.set_index("sample")
    purity = data.samples["purity"][samples.index]
    left = np.linalg.lstsq(samples.filter(like="factor_"), purity - purity.mean())[1]
    assert left[0] / len(purity) < 0.1 * purity.var()


def test_known_drivers_lead_in_adrenocortical_carcinoma(shared):
    events = ab.admire(shared / "data/cohorts/acc_hg19/segments.seg.gz", genome="hg19", resamples=0)
    matrix = pd.read_csv(shared / "data/expression/acc_rnaseq/rsem.tsv.gz", sep="\t", index_col=0)
    result = ab.dosage_test(events, matrix, transform="log2", permutations=100)
    leaders = result.targets.query("rank == 1 and responsive")["gene"]
    assert {"ZNRF3", "CDKN2A", "RB1", "TERF2"} <= set(leaders)
    assert "CDK4" in set(result.events["top_gene"])
    outside_targets = result.genes[result.genes["target"].isna()]
    assert matrix.loc[outside_targets["matrix_row"]].median(axis=1).min() > 5
