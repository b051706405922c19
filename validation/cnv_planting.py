"""True targets and each kind of artefact, to be added to a table of segments on hg19.

Each function gives changes: sample, chrom, start, end, height, and the bases between probes.
"""

import numpy as np
import pandas as pd
from cnv_cohorts import CHROMOSOME

from admire_bridge.genome.annotation import shipped

SAMPLE = 100 * CHROMOSOME
ARRAY_SPACING = 1850
# Planted loci keep this far from centromeres, chromosome ends and one another, and out of
# heterochromatin.
CLEARANCE = 8_000_000


class Planter:
    def __init__(self, samples, rng):
        self.samples, self.rng = np.asarray(samples), rng
        bands = shipped("hg19", "bands").query("chrom not in ('X', 'Y')").astype({"chrom": int})
        self.centromeres = bands.query("stain == 'acen'").groupby("chrom")["end"].min()
        self.sizes = bands.groupby("chrom")["end"].max()
        variable = bands.query("stain == 'gvar'")[["chrom", "start", "end"]].to_numpy()
        grid = [
            (chrom, place)
            for chrom, size in self.sizes.items()
            for place in range(20_000_000, size - CLEARANCE, CLEARANCE)
            if abs(place - self.centromeres[chrom]) > CLEARANCE
            and not any(c == chrom and start < place < end for c, start, end in variable)
        ]
        self._free = [grid[row] for row in rng.permutation(len(grid))]
        self.truth = []

    def target(self, share, reach, height, sign, least=0, spacing=ARRAY_SPACING):
        """Each carrier's change ends at an exponential distance from one point."""
        chrom, place = self._free.pop()
        carriers = self._carriers(share)
        left, right = least + self.rng.exponential(reach, (2, len(carriers)))
        heights = sign * height * self.rng.uniform(0.5, 1.5, len(carriers))
        self.truth.append((str(chrom), place, "gain" if sign > 0 else "loss", reach + least))
        return _changes(carriers, chrom, place - left, place + right, heights, spacing)

    def targets(self, n):
        shares, reaches = self.rng.uniform(0.04, 0.2, n), 10 ** self.rng.uniform(5, 6.3, n)
        signs = self.rng.choice([-1, 1], n)
        return pd.concat(
            self.target(a, r, 0.7, s) for a, r, s in zip(shares, reaches, signs, strict=True)
        )

    def small_deletion(self):
        """Of 30 kb on average, on bins of 1 kb, in 15% of the samples."""
        return self.target(0.15, 5_000, 0.9, -1, least=10_000, spacing=1000)

    def dropouts(self, n=15):
        """4 to 15 probes that lie close together, and fail in some samples."""
        found = []
        for _ in range(n):
            (chrom, place), carriers = self._free.pop(), self._carriers(self.rng.uniform(0.05, 0.4))
            spacing = self.rng.choice([50, 500, 2000])
            ends = place + spacing * self.rng.integers(4, 16, len(carriers))
            found.append(_changes(carriers, chrom, place, ends, -2.0, spacing))
        return pd.concat(found)

    def germline(self, n=15):
        """20 to 200 kb; a fifth of the ends are called one or two probes off."""
        found = []
        for _ in range(n):
            (chrom, place), carriers = self._free.pop(), self._carriers(self.rng.uniform(0.05, 0.4))
            errors = self.rng.choice(5, (2, len(carriers)), p=[0.03, 0.07, 0.8, 0.07, 0.03]) - 2
            ends = (
                np.array([[place], [place + self.rng.uniform(2e4, 2e5)]]) + errors * ARRAY_SPACING
            )
            found.append(_changes(carriers, chrom, *ends, self.rng.choice([-0.9, 0.5])))
        return pd.concat(found)

    def centromeric(self):
        found = []
        for chrom in self.rng.choice(self.centromeres.index, 6, replace=False):
            carriers, middle = self._carriers(0.4), self.centromeres[chrom]
            left, right = self.rng.uniform(3e5, 3e6, (2, len(carriers)))
            found.append(_changes(carriers, chrom, middle - left, middle + right, 0.5))
        return pd.concat(found)

    def oversegmented(self):
        """Three samples in a hundred, with 1,000 short waves that most of them share."""
        carriers = self._carriers(0.03)
        return self._waves(carriers, np.ones(len(carriers)), 1400, 3e5)

    def waves(self):
        """Every sample has one pattern, at a strength of its own."""
        return self._waves(self.samples, self.rng.gamma(2, 0.25, len(self.samples)), 150, 1e6)

    def _waves(self, samples, strengths, n_waves, width):
        """A wave becomes a segment where it stands out from the noise, with blurred ends."""
        chrom = self.rng.choice(self.sizes.index, n_waves, p=self.sizes / self.sizes.sum())
        place = self.rng.random(n_waves) * self.sizes[chrom].to_numpy()
        heights = np.outer(strengths, self.rng.normal(0, 0.25, n_waves))
        heights += self.rng.normal(0, 0.04, heights.shape)
        sample, wave = np.nonzero(np.abs(heights) > 0.12)
        left, right = self.rng.uniform(0.3, 0.7, (2, len(wave))) * width
        start, end = place[wave] - left, place[wave] + right
        return _changes(samples[sample], chrom[wave], start, end, heights[sample, wave])

    def _carriers(self, share):
        return self.rng.choice(self.samples, max(round(share * len(self.samples)), 3), False)


