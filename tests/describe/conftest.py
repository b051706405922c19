import numpy as np
import pandas as pd
import pytest
from cohorts import Toy

import admire_bridge as ab


@pytest.fixture(scope="session")
def toy():
    """A gain that peaks at 1:50.0-50.5 Mb, a focal loss on 2, and a loss of 3q."""
    toy = Toy(40).add(3, 40, 100, -0.7, range(10, 36)).add(2, 20, 21, -1.0, range(0, 40, 2))
    for sample in range(20):
        toy.add(1, 50 - 0.1 * sample, 50.5 + 0.1 * (19 - sample), 1.0, [sample])
    toy.values[toy.at(2, 10, 30), 1] = np.nan
    return toy


@pytest.fixture(scope="session")
def genes():
    """A gene of 150 kb every 500 kb, named after its place; some fall between the markers."""
    rows = [
        (f"G{chrom}_{start // 1000}", str(chrom), start, start + (150_000 if n % 2 else 50_000))
        for chrom in range(1, 5)
        for n, start in enumerate(range(120_000, 100_000_000, 500_000))
    ]
    return pd.DataFrame(rows, columns=["gene", "chrom", "start", "end"])


@pytest.fixture(scope="session")
def bands():
    spans = [("p12", 0, 20), ("p11", 20, 40), ("q11", 40, 70), ("q12", 70, 100)]
    rows = [(c, a * 10**6 + 1, b * 10**6, name, "gneg") for c in "1234" for name, a, b in spans]
    return pd.DataFrame(rows, columns=["chrom", "start", "end", "band", "stain"])


@pytest.fixture(scope="session")
def analysed(toy, genes, bands):
    def analysed(data=None, **options):
        given = {"markers": toy.markers, "annotation": genes, "bands": bands, "center": "none"}
        return ab.admire(toy.segments() if data is None else data, **given | options)

    return analysed


@pytest.fixture(scope="session")
def result(analysed):
    return analysed(join=0)


@pytest.fixture(scope="session")
def event_at():
    def event_at(result, chrom, mb, direction, extent="focal"):
        events = result.to_frame()
        there = (events.chrom == chrom) & (events.start <= mb * 1e6) & (events.end >= mb * 1e6)
        return events[there & (events.direction == direction) & (events.extent == extent)].iloc[0]

    return event_at
