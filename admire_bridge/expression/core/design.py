"""The linear model behind every score: expression = blocks + nuisance + slope x variable."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# A column that keeps less than this share of its squared length is explained by the others.
COLLINEAR = 1e-10


@dataclass(frozen=True)
class Design:
    """What is known of the samples. A paired test is one with a block for each pair."""

    variable: np.ndarray  # 0 and 1 for two groups, or a covariate
    blocks: np.ndarray  # 0, 1, ...: labels move only within these, and their means are taken out
    nuisance: np.ndarray  # samples x covariates to adjust for

    @cached_property
    def members(self) -> list[np.ndarray]:
        """The samples of each block."""
        return [np.flatnonzero(self.blocks == block) for block in range(self.blocks.max() + 1)]

    @cached_property
    def kinds(self) -> np.ndarray:
        """A number for each sample, shared by those whose exchange changes nothing."""
        rows = np.column_stack([self.blocks, self.variable, self.nuisance])
        kinds = np.unique(rows, axis=0, return_inverse=True)[1].ravel()
        return kinds.astype(np.min_scalar_type(len(kinds)))

    @cached_property
    def nuisance_basis(self) -> Floats:
        """Orthonormal rows that span what the covariates add to the blocks."""
        covariates = self.nuisance.T - self.nuisance.T.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(covariates, axis=1, keepdims=True)
        centred = self.centred(covariates / np.where(lengths > 0, lengths, 1))
        _, spread, basis = np.linalg.svd(centred, full_matrices=False)
        return np.compress(spread**2 > COLLINEAR, basis, axis=0)

    @cached_property
    def contrast(self) -> Floats:
        """The part of the variable that blocks and covariates do not explain."""
        centred: Floats = self.centred(self.variable[np.newaxis])[0]
        return centred - (self.nuisance_basis @ centred) @ self.nuisance_basis

    @property
    def confounded(self) -> bool:
        whole = self.variable.var() * len(self.variable)
        return bool(whole == 0 or self.contrast @ self.contrast <= COLLINEAR * whole)

    @property
    def degrees_of_freedom(self) -> int:
        return len(self.variable) - len(self.members) - len(self.nuisance_basis) - 1

    def block_sums(self, rows: np.ndarray) -> Floats:
        starts = np.cumsum([0] + [len(members) for members in self.members[:-1]])
        in_order = rows[:, np.concatenate(self.members)] if len(starts) > 1 else rows
        return np.add.reduceat(in_order, starts, axis=1, dtype=float)

    def centred(self, rows: Floats, present: Mask | None = None) -> Floats:
        """Each row less its block means, over the values present; 0 where there is none."""
        if present is None:
            return rows - (self.block_sums(rows) / np.bincount(self.blocks))[:, self.blocks]
        rows = np.where(present, rows, 0)
        means: Floats = self.block_sums(rows) / np.maximum(self.block_sums(present), 1)
        return (rows - means[:, self.blocks]) * present
