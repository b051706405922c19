"""How often a peak interval holds the true target, and how events bear the loss of one sample."""

from itertools import product

import numpy as np
import pandas as pd
from cnv_cohorts import read_segments
from cnv_study import arguments, events_of, repeated, result_of, show

from admire_bridge.cnv.simulation import as_segments, passengers

CHROMOSOMES, LENGTH, SPACING = 6, 40_000_000, 20_000
# Samples; the mean reach, in bases, of a driver segment to each side of its target; probe noise.
DESIGNS = [
    (50, 1e6, 0),
    (100, 3e5, 0),
    (100, 1e6, 0),
    (100, 3e6, 0),
    (400, 1e6, 0),
    (400, 3e6, 0),
    (100, 1e6, 0.3),
]


def with_targets(rng, n_samples, reach, noise):
    """The paper's passengers, and on each chromosome a target that 20% to 60% of samples alter.

    The paper's events have the same ends in every sample, and so no target within them. Here each
    carrier's segment ends at an exponential distance from the target.
    """
    positions = np.arange(0, CHROMOSOMES * LENGTH, SPACING)
    values = passengers(rng, positions, CHROMOSOMES * LENGTH, n_samples)
    values *= rng.uniform(0.2, 0.6, (n_samples, 1))  # purity
    targets = rng.integers(LENGTH // 4, 3 * LENGTH // 4, CHROMOSOMES)
    signs = rng.choice([-1, 1], CHROMOSOMES)
    for chromosome, (target, sign) in enumerate(zip(targets, signs, strict=True)):
        for sample in np.flatnonzero(rng.random(n_samples) < rng.uniform(0.2, 0.6)):
            ends = np.clip(target + rng.exponential(reach, 2) * [-1, 1], 0, LENGTH)
            probes = slice(*positions.searchsorted(chromosome * LENGTH + ends))
            values[sample, probes] += sign * rng.uniform(0.2, 0.8)
    names = [f"sample_{number}" for number in range(n_samples)]
    chromosomes = (positions // LENGTH + 1).astype(str)
    markers = pd.DataFrame({"chrom": chromosomes, "pos": positions % LENGTH + 1})
    if noise:
        data = (values + rng.normal(0, noise, values.shape)).T
    else:
        data = as_segments(values, names, markers)
    return data, markers, targets, np.where(signs > 0, "gain", "loss")


def coverage(seed, designs=DESIGNS):
    """For each target that was found, the strongest peak and the strongest target within 2 Mb."""
    rows = []
    for design in designs:
        data, markers, targets, directions = with_targets(np.random.default_rng(seed), *design)
        result = result_of(data, markers=markers, seed=seed)
        peaks = result.to_frame("peaks").merge(result.to_frame()[["event", "e_value"]])
        tables = {"peak": peaks, "target": result.to_frame("targets")}
        planted = enumerate(zip(targets, directions, strict=True), 1)
        for (kind, peaks), (number, (target, direction)) in product(tables.items(), planted):
            near = peaks[
                (peaks["chrom"] == str(number))
                & (peaks["direction"] == direction)
                & ((peaks["summit"] - target).abs() < 2_000_000)
            ]
            rows += [
                dict(zip(["interval", "samples", "reach", "noise"], (kind, *design), strict=True))
                | {"held": peak.start <= target <= peak.end, "mb": (peak.end - peak.start) / 1e6}
                for peak in near.nsmallest(1, "e_value").itertuples()
            ]
    return rows


def found_again(events, again):
    pairs = events.merge(again, on=["chrom", "direction"], suffixes=("", "_again"))
    pairs = pairs.query("start <= end_again and start_again <= end")
    # A broad event that covers a focal one does not count as finding it again.
    ratio = pairs.eval("(end_again - start_again) / (end - start)")
    alike = pairs["extent"].eq(pairs["extent_again"]) | ratio.between(1 / 3, 3)
    return events["event"].isin(pairs.loc[alike, "event"])


def leave_one_out():
    """For each ACC sample, the share of the events with q < 0.01 that are found without it."""
    segments = read_segments("acc")
    strong = events_of(segments).query("q_value < 0.01")
    shares = {
        sample: found_again(strong, events_of(segments[segments["sample"] != sample])).mean()
        for sample in segments["sample"].unique()
    }
    return len(strong), pd.Series(shares)


def stability_against_reruns(repeats):
    """Stability keeps the cohort's thresholds; here each resample of ACC is analysed afresh."""
    segments = read_segments("acc")
    result = result_of(segments)
    focal = result.to_frame().merge(result.tables["peaks.tsv"][["event", "stability"]])
    profiles = [own for _, own in segments.groupby("sample")]
    found = []
    for draw in np.random.default_rng(0).integers(len(profiles), size=(repeats, len(profiles))):
        cohort = pd.concat(profiles[k].assign(sample=f"s{i}") for i, k in enumerate(draw))
        found.append(found_again(focal, events_of(cohort, merge_replicates=False)))
    return focal[["stability"]].assign(reruns=np.mean(found, axis=0))


def main():
    given = arguments(__doc__, 100, ["coverage", "leave-one-out", "stability"])
    if "coverage" in given.parts:
        runs = repeated(coverage, "peaks", given)
        summary = {"peaks": ("held", "size"), "held": ("held", "mean"), "mb": ("mb", "median")}
        show(
            "90% intervals", runs.groupby(["interval", "samples", "reach", "noise"]).agg(**summary)
        )
        show("All designs", runs.groupby("interval").agg(**summary))
    if "leave-one-out" in given.parts:
        n_strong, shares = leave_one_out()
        show(f"Share kept of ACC's {n_strong} events with q < 0.01", shares.describe())
        print(f"Samples whose loss keeps under 95%: {(shares < 0.95).sum()}")
    if "stability" in given.parts:
        both = stability_against_reruns(given.repeats)
        show("Stability of ACC's focal events", both.describe())
        difference = (both["stability"] - both["reruns"]).abs().mean()
        print(f"Correlation {both.corr().iloc[0, 1]:.2f}; mean difference {difference:.2f}")


if __name__ == "__main__":
    main()
