"""Our targets and events beside GISTIC's peaks, or our targets beside those of another result."""

import os
from collections.abc import Mapping
from dataclasses import asdict

import pandas as pd

from admire_bridge.cnv.annotate.reference import named_as, reach_of, shared_build
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.findings import PEAKS, TARGETS, CnvFindings
from admire_bridge.folders.findings import Findings
from admire_bridge.genome.names import in_genome_order
from admire_bridge.gistic import findings
from admire_bridge.gistic.builds import check_bands, common_builds
from admire_bridge.gistic.findings import GisticResult
from admire_bridge.gistic.matching import BROAD, OURS_ONLY, SHARED, match_table
from admire_bridge.gistic.options import ComparisonOptions
from admire_bridge.gistic.reading import read_gistic
from admire_bridge.gistic.target_matching import OTHER_ONLY, match_targets
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.tables.barcodes import patient_of

COMPARISON = "comparison.tsv"
TARGET_COMPARISON = "target_comparison.tsv"
TRACKS = "tracks.tsv"
CHROMOSOMES = "chromosomes.tsv"

# GISTIC's default cut-off; its files do not say which one was used.
_ARM_Q_VALUE = 0.25

GisticSource = GisticResult | str | os.PathLike[str]


def compare(
    result: CnvFindings, source: GisticSource, settings: ComparisonOptions, audit: Audit
) -> Findings:
    gistic = _open_gistic(source, settings.genome, audit)
    markers = result.cohort.markers
    wide, narrow, regions = (
        named_as(markers.chromosomes, gistic.tables[name])
        for name in (findings.PEAKS, findings.NARROW_PEAKS, findings.REGIONS)
    )
    _check_genomes(result, gistic, reach_of(markers), audit)
    unseen = wide.loc[~wide["chrom"].isin(markers.chromosomes), "peak"]
    audit.count("unseen", len(unseen), "GISTIC peaks on chromosomes that the result lacks", unseen)
    our_samples, their_samples = list(result.samples["sample"]), list(gistic.calls.columns)
    _count_unshared(our_samples, their_samples, "GISTIC's run", audit)

    events, their_genes = result.to_frame(), gistic.peak_genes
    genes = _genes_by("event", result.event_genes) | _genes_by(
        "peak", their_genes[their_genes["in_peak"]]
    )
    intervals = result.tables[PEAKS]
    table = match_table(events, intervals, wide, narrow, genes, settings.max_width, settings.match)
    tracks = _tracks(events, wide, regions, _significant_arms(gistic, result.bands))
    theirs = wide.assign(name=wide["peak"], q_value=wide["residual_q_value"])
    targets = match_targets(result.tables[TARGETS], theirs, narrow, settings.match)
    counts = _counts(table) | {"samples": len(our_samples), "gistic_samples": len(their_samples)}
    tables = {COMPARISON: table, TARGET_COMPARISON: targets}
    return _findings(tables, tracks, counts, markers, settings, audit)


def compare_results(
    result: CnvFindings, other: CnvFindings, settings: ComparisonOptions, audit: Audit
) -> Findings:
    markers = result.cohort.markers
    if settings.genome is not None:
        raise InputError("--genome is for GISTIC's output. A result of ours records its own.")
    if build := shared_build({"the result": result.builds, "the other": other.builds}):
        audit.understood["genome"] = build
    samples = [list(own.cohort.samples) for own in (result, other)]
    _count_unshared(samples[0], samples[1], "the other result", audit)
    ours, theirs = result.tables[TARGETS], named_as(markers.chromosomes, other.tables[TARGETS])
    theirs = theirs.assign(name=theirs["target"])
    targets = match_targets(ours, theirs, None, settings.match)
    tracks = _stacked(
        [
            ours.assign(tool="admire", name=ours["target"], level=1),
            theirs.assign(tool="other", level=1),
        ]
    )
    counts = {"samples": len(samples[0]), "other_samples": len(samples[1])}
    return _findings({TARGET_COMPARISON: targets}, tracks, counts, markers, settings, audit)


def _findings(
    matches: dict[str, pd.DataFrame],
    tracks: pd.DataFrame,
    counts: dict[str, int],
    markers: Markers,
    settings: ComparisonOptions,
    audit: Audit,
) -> Findings:
    reach = dict(zip(markers.chromosomes, markers.ends.tolist(), strict=True))
    chromosomes = _chromosomes(reach, tracks)
    places = {name: n for n, name in enumerate(chromosomes["chrom"])}
    tables = {
        name: table.assign(place=table["chrom"].map(places))
        .sort_values(["place", "start", "end"], ignore_index=True)
        .drop(columns="place")
        for name, table in matches.items()
    }
    counts = counts | _target_counts(matches[TARGET_COMPARISON])
    genome = audit.understood.get("genome")
    record = {"options": settings.record(), "genome": genome, "counts": counts, **asdict(audit)}
    return Findings(record, tables | {TRACKS: tracks, CHROMOSOMES: chromosomes})


