"""Results that a release saved open whole. The folders are simulated; never rewrite them."""

from pathlib import Path

import pandas as pd
import pytest

import admire_bridge as ab

SAVED = sorted(Path(__file__).parent.glob("saved/format-*/*"))


@pytest.mark.parametrize("folder", SAVED, ids=lambda folder: "/".join(folder.parts[-2:]))
def test_a_saved_result_opens_draws_and_saves_again(folder, tmp_path):
    result = ab.load(folder)
    assert result.summary()
    for own in result.values() if isinstance(result, ab.CnvCohorts) else [result]:
        assert own.plot(own.plots[0]).axes
    result.save(tmp_path)
    tables = sorted(folder.glob("*.tsv"))
    assert tables
    for table in tables:
        before, after = (pd.read_csv(path, sep="\t") for path in (table, tmp_path / table.name))
        pd.testing.assert_frame_equal(after[before.columns], before)


def test_cohorts_of_format_1_get_their_targets():
    results = ab.load(Path(__file__).parent / "saved/format-1/cohorts")
    counts = [len(own.to_frame("targets")) for own in results.values()]
    assert results.cohorts["n_targets"].tolist() == counts
    assert len(results.to_frame("targets")) == sum(counts) > 0
