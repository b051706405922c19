"""The report on a copy-number result."""

from functools import partial

import numpy as np

from admire_bridge.cnv.cohort_tables import SAMPLES
from admire_bridge.cnv.core.calling import CARRIER_LOG2
from admire_bridge.cnv.findings import (
    ARTEFACTS,
    EVENT_GENES,
    EVENTS,
    GROUPS,
    PEAKS,
    TARGET_GROUPS,
    TARGETS,
    CnvFindings,
    error_rate,
)
from admire_bridge.cnv.quality import quality_figures
from admire_bridge.report import palette
from admire_bridge.report.charts.chart import Chart
from admire_bridge.report.cnv import look
from admire_bridge.report.cnv.evidence import evidence
from admire_bridge.report.cnv.genome import genome_chart, heatmap_chart
from admire_bridge.report.cnv.locus import locus_chart, target_focus
from admire_bridge.report.cnv.oncoprint import oncoprint_chart
from admire_bridge.report.cnv.page_cohort import page_cohort, page_genome, state_bits
from admire_bridge.report.cnv.tracks import OF_LOH, Tracks
from admire_bridge.report.page.parts import Picture, Report, Section, Table, further_tables
from admire_bridge.runtime.errors import counted

SCRIPTS = ("cohort.js", "genome.js", "locus.js", "views.js", "cnv.js")
LOCI_SAVED = 3
# The quality of a larger matrix takes seconds to measure, which `admire check` spends.
MOST_VALUES_CHECKED = 20_000_000


def cnv_report(result: CnvFindings) -> Report:
    tracks = Tracks(result)
    heatmap = Picture(
        "heatmap",
        partial(heatmap_chart, tracks),
        "A row for each sample, with similar samples side by side.",
    )
    oncoprint = Picture(
        "oncoprint",
        partial(oncoprint_chart, tracks),
        "The strongest targets, with a column for each patient. White is not known.",
    )
    oncoprints = [oncoprint] if "oncoprint" in result.plots else []
    loci = [
        Picture(f"locus_{target}", partial(_locus, tracks, target))
        for target in tracks.targets.index[:LOCI_SAVED]
    ]
    sections = [
        Section("targets", "Targets", [_targets(result)]),
        Section("oncoprint", "Oncoprint", oncoprints),
        Section("associations", "Associations", _associations(result)),
        Section("arms", "Arms", _arms(result)),
        Section("samples", "Samples", [_samples(tracks), heatmap]),
        Section("artefacts", "Artefacts", [_artefacts(result)]),
        Section("events", "Events", [_events(result)]),
    ]
    placed = [block.file for own in sections for block in own.blocks if isinstance(block, Table)]
    sections += further_tables(result, [*placed, GROUPS, TARGET_GROUPS, PEAKS, EVENT_GENES])
    return Report(
        _cohort_name(result),
        "Recurrent loss of heterozygosity"
        if tracks.words is OF_LOH
        else "Recurrent copy-number changes",
        [section for section in sections if section.blocks],
        [Picture("genome", partial(genome_chart, tracks)), heatmap, *oncoprints, *loci],
        SCRIPTS,
        partial(_data, tracks),
    )


def _locus(tracks: Tracks, target: str) -> Chart:
    return locus_chart(tracks, target_focus(tracks, target))


def _cohort_name(result: CnvFindings) -> str:
    record = result.record
    files = [own["file"] for own in record["inputs"] if own["role"] == "copy numbers"]
    name = f"{len(files):,} files" if files else f"{record['cohort']['samples']:,} samples"
    subset = record["options"]["subset"] or []
    conditions = [subset] if isinstance(subset, str) else subset
    return ", ".join([*conditions, files[0] if len(files) == 1 else f"Cohort of {name}"])


def _data(tracks: Tracks) -> dict[str, object]:
    result, patients = tracks.result, tracks.patient_states
    signs = tracks.targets["direction"].map(look.sign_of).to_numpy(int)
    log2 = np.where(patients.changed, patients.level * signs[:, None], 0)
    return {
        "summary": _summary(tracks),
        "cohort": page_cohort(tracks),
        **page_genome(tracks),
        "profile": tracks.genome_profile.astype(np.float32),
        "evidence": evidence(result),
        "sampleStates": state_bits(result.target_states),
        "patientStates": state_bits(patients),
        "patientThousandths": (1000 * log2).round().astype(np.int32),
        "settings": {
            "words": tracks.words._asdict(),
            "carrierLog2": CARRIER_LOG2,
            "cap": result.record["options"]["cap"],
            "confidence": result.record["options"]["confidence"],
            "leastMargin": tracks.least_margin,
            "fullColour": look.FULL_COLOUR_LOG2,
            "log2Colours": palette.as_rgb(look.LOG2_COLOURS).tolist(),
        },
    }


