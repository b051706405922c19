"""Tumours with segments and expression, in which it is known which genes follow their dosage."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from admire_bridge.cnv.simulation import as_segments
from admire_bridge.dosage.options import SimulationOptions
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.options import takes

CHROMOSOMES = 10
MARKERS = 1000  # on each chromosome
SPACING = 100_000
PASSENGERS = 12  # in each tumour
PATHWAYS = 5
NEIGHBOURS = 10  # genes that are regulated together
NOISE = 0.5  # the standard deviation of log2 expression, apart from dosage and purity
# Chromosome, central marker, mean reach to each side, change in copies, and share of the tumours.
EVENTS = (
    (0, 300, 40, 4, 0.3),
    (1, 500, 5000, 1, 0.4),
    (1, 700, 25, 5, 0.2),
    (2, 400, 40, -1, 0.4),
    (3, 500, 5000, -1, 0.4),
    (4, 600, 25, 20, 0.08),
)


class SimulatedDosage(NamedTuple):
    """Coordinates are 1-based and closed."""

    segments: pd.DataFrame
    annotation: pd.DataFrame
    matrix: pd.DataFrame
    samples: pd.DataFrame
    truth: pd.DataFrame


@takes(SimulationOptions)
def simulate_dosage(**options: object) -> SimulatedDosage:
    """Simulate `.segments`, an `.annotation`, a log2 `.matrix`, `.samples` and the `.truth`.

    Two whole chromosomes and four focal regions are altered recurrently. Neighbouring genes share
    their copy number, and a random part of them is `responsive`. Genes are correlated with their
    neighbours and through pathways, and their noise has heavy tails. The `purity` in `samples`
    scales the log2 ratios and shifts the expression of every gene.
    """
    given = SimulationOptions.given(options)
    rng = np.random.default_rng(given.seed)
    purity = rng.uniform(0.3, 1, given.samples).round(3)
    ratios = np.log2(1 + purity[:, np.newaxis] * (_copies(rng, given.samples) / 2 - 1)).round(4)
    names = [f"tumour_{number + 1}" for number in range(given.samples)]
    chromosome, marker = np.divmod(np.arange(CHROMOSOMES * MARKERS), MARKERS)
    markers = pd.DataFrame({"chrom": (chromosome + 1).astype(str), "pos": marker * SPACING + 1})

    at = np.arange(given.genes) * len(markers) // given.genes
    genes = pd.Index([f"gene_{number + 1}" for number in range(given.genes)], name="gene")
    loci = markers.iloc[at].to_dict("list")
    annotation = pd.DataFrame({"gene": genes, "chrom": loci["chrom"], "start": loci["pos"]})
    annotation["end"] = annotation["start"] + SPACING // 5
    responsive = rng.random(given.genes) < given.responsive
    values = rng.normal(8, 1.5, (given.genes, 1)) + _noise(rng, given.genes, given.samples)
    values += given.confounding * rng.normal(size=(given.genes, 1)) * purity
    values[responsive] += given.effect * ratios[:, at[responsive]].T
    return SimulatedDosage(
        as_segments(ratios, names, markers),
        annotation,
        pd.DataFrame(values, genes, names, copy=False),
        pd.DataFrame({"purity": purity}, pd.Index(names, name="sample")),
        pd.DataFrame({"responsive": responsive}, genes),
    )


def _copies(rng: np.random.Generator, samples: int) -> np.ndarray:
    """Samples x markers: the copies in the tumour cells."""
    copies = np.full((samples, CHROMOSOMES, MARKERS), 2.0)
    for tumour in copies:
        passengers = [
            (rng.integers(CHROMOSOMES), rng.integers(MARKERS), 100, rng.choice([-1, 1]), 1)
            for _ in range(PASSENGERS)
        ]
        for chromosome, centre, reach, change, share in (*EVENTS, *passengers):
            if rng.random() < share:
                left, right = 5 + rng.exponential(reach, 2).astype(int)
                tumour[chromosome, max(centre - left, 0) : centre + right] += change
    return copies.clip(min=0.25).reshape(samples, -1)


def _noise(rng: np.random.Generator, genes: int, samples: int) -> np.ndarray:
    """A quarter of the variance is the pathways', a quarter the neighbours', half the gene's."""
    pathways = rng.normal(size=(genes, PATHWAYS)) @ rng.normal(size=(PATHWAYS, samples))
    local = rng.normal(size=(genes // NEIGHBOURS + 1, samples)).repeat(NEIGHBOURS, axis=0)[:genes]
    own = rng.standard_t(4, (genes, samples))  # of variance 2
    noise: Floats = NOISE / 2 * (pathways / PATHWAYS**0.5 + local + own)
    return noise
