"""Which known targets the real cohorts' events hold, and what the normal arrays give."""

from cnv_cohorts import GLIOMA_OPTIONS, SEGMENT_FILES, narrowest_at, normal_arrays, target_widths
from cnv_study import events_of, show


def main():
    for name in ("glioma", "luad", "acc"):
        events = events_of(SEGMENT_FILES[name], **GLIOMA_OPTIONS if name == "glioma" else {})
        widths = target_widths(events, name)
        counts = events["extent"].value_counts().to_dict()
        show(f"{name}: {counts}; {(widths <= 5).sum()} of {len(widths)} within 5 Mb", widths)

    events = events_of(SEGMENT_FILES["glioma"], method="paper", **GLIOMA_OPTIONS)
    print(f"\nPaper method on the gliomas: {len(events)} events")
    for gene in ("NF1", "CDKN2C", "CHD5"):
        for loss in narrowest_at(events, "hg16", gene, "loss").itertuples():
            print(f"{gene}: a loss of {loss.mb:.2f} Mb at level {loss.level}")

    normals = GLIOMA_OPTIONS | {"keep": normal_arrays()}
    for fdr in (0.05, 0.25):
        found = events_of(SEGMENT_FILES["glioma"], fdr=fdr, **normals)
        print(f"Normal arrays at {fdr}: {len(found)} events")


if __name__ == "__main__":
    main()
