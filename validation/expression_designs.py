"""Studies with a known truth on real noise, for `validation/expression.py designs`.

Samples are drawn at random from a real data set, so no gene differs between their labels until a
difference is put in. The correlations between genes, the skew and the outliers stay as they are.
"""

import os
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

SHARED = Path(os.environ.get("ADMIRE_SHARED", Path(__file__).parents[2] / "shared"))
GENES = 2000
TRUE_SHARE = 0.1
FILES = {
    "ALL": "all_bcrabl/expression.tsv.gz",
    "Golub": "golub/expression.tsv.gz",
    "ACC": "acc_rnaseq/rsem.tsv.gz",
    "pasilla": "pasilla/counts.tsv.gz",
}


@dataclass
class Drawn:
    values: np.ndarray  # genes x samples
    group: np.ndarray
    real: np.ndarray
    noise: str
    columns: dict = field(default_factory=dict)  # further arguments of `twilight`, by sample


@cache
def data_set(name):
    path = SHARED / "data" / "expression" / FILES[name]
    return pd.read_csv(path, sep="\t", index_col=0).select_dtypes("number").to_numpy(float)


@cache
def log_values(name):
    values = data_set(name)
    return np.log2(values[np.median(values, axis=1) >= 10] + 1) if name == "ACC" else values


def real_noise(rng, repeat, samples, genes=GENES):
    """The repeats take turns among the data sets that have enough samples."""
    names = [name for name in ("ALL", "ACC", "Golub") if log_values(name).shape[1] >= samples]
    name = names[repeat % len(names)]
    values = log_values(name)
    values = values[rng.choice(len(values), min(genes, len(values)), replace=False)]
    means, spreads = values.mean(axis=1, keepdims=True), values.std(axis=1, keepdims=True)
    return name, means, spreads, (values - means)[:, rng.permutation(values.shape[1])[:samples]]


def effects(rng, spreads, size, share=TRUE_SHARE):
    """Which genes differ, and by how much: `size` standard deviations, up or down."""
    real = np.arange(len(spreads)) < share * len(spreads) * (size > 0)
    return real, size * spreads * rng.choice([-1, 1], spreads.shape) * real[:, np.newaxis]


def groups(rng, repeat, sizes, effect, ratio=1.0, scatter=0.0, outliers=0.0, **truth):
    """The last group has the effect, and `ratio` times the standard deviation. With `scatter`,
    the log of that ratio differs from gene to gene. `outliers` is a share of all values."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    last = group == len(sizes) - 1
    name, means, spreads, noise = real_noise(rng, repeat, len(group), truth.get("genes", GENES))
    noise[:, last] *= ratio * np.exp(scatter * rng.normal(size=spreads.shape))
    noise += (rng.random(noise.shape) < outliers) * spreads * rng.uniform(4, 10, noise.shape)
    real, shifts = effects(rng, spreads, effect, truth.get("share", TRUE_SHARE))
    return Drawn(means + noise + shifts * last, group, real, name)


def patients(rng, repeat, count, effect, paired):
    """Two samples from each patient: one in each group, or both in the patient's group."""
    name, means, spreads, noise = real_noise(rng, repeat, 3 * count)
    patient = np.arange(2 * count) // 2
    group = np.arange(2 * count) % 2 if paired else patient % 2
    real, shifts = effects(rng, spreads, effect)
    values = means + noise[:, patient] + 0.5 * noise[:, count:] + shifts * group
    return Drawn(values, group, real, name, {"patient": patient})


def batch(rng, repeat, real_data, tied=False):
    """The chapter's simulation, but each sample's batch is drawn: at random, or 4 to 1 by group."""
    group = np.repeat([0, 1], 10)
    name, means, spreads, noise = real_noise(rng, repeat, len(group))
    if not real_data:
        name, spreads, noise = "normal", np.ones_like(spreads), rng.normal(size=noise.shape)
    second = np.arange(20) % 10 < 2 + 6 * group if tied else rng.permutation(group)
    place = np.arange(len(noise))[:, np.newaxis] / len(noise)
    shifts = 2 * (place < 0.2) * group + 4 * ((place >= 0.2) & (place < 0.6)) * second
    return Drawn(means + noise + spreads * shifts, group, place[:, 0] < 0.2, name)


def interaction(rng, repeat, each):
    """Two factors. Many genes follow each of them, and the true ones their product."""
    group, second = np.divmod(np.repeat(np.arange(4), each), 2)
    name, means, spreads, noise = real_noise(rng, repeat, len(group))
    real, shifts = effects(rng, spreads, 4)
    for factor in (group, second):
        noise += 2 * spreads * rng.choice([-1, 0, 0, 1], spreads.shape) * factor
    return Drawn(
        means + noise + shifts * group * second, group, real, name, {"interaction": second}
    )


