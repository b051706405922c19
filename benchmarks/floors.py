"""The least that a case could cost: seconds in a warm process, as the best of three."""

from collections.abc import Callable
from pathlib import Path
from timeit import repeat

import numpy as np
import pyarrow.csv

PERMUTATIONS_AT_ONCE = 250


def parse(path: str) -> float:
    tabs = pyarrow.csv.ParseOptions(delimiter="\t")
    return _best(lambda: pyarrow.csv.read_csv(path, parse_options=tabs))


def add_up(path: str) -> float:
    return _best(lambda: np.load(path, mmap_mode="r").sum())


def read(folder: str) -> float:
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return _best(lambda: [path.read_bytes() for path in files])


def product(genes: int, samples: int, permutations: int) -> float:
    """Permutations x samples by samples x genes, in double precision, on every core."""
    rng = np.random.default_rng(1)
    labels, values = rng.random((permutations, samples)), rng.random((samples, genes))
    blocks = np.split(labels, permutations // PERMUTATIONS_AT_ONCE)
    scores = np.empty((PERMUTATIONS_AT_ONCE, genes))
    return _best(lambda: [np.matmul(block, values, out=scores) for block in blocks])


def _best(work: Callable[[], object]) -> float:
    return min(repeat(work, number=1, repeat=3))
