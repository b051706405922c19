"""One seed, and from it independent random numbers for each task."""

from enum import IntEnum, auto

import numpy as np


class Stream(IntEnum):
    PERMUTATIONS = auto()
    FILTERING = auto()
    PENALTY = auto()
    EXCLUSION = auto()
    BOOTSTRAP = auto()
    VARIANCES = auto()
    FACTORS = auto()


def generator(seed: int, stream: Stream, *task: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream, *task)))