def _changes(sample, chrom, start, end, height, spacing=ARRAY_SPACING):
    columns = {"chrom": chrom, "start": np.maximum(start, 1), "end": np.minimum(end, 3e8)}
    table = pd.DataFrame({"sample": sample, **columns, "height": height, "spacing": spacing})
    return table.astype({"start": int, "end": int})


def with_changes(segments, changes):
    """The segments, cut at the ends of the changes, and with their heights added."""
    names = pd.Index(segments["sample"].unique())

    def keys(table):
        origin = (
            names.get_indexer(table["sample"]) * SAMPLE + table["chrom"].to_numpy() * CHROMOSOME
        )
        return origin + table["start"].to_numpy(), origin + table["end"].to_numpy() + 1

    segments = segments.iloc[np.argsort(keys(segments)[0])]
    (starts, stops), (firsts, lasts) = keys(segments), keys(changes)
    cuts = np.unique(np.concatenate([starts, stops, firsts, lasts]))

    def summed(values):
        steps = [np.bincount(cuts.searchsorted(at), values, len(cuts)) for at in (firsts, lasts)]
        return np.cumsum(steps[0] - steps[1])[:-1]

    row = starts.searchsorted(cuts[:-1], "right") - 1
    density = (segments["num_mark"].to_numpy() / (stops - starts))[row]
    density = np.maximum(density, summed(1 / changes["spacing"].to_numpy()))
    pieces = {
        "sample": names[cuts[:-1] // SAMPLE],
        "chrom": cuts[:-1] % SAMPLE // CHROMOSOME,
        "start": cuts[:-1] % CHROMOSOME,
        "end": (cuts[1:] - 1) % CHROMOSOME,
        "num_mark": np.ceil(density * np.diff(cuts) - 1e-6).clip(1, 1e9).astype(int),
        "seg_mean": (segments["seg_mean"].to_numpy()[row] + summed(changes["height"])).round(4),
    }
    return pd.DataFrame(pieces)[(row >= 0) & (cuts[:-1] < stops[row])].reset_index(drop=True)


def judged(targets, truth):
    """For each target, the planted one that it found, or -1. A repeat counts as false.

    A target finds a planted one of its direction if its interval holds that point, or its summit
    lies within the carriers' mean reach of it.
    """
    found = np.full(len(targets), -1)
    for number, (chrom, place, direction, reach) in enumerate(truth):
        holds = targets["start"].le(place) & targets["end"].ge(place)
        is_near = holds | (targets["summit"] - place).abs().le(reach)
        rows = np.flatnonzero(
            is_near & targets["chrom"].eq(chrom) & targets["direction"].eq(direction)
        )
        found[rows[:1]] = number
    return found
