"""The linear model behind every score: expression = blocks + nuisance + tested terms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from admire_bridge.numeric.types import Bools, Floats, Ints

# A column that keeps less than this share of its squared length is explained by the others.
COLLINEAR = 1e-10


@dataclass(frozen=True)
class Design:
    """What is known of the samples. A paired test is one with a block for each pair."""

    variable: Floats  # 0, 1, ... for groups, or a covariate
    blocks: Ints  # 0, 1, ...: labels move only within these, and their means are taken out
    nuisance: Floats  # samples x covariates to adjust for
    terms: Floats | None = None  # samples x the regressors under test; by default the variable
    classes: Ints | None = None  # 0, 1, ...: samples that share a variance; by default all do

    @cached_property
    def members(self) -> list[Ints]:
        """The samples of each block."""
        return [np.flatnonzero(self.blocks == block) for block in range(self.blocks.max() + 1)]

    @cached_property
    def kinds(self) -> Ints:
        """A number for each sample, shared by those whose exchange changes nothing."""
        rows = np.column_stack([self.blocks, self.variable, self.nuisance])
        kinds = np.unique(rows, axis=0, return_inverse=True)[1].ravel()
        return kinds.astype(np.min_scalar_type(len(kinds)))

    @cached_property
    def nuisance_basis(self) -> Floats:
        """Orthonormal rows that span what the covariates add to the blocks."""
        covariates = self.nuisance.T - self.nuisance.T.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(covariates, axis=1, keepdims=True)
        varies = lengths > COLLINEAR * np.linalg.norm(self.nuisance.T, axis=1, keepdims=True)
        centred = self.centred(covariates / np.where(varies, lengths, np.inf))
        _, spread, basis = np.linalg.svd(centred, full_matrices=False)
        return np.compress(spread**2 > COLLINEAR, basis, axis=0)

    @property
    def tested(self) -> Floats:
        """The regressors under test, a row each."""
        return self.variable[np.newaxis] if self.terms is None else self.terms.T

    @cached_property
    def contrasts(self) -> Floats:
        """The part of each tested regressor that blocks and covariates do not explain."""
        return np.array([self.adjusted(row[np.newaxis])[0] for row in self.tested])

    @cached_property
    def tested_basis(self) -> Floats:
        """Orthonormal rows that span the contrasts. The first points the way of its contrast."""
        basis, triangle = np.linalg.qr(self.contrasts.T)
        return np.asarray((basis * np.sign(np.diag(triangle))).T)

    @cached_property
    def leverages(self) -> Floats:
        """The share of each sample's noise that the fitted model takes up."""
        basis = np.vstack([self.nuisance_basis, self.tested_basis])
        return np.asarray(1 / np.bincount(self.blocks)[self.blocks] + (basis**2).sum(axis=0))

    @property
    def confounded(self) -> bool:
        whole = self.tested.var(axis=1).max() * len(self.variable)
        least = np.linalg.svd(self.contrasts, compute_uv=False).min()
        return bool(whole == 0 or least**2 <= COLLINEAR * whole)

    @property
    def degrees_of_freedom(self) -> int:
        return len(self.variable) - len(self.members) - len(self.nuisance_basis) - len(self.tested)

    def block_sums(self, rows: Floats | Bools) -> Floats:
        starts = np.cumsum([0] + [len(members) for members in self.members[:-1]])
        in_order = rows[:, np.concatenate(self.members)] if len(starts) > 1 else rows
        return np.add.reduceat(in_order, starts, axis=1, dtype=float)

    def by_sample(self, of_blocks: Floats) -> Floats:
        """Rows with a value for each block, in a shape that broadcasts over the samples."""
        return of_blocks if len(self.members) == 1 else of_blocks[:, self.blocks]

    def centred(self, rows: Floats, present: Bools | None = None) -> Floats:
        """Each row less its block means, over the values present; 0 where there is none."""
        if present is None:
            return rows - self.by_sample(self.block_sums(rows) / np.bincount(self.blocks))
        rows = np.where(present, rows, 0)
        means: Floats = self.block_sums(rows) / np.maximum(self.block_sums(present), 1)
        return (rows - self.by_sample(means)) * present

    def adjusted(self, rows: Floats) -> Floats:
        """Rows without gaps, less what blocks and covariates explain."""
        centred = self.centred(rows)
        if len(basis := self.nuisance_basis):
            centred -= (centred @ basis.T) @ basis
        return centred
