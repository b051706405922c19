"""The samples on a background, smoothed over ever wider windows: held if few, or else streamed."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from admire_bridge.cnv.core.intervals import Intervals, size
from admire_bridge.cnv.core.null.series import FLAT, TAPS, Series, joined, series_of
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.cnv.core.restriction import restricted, sample_blocks
from admire_bridge.runtime.parallel import Mapper

# Window 0 is unsmoothed. Window w takes the means of blocks of BLOCKS[w] markers, and smooths them.
BLOCKS = np.array([1, *4 ** np.arange(15)])
WINDOW_MARKERS = np.append(1, BLOCKS[1:] / (TAPS**2).sum())
_FEWEST_BLOCKS = 8


class SamplesOnBackground:
    def __init__(self, shifted: list[Profiles], background: Intervals, mapper: Mapper) -> None:
        self.background, self._mapper = background, mapper
        self.widest = int(np.sum(BLOCKS[1:] * _FEWEST_BLOCKS <= size(background)))
        self._blocks = [(own, few) for own in shifted for few in sample_blocks(own, background)]
        self._are_few = len(self._blocks) == len(shifted)
        self._held: list[Profiles] = []
        self._streamed: dict[int, Series] = {}
        self._served: set[int] = set()

    def vary(self) -> bool:
        return any(map(_varies, self._profiles()))

    def series(self, window: int) -> Series:
        if self._are_few:
            return joined([_smoothed(own, window, pooled=False) for own in self._profiles()])
        if window not in self._streamed:
            # One pass serves the wider windows too: they cost little, and are asked for next.
            known = [other for other in [*self._streamed, *self._served] if other > window]
            windows = range(window, min(known, default=self.widest + 1))
            parts = zip(*self._mapper(partial(self._pooled, windows), self._blocks), strict=True)
            self._streamed |= zip(windows, map(joined, parts), strict=True)
        self._served.add(window)
        return self._streamed.pop(window)

    def release(self) -> None:
        self._mapper, self._held, self._streamed = map, [], {}

    def _profiles(self) -> Iterable[Profiles]:
        if self._are_few and not self._held:
            self._held = list(map(self._restricted, self._blocks))
        return self._held or map(self._restricted, self._blocks)

    def _restricted(self, block: tuple[Profiles, slice]) -> Profiles:
        return restricted(block[0], self.background, block[1])

    def _pooled(self, windows: range, block: tuple[Profiles, slice]) -> list[Series]:
        profiles = self._restricted(block)
        return [_smoothed(profiles, window, pooled=True) for window in windows]


def _varies(profiles: Profiles) -> bool:
    firsts = profiles.offsets[:-1]
    highest = np.maximum.reduceat(profiles.values, firsts)
    return bool(np.any(highest - np.minimum.reduceat(profiles.values, firsts) > FLAT))


def _smoothed(profiles: Profiles, window: int, pooled: bool) -> Series:
    return series_of(profiles, profiles.n_markers // int(BLOCKS[window]) if window else 0, pooled)
