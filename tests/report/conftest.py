import numpy as np
import pandas as pd
import pytest
from cohorts import Toy

import admire_bridge as ab

ODD_NAMES = [
    "</script><img src=x onerror=alert(1)>",
    "<b>bold</b> &amp; 'so' \"on\"",
    r"$\frac{$ or $x^$",
    "{{ 7 * 7 }} <!--",
    "=1+1 #50% a/b",
]


@pytest.fixture(scope="session")
def odd_names():
    """Names that would be markup, a formula or a template if they were not kept as text."""
    return ODD_NAMES


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """A gain of chromosome 1 with a peak in it, and a focal loss on 3, with genes and groups."""
    toy = Toy()
    toy.samples[: len(ODD_NAMES)] = ODD_NAMES
    toy.add(1, 0, 100, 0.5, range(15, 40)).add(1, 40, 41, 1.0, range(12))
    toy.add(3, 70, 72, -1.0, range(20, 30))
    toy.values[toy.at(1, 39, 39.5), 0] = np.nan
    genes = [
        ("1", 40_300_000, 40_600_000, "<i>$x^$</i>"),
        ("1", 90_000_000, 90_100_000, "FAR1"),
        ("3", 70_500_000, 71_000_000, "FAR"),
        ("3", 71_100_000, 71_500_000, "NEAR"),
    ]
    annotation = tmp_path_factory.mktemp("genes") / "<u>genes.bed"
    pd.DataFrame(genes).to_csv(annotation, sep="\t", header=False, index=False)
    sheet = pd.DataFrame({"sample": toy.samples, "kind": ["<s>a", "b"] * 20, "age": range(40)})
    return ab.admire(
        toy.segments(),
        markers=toy.markers,
        annotation=annotation,
        sample_sheet=sheet,
        group="kind",
        fdr=0.01,
        resamples=40,
    )


@pytest.fixture(scope="session")
def target_at(planted):
    """The strongest target on a chromosome."""
    return planted.to_frame("targets").drop_duplicates("chrom").set_index("chrom")["target"].get


@pytest.fixture(scope="session")
def quiet():
    toy = Toy(n_samples=8)
    result = ab.admire(toy.segments(), markers=toy.markers, fdr=1e-6)
    assert result.to_frame().empty
    return result
