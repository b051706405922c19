"""Which known drivers the real cohorts' targets and events hold, and what normal arrays give."""

import runpy
import tempfile
from pathlib import Path

import pandas as pd
from cnv_cohorts import (
    DATA,
    GLIOMA_OPTIONS,
    SEGMENT_FILES,
    TCGA_FILES,
    narrowest_at,
    normal_arrays,
    target_widths,
)
from cnv_study import events_of, result_of, show


def scored(tables):
    """Each TCGA cohort's list, beside GISTIC2's published peaks."""
    score = runpy.run_path(str(DATA.parent / "tools/score_targets.py"))["score"]
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            Path(folder, name).mkdir()
            table.to_csv(Path(folder, name, "targets.tsv"), sep="\t", index=False)
        return score(folder)


def main():
    results = {name: result_of(path, genome="hg19") for name, path in TCGA_FILES.items()}
    targets = {name: result.to_frame("targets") for name, result in results.items()}
    peaks = {
        name: result.to_frame("peaks").merge(result.to_frame()[["event", "q_value"]])
        for name, result in results.items()
    }
    scores = scored(targets)
    scores["ours at q <= 0.05"] = scored(
        {n: t.query("q_value <= 0.05") for n, t in targets.items()}
    )["ours"]
    scores["our peaks"] = scored(peaks)["ours"]
    show("Eleven TCGA cohorts", pd.DataFrame.from_dict(scores, orient="index"))

    results["glioma"] = result_of(SEGMENT_FILES["glioma"], **GLIOMA_OPTIONS)
    for name in ("glioma", "luad", "acc"):
        tables = {kind: results[name].to_frame(kind) for kind in ("targets", "events")}
        widths = pd.DataFrame({kind: target_widths(table, name) for kind, table in tables.items()})
        counts = {kind: len(table) for kind, table in tables.items()}
        show(
            f"{name}: {counts}; within 5 Mb, of {len(widths)}: {(widths <= 5).sum().to_dict()}",
            widths,
        )

    events = events_of(SEGMENT_FILES["glioma"], method="paper", **GLIOMA_OPTIONS)
    print(f"\nPaper method on the gliomas: {len(events)} events")
    for gene in ("NF1", "CDKN2C", "CHD5"):
        for loss in narrowest_at(events, "hg16", gene, "loss").itertuples():
            print(f"{gene}: a loss of {loss.mb:.2f} Mb at level {loss.level}")

    normals = GLIOMA_OPTIONS | {"keep": normal_arrays()}
    for fdr in (0.05, 0.25):
        found = result_of(SEGMENT_FILES["glioma"], fdr=fdr, **normals)
        events, targets = len(found.to_frame()), len(found.to_frame("targets"))
        print(f"Normal arrays at {fdr}: {events} events, {targets} targets")


if __name__ == "__main__":
    main()
