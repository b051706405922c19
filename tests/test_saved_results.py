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
    assert result.plot(result.plots[0]).axes
    result.save(tmp_path)
    tables = sorted(folder.glob("*.tsv"))
    assert tables
    for table in tables:
        before, after = (pd.read_csv(path, sep="\t") for path in (table, tmp_path / table.name))
        pd.testing.assert_frame_equal(after[before.columns], before)
