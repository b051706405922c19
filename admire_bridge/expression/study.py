"""A validated study: the expression values, and what is known of the samples in use."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from admire_bridge.expression.core.design import Design, Floats
from admire_bridge.expression.core.ranks import ranks
from admire_bridge.expression.core.regression import TILE_GENES, residual_tiles
from admire_bridge.expression.core.scores import LinearScorer

PRIOR_COUNT = 2


@dataclass(frozen=True)
class Expression:
    """A matrix as the user gave it. It is read in chunks, and never copied whole or changed."""

    genes: np.ndarray
    samples: list[str]
    values: np.ndarray
    columns: np.ndarray  # where the samples stand in `values`
    transform: str | None = None

    def of_samples(self, used: np.ndarray) -> "Expression":
        samples = [name for name, use in zip(self.samples, used, strict=True) if use]
        return replace(self, samples=samples, columns=self.columns[used])

    def raw_chunks(self) -> Iterator[np.ndarray]:
        for start in range(0, len(self.values), TILE_GENES):
            yield np.array(self.values[start : start + TILE_GENES, self.columns], float, order="C")

    @cached_property
    def library_sizes(self) -> np.ndarray:
        sizes: Floats = np.sum([np.nansum(chunk, axis=0) for chunk in self.raw_chunks()], axis=0)
        return sizes

    def chunks(self) -> Iterator[np.ndarray]:
        """The rows on the log scale, a few at a time."""
        for chunk in self.raw_chunks():
            if self.transform == "log-cpm":
                # One prior for all, so that a count of 0 is the same in deep and shallow samples.
                sizes = self.library_sizes
                yield np.log2(1e6 * (chunk / sizes + PRIOR_COUNT / sizes.mean()))
            else:
                yield np.log2(chunk + 1) if self.transform == "log2" else chunk

    @cached_property
    def present_and_mean(self) -> tuple[np.ndarray, np.ndarray]:
        """For each gene, the number of its values and their mean."""
        parts = [((~np.isnan(c)).sum(axis=1), np.nansum(c, axis=1)) for c in self.chunks()]
        present, sums = map(np.concatenate, zip(*parts, strict=True))
        return present, sums / np.where(present, present, np.nan)


@dataclass(frozen=True)
class Study:
    expression: Expression
    design: Design
    variable_name: str
    groups: tuple[str, str] | None  # baseline and case; None for a covariate
    fewest_values: int  # that a gene needs to be tested

    def scorer(self, score: str) -> LinearScorer:
        design, chunks = self.design, map(self._without_sparse_genes, self.expression.chunks())
        if score == "spearman":
            chunks = map(ranks, chunks)
            variable, *nuisance = ranks(np.vstack([design.variable, design.nuisance.T]))
            design = Design(variable, design.blocks, np.reshape(nuisance, (-1, len(variable))).T)
        return LinearScorer(design, residual_tiles(chunks, design), score)

    def _without_sparse_genes(self, chunk: np.ndarray) -> np.ndarray:
        chunk[(~np.isnan(chunk)).sum(axis=1) < self.fewest_values] = np.nan
        return chunk
