"""The cohort as the page holds it, so that any place can be looked up. See assets/cohort.js."""

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.annotate.regions import markers_near_genes, markers_within
from admire_bridge.cnv.annotate.states import States
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.genome.gene_types import are_coding
from admire_bridge.numeric.types import Ints
from admire_bridge.report.cnv.tracks import Columns, Tracks, evenly
from admire_bridge.report.page.packing import Rising

# Of more runs than this, an even selection of the samples is held.
MOST_RUNS = 300_000
# If that were fewer samples than this, they are averaged over bins instead.
FEWEST_SAMPLES = 200
MOST_BINNED_VALUES = 1_500_000
MOST_BINNED_SAMPLES = 600
MOST_BINS = 8000
BINNED_STEP = 1 / 64
# The bits of a state.
CHANGED, FOCAL, HIGH, MISSING = 1, 2, 4, 8


def page_cohort(tracks: Tracks) -> dict[str, object]:
    cohort = tracks.cohort
    samples, profiles, is_binned = _held_profiles(tracks)
    stops = np.concatenate([profiles.runs(sample)[1] for sample in range(len(samples))])
    knots, places = _knots(tracks, stops)
    return {
        "chromosomes": list(tracks.lengths.index),
        "lengths": tracks.lengths.tolist(),
        "samples": list(cohort.samples),
        "patients": list(cohort.patient_names),
        "patientOf": Rising(cohort.patients),
        "held": Rising(samples),
        "isBinned": is_binned,
        "offsets": Rising(profiles.offsets),
        "values": profiles.values,
        "knots": Rising(knots),
        "places": Rising(places),
        "stops": Rising(knots.searchsorted(stops)),
    }


def page_genome(tracks: Tracks) -> dict[str, object]:
    genes, bands = tracks.genes, tracks.result.bands
    first, stop = markers_near_genes(genes, tracks.cohort.markers)
    described = {
        kind: {
            "name": table[kind].tolist(),
            "chromosome": Rising(tracks.lengths.index.get_indexer(table["chrom"])),
            "start": Rising(table["start"].to_numpy(np.int64)),
            "length": (table["end"] - table["start"]).to_numpy(np.int32),
        }
        for kind, table in (("gene", genes), ("band", bands))
    }
    markers = {"first": Rising(first), "markers": (stop - first).astype(np.int32)}
    return {
        "genes": described["gene"] | markers | {"coding": are_coding(genes).astype(np.uint8)},
        "bands": described["band"],
    }


def state_bits(states: States) -> NDArray[np.uint8]:
    kinds = {
        CHANGED: states.changed,
        FOCAL: states.focal,
        HIGH: states.high,
        MISSING: ~states.measured,
    }
    bits: NDArray[np.uint8] = np.sum(
        [np.uint8(bit) * own for bit, own in kinds.items()], axis=0, dtype=np.uint8
    )
    return bits


def _held_profiles(tracks: Tracks) -> tuple[Ints, Profiles, bool]:
    profiles = tracks.cohort.profiles
    everyone = np.arange(profiles.n_samples)
    room = MOST_RUNS * profiles.n_samples // len(profiles.values)
    if room >= min(FEWEST_SAMPLES, profiles.n_samples):
        samples = evenly(everyone, room)
        return samples, profiles.copy_of(samples), False
    samples = evenly(everyone, MOST_BINNED_SAMPLES)
    cuts = _cuts(tracks, min(MOST_BINS, MOST_BINNED_VALUES // len(samples)))
    means = tracks.values(samples, Columns(cuts[:-1], cuts[1:], np.ones(len(cuts) - 1, bool)))
    values = (means / BINNED_STEP).round() * BINNED_STEP
    offsets = np.arange(len(samples) + 1) * (len(cuts) - 1)
    return (
        samples,
        Profiles.from_runs(values.ravel(), np.tile(cuts[1:], len(samples)), offsets),
        True,
    )


def _cuts(tracks: Tracks, count: int) -> NDArray[np.int64]:
    """The markers at which bins begin: half at even steps, and half around the targets."""
    markers, targets = tracks.cohort.markers, tracks.targets
    around = targets.assign(
        start=(targets["start"] - tracks.least_margin).clip(lower=1),
        end=targets["end"] + tracks.least_margin,
    )
    each = count // 2 // max(len(targets), 1)
    fine = np.linspace(*markers_within(around, markers), each)
    coarse = np.linspace(0, len(markers), count // 2)
    return np.unique(np.concatenate([markers.bounds, fine.ravel(), coarse]).astype(np.int64))


def _knots(tracks: Tracks, stops: Ints) -> tuple[Ints, Ints]:
    """The markers before which a run stops, and where that is with the chromosomes end to end.

    A run stops halfway between two markers. Nothing is measured from the last marker of one
    chromosome to the first of the next, so a knot between chromosomes has two places.
    """
    markers = tracks.cohort.markers
    origins, (firsts, lasts) = tracks.origins.to_numpy(), markers.by_chromosome.T
    inner = np.setdiff1d(stops, markers.bounds)
    halfway = (markers.positions[inner - 1] + markers.positions[inner]) // 2
    knots = np.concatenate([lasts, firsts, inner])
    places = np.concatenate(
        [
            origins + markers.ends,
            origins + markers.positions[firsts] - 1,
            origins[firsts.searchsorted(inner) - 1] + halfway,
        ]
    )
    order = np.argsort(knots, kind="stable")
    return knots[order], places[order]