def _summary(tracks: Tracks) -> str:
    record, found = tracks.result.record, len(tracks.targets)
    cohort = f"{record['cohort']['samples']:,} samples of {record['cohort']['patients']:,} patients"
    setting = f"at {error_rate(record)}"
    if record["options"]["method"] == "paper":
        setting += " by the paper's method, which does not hold its error rate on real cohorts"
    if found:
        return (
            f"{counted(found, 'target')} in {cohort}, {setting}. A target is a narrow "
            "place that is changed more than chance explains."
        )
    return (
        f"No target was found in {cohort}, {setting}. This is a result, not a failure: no narrow "
        "place is changed more than chance explains. A larger cohort may show weaker ones. Broad "
        "changes are under Arms and Events. If you expected more, check under Input that the "
        "files were read as you meant them."
    )


def _targets(result: CnvFindings) -> Table:
    return Table(
        TARGETS,
        result.tables[TARGETS],
        "Each independent place once, with its likeliest gene. The frequency counts every patient "
        "with the change there. It is focal if it stands out from its surroundings, and at high "
        "level if it is an amplification or a deep loss.",
        hidden=("chrom", "start", "end", "event", "n_genes", "summit", "e_value"),
        leading=(
            *("target", "gene", "direction", "band", "q_value", "n_patients", "frequency"),
            *("focal_frequency", "high_frequency", "flag"),
        ),
        sort_by="q_value",
    )


def _associations(result: CnvFindings) -> list[Table]:
    group = result.record["options"]["group"]
    by_group = (
        "Each group against the others, or the trend with a number. The p- and q-values allow for "
        "each tumour's overall amount of change."
    )
    pairs = (
        "Whether two of the strongest targets, on different chromosomes, share more patients or "
        "fewer than the tumours' overall amounts of change explain."
    )
    # A target is shown with its gene and direction.
    hidden = ("gene", "direction", "other_gene", "other_direction", "chrom", "start", "end")
    tables = {
        TARGET_GROUPS: (result.target_groups, by_group, f"Targets by {group}"),
        "cooccurrence.tsv": (result.cooccurrence, pairs, "Targets together and apart"),
        GROUPS: (result.groups, "The same test of groups, for the events.", f"Events by {group}"),
    }
    return [
        Table(file, frame, text, title, hidden, sort_by="p_value")
        for file, (frame, text, title) in tables.items()
        if len(frame)
    ]


def _arms(result: CnvFindings) -> list[Table]:
    text = "Whether each arm is gained, or lost, in more patients than the other arms are."
    hidden = ("chrom", "start", "end", "n_markers", "n_genes", "gain_p_value", "loss_p_value")
    return [Table("arms.tsv", result.arms, text, hidden=hidden)] if len(result.arms) > 1 else []


def _samples(tracks: Tracks) -> Table:
    cohort, table = tracks.cohort, tracks.result.samples
    figures: dict[str, np.ndarray] = {}
    if cohort.segmented or len(cohort.profiles.values) <= MOST_VALUES_CHECKED:
        figures |= quality_figures(cohort)
    if cohort.segmented:
        figures["segments"] = np.diff(cohort.profiles.offsets)
    figures["targets"] = tracks.result.target_states.changed.sum(axis=0)
    ours = [name for name in table if name not in tracks.result.sample_sheet]
    return Table(
        SAMPLES,
        table.assign(**{name: own for name, own in figures.items() if name not in table}),
        "A sample with far more segments or noise than the others, or with little measured, is of "
        "doubtful quality. Of an oversegmented one, only whole chromosomes were tested.",
        hidden=["patient"] * (len(cohort.patient_names) == len(cohort.samples)),
        leading=[*ours, *figures],
    )


def _artefacts(result: CnvFindings) -> Table:
    text = (
        "Places where changes were set aside before the test, because they are technical or "
        "inherited. The pictures still show them, as measured."
    )
    return Table(ARTEFACTS, result.tables[ARTEFACTS], text, leading=("band", "reason"))


def _events(result: CnvFindings) -> Table:
    events = result.tables[EVENTS]
    stability = events["event"].map(result.tables[PEAKS].set_index("event")["stability"])
    return Table(
        EVENTS,
        events.assign(stability=stability.astype(float)),
        "The nested view: every stretch that recurs, broad or focal, each tested against the one "
        "that it lies within. Several events can stand for one target.",
        hidden=("level", "e_value", "n_patients", "scale", "n_markers", "n_genes"),
        leading=("event", "direction", "extent", "band", "q_value", "n_samples", "stability"),
        sort_by="q_value",
    )