@cache
def pasilla_genes():
    """Each gene's share of the reads, and its dispersion among the untreated samples."""
    counts = data_set("pasilla")[:, :4]
    counts = counts[counts.sum(axis=1) > 0]
    shares = counts / counts.sum(axis=0)
    means = shares.mean(axis=1)
    beyond_counting = (
        shares.var(axis=1, ddof=1) / means**2 - np.mean(1 / counts.sum(axis=0)) / means
    )
    return means, np.clip(beyond_counting, 0.005, 1)


def counts(rng, repeat, sizes, fold, depth=1.0, genes=GENES):
    """Reads from ACC's tumours, or negative binomial with pasilla's means and dispersions. The true
    genes rise `fold` times in the second group, which is sequenced `depth` times as deep."""
    group = np.repeat([0, 1], sizes)
    if name := "pasilla" * (repeat % 2 == 0 and len(group) <= 12):
        means, dispersions = (column[:, np.newaxis] for column in pasilla_genes())
        rows = rng.choice(len(means), genes, replace=False)
        shape = 1 / dispersions[rows]
        rates = means[rows] * rng.gamma(shape, 1 / shape, (genes, len(group)))
    else:
        values = data_set(name := "ACC")
        rates = values[rng.choice(len(values), genes, replace=False)]
        rates = rates[:, rng.permutation(values.shape[1])[: len(group)]]
    real = np.arange(genes) < TRUE_SHARE * genes * (fold > 1)
    rates = rates * np.where(np.outer(real, group), fold, 1)
    reads = 1000 * genes * rng.uniform(0.7, 1.3, len(group)) * np.where(group, depth, 1)
    return Drawn(rng.poisson(rates / rates.sum(axis=0) * reads).astype(float), group, real, name)


ARRAYS, COUNTS = ("limma", "limma, group weights"), ("voom", "edgeR")
# The way to draw a study, its peers, and the options of each of our runs.
DESIGNS = {
    "10 against 10": (partial(groups, sizes=(10, 10), effect=2), ARRAYS[:1]),
    "Counts, 6 against 6, a tenth up 4-fold": (partial(counts, sizes=(6, 6), fold=4), COUNTS),
    "Counts, a quarter as deep, nothing true": (
        partial(counts, sizes=(6, 6), fold=1, depth=0.25),
        COUNTS,
    ),
    "Counts, 69 against 10": (partial(counts, sizes=(69, 10), fold=4, genes=600), COUNTS),
    "32 against 8, twice as variable": (partial(groups, sizes=(32, 8), effect=3, ratio=2), ARRAYS),
    "32 against 8, gene-specific ratios": (
        partial(groups, sizes=(32, 8), effect=3, ratio=1.5, scatter=0.4),
        ARRAYS,
    ),
    "69 against 10, outliers": (partial(groups, sizes=(69, 10), effect=2, outliers=0.02), ARRAYS),
    "69 against 10, outliers, 1% true": (
        partial(groups, sizes=(69, 10), effect=3, outliers=0.02, share=0.01),
        ARRAYS,
    ),
    "Two samples a patient, nothing true": (
        partial(patients, count=20, effect=0, paired=False),
        ("limma", "limma, patient means"),
    ),
    "3 against 3": (partial(groups, sizes=(3, 3), effect=5), ARRAYS),
    "3 against 3, gene-specific ratios, outliers": (
        partial(groups, sizes=(3, 3), effect=5, scatter=0.4, outliers=0.02),
        ARRAYS,
    ),
    "3 against 3, nothing true": (partial(groups, sizes=(3, 3), effect=0), ARRAYS[:1]),
    "4 against 4, nothing true": (partial(groups, sizes=(4, 4), effect=0), ARRAYS[:1]),
    "Four pairs": (partial(patients, count=4, effect=2.5, paired=True), ("limma, paired",)),
    "Batch at random, normal noise": (partial(batch, real_data=False), ("limma", "sva")),
    "Batch at random": (partial(batch, real_data=True), ("limma", "sva")),
    "Batch tied to the groups": (partial(batch, real_data=True, tied=True), ("limma", "sva")),
    "Groups of 12, 12 and 6, twice as variable": (
        partial(groups, sizes=(12, 12, 6), effect=4, ratio=2),
        ARRAYS,
    ),
    "Interaction, 5 in each of 2 x 2": (partial(interaction, each=5), ("limma, interaction",)),
    "20 strong genes in 20,000": (
        partial(groups, sizes=(10, 10), effect=6, share=0.001, genes=20_000),
        ARRAYS[:1],
    ),
}


def draw(design, repeat):
    rng = np.random.default_rng([repeat, *design.encode()])
    return DESIGNS[design][0](rng, repeat)
