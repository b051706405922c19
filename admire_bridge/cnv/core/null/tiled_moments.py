"""The moments of a matrix of very many markers, without reading it again for each background.

Products at short lags add up over tiles of markers, so only the tiles beside a masked event are
read again. Long lags come from the means of small groups of markers.
"""

from functools import partial, reduce

import numpy as np

from admire_bridge.cnv.core.intervals import Intervals, intervals, size, stretches
from admire_bridge.cnv.core.null.moments import add_lagged_markers, moments
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime import scratch
from admire_bridge.runtime.jit import kernel, vector_kernel
from admire_bridge.runtime.parallel import Mapper

GROUP = 32
# The lags up to this are short. It is an edge of the lag bins, and a multiple of GROUP.
SHORT = 256
TILE = 512
# With fewer markers, reading them is as quick.
FEWEST_MARKERS = 64 * TILE


class TiledMoments:
    def __init__(self, profiles: Profiles, edges: Ints, mapper: Mapper) -> None:
        """The mapper must stay in this process."""
        self.profiles, self.short_edges = profiles, edges[edges <= SHORT]
        n_samples, n_groups = profiles.n_samples, profiles.n_markers // GROUP
        n_tiles = (profiles.n_markers - SHORT) // TILE
        coarse = scratch.empty((n_samples, n_groups), np.float32)
        self.tile_sums = scratch.empty((n_samples, n_tiles), np.float64)

        def summarise(samples: slice) -> Floats:
            products = np.zeros((n_tiles, len(self.short_edges)))
            rows = profiles.rows[samples]
            _summarise(rows, self.short_edges, coarse[samples], self.tile_sums[samples], products)
            for array in (profiles.values, coarse, self.tile_sums):
                scratch.release(array)
            return products

        # Summed over the samples, and not centred.
        self.tile_products = reduce(np.add, mapper(summarise, scratch.blocks(*profiles.rows.shape)))
        self.coarse = Profiles.from_rows(coarse)

    def moments(self, background: Intervals, edges: Ints, mapper: Mapper) -> tuple[float, Floats]:
        mean, short = self._at_short_lags(background, mapper)
        if edges[-1] <= SHORT:
            return mean, short[: len(edges) - 1]
        # A lag of groups counts for the bin that holds its middle.
        group_edges = -(-edges[edges >= SHORT] // GROUP)
        _, long = moments(self.coarse, _whole_groups(background), group_edges, mapper)
        return mean, np.append(short, long)

    def _at_short_lags(self, background: Intervals, mapper: Mapper) -> tuple[float, Floats]:
        # A tile is whole if it lies in one piece, with the markers that its lags reach.
        is_whole = np.zeros(self.tile_sums.shape[1], bool)
        for start, stop in background.tolist():
            is_whole[-(-start // TILE) : max(stop - SHORT, 0) // TILE] = True
        # The rest, as stretches along the background; each is read with what follows it there.
        markers = np.concatenate([np.arange(*piece) for piece in background.tolist()])
        rest = stretches(~np.append(is_whole, [False, False])[markers // TILE])
        read = [markers.take(np.arange(start, stop + SHORT), mode="wrap") for start, stop in rest]
        ends = np.cumsum([0, *map(len, read)])
        task = partial(self._of_block, is_whole, np.concatenate(read), ends)
        blocks = scratch.blocks(self.profiles.n_samples, ends[-1])
        totals, products = zip(*mapper(task, blocks), strict=True)
        means = np.concatenate(totals) / size(background)
        up_to = np.sum(products, axis=0) + self.tile_products[is_whole].sum(axis=0)
        mean_products = np.diff(up_to) / (size(background) * np.diff(self.short_edges))
        return float(means.sum()), mean_products - (means**2).sum()

    def _of_block(
        self, is_whole: Bools, markers: Ints, ends: Ints, samples: slice
    ) -> tuple[Floats, Floats]:
        """The samples' sums over the background, and their products outside the whole tiles."""
        totals = self.tile_sums[samples].compress(is_whole, axis=1).sum(axis=1)
        scratch.release(self.tile_sums)
        rows, up_to = self.profiles.rows[samples], np.zeros(len(self.short_edges))
        for few in scratch.few_at_a_time(rows, len(rows), int(np.ptp(markers))):
            _add_stretches(
                rows[few].take(markers, axis=1), ends, self.short_edges, totals[few], up_to
            )
        return totals, up_to


def suits_tiles(background: Intervals) -> bool:
    """Whether it is long, and not cut into so many pieces that few groups are whole."""
    n = size(background)
    return n >= FEWEST_MARKERS and GROUP * size(_whole_groups(background)) >= 0.9 * n


def _whole_groups(background: Intervals) -> Intervals:
    """A group that held a few markers of a masked event would bring it back into the null."""
    groups = (background + np.array([GROUP - 1, 0])) // GROUP
    return intervals(groups[groups[:, 0] < groups[:, 1]])


@kernel
def _summarise(
    rows: Floats, edges: Ints, coarse: Floats, tile_sums: Floats, products: Floats
) -> None:
    for sample in range(len(rows)):
        for tile in range(len(products)):
            values = rows[sample, tile * TILE :]
            tile_sums[sample, tile] = _total(values[:TILE])
            add_lagged_markers(values, TILE, 0.0, edges, products[tile])
        for group in range(coarse.shape[1]):
            coarse[sample, group] = _total(rows[sample, group * GROUP :][:GROUP]) / GROUP


@kernel
def _add_stretches(rows: Floats, ends: Ints, edges: Ints, totals: Floats, up_to: Floats) -> None:
    for sample in range(len(rows)):
        for stretch in range(len(ends) - 1):
            values = rows[sample, ends[stretch] : ends[stretch + 1]]
            totals[sample] += _total(values[:-SHORT])
            add_lagged_markers(values, len(values) - SHORT, 0.0, edges, up_to)


@vector_kernel
def _total(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total
