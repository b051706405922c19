"""Our events beside GISTIC's peaks."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from admire_bridge.api.cnv_result import PEAKS, CnvResult
from admire_bridge.api.opening import open_result
from admire_bridge.api.results import DrawnResult
from admire_bridge.cnv.annotate.reference import reach_of
from admire_bridge.folders.format import Writer
from admire_bridge.folders.replacing import save_folder
from admire_bridge.genome.builds import HUMAN, numbered_sex_chromosomes
from admire_bridge.genome.names import bare_name, has_prefix, in_genome_order
from admire_bridge.gistic import reading
from admire_bridge.gistic.builds import check_bands, common_builds
from admire_bridge.gistic.matching import BROAD, GISTIC_ONLY, OURS_ONLY, SHARED, match_table
from admire_bridge.gistic.options import ComparisonOptions
from admire_bridge.gistic.reading import GisticResult, read_gistic
from admire_bridge.interop.ranges import to_ranges
from admire_bridge.report import plot_file
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.options import takes
from admire_bridge.tables.barcodes import patient_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COMPARISON = "comparison.tsv"
TRACKS = "tracks.tsv"
CHROMOSOMES = "chromosomes.tsv"

# GISTIC's default cut-off; its files do not say which one was used.
_ARM_Q_VALUE = 0.25
_MISSES_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class GisticComparison(DrawnResult):
    """Which events and which of GISTIC's peaks match."""

    flavour: str = "pyranges"

    @property
    def ranges(self) -> Any:
        """The rows of `to_frame` as a PyRanges."""
        return to_ranges(self.tables[COMPARISON], self.flavour)

    def to_frame(self) -> pd.DataFrame:
        """comparison.tsv, in genome order. A row spans its event, or else GISTIC's wide peak."""
        return self.tables[COMPARISON].copy()

    @property
    def plots(self) -> list[str]:
        return ["genome"]

    def plot(self, name: str = "genome") -> "Figure":
        """The two tracks along the genome, or along the chromosome with this name."""
        from admire_bridge.report.comparison import draw_tracks

        chromosomes = self.tables[CHROMOSOMES]
        if name not in self.plots:
            chromosomes = chromosomes[chromosomes["chrom"].map(bare_name) == bare_name(str(name))]
        if chromosomes.empty:
            raise InputError(
                f"A comparison plots 'genome' or one of its chromosomes, not {name!r}."
            )
        return draw_tracks(self.tables[TRACKS], chromosomes, self.tables[COMPARISON])

    def save(
        self, folder: str | os.PathLike[str], *, report: bool = False, plot_format: str = "pdf"
    ) -> Path:
        """Write the tables, summary.txt and run.json; with `report` also the plot."""
        files: dict[str, Writer] = {
            "summary.txt": lambda path: path.write_text(self.summary() + "\n", encoding="utf-8")
        }
        for name in self.plots if report else ():
            files[plot_file(name, plot_format)] = partial(self.save_plot, name)
        return save_folder(folder, "comparison", self.record, self.tables, files)

    def summary(self) -> str:
        n, options = self.record["counts"], self.record["options"]
        table = self.tables[COMPARISON]
        limit = f"{options['max_width'] / 1e6:g} Mb"
        lines = [
            self._headline(),
            f"GISTIC: {n['peaks']} peaks in {n['gistic_samples']:,} samples",
            f"  {n['shared_peaks']} shared, {n['shared_narrow_peaks']} of them at the narrow peak",
            f"  {n['peaks'] - n['shared_peaks']} GISTIC only, {n['peaks_in_broad_events']} of them "
            f"overlapping an event of over {limit}",
        ]
        missed = table[table["status"] == GISTIC_ONLY]
        lines += [
            f"    {row.gistic_peak:<7} {row.band}, residual q = {row.gistic_residual_q_value:.1g}"
            for row in missed.nsmallest(_MISSES_SHOWN, "gistic_residual_q_value").itertuples()
        ]
        lines += [
            f"ADMIRE: {n['events']} events in {n['samples']:,} samples",
            f"  {n['shared_events']} shared",
            f"  {n['ours_only_events']} ours only",
            f"  {n['broad_events']} of over {limit}, not matched",
        ]
        return "\n".join(lines + self._audit_lines())

    def __repr__(self) -> str:
        return f"<GisticComparison: {self._headline()}>"

    def _headline(self) -> str:
        n, options = self.record["counts"], self.record["options"]
        return (
            f"{n['shared_peaks']} of GISTIC's {n['peaks']} {options['match']} peaks overlap an "
            f"event of at most {options['max_width'] / 1e6:g} Mb in the same direction"
        )