def _open_gistic(gistic: GisticSource, genome: str | None, audit: Audit) -> GisticResult:
    if not isinstance(gistic, GisticResult):
        gistic = read_gistic(gistic, genome=genome)
    elif genome is not None:
        raise InputError("GISTIC's output has been read already: give its genome when reading it.")
    audit.inputs += gistic.record["inputs"]
    audit.changes |= gistic.record["changes"]
    return gistic


def _check_genomes(
    result: CnvFindings, gistic: GisticResult, reach: Mapping[str, int], audit: Audit
) -> None:
    theirs, reason = gistic.record["builds"], gistic.record["builds_reason"]
    common = common_builds(theirs, reason, result.record["understood"].get("genome"), reach)
    if len(common) == 1:
        audit.understood["genome"] = common[0]
    peaks = gistic.tables[findings.PEAKS]
    if len(theirs) != 1:
        check_bands(gistic.tables[findings.NARROW_PEAKS].assign(band=peaks["band"]), result.bands)


def _count_unshared(ours: list[str], theirs: list[str], run: str, audit: Audit) -> None:
    """Barcodes count as one sample at any length."""
    for key, what, own, other in [
        ("samples_ours_only", f"samples that {run} lacks", ours, theirs),
        ("samples_gistic_only", f"samples that only {run} has", theirs, ours),
    ]:
        present = {patient_of(name) or name for name in other}
        alone = [name for name in own if (patient_of(name) or name) not in present]
        audit.count(key, len(alone), what, alone)


def _genes_by(key: str, genes: pd.DataFrame) -> dict[str, list[str]]:
    return {name: list(dict.fromkeys(own)) for name, own in genes.groupby(key)["gene"]}


def _significant_arms(gistic: GisticResult, bands: pd.DataFrame) -> pd.DataFrame | None:
    if findings.ARMS not in gistic.tables or bands.empty:
        return None
    spans = bands.groupby("arm").agg({"chrom": "first", "start": "min", "end": "max"})
    return gistic.arms[gistic.arms["q_value"] < _ARM_Q_VALUE].merge(spans, on="arm")


def _tracks(
    events: pd.DataFrame, wide: pd.DataFrame, regions: pd.DataFrame, arms: pd.DataFrame | None
) -> pd.DataFrame:
    """What the plot draws. GISTIC's levels are its arms, its regions and its wide peaks."""
    parts = [
        events.assign(tool="admire", name=events["event"]),
        regions.assign(tool="gistic", name=regions["peak"], level=2),
        wide.assign(tool="gistic", name=wide["peak"], level=3),
    ]
    if arms is not None:
        parts.insert(1, arms.assign(tool="gistic", name=arms["arm"], level=1))
    return _stacked(parts)


def _stacked(parts: list[pd.DataFrame]) -> pd.DataFrame:
    columns = ["tool", "name", "chrom", "start", "end", "direction", "level"]
    filled = [part[columns] for part in parts if len(part)] or [parts[0][columns]]
    return pd.concat(filled, ignore_index=True)


def _chromosomes(reach: Mapping[str, int], tracks: pd.DataFrame) -> pd.DataFrame:
    drawn = tracks.groupby("chrom")["end"].max().to_dict()
    names = [*reach, *in_genome_order(drawn.keys() - reach.keys())]
    lengths = [max(reach.get(name, 0), drawn.get(name, 0)) for name in names]
    return pd.DataFrame({"chrom": names, "length": lengths})


def _target_counts(table: pd.DataFrame) -> dict[str, int]:
    shared = table[table["status"] == SHARED]
    counts = {
        "targets": table["target"].nunique(),
        "shared_targets": shared["target"].nunique(),
        "others": table["other"].nunique(),
        "others_only": (table["status"] == OTHER_ONLY).sum(),
    }
    return {name: int(count) for name, count in counts.items()}


def _counts(table: pd.DataFrame) -> dict[str, int]:
    shared = table[table["status"] == SHARED]
    counts = {
        "peaks": table["gistic_peak"].nunique(),
        "shared_peaks": shared["gistic_peak"].nunique(),
        "shared_narrow_peaks": shared.loc[shared["overlap"] == "narrow", "gistic_peak"].nunique(),
        "peaks_in_broad_events": table["broad_event"].count(),
        "events": table["event"].nunique(),
        "shared_events": shared["event"].nunique(),
        "ours_only_events": (table["status"] == OURS_ONLY).sum(),
        "broad_events": (table["status"] == BROAD).sum(),
    }
    return {name: int(count) for name, count in counts.items()}
