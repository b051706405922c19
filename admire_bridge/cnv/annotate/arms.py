"""Whole chromosome arms: their level in each sample, and whether they change more than others."""

import math
from functools import partial, reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.analysis import LEAST_E_VALUE
from admire_bridge.cnv.annotate.calls import as_called, calls_of, thresholds_of
from admire_bridge.cnv.annotate.reference import chromosome_numbers
from admire_bridge.cnv.annotate.regions import DECIMALS, loci_of, markers_within, patient_means
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.genome.names import bare_name
from admire_bridge.numeric.arrays import medians_in_place, weighted_medians
from admire_bridge.numeric.multiple_testing import q_values
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.runtime.scratch import by_rows

# An arm is judged if it has this many markers, and they span this share of it.
FEWEST_MARKERS = 5
LEAST_SPAN = 0.25


def arms_of(bands: pd.DataFrame, markers: Markers) -> pd.DataFrame:
    """The arms that can be judged. A chromosome without bands counts as one arm."""
    spans = {"chrom": "first", "start": "min", "end": "max"}
    banded = bands.groupby("arm", sort=False, as_index=False).agg(spans)
    whole = pd.DataFrame(
        {
            "arm": [bare_name(name) for name in markers.chromosomes],
            "chrom": markers.chromosomes,
            "start": markers.positions[markers.bounds[:-1]],
            "end": markers.ends,
        }
    )
    arms = pd.concat([banded, whole[~whole["chrom"].isin(banded["chrom"])]], ignore_index=True)
    first, stop = markers_within(arms, markers)
    span = markers.positions[stop - 1] - markers.positions[np.minimum(first, len(markers) - 1)]
    usable = (
        (stop - first >= FEWEST_MARKERS)
        & (span >= LEAST_SPAN * (arms["end"] - arms["start"]))
        & ~markers.own_background[chromosome_numbers(arms["chrom"], markers)]
    )
    arms = arms.assign(n_markers=stop - first).iloc[np.argsort(first, kind="stable")]
    return arms.loc[usable].reset_index(drop=True)


def arm_medians(arms: pd.DataFrame, cohort: Cohort, mapper: Mapper = map) -> NDArray[np.float64]:
    """Arms x samples: the median over the markers; NaN where fewer than half are measured."""
    profiles, (first, stop) = cohort.profiles, markers_within(arms, cohort.markers)
    if profiles.is_matrix:
        of_block = partial(_medians_of_rows, profiles.rows, first, stop)
        medians = np.vstack(by_rows(of_block, profiles.rows, mapper))
    else:
        medians = np.array([_medians(profiles, s, first, stop) for s in range(profiles.n_samples)])
    return np.asarray(medians.T.round(DECIMALS) + 0.0)  # which turns -0 into 0


def _medians_of_rows(rows: Floats, first: Ints, stop: Ints, samples: slice) -> Floats:
    medians = np.empty((len(rows[samples]), len(first)))
    for arm, own in enumerate(map(slice, first, stop)):
        values = rows[samples, own].copy()
        is_sparse = 2 * np.isnan(values).sum(axis=1) > values.shape[1]
        medians[:, arm] = np.where(is_sparse, np.nan, medians_in_place(values, np.float64))
    return medians


def _medians(profiles: Profiles, sample: int, first: Ints, stop: Ints) -> Floats:
    values, stops = profiles.runs(sample)
    cuts = np.sort(np.concatenate(([0], stops, first, stop)), kind="stable")
    starts, lengths = cuts[:-1][np.diff(cuts) > 0], np.diff(cuts)[np.diff(cuts) > 0]
    values = values[stops.searchsorted(starts, side="right")].astype(float)
    arm = first.searchsorted(starts, side="right") - 1
    counts = (starts < np.append(stop, 0)[arm]) & ~np.isnan(values)
    medians = weighted_medians(arm[counts], values[counts], lengths[counts], len(first))
    medians[2 * np.bincount(arm[counts], lengths[counts], len(first)) < stop - first] = np.nan
    return medians


def arm_calls(arms: pd.DataFrame, values: Floats, cohort: Cohort) -> Floats:
    """1 for a gained arm and -1 for a lost one, by the rule for genes; NaN stays."""
    called = as_called(cohort)
    levels = values if called is cohort else arm_medians(arms, called)
    return calls_of(levels, thresholds_of(cohort, values)).clip(-1, 1).astype(float)


def aneuploidy_scores(arms: pd.DataFrame, calls: Floats) -> Ints:
    """Each sample's changed arms. The sex chromosomes would make the sexes differ."""
    is_autosomal = [bare_name(chrom) not in ("X", "Y") for chrom in arms["chrom"]]
    scores: Ints = (abs(calls[np.array(is_autosomal, bool)]) > 0).sum(axis=0)
    return scores


def arm_significance(
    arms: pd.DataFrame, values: Floats, cohort: Cohort, genes: pd.DataFrame
) -> pd.DataFrame:
    """For gains and for losses: how many patients have each arm changed, and how many would."""
    called, thresholds = as_called(cohort), thresholds_of(cohort, values)
    levels = patient_means(values if called is cohort else arm_medians(arms, called), cohort)
    measured = ~np.isnan(levels)
    middles = np.sort(np.add(*loci_of(genes, cohort.markers)) // 2)
    low, high = loci_of(arms, cohort.markers)
    n_genes = middles.searchsorted(high, side="right") - middles.searchsorted(low)
    table = arms.assign(n_genes=n_genes, n_patients=measured.sum(axis=1))
    for direction, sign in (("gain", 1), ("loss", -1)):
        least, _ = thresholds.towards(sign)
        changed = sign * levels > patient_means(least[None], cohort)
        expected, p = excess_of_changes(changed, measured)
        table[f"{direction}_frequency"] = changed.sum(axis=1) / table["n_patients"]
        table[f"{direction}_expected"] = expected / table["n_patients"]
        table[f"{direction}_p_value"] = p
        table[f"{direction}_q_value"] = q_values(p * len(p))
    return table


def excess_of_changes(changed: Bools, measured: Bools) -> tuple[Floats, NDArray[np.float64]]:
    """For arms x patients: each arm's expected count, and the chance of at least its own.

    Under the null, a patient's changes fall on any of the measured arms alike. Arms that recur
    stay in that background: setting them aside would in turn make every next arm stand out.
    """
    chances = changed.sum(axis=0) / np.maximum(measured.sum(axis=0), 1)
    tails: dict[bytes, Floats] = {}
    p = np.ones(len(changed))
    for arm, own in enumerate(measured):
        if own.tobytes() not in tails:
            tails[own.tobytes()] = _upper_tails(chances[own])
        p[arm] = tails[own.tobytes()][changed[arm].sum()]
    return measured @ chances, p


def _upper_tails(chances: Floats) -> NDArray[np.float64]:
    """The Poisson binomial's chance of each count or more."""
    distinct, counts = np.unique(chances, return_counts=True)
    masses = reduce(np.convolve, map(_binomial, counts, distinct), np.ones(1))
    return np.cumsum(masses[::-1])[::-1].clip(LEAST_E_VALUE, 1)


def _binomial(n: int, chance: float) -> NDArray[np.float64]:
    k = np.arange(n + 1)
    if chance in (0, 1):
        return np.asarray(k == n * chance, float)
    log_ways = np.append(0, np.cumsum(np.log((n - k[:-1]) / k[1:])))
    masses: NDArray[np.float64] = np.exp(
        log_ways + k * math.log(chance) + (n - k) * math.log1p(-chance)
    )
    return masses