@takes(ComparisonOptions)
def compare_gistic(result: Any, gistic: Any, **options: Any) -> GisticComparison:
    """Match GISTIC's peaks with our events of the same direction.

    `result` is a CnvResult or its folder, and `gistic` a GisticResult or GISTIC's output folder.
    """
    settings, audit = ComparisonOptions.given(options), Audit()
    result = open_result(result, audit, "result")
    gistic = _open_gistic(gistic, settings.genome, audit)
    markers = result.cohort.markers
    wide, narrow, regions = (
        _named_as(markers.chromosomes, gistic.tables[name])
        for name in (reading.PEAKS, reading.NARROW_PEAKS, reading.REGIONS)
    )
    _check_genomes(result, gistic, reach_of(markers), audit)
    unseen = wide.loc[~wide["chrom"].isin(markers.chromosomes), "peak"]
    audit.count("unseen", len(unseen), "GISTIC peaks on chromosomes that the result lacks", unseen)
    our_samples, their_samples = list(result.samples["sample"]), list(gistic.calls.columns)
    _count_unshared(our_samples, their_samples, audit)

    events, their_genes = result.to_frame(), gistic.peak_genes
    genes = _genes_by("event", result.event_genes) | _genes_by(
        "peak", their_genes[their_genes["in_peak"]]
    )
    intervals = result.tables[PEAKS]
    table = match_table(events, intervals, wide, narrow, genes, settings.max_width, settings.match)
    tracks = _tracks(events, wide, regions, _significant_arms(gistic, result.bands))
    chromosomes = _chromosomes(
        dict(zip(markers.chromosomes, markers.ends.tolist(), strict=True)), tracks
    )
    place = table["chrom"].map({name: n for n, name in enumerate(chromosomes["chrom"])})
    table = table.assign(place=place).sort_values(["place", "start", "end"], ignore_index=True)
    counts = _counts(table) | {"samples": len(our_samples), "gistic_samples": len(their_samples)}
    genome = audit.understood.get("genome")
    record = {"options": settings.record(), "genome": genome, "counts": counts, **asdict(audit)}
    tables = {COMPARISON: table.drop(columns="place"), TRACKS: tracks, CHROMOSOMES: chromosomes}
    return GisticComparison(record, tables, result.flavour)


def _open_gistic(gistic: Any, genome: str | None, audit: Audit) -> GisticResult:
    if not isinstance(gistic, GisticResult):
        gistic = read_gistic(gistic, genome=genome)
    elif genome is not None:
        raise InputError("GISTIC's output has been read already: give its genome when reading it.")
    audit.inputs += gistic.record["inputs"]
    audit.changes |= gistic.record["changes"]
    return gistic


def _check_genomes(
    result: CnvResult, gistic: GisticResult, reach: Mapping[str, int], audit: Audit
) -> None:
    theirs, reason = gistic.record["builds"], gistic.record["builds_reason"]
    common = common_builds(theirs, reason, result.record["understood"].get("genome"), reach)
    if len(common) == 1:
        audit.understood["genome"] = common[0]
    peaks = gistic.tables[reading.PEAKS]
    if len(theirs) != 1:
        check_bands(gistic.tables[reading.NARROW_PEAKS].assign(band=peaks["band"]), result.bands)


def _named_as(ours: tuple[str, ...], ranges: pd.DataFrame) -> pd.DataFrame:
    """GISTIC's ranges, with the chromosome names of our result."""
    known = {bare_name(name): name for name in ours}
    numbered = numbered_sex_chromosomes(HUMAN[0])
    known = {number: known[name] for number, name in numbered.items() if name in known} | known
    prefix = "chr" * has_prefix(ours[0])
    names = [known.get(name, prefix + name) for name in map(bare_name, ranges["chrom"])]
    return ranges.assign(chrom=pd.Series(names, dtype=object))


def _count_unshared(ours: list[str], theirs: list[str], audit: Audit) -> None:
    """Barcodes count as one sample at any length."""
    for key, what, own, other in [
        ("samples_ours_only", "samples that GISTIC's run lacks", ours, theirs),
        ("samples_gistic_only", "samples that only GISTIC's run has", theirs, ours),
    ]:
        present = {patient_of(name) or name for name in other}
        alone = [name for name in own if (patient_of(name) or name) not in present]
        audit.count(key, len(alone), what, alone)


def _genes_by(key: str, genes: pd.DataFrame) -> dict[str, list[str]]:
    return {name: list(dict.fromkeys(own)) for name, own in genes.groupby(key)["gene"]}


def _significant_arms(gistic: GisticResult, bands: pd.DataFrame) -> pd.DataFrame | None:
    if reading.ARMS not in gistic.tables or bands.empty:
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
    columns = ["tool", "name", "chrom", "start", "end", "direction", "level"]
    filled = [part[columns] for part in parts if len(part)] or [parts[0][columns]]
    return pd.concat(filled, ignore_index=True)


def _chromosomes(reach: Mapping[str, int], tracks: pd.DataFrame) -> pd.DataFrame:
    drawn = tracks.groupby("chrom")["end"].max().to_dict()
    names = [*reach, *in_genome_order(drawn.keys() - reach.keys())]
    lengths = [max(reach.get(name, 0), drawn.get(name, 0)) for name in names]
    return pd.DataFrame({"chrom": names, "length": lengths})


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
