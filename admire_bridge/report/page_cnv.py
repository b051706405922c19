"""The report on a copy-number result."""

from functools import partial

from admire_bridge.cnv.findings import PEAKS, CnvFindings, error_rate
from admire_bridge.report.cnv import Pictures
from admire_bridge.report.page_loci import packed_loci
from admire_bridge.report.page_parts import Column, Picture, Report, Section, table

LOCI_SAVED = 3
GENES_IN_CELL = 12

EVENT_COLUMNS = {
    "event": Column("Event", "text"),
    "chrom": Column("Chr", "text"),
    "start": Column("Start", "count", "1-based"),
    "length": Column("Mb", meaning="Length of the event"),
    "band": Column("Band", "text"),
    "extent": Column("Extent", "text"),
    "parent": Column("Within", "text", "The event that this one is nested in"),
    "q_value": Column("q-value"),
    "n_samples": Column("Carriers", "count", "Samples that carry the event"),
    "amplitude": Column(
        "log2", meaning="Carriers' mean log2 ratio, against the background if nested or focal"
    ),
    "stability": Column("Stability", meaning="Share of resampled cohorts in which it is found"),
    "genes": Column("Genes", "text"),
    "flag": Column("Flag", "text", "A reason to doubt that the event is selected for"),
}
GROUP_COLUMNS = {
    "event": Column("Event", "text"),
    "group": Column("Group", "text"),
    "n_patients": Column("Patients", "count"),
    "n_carriers": Column("Carriers", "count"),
    "frequency": Column("Frequency"),
    "other_frequency": Column("In the others"),
    "odds_ratio": Column("Odds ratio"),
    "p_value": Column("p-value"),
    "q_value": Column("q-value"),
}
ARM_COLUMNS = {"arm": Column("Arm", "text"), "n_patients": Column("Patients", "count")} | {
    f"{direction}_{name}": Column(f"{direction.capitalize()} {title}")
    for direction in ("gain", "loss")
    for name, title in {"frequency": "frequency", "expected": "expected", "q_value": "q"}.items()
}


def cnv_report(result: CnvFindings) -> Report:
    pictures = Pictures(result)
    events, cohort = pictures.tracks.events, pictures.tracks.cohort
    genome = Picture(
        "genome",
        pictures.genome,
        "Gains (up) and losses (down), averaged over patients. Bars are events, pale if broad; "
        "each level lies within the one before. The strongest focal events are labelled with their "
        "band, or with the gene if their peak has only one; † marks a flagged event.",
    )
    heatmap = Picture(
        "heatmap", pictures.heatmap, "A row for each sample, with similar samples side by side."
    )
    headlines = {
        "samples": len(cohort.samples),
        "patients": len(cohort.patient_names),
        "markers": len(cohort.markers),
        "gains": (events["direction"] == "gain").sum(),
        "losses": (events["direction"] == "loss").sum(),
        "focal events": (events["extent"] == "focal").sum(),
    }
    return Report(
        "Recurrent copy-number events",
        {name: f"{count:,}" for name, count in headlines.items()},
        [
            Section("genome", "Genome", pictures=[genome]),
            _events(pictures),
            Section("samples", "Samples", pictures=[heatmap]),
            *_further_tables(result),
        ],
    )


def _events(pictures: Pictures) -> Section:
    result, events = pictures.tracks.result, pictures.tracks.events
    setting = f"at {error_rate(result.record)}"
    if result.record["options"]["method"] == "paper":
        setting += " by the paper's method, which does not hold its error rate on real cohorts"
    if events.empty:
        text = (
            f"No recurrent event was found {setting}. This is a result, not a failure: nothing "
            "recurs more than chance explains. A larger cohort may show weaker events. If you "
            "expected some, check below that the input was read as you meant it."
        )
        return Section("events", "Events", text)
    genes = [pictures.loci.ranked_genes.get(event, []) for event in events.index]
    rows = events.assign(
        genes=[
            ", ".join(own[:GENES_IN_CELL]) + ", …" * (len(own) > GENES_IN_CELL) for own in genes
        ],
        length=(events["end"] - events["start"] + 1) / 1e6,
        stability=result.tables[PEAKS].set_index("event")["stability"],
    )
    keywords = [" ".join(own) for own in genes]
    return Section(
        "events",
        "Events",
        f"Found {setting}. Click an event to see its locus. A search covers all of its genes.",
        table(rows, EVENT_COLUMNS, "events.tsv", keywords=keywords),
        packed_loci(pictures.loci),
        [
            Picture(f"locus_{event}", partial(pictures.locus, event))
            for event in pictures.tracks.strongest_first().index[:LOCI_SAVED]
        ],
    )


def _further_tables(result: CnvFindings) -> list[Section]:
    sections = []
    if len(groups := result.groups):
        text = (
            f"The frequency of each event in each group of {result.record['options']['group']}, "
            "against the other groups (adjusted for each tumour's amount of change)."
        )
        rows = table(groups, GROUP_COLUMNS, "groups.tsv")
        sections.append(Section("groups", "Groups", text, rows))
    if len(arms := result.arms) > 1:
        text = "Whether each arm is gained, or lost, in more patients than the other arms are."
        rows = table(arms, ARM_COLUMNS, "arms.tsv", "arm")
        sections.append(Section("arms", "Chromosome arms", text, rows))
    return sections
