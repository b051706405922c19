"""The successive exclusion procedure, SEP (Scheid and Spang, 2004).

It looks for the largest subset of the m p-values that is uniform. A random p-value is flipped in
or out, and the flip stands if it lowers  KS + penalty x k ln(k) / m,  where KS is the distance
from uniform of those in, and k is the number out.
"""

import math
from functools import partial

import numpy as np

from admire_bridge.expression.core.seeds import Stream, generator
from admire_bridge.runtime.jit import kernel
from admire_bridge.runtime.parallel import Mapper

MOST_SEARCHED = 8000
PENALTY_OFF_ABOVE = 0.25
PENALTIES = [round(0.005 * step, 3) for step in range(11)]
PENALTY_RESAMPLES = 50
PENALTY_RESAMPLE_SIZE = 1000


def exclude(p: np.ndarray, penalty: float, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """One run on sorted p-values: which of them are left in, and their distance from uniform.

    The search takes almost the square of their number. In a long list every few neighbours
    therefore share one decision.
    """
    stride = -(-len(p) // MOST_SEARCHED)
    searched = p[stride // 2 :: stride].copy()
    kept, probes = np.ones(len(searched), np.int8), np.empty((3, 2 * len(searched)))
    state = rng.integers(2**64, dtype=np.uint64)
    distance = _search(searched, float(penalty), float(stride), state, kept, *probes)
    return np.append(kept, kept[-1]).view(bool).repeat(stride)[: len(p)], distance


@kernel
def _search(
    p: np.ndarray,
    penalty: float,
    stride: float,
    state: np.uint64,
    kept: np.ndarray,
    places: np.ndarray,
    counts: np.ndarray,
    levels: np.ndarray,
) -> float:
    """A flip moves the distribution function by at most 1 / n, so the distance is always reached
    at one of the few `probes` that were close to it a moment ago. Only those are looked at, and
    they are chosen afresh before any other place can have caught up."""
    m = n = len(p)
    reach = 4 + 0.12 * math.sqrt(m)  # in flips; it sets only the speed
    distance, elsewhere, probes, failures = 0.0, 1.0, 0, 0
    weight, cost_in, cost_out = 0.0, 0.0, 0.0
    while failures < 2 * m:
        if failures == 0:
            if elsewhere + 2 / max(n - 1, 1) >= distance:
                distance, probes = _choose_probes(p, kept, n, reach / n, places, counts, levels)
                elsewhere = distance - reach / n
            if distance <= PENALTY_OFF_ABOVE:
                weight = penalty / (m * stride)
            cost = _k_log_k((m - n) * stride)
            cost_in = weight * (_k_log_k((m - n - 1) * stride) - cost)
            cost_out = weight * (_k_log_k((m - n + 1) * stride) - cost)
        # Knuth's 64-bit linear congruential generator; its upper half picks the p-value.
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        flip = np.int64(((state >> np.uint64(32)) * np.uint64(m)) >> np.uint64(32))
        change = 1 - 2 * kept[flip]
        failures += 1
        if n + change == 0:
            continue
        allowed = distance - (cost_in if change > 0 else cost_out)
        share, largest = 1 / (n + change), 0.0
        for i in range(probes):
            gap = abs((counts[i] + change * (flip < places[i])) * share - levels[i])
            largest = max(largest, gap)
            if gap >= allowed:
                # What refused this flip will refuse most others: move it towards the front.
                j = i >> 4
                places[i], places[j] = places[j], places[i]
                counts[i], counts[j] = counts[j], counts[i]
                levels[i], levels[j] = levels[j], levels[i]
                break
        if largest < allowed:
            for i in range(probes):
                counts[i] += change * (flip < places[i])
            elsewhere += 1 / min(n, n + change)
            kept[flip] += change
            n += change
            distance, failures = largest, 0
    return distance


@kernel
def _k_log_k(k: float) -> float:
    return k * math.log(k) if k > 0 else 0.0


@kernel
def _choose_probes(
    p: np.ndarray,
    kept: np.ndarray,
    n: int,
    margin: float,
    places: np.ndarray,
    counts: np.ndarray,
    levels: np.ndarray,
) -> tuple[float, int]:
    """Find the distance, and list the places within `margin` of it. A probe compares one
    p-value, its level, with the share of those in that lie before its place."""
    share, distance, count, found = 1 / n, 0.0, 0, 0
    for i in range(len(p)):
        below = p[i] - count * share
        count += kept[i]
        above = count * share - p[i]
        if max(below, above) >= distance - margin:
            distance = max(distance, below, above)
            if below >= distance - margin:
                places[found], counts[found], levels[found] = i, count - kept[i], p[i]
                found += 1
            if above >= distance - margin:
                places[found], counts[found], levels[found] = i + 1, count, p[i]
                found += 1
    probes = 0
    for i in range(found):
        if abs(counts[i] * share - levels[i]) >= distance - margin:
            places[probes], counts[probes], levels[probes] = places[i], counts[i], levels[i]
            probes += 1
    return distance, probes


def choose_penalty(p: np.ndarray, seed: int, mapper: Mapper) -> float:
    """The largest penalty that does not yet make the fit to uniform significantly worse."""
    size = (PENALTY_RESAMPLES, min(len(p), PENALTY_RESAMPLE_SIZE))
    resamples = np.sort(generator(seed, Stream.PENALTY).choice(p, size), axis=1)
    fits = mapper(partial(_distances, resamples, seed), range(len(PENALTIES)))
    unpenalised = next(fits)
    for previous, fit in zip(PENALTIES, fits, strict=False):
        if signed_rank_p(fit - unpenalised) <= 0.05:
            return previous
    return PENALTIES[-1]


def _distances(resamples: np.ndarray, seed: int, step: int) -> np.ndarray:
    rng = generator(seed, Stream.PENALTY, step)
    return np.array([exclude(resample, PENALTIES[step], rng)[1] for resample in resamples])


def signed_rank_p(differences: np.ndarray) -> float:
    """Wilcoxon's two-sided test, by the normal approximation.

    Importing scipy.stats for it would take half a second, longer than a whole analysis.
    """
    differences = differences[differences != 0]
    if not len(differences):
        return 1.0
    _, group, ties = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[group]
    excess = max(abs(ranks @ np.sign(differences)) - 1, 0)
    return math.erfc(excess / math.sqrt(2 * ranks @ ranks))
