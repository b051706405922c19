"""The error rate and the power at pan-cancer size, and at a tenth of it."""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from cnv_study import arguments, repeated, result_of, show
from large_cohorts import found_and_false, write_probes, write_segments

SIZES = {
    "probes": partial(write_probes, probes=3_000_000),
    "probes_tenth": partial(write_probes, probes=300_000),
    "segments": partial(write_segments, samples=10_000),
    "segments_tenth": partial(write_segments, samples=1_000),
}
PLANTED = {"null": 0, "planted": 200}
PARTS = [f"{size}_{kind}" for size in SIZES for kind in PLANTED]


def trial(size, n_planted, seed):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        SIZES[size](folder, events=n_planted, seed=100 + seed)
        if size.startswith("probes"):
            markers = folder / "markers.tsv"
            result = result_of(folder / "matrix.npy", markers=markers, min_kernel=1000)
        else:
            result = result_of(folder / "segments.seg", resamples=0)
        truth = pd.read_csv(folder / "truth.tsv", sep="\t")
    half = (truth["end"] - truth["start"]) // 2
    reach = truth.assign(start=truth["start"] - half, end=truth["end"] + half)
    events, targets = result.to_frame(), result.to_frame("targets")
    targets = targets.assign(event=targets["target"], extent="focal")
    rows = []
    for fdr in (0.25, 0.05):
        reported = events[events["q_value"] <= fdr]
        found, false = found_and_false(reported, truth)
        counts = {"events": len(reported), "found": found, "false": false, "any_false": false > 0}
        counts["beyond_carriers"] = found_and_false(reported, reach)[1]
        listed = targets[targets["q_value"] <= fdr]
        counts |= {"targets": len(listed), "targets_found": found_and_false(listed, truth)[0]}
        rows.append({"q": fdr} | counts)
    return rows


def main():
    given = arguments(__doc__, 20, PARTS)
    for part in given.parts:
        size, _, kind = part.rpartition("_")
        runs = repeated(partial(trial, size, PLANTED[kind]), f"large_{part}", given)
        show(f"{part}: the mean of {given.repeats} runs", runs.groupby("q", sort=False).mean())


if __name__ == "__main__":
    main()
