"""The fast procedure against the plain one."""

import numpy as np
import pandas as pd
import pytest
from cnv import plain_admire
from cohorts import random_steps

import admire_bridge as ab

N_MARKERS, SPACING, ALPHA = 400, 100_000, 10


@pytest.mark.parametrize(("fdr", "widths"), [(0.25, [0]), (0.05, [0]), (0.05, [0, 1, 2])])
@pytest.mark.parametrize("seed", range(3))
def test_the_same_nested_events(seed, fdr, widths):
    rng = np.random.default_rng(seed)
    values = random_steps(rng, N_MARKERS, 30, 12, sd=0.1) + rng.normal(0, 0.3, (N_MARKERS, 30))
    for start, stop, change in [(50, 130, 0.8), (80, 86, 0.7), (250, 256, -0.7), (330, 333, 0.5)]:
        values[start:stop, rng.choice(30, 20, replace=False)] += change
    plain = sorted(plain_admire.admire(values, widths, ALPHA, fdr))

    markers = pd.DataFrame({"chrom": "1", "pos": np.arange(1, N_MARKERS + 1) * SPACING})
    options = {"alpha": ALPHA, "max_kernel": widths[-1] * SPACING, "center": "none", "fdr": fdr}
    result = ab.admire(values, markers=markers, method="paper", min_patients=0, **options)
    fast = result.to_frame()

    assert max(event.level for event in plain) >= 2
    assert fast["level"].tolist() == [event.level for event in plain]
    assert np.where(fast["direction"] == "gain", 1, -1).tolist() == [e.sign for e in plain]
    limits = np.column_stack((fast["start"] // SPACING, fast["end"] // SPACING))
    # The fast one pools the lags of the autocovariance, which moves a smoothed border a little.
    smoothed = len(widths) > 1
    np.testing.assert_allclose(limits, [event[:2] for event in plain], atol=int(smoothed))
    np.testing.assert_allclose(
        np.log(fast["e_value"]), np.log([e.e_value for e in plain]), rtol=0.15 if smoothed else 0.01
    )
