import numpy as np
import pandas as pd
import pytest
from inputs.cohorts import MARKERS, assert_same, cohort_of, counts, dense

import admire_bridge as ab

NAMED = MARKERS.assign(probe=[f"p{n}" for n in range(len(MARKERS))])


@pytest.fixture
def values():
    values = np.random.default_rng(0).normal(0.2, 0.3, (len(MARKERS), 12)).round(3)
    values[5, 3] = values[7] = np.nan
    return values


def frame(values):
    return pd.DataFrame(values, columns=[f"sample_{n + 1}" for n in range(values.shape[1])])


def test_every_form_of_a_matrix_gives_one_cohort(tmp_path, values):
    before = values.copy()
    cohort, audit = cohort_of(values, markers=MARKERS)
    np.testing.assert_array_equal(values, before)
    np.testing.assert_allclose(
        dense(cohort), np.delete(values - np.nanmedian(values, axis=0), 7, 0).T, atol=1e-6
    )
    assert counts(audit) == {"missing_values": 13, "uncovered_markers": 1}
    assert not cohort.segmented

    table = pd.concat([NAMED, frame(values)], axis=1)
    table.sample(frac=1, random_state=0).to_csv(tmp_path / "shuffled.csv.gz")
    table.iloc[:, :8].to_csv(tmp_path / "left.tsv", sep="\t", index=False)
    table.drop(columns=table.columns[3:8]).to_csv(tmp_path / "right.tsv", sep="\t", index=False)
    intervals = table.assign(start=table.pos - 9, end=table.pos + 9).drop(columns="pos")
    for data, markers in [
        (table, None),
        (table.iloc[:, ::-1], None),
        (table.set_index(["chrom", "pos"]), None),
        (intervals, None),
        (tmp_path / "shuffled.csv.gz", None),
        ([tmp_path / "left.tsv", tmp_path / "right.tsv"], None),
        (frame(values), MARKERS),
        (frame(values).set_index(NAMED.probe)[::-1], NAMED),
    ]:
        assert_same(cohort_of(data, markers=markers)[0], cohort)


def test_bare_positions_are_one_chromosome(values):
    cohort, _ = cohort_of(values, markers=np.arange(1, len(values) + 1))
    assert cohort.markers.chromosomes == ("1",)


def test_probes_are_excluded_by_name(values):
    cohort, _ = cohort_of(pd.concat([NAMED, frame(values)], axis=1), exclude=["p0", "p1"])
    assert cohort.markers.positions[0] == MARKERS.pos[2]


@pytest.mark.parametrize(("scale", "factor"), [("ratio", 1), ("copies", 3)])
def test_a_linear_matrix_needs_its_scale(values, scale, factor):
    with pytest.raises(ab.InputError, match="--value-scale"):
        cohort_of(factor * 2**values, markers=MARKERS)
    linear, _ = cohort_of(factor * 2**values, markers=MARKERS, value_scale=scale)
    assert_same(linear, cohort_of(values, markers=MARKERS)[0])


def test_a_bad_matrix_names_the_cause(values):
    for data, markers, message in [
        (values, None, "needs markers"),
        (values.T, MARKERS, "a row for each marker"),
        (values[:, 0], MARKERS, "probes x samples"),
        (np.nan_to_num(values, nan=-999), MARKERS, "Write NA"),
    ]:
        with pytest.raises(ab.InputError, match=message):
            cohort_of(data, markers=markers)
