"""The error rates of the tests of groups and of pairs, where tumours differ only in burden.

Each chromosome of a simulated tumour is that of a random patient of a real cohort. So the targets
and their frequencies are real, and nothing goes with anything else.
"""

import numpy as np
import pandas as pd
from cnv_replication import tumours
from cnv_study import arguments, repeated, result_of, show

COHORTS = ["hnsc", "lgg", "sarc"]
PATIENTS, LEVEL = 300, 0.05
# How the two groups come to differ.
DESIGNS = ["chromosomes", "purity", "split"]


def simulated(name, design, rng):
    segments = tumours(name).query("chrom <= 22")
    centres = segments.groupby("sample").apply(weighted_median, include_groups=False)
    segments = segments.assign(seg_mean=segments["seg_mean"] - segments["sample"].map(centres))
    is_high = np.arange(PATIENTS) % 2 == 0
    # The chance that a chromosome keeps its changes, and the share of their size that shows.
    chance, size = rng.uniform(0.2, 1, PATIENTS), np.ones(PATIENTS)
    if design == "chromosomes":
        chance = np.where(is_high, 0.9, 0.35)
    elif design == "purity":
        size = np.where(is_high, 1, 0.5)
    patient, chrom = np.divmod(np.arange(PATIENTS * 22), 22)
    draws = {
        "name": [f"p{number}" for number in patient],
        "chrom": chrom + 1,
        "sample": rng.choice(centres.index, len(chrom)),
        "factor": (rng.random(len(chrom)) < chance[patient]) * size[patient],
    }
    table = pd.DataFrame(draws).merge(segments)
    table["seg_mean"] = table["seg_mean"] * table["factor"] + rng.normal(0, 0.01, len(table))
    table = table.assign(sample=table["name"])[segments.columns]
    names = [f"p{number}" for number in range(PATIENTS)]
    if design == "split":
        changed = (table["end"] - table["start"]) * (table["seg_mean"].abs() > 0.1)
        burden = changed.groupby(table["sample"]).sum()[names]
        is_high = (burden > burden.median()).to_numpy()
    return table, pd.DataFrame({"sample": names, "burden": np.where(is_high, "high", "low")})


def weighted_median(segments):
    segments = segments.sort_values("seg_mean")
    bases = (segments["end"] - segments["start"]).cumsum()
    return segments["seg_mean"].iloc[bases.searchsorted(bases.iloc[-1] / 2)]


def trial(seed):
    rng, rows = np.random.default_rng(seed), []
    for name in COHORTS:
        for design in DESIGNS:
            segments, sheet = simulated(name, design, rng)
            # Patients who share a donor would share breakpoints, like a germline variant's.
            options = {"genome": "hg19", "resamples": 0, "keep_artefacts": True, "center": "none"}
            result = result_of(segments, sample_sheet=sheet, group="burden", **options)
            tests = {
                "targets": result.target_groups,
                "events": result.groups,
                "pairs": result.cooccurrence,
            }
            for test, table in tests.items():
                shares = table.filter(like="p_value").le(LEVEL).mean().to_dict()
                found = (table["q_value"] <= LEVEL).any()
                rows.append({"test": test, "design": design, "cohort": name, "any": found} | shares)
    return rows


def main():
    runs = repeated(trial, "associations", arguments(__doc__, 10, []))
    title = f"Share of p-values up to {LEVEL}, and of runs with any q-value up to it"
    for by in (["test", "design"], ["test", "cohort"]):
        show(title, runs.groupby(by).mean(numeric_only=True))


if __name__ == "__main__":
    main()
