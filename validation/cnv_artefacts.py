"""The realised FDR of targets, in shifted real cohorts with planted targets and artefacts."""

from functools import partial

import numpy as np
import pandas as pd
from cnv_cohorts import cohort
from cnv_planting import Planter, judged, with_changes
from cnv_study import arguments, repeated, result_of, show

KINDS = ["dropouts", "germline", "centromeric", "oversegmented", "waves"]
N_TARGETS = 15


def shifted(name, n_samples, rng):
    """Beyond the cohort's size, its samples come again with other shifts."""
    source = cohort(name)
    size = source.segments["sample"].nunique()
    parts = [source.shifted(rng, n_samples=min(left, size)) for left in range(n_samples, 0, -size)]
    return pd.concat(
        own.assign(sample=f"s{n}_" + own["sample"].str[5:]) for n, own in enumerate(parts)
    )


def trial(name, n_samples, kinds, seed, n_targets=N_TARGETS, **options):
    rng = np.random.default_rng([seed, n_samples])
    segments = shifted(name, n_samples, rng)
    planter = Planter(segments["sample"].unique(), rng)
    changes = [planter.small_deletion(), planter.targets(n_targets)]
    changes += [getattr(planter, kind)() for kind in kinds]
    data = with_changes(segments, pd.concat(changes))
    targets = result_of(data, genome="hg19", resamples=0, **options).to_frame("targets")
    targets["found"] = judged(targets, planter.truth)
    places = np.array([place for _, place, _, _ in planter.truth])[targets["found"]]
    targets["held"] = targets["start"].le(places) & targets["end"].ge(places)
    rows = []
    for fdr in (0.25, 0.05):
        listed = targets[targets["q_value"] <= fdr]
        true = listed[listed["found"] >= 0]
        rows.append(
            {
                "cohort": f"{name}, {n_samples}",
                "artefacts": kinds[0] if len(kinds) == 1 else "all" if kinds else "none",
                "fdr": fdr,
                "realised": 1 - len(true) / len(listed) if len(listed) else 0.0,
                "power": (true["found"] > 0).sum() / n_targets,
                "30_kb": (true["found"] == 0).any(),
                "held": true["held"].mean(),
            }
        )
    return rows


def each_kind(seed):
    return [row for kinds in [[], *([k] for k in KINDS)] for row in trial("acc", 90, kinds, seed)]


def all_kinds(seed):
    cases = [("acc", 30), ("acc", 90), ("laml", 191), ("luad", 300)]
    return [row for name, n_samples in cases for row in trial(name, n_samples, KINDS, seed)]


STUDIES = {
    "each": each_kind,
    "all": all_kinds,
    "kept": partial(trial, "acc", 90, KINDS, keep_artefacts=True),
    "large": partial(trial, "luad", 10_000, KINDS, n_targets=100),
}


def main():
    given = arguments(__doc__, 30, STUDIES)
    for part in given.parts:
        runs = repeated(STUDIES[part], f"artefacts_{part}", given)
        cases = runs.groupby(["cohort", "artefacts", "fdr"], sort=False)
        show(
            f"{part}: means of {given.repeats} runs",
            cases.mean().assign(se=cases["realised"].sem()),
        )


if __name__ == "__main__":
    main()
