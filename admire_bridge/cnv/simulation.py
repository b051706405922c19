"""Cohorts with known recurrent events, simulated as in the paper."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.options import SimulationOptions
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.options import takes

PASSENGER_SEGMENTS = 160
WIDTHS = {"broad": 20_000_000, "medium": 2_000_000, "focal": 100_000}
MOST_VALUES = 10**9


class SimulatedCohort(NamedTuple):
    """Coordinates are 1-based and closed."""

    # Segments; with `snr`, a probes x samples matrix.
    data: pd.DataFrame
    markers: pd.DataFrame
    truth: pd.DataFrame


@takes(SimulationOptions)
def simulate_cohort(**options: Any) -> SimulatedCohort:
    """Simulate a cohort as the ADMIRE paper does: `.data`, its `.markers`, and the `.truth`.

    Each sample has 160 passenger segments: half neutral, the rest at +1 or -1. A recurrent event
    sets its probes to +1 or -1 in a share of the samples that is drawn between 0 and 1. Focal
    events may lie within the others.
    """
    settings = SimulationOptions.given(options)
    if settings.samples * settings.probes > MOST_VALUES:
        raise InputError(f"samples x probes must be at most {MOST_VALUES:,}. Ask for fewer.")
    rng = np.random.default_rng(settings.seed)
    length = settings.genome_length // settings.chromosomes
    genome_length = length * settings.chromosomes
    positions = np.unique(rng.integers(genome_length, size=settings.probes))
    events = _place_events(rng, settings, length)

    values = passengers(rng, positions, genome_length, settings.samples)
    for start, width, sign, frequency in events.itertuples(index=False):
        plant(rng, values, slice(*positions.searchsorted([start, start + width])), sign, frequency)
    if settings.snr is not None:
        values = with_noise(rng, values, settings.snr)

    samples = [f"sample_{number}" for number in range(1, settings.samples + 1)]
    markers = pd.DataFrame(
        {
            "probe": [f"probe_{number}" for number in range(1, len(positions) + 1)],
            "chrom": (positions // length + 1).astype(str),
            "pos": positions % length + 1,
        }
    )
    if settings.snr is None:
        data = as_segments(values, samples, markers)
    else:
        data = pd.concat([markers, pd.DataFrame(values.T, columns=samples)], axis=1)
    events = events.sort_values("start", ignore_index=True)
    truth = pd.DataFrame(
        {
            "chrom": (events["start"] // length + 1).astype(str),
            "start": events["start"] % length + 1,
            "end": events["start"] % length + events["width"],
            "direction": np.where(events["sign"] > 0, "gain", "loss"),
            "frequency": events["frequency"],
        }
    )
    return SimulatedCohort(data, markers, truth)


def passengers(
    rng: np.random.Generator, positions: Ints, genome_length: int, n_samples: int
) -> NDArray[np.float32]:
    """Samples x probes, in which nothing recurs."""
    values = np.empty((n_samples, len(positions)), np.float32)
    for sample in values:
        breaks = np.sort(rng.integers(genome_length, size=PASSENGER_SEGMENTS - 1))
        altered = rng.permutation(PASSENGER_SEGMENTS) < PASSENGER_SEGMENTS / 2
        levels = altered * rng.choice([-1, 1], PASSENGER_SEGMENTS)
        counts = np.diff(positions.searchsorted(breaks), prepend=0, append=len(positions))
        sample[:] = np.repeat(levels, counts)
    return values


def plant(
    rng: np.random.Generator, values: Floats, probes: slice, sign: int, frequency: float
) -> None:
    values[rng.random(len(values)) < frequency, probes] = sign


def with_noise(rng: np.random.Generator, values: Floats, snr: float) -> NDArray[np.float32]:
    noise = rng.standard_normal(values.shape, np.float32)
    return values + noise * snr**-0.5 if snr else noise


def _place_events(
    rng: np.random.Generator, settings: SimulationOptions, length: int
) -> pd.DataFrame:
    """Events in the order in which they are planted, with 0-based starts on the whole genome."""
    placed: list[tuple[int, int]] = []
    for kind, width in WIDTHS.items():
        first_to_avoid = len(placed) if kind == "focal" else 0
        for _ in range(getattr(settings, kind)):
            for _ in range(1000 if width <= length else 0):
                start = rng.integers(settings.chromosomes) * length
                start += rng.integers(length - width + 1)
                if all(start + width <= s or s + w <= start for s, w in placed[first_to_avoid:]):
                    placed.append((int(start), width))
                    break
            else:
                raise InputError(
                    f"The {kind} events do not fit. Ask for fewer, or for longer chromosomes."
                )
    events = pd.DataFrame(placed, columns=["start", "width"], dtype=np.int64)
    return events.assign(sign=rng.choice([-1, 1], len(events)), frequency=rng.random(len(events)))


def as_segments(values: Floats, samples: list[str], markers: pd.DataFrame) -> pd.DataFrame:
    chromosomes, positions = markers["chrom"].to_numpy(), markers["pos"].to_numpy()
    begins = np.ones(values.shape, bool)
    begins[:, 1:] = (values[:, 1:] != values[:, :-1]) | (chromosomes[1:] != chromosomes[:-1])
    sample, first = np.nonzero(begins)
    last = (np.roll(first, -1) - 1) % len(positions)
    return pd.DataFrame(
        {
            "sample": np.array(samples)[sample],
            "chrom": chromosomes[first],
            "start": positions[first],
            "end": positions[last],
            "num_mark": last - first + 1,
            "seg_mean": values[sample, first].astype(np.float64),
        }
    )
