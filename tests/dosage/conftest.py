import pytest

import admire_bridge as ab
from admire_bridge.dosage.simulation import simulate_dosage


@pytest.fixture(scope="package")
def data():
    return simulate_dosage(samples=60, genes=600)


@pytest.fixture(scope="package")
def events(data):
    numbers = range(1, len(data.annotation) + 1)
    ids = {"entrez": [str(7000 + n) for n in numbers], "ensembl": [f"ENSG{n:011}" for n in numbers]}
    return ab.admire(data.segments, annotation=data.annotation.assign(**ids), resamples=20)


@pytest.fixture(scope="package")
def result(data, events):
    return ab.dosage_test(events, data.matrix, adjust=data.samples["purity"])
