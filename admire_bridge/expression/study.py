"""A validated study: the expression values, and what is known of the samples in use."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from admire_bridge.expression.core import counts
from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.ranks import ranks
from admire_bridge.expression.core.regression import TILE_GENES, residual_tiles
from admire_bridge.expression.core.scores import LinearScorer
from admire_bridge.numeric.arrays import group_means
from admire_bridge.numeric.types import Bools, Floats, Ints

PILOT_GENES = 4000  # enough to learn what all genes share
SMALLEST_SHARE = 0.25  # of the samples: stands for the smallest group where a covariate is tested


def standing_for(genes: Ints, levels: Floats) -> Ints:
    """A few thousand of the genes, evenly from the least to the most expressed."""
    ranked = genes[np.argsort(levels[genes], kind="stable")]
    count = min(len(genes), PILOT_GENES)
    return np.sort(ranked[np.arange(count) * len(genes) // max(count, 1)])


@dataclass(frozen=True)
class Expression:
    """A matrix as the user gave it. It is read in chunks, and never copied whole or changed."""

    genes: np.ndarray
    samples: list[str]
    values: np.ndarray
    columns: np.ndarray  # where the samples stand in `values`
    transform: str | None = None
    depths: Floats = field(default_factory=lambda: np.empty(0))  # of counts: the library sizes

    def of_samples(self, used: np.ndarray) -> "Expression":
        samples = [name for name, use in zip(self.samples, used, strict=True) if use]
        return replace(self, samples=samples, columns=self.columns[used])

    @property
    def strips(self) -> list[slice]:
        return [slice(at, at + TILE_GENES) for at in range(0, len(self.values), TILE_GENES)]

    def raw(self, rows: slice | Ints) -> Floats:
        return np.array(self.values[rows][:, self.columns], float, order="C")

    def logs(self, rows: slice | Ints) -> Floats:
        values = self.raw(rows)
        if self.transform == "log-cpm":
            return counts.log_cpm(values, self.depths)
        if self.transform == "plain-cpm":
            return counts.plain_log_cpm(values, self.depths)
        return np.log2(values + 1) if self.transform == "log2" else values

    def raw_chunks(self) -> Iterator[Floats]:
        return map(self.raw, self.strips)

    def chunks(self) -> Iterator[Floats]:
        """The rows on the log scale, a few at a time."""
        return map(self.logs, self.strips)

    @cached_property
    def present_and_mean(self) -> tuple[np.ndarray, np.ndarray]:
        """For each gene, the number of its values and their mean."""
        parts = [((~np.isnan(c)).sum(axis=1), np.nansum(c, axis=1)) for c in self.chunks()]
        present, sums = map(np.concatenate, zip(*parts, strict=True))
        return present, sums / np.where(present, present, np.nan)


@dataclass(frozen=True)
class Question:
    """What is tested. The matrices have a row for each group; a covariate has no groups."""

    name: str
    groups: tuple[str, ...] = ()
    terms: Floats = field(default_factory=lambda: np.empty((0, 0)))  # the regressors under test
    untested: Floats = field(default_factory=lambda: np.empty((0, 0)))
    effects: tuple[str, ...] = ()  # what the coefficient of each term means
    kind: str = "covariate"

    def put_to(self, design: Design, matched: Bools) -> Design:
        """Each group has a variance of its own, and so have the comparisons within patients."""
        group = design.variable.astype(int) if self.groups else np.zeros(len(matched), int)
        classes = np.unique(np.where(matched, -1, group), return_inverse=True)[1]
        if not self.groups:
            return replace(design, classes=classes)
        nuisance = np.hstack([design.nuisance, self.untested[group]])
        return replace(design, nuisance=nuisance, terms=self.terms[group], classes=classes)


@dataclass(frozen=True)
class Study:
    """The design has a row for each unit: a sample, or the mean of a patient's replicates."""

    expression: Expression
    design: Design
    question: Question
    units: Ints  # of each sample
    fewest_values: int  # that a gene needs to be tested

    @property
    def samples(self) -> list[str]:
        """Each unit goes by the name of its first sample."""
        return [self.expression.samples[j] for j in np.unique(self.units, return_index=True)[1]]

    @cached_property
    def too_few_reads(self) -> Bools:
        expression = self.expression
        if expression.transform != "log-cpm":
            return np.zeros(len(expression.genes), bool)
        smallest = SMALLEST_SHARE * len(self.units)
        if self.question.groups:
            smallest = np.unique(self.design.variable[self.units], return_counts=True)[1].min()
        chunks, depths = expression.raw_chunks(), expression.depths
        return ~np.concatenate([counts.has_enough_reads(c, depths, smallest) for c in chunks])

    @cached_property
    def eligible(self) -> Bools:
        present, _ = self.expression.present_and_mean
        return np.asarray((present >= max(self.fewest_values, 1)) & ~self.too_few_reads)

    @cached_property
    def pilot(self) -> Floats:
        """The values of some genes that stand for all."""
        _, means = self.expression.present_and_mean
        return self._rows(standing_for(np.flatnonzero(self.eligible), means))

    def chunks(self) -> Iterator[Floats]:
        """Genes x units, a few genes at a time. A gene that is not eligible has only NaN."""
        return map(self._rows, self.expression.strips)

    def _rows(self, rows: slice | Ints) -> Floats:
        values = self.expression.logs(rows)
        values[~self.eligible[rows]] = np.nan
        return self.by_unit(values)

    def by_unit(self, values: Floats) -> Floats:
        """The mean of each unit's values, in each row."""
        if self.units.max() + 1 == len(self.units):
            return values
        return group_means(values, self.units)

    def centred(self) -> Self:
        """With the library sizes at which the bulk of the genes shows no effect."""
        shift = counts.common_shift(self.pilot, self.design)[self.units]
        depths = self.expression.depths * 2**shift
        return replace(self, expression=replace(self.expression, depths=depths))

    def adjusted_for(self, covariates: Floats) -> Self:
        design = replace(self.design, nuisance=np.hstack([self.design.nuisance, covariates]))
        return replace(self, design=design)

    def scorer(self, score: str) -> LinearScorer:
        """For one of twilight's own scores."""
        design, chunks = self.design, self.chunks()
        if score == "spearman":
            chunks = map(ranks, chunks)
            variable, *nuisance = ranks(np.vstack([design.variable, design.nuisance.T]))
            design = Design(variable, design.blocks, np.reshape(nuisance, (-1, len(variable))).T)
        return LinearScorer(design, residual_tiles(chunks, design), score)
