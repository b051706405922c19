"""Read a copy-number cohort from whatever the user has."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.read import scales
from admire_bridge.cnv.read.caller_tables import Part, Reading, read_part
from admire_bridge.cnv.read.cohort_scale import on_log2_scale
from admire_bridge.cnv.read.measurements import MarkerList, Probes, Segments
from admire_bridge.cnv.read.options import InputOptions, ReadOptions
from admire_bridge.cnv.read.probes import matrix_of_array, matrix_of_tables, read_probes
from admire_bridge.cnv.read.recognition import is_matrix
from admire_bridge.cnv.read.regions import read_markers
from admire_bridge.cnv.read.selection import Annotations, report_empty, select_samples
from admire_bridge.cnv.read.sources import ROLE, read_sources
from admire_bridge.cnv.read.tidying import in_order, refuse_unexplained_gaps, tidy
from admire_bridge.genome.chromosomes import identify_chromosomes, loci
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.runtime.limits import refuse_past_limit
from admire_bridge.runtime.options import takes
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.tables.arrays import array_in

Reader = Callable[[ReadOptions, Audit, Mapper], tuple[Segments | Probes, Annotations]]


@dataclass(frozen=True)
class Parsed:
    """Input whose text has been parsed, and from which any samples can be read, many times."""

    names: Sequence[str]
    # Gives tidy log2 ratios of the chosen samples, and what the sample sheet says of them.
    read: Reader
    markers: MarkerList | None


@takes(ReadOptions)
def read_segments(data: object, **options: Any) -> pd.DataFrame:
    """Read the segments of any caller into one tidy table, which `admire` takes as it is.

    `data` is a file, a folder, a DataFrame or a PyRanges, or a list of them. The columns are
    sample, chrom, start and end (1-based, closed), n_markers, log2 (not centred) and gaps (what a
    gap in that sample means). `.attrs["audit"]` says what was understood, dropped and repaired.
    """
    audit = Audit()
    settings = InputOptions(**vars(ReadOptions.given(options)))
    segments, _ = parse_input(data, settings, audit).read(settings, audit, map)
    if isinstance(segments, Probes):
        raise InputError(
            "The input is a matrix of probes, not segments. Pass it to admire as it is."
        )
    frame = pd.DataFrame(
        {
            "sample": np.array(segments.samples, object)[segments.sample],
            "chrom": np.array(segments.chromosomes.names, object)[segments.chrom],
            "start": segments.start,
            "end": segments.end,
            "n_markers": segments.count,
            "log2": segments.value,
            "gaps": np.array(["missing", "neutral"], object)[segments.altered_only * 1][
                segments.sample
            ],
        }
    )
    frame.attrs["audit"] = audit.lines()
    return frame


def parse_input(data: object, options: InputOptions, audit: Audit, reused: bool = False) -> Parsed:
    """The part of reading that does not depend on which samples are chosen."""
    markers = None if options.markers is None else read_markers(options.markers, audit)
    if (array := array_in(data, audit, ROLE)) is not None:
        matrix = matrix_of_array(array, markers, options.sample_names, audit, reused)
        return Parsed(matrix.names, partial(read_probes, matrix), markers)
    if options.sample_names is not None:
        raise InputError("--sample-names is for an array. A table names its samples itself.")
    sources = read_sources(data, options, audit)
    first = next(sources)
    if is_matrix(first.table, options, markers is not None):
        matrix = matrix_of_tables([first, *sources], markers, options, audit)
        return Parsed(matrix.names, partial(read_probes, matrix), markers)
    parts = [read_part(first, options, audit)]
    del first  # its cells, as text, are larger than all that follows
    parts += [read_part(source, options, audit) for source in sources]
    pool = _pooled(parts, audit)
    return Parsed(list(pool.gaps), partial(_cohort_of, pool), markers)


@dataclass(frozen=True)
class _Pool:
    """The rows of all tables, with codes that are common to all."""

    # What each sample's gaps mean, in the order of the samples' codes.
    gaps: dict[str, str | None]
    labels: list[str]
    readings: list[Reading]
    rows: dict[str, NDArray[Any]]

    def rows_of(self, chosen: list[int]) -> dict[str, NDArray[Any]]:
        """The rows of some samples, which are numbered anew."""
        number_of = np.full(len(self.gaps), -1)
        number_of[chosen] = np.arange(len(chosen))
        rows = self.rows | {"sample": number_of[self.rows["sample"]]}
        kept = np.flatnonzero(rows["sample"] >= 0)
        if len(kept) == len(rows["sample"]):
            return rows | {"value": rows["value"].copy()}  # the one column that is repaired
        return {name: column[kept] for name, column in rows.items()}


def _cohort_of(
    pool: _Pool, options: ReadOptions, audit: Audit, _: Mapper
) -> tuple[Segments, Annotations]:
    gaps, labels, readings, names = pool.gaps, pool.labels, pool.readings, list(pool.gaps)
    chosen, annotations = select_samples(names, options, audit)
    samples = tuple(names[sample] for sample in chosen)
    rows = pool.rows_of(chosen)
    if not len(rows["start"]):
        raise InputError("None of the chosen samples has a segment.")
    chromosomes, chrom = identify_chromosomes(
        labels, rows["chrom"], rows["end"], options.genome, audit
    )
    altered_only = np.array([gaps[name] == "neutral" for name in samples])
    start, end, count, value = (rows[name] for name in ("start", "end", "count", "value"))
    segments = Segments(
        samples, chromosomes, altered_only, rows["sample"], chrom, start, end, count, value
    )
    audit.count("missing_values", np.isnan(value).sum(), "segments without a value read as gaps")
    scales.without_infinities(value, audit)
    usable = (chrom >= 0) & ~np.isnan(value)
    if not usable.any():
        raise InputError(f"No segment has a value in {readings[0].column}. Check --value-column.")
    ploidy = annotations.ploidies(samples, options.ploidy)
    stated = (
        usable
        & (rows["ploidy"] > 0)
        & np.isfinite(rows["ploidy"])
        & np.isnan(ploidy)[rows["sample"]]
    )
    ploidy[rows["sample"][stated]] = rows["ploidy"][stated]
    unexplained = np.array([gaps[name] is None for name in samples])
    segments = on_log2_scale(
        segments.take(usable),
        rows["reading"][usable],
        readings,
        ploidy,
        unexplained,
        options,
        audit,
    )
    segments = tidy(segments, audit)
    refuse_unexplained_gaps(segments, unexplained)
    if altered_only.any():
        audit.understood["gaps"] = (
            f"neutral in {altered_only.sum():,} of {len(samples):,} samples, which are not centred"
        )
    return _without_empty_samples(segments, audit), annotations


def _name_apart(parts: list[Part], audit: Audit) -> None:
    """Files of one name in several folders are several samples, each named after its folder."""
    uses = Counter(part.samples[0] for part in parts if part.named_after)
    renamed = []
    for part in parts:
        if part.named_after and uses[part.samples[0]] > 1:
            part.samples = [f"{part.named_after.absolute().parent.name}/{part.samples[0]}"]
            renamed += part.samples
    audit.count(
        "renamed", len(renamed), "samples named after folder and file to tell them apart", renamed
    )
    files = Counter(name for part in parts for name in part.samples if name)
    spread = sorted(name for name, n in files.items() if n > 1)
    audit.count("split_samples", len(spread), "samples pooled from several tables", spread)


def _pooled(parts: list[Part], audit: Audit) -> _Pool:
    refuse_past_limit(sum(len(part.rows["start"]) for part in parts), "segments")
    _name_apart(parts, audit)
    gaps = {
        name: g for part in parts for name, g in zip(part.samples, part.gaps, strict=True) if name
    }
    if not any(len(part.rows["start"]) for part in parts):
        raise InputError(f"{first_few([part.name for part in parts])} holds no segments.")
    labels = sorted({label for part in parts for label in part.labels} - {""})
    readings = list(dict.fromkeys(part.reading for part in parts))
    numbers = [{name: n for n, name in enumerate(names)} for names in (gaps, labels)]
    for part in parts:
        own = (part.samples, part.labels)
        for column, number_of, names in zip(("sample", "chrom"), numbers, own, strict=True):
            recoded = np.array([number_of.get(name, -1) for name in names], np.int64)
            part.rows[column] = recoded[part.rows[column]]
        part.rows["reading"] = np.full(
            len(part.rows["start"]), readings.index(part.reading), np.int16
        )
    rows = parts[0].rows
    if len(parts) > 1:
        rows = {name: np.concatenate([part.rows[name] for part in parts]) for name in rows}
    return _Pool(gaps, labels, readings, rows)


def _without_empty_samples(segments: Segments, audit: Audit) -> Segments:
    """A sample without rows is left out, unless that says that it has no alteration."""
    is_empty = segments.per_sample() == 0
    quiet = np.flatnonzero(is_empty & segments.altered_only)
    if len(quiet):
        # One neutral row keeps it in the table.
        anywhere = segments.take(
            np.full(len(quiet), np.argmin(loci(segments.chrom, segments.start)))
        )
        nothing = np.zeros(len(quiet))
        neutral = replace(
            anywhere, sample=quiet, end=anywhere.start, value=nothing, count=nothing + np.nan
        )
        segments = in_order(segments.joined_with(neutral))
    kept = ~is_empty | segments.altered_only
    report_empty([segments.samples[sample] for sample in np.flatnonzero(~kept)], audit)
    return segments if kept.all() else segments.of_samples(kept)
