import pandas as pd
import pytest

import admire_bridge as ab


@pytest.fixture(scope="session")
def data():
    return ab.simulate_expression(genes=400, samples=16, confounding=2)


@pytest.fixture(scope="session")
def run(data):
    """A quick test of the simulated data, or of another matrix or other labels."""

    def run(matrix=data.matrix, labels="group", **options):
        sheet = {"sample_sheet": data.samples} if isinstance(labels, str) else {}
        if not options.get("paired") and "block" not in options:
            sheet["patient"] = "none"
        return ab.twilight(
            matrix, labels, **{"permutations": 60, "penalty": 0.02} | sheet | options
        )

    return run


@pytest.fixture(scope="session")
def golub(shared):
    folder = shared / "data" / "expression" / "golub"
    names = "expression.tsv.gz", "samples.tsv"
    return [pd.read_csv(folder / name, sep="\t", index_col=0) for name in names]


@pytest.fixture(scope="session")
def reference(shared):
    return shared / "reference" / "twilight"
