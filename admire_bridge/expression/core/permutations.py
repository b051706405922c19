"""Sets of permutations. Each row is an order: sample j takes the label of sample order[j]."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.seeds import Stream, generator

BATCH = 64  # fixed, so that sums are taken in the same order whatever the number of threads
# Where a repeat among all the draws is less likely than this, none is looked for.
NEGLIGIBLE_ODDS = 10**9


class Permutations(Protocol):
    """Orders that come in batches. The first of all is the observed one."""

    def __len__(self) -> int: ...

    def batch(self, number: int) -> np.ndarray: ...

    def sample(self, count: int) -> np.ndarray:
        """At most `count` orders that stand for all, the observed one first."""


def batch_numbers(permutations: Permutations) -> range:
    return range(math.ceil(len(permutations) / BATCH))


def in_batches(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]


@dataclass(frozen=True)
class Listed:
    orders: np.ndarray

    def __len__(self) -> int:
        return len(self.orders)

    def batch(self, number: int) -> np.ndarray:
        return self.orders[number * BATCH : (number + 1) * BATCH]

    def sample(self, count: int) -> np.ndarray:
        count = min(count, len(self))
        return self.orders[np.arange(count) * len(self) // count]


@dataclass(frozen=True)
class Shuffler:
    """Draws uniformly from all the ways of moving labels within blocks."""

    design: Design

    @property
    def observed(self) -> np.ndarray:
        samples = len(self.design.blocks)
        return np.arange(samples, dtype=np.min_scalar_type(samples))[np.newaxis]

    @property
    def possible(self) -> int:
        """The number of distinct permutations, the observed one included."""
        orders = math.prod(math.factorial(len(members)) for members in self.design.members)
        return orders // math.prod(map(math.factorial, np.bincount(self.design.kinds).tolist()))

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        orders = self.observed.repeat(count, axis=0)
        for members in self.design.members:
            orders[:, members] = rng.permuted(orders[:, members], axis=1)
        return orders

    def distinct(self, rng: np.random.Generator, count: int, known: np.ndarray) -> np.ndarray:
        """`count` orders that differ from each other and from the known ones, or all there are."""
        seen = {row.tobytes() for row in self.design.kinds[known]}
        wanted = min(len(seen) + count, self.possible)
        found = [known[:0]]
        while len(seen) < wanted:
            orders, new = self.draw(rng, 16 * BATCH), []
            for index, row in enumerate(self.design.kinds[orders]):
                if len(seen) < wanted and (key := row.tobytes()) not in seen:
                    seen.add(key)
                    new.append(index)
            found.append(orders[new])
        return np.concatenate(found)


@dataclass(frozen=True)
class BalancedShuffler(Shuffler):
    """Exchanges the labels of half of the pairs, or of half of the smaller group."""

    @property
    def _groups(self) -> list[np.ndarray]:
        """The samples of each group, partners side by side."""
        by_block = np.concatenate(self.design.members)
        return [by_block[self.design.variable[by_block] == group] for group in (0, 1)]

    @property
    def _paired(self) -> bool:
        return len(self.design.members) > 1

    @property
    def _ways(self) -> dict[int, int]:
        """The number of permutations for each number of exchanges that counts as half."""
        small, large = sorted(map(len, self._groups))
        return {
            half: math.comb(small, half) * (1 if self._paired else math.comb(large, half))
            for half in sorted({max(small // 2, 1), (small + 1) // 2})
        }

    @property
    def possible(self) -> int:
        return 1 + sum(self._ways.values())

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        ways, groups = self._ways, self._groups
        shares = [number / sum(ways.values()) for number in ways.values()]
        exchanges = rng.choice(list(ways), count, p=shares)
        picks = [rng.permuted(np.tile(np.arange(len(g)), (count, 1)), axis=1) for g in groups]
        row, place = np.nonzero(np.arange(max(ways)) < exchanges[:, np.newaxis])
        first = groups[0][picks[0][row, place]]
        second = groups[1][picks[0 if self._paired else 1][row, place]]
        orders = self.observed.repeat(count, axis=0)
        orders[row, first], orders[row, second] = second, first
        return orders


@dataclass(frozen=True)
class Drawn:
    """Random orders that are never stored: each batch is drawn from its own seed."""

    shuffler: Shuffler
    count: int
    seed: int

    def __len__(self) -> int:
        return self.count

    def batch(self, number: int) -> np.ndarray:
        rng = generator(self.seed, Stream.PERMUTATIONS, number)
        orders = self.shuffler.draw(rng, min(BATCH, self.count - number * BATCH))
        if number == 0:
            orders[:1] = self.shuffler.observed
        return orders

    def sample(self, count: int) -> np.ndarray:
        numbers = batch_numbers(self)[: math.ceil(count / BATCH)]
        return np.concatenate([self.batch(number) for number in numbers])[:count]


def unique_permutations(shuffler: Shuffler, count: int, seed: int) -> Permutations:
    """The observed order and distinct random ones, `count` in all; every one if there are few."""
    if shuffler.possible > NEGLIGIBLE_ODDS * count**2:
        return Drawn(shuffler, count, seed)
    # A complete set does not depend on the seed, and neither should its order.
    rng = generator(seed if shuffler.possible > count else 0, Stream.PERMUTATIONS)
    others = shuffler.distinct(rng, count - 1, shuffler.observed)
    return Listed(np.concatenate([shuffler.observed, others]))
