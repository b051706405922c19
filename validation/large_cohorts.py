"""Simulated cohorts of pan-cancer size on the autosomes of hg19, written a sample at a time.

A sample has 150 passenger breakpoints anywhere. Half of its segments are neutral, and the others
change by a Laplace-distributed log2 ratio of mean size 0.4. A planted event is 20 kb to 2 Mb wide
and changes its carriers by 0.8, each with borders of its own, up to half a width further out.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from admire_bridge.genome.builds import sizes

LENGTHS = np.array([sizes("hg19")[str(number)] for number in range(1, 23)])
ORIGINS = np.cumsum(LENGTHS) - LENGTHS
GENOME = int(LENGTHS.sum())
BREAKPOINTS, PASSENGER_SIZE, PLANTED_SIZE = 150, 0.4, 0.8
WIDTHS = 20_000, 2_000_000
PROBE_NOISE = 0.5


def write_probes(folder, probes=3_000_000, samples=200, events=200, seed=1):
    """matrix.npy (probes x samples), markers.tsv and truth.tsv. 10% to 50% carry an event."""
    rng = np.random.default_rng(seed)
    planted = plant(rng, events, (0.1, 0.5), folder)
    places = np.sort(rng.choice(GENOME, probes, replace=False))
    chrom, position = located(places)
    write({"chrom": chrom, "pos": position}, Path(folder, "markers.tsv"))
    profiles = [profile(rng, planted) for _ in range(samples)]
    with Path(folder, "matrix.npy").open("wb") as stream:
        header = {"descr": "<f4", "fortran_order": False, "shape": (probes, samples)}
        np.lib.format.write_array_header_1_0(stream, header)
        for part in np.array_split(places, 1 + probes * samples // 2**24):
            values = PROBE_NOISE * rng.standard_normal((samples, len(part)), np.float32)
            for row, (starts, levels) in zip(values, profiles, strict=True):
                row += np.repeat(levels, np.diff(part.searchsorted(starts), append=len(part)))
            stream.write(values.T.tobytes())


def write_segments(folder, samples=10_000, events=200, seed=1):
    """segments.seg, with about 200 segments a sample, and truth.tsv. 2% to 12% carry an event."""
    rng = np.random.default_rng(seed)
    planted = plant(rng, events, (0.02, 0.12), folder)
    starts, levels = zip(*(profile(rng, planted) for _ in range(samples)), strict=True)
    levels = np.concatenate(levels)
    chrom, start = located(np.concatenate(starts))
    names = pa.array([f"S{number + 1}" for number in range(samples)])
    columns = {
        "ID": names.take(np.repeat(np.arange(samples), list(map(len, starts)))),
        "chrom": chrom,
        "loc.start": start,
        "loc.end": located(np.concatenate([np.append(own[1:], GENOME) - 1 for own in starts]))[1],
        "seg.mean": (levels + rng.normal(0, 0.02, len(levels))).round(4),
    }
    write(columns, Path(folder, "segments.seg"))


def found_and_false(events, truth):
    """The planted events that a focal event overlaps, and the events that overlap none."""
    pairs = events.astype({"chrom": str}).merge(
        truth.astype({"chrom": str}).reset_index(),
        on=["chrom", "direction"],
        suffixes=("", "_true"),
    )
    hits = pairs.query("start <= end_true and start_true <= end")
    return hits.query("extent == 'focal'")["index"].nunique(), len(events) - hits["event"].nunique()


def plant(rng, count, frequencies, folder):
    """Events that lie apart, each within a chromosome. Their cores are written as the truth."""
    room = 3 * WIDTHS[1]
    slots = np.concatenate(
        [o + np.arange(room, n - room, room) for o, n in zip(ORIGINS, LENGTHS, strict=True)]
    )
    first = np.sort(rng.choice(slots, count, replace=False))
    width = np.exp(rng.uniform(*np.log(WIDTHS), count)).astype(int)
    sign, frequency = rng.choice([-1, 1], count), rng.uniform(*frequencies, count)
    chrom, start = located(first)
    truth = {"chrom": chrom, "start": start, "end": start + width - 1}
    truth |= {"direction": np.where(sign > 0, "gain", "loss"), "frequency": frequency}
    Path(folder).mkdir(parents=True, exist_ok=True)
    pd.DataFrame(truth).to_csv(Path(folder, "truth.tsv"), sep="\t", index=False)
    return first, width, sign, frequency


def profile(rng, planted):
    """Where one sample's segments start, along the whole genome, and their log2 ratios."""
    first, width, sign, frequency = planted
    breaks = np.sort(rng.integers(GENOME, size=BREAKPOINTS))
    passengers = rng.laplace(0, PASSENGER_SIZE, BREAKPOINTS) * (rng.random(BREAKPOINTS) < 0.5)
    carried = rng.random(len(first)) < frequency
    left, right = (rng.random((2, len(first))) * width / 2).astype(int)
    borders = np.column_stack((first - left, first + width + right))[carried].ravel()
    changes = np.append(0, np.outer(PLANTED_SIZE * sign[carried], [1, 0]))
    starts = np.unique(np.concatenate((ORIGINS, breaks, borders)))
    # The genome is a circle: what comes before the first breakpoint is the last segment.
    levels = passengers[breaks.searchsorted(starts, "right") - 1]
    return starts, levels + changes[borders.searchsorted(starts, "right")]


def located(places):
    """From places along the whole genome, counted from 0, to chromosomes and positions."""
    number = ORIGINS.searchsorted(places, "right")
    return number, places - ORIGINS[number - 1] + 1


def write(columns, path):
    style = pyarrow.csv.WriteOptions(delimiter="\t", quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns), path, style)
