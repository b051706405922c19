"""Read a copy-number cohort from whatever the user has."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.read import cbioportal, scales
from admire_bridge.cnv.read.alteration_lists import refuse_unexplained_gaps
from admire_bridge.cnv.read.caller_tables import Part, Reading, read_part
from admire_bridge.cnv.read.cohort_scale import Ploidies, on_log2_scale
from admire_bridge.cnv.read.measurements import MarkerList, Probes, Segments, Stated
from admire_bridge.cnv.read.omitted_diploid import with_omitted_diploid
from admire_bridge.cnv.read.options import InputOptions, ReadOptions
from admire_bridge.cnv.read.probes import matrix_of_array, matrix_of_tables, read_probes
from admire_bridge.cnv.read.recognition import is_matrix
from admire_bridge.cnv.read.regions import read_markers
from admire_bridge.cnv.read.selection import Annotations, Described, report_empty, select_samples
from admire_bridge.cnv.read.source_files import ROLE
from admire_bridge.cnv.read.sources import items_of, read_sources
from admire_bridge.cnv.read.tidying import in_order, refuse_scattered_probes, tidy
from admire_bridge.genome.chromosomes import identify_chromosomes, loci
from admire_bridge.genome.mixed_builds import refuse_mixed_builds
from admire_bridge.numeric.arrays import how_many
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

    described: Described
    # Gives tidy log2 ratios of the chosen samples, and what the sample sheet says of them.
    read: Reader
    markers: MarkerList | None


@takes(ReadOptions)
def read_segments(data: object, **options: Any) -> pd.DataFrame:
    """Read the segments of any caller into one tidy table, which `admire` takes as it is.

    `data` is a file, a folder, a DataFrame or a PyRanges, or a list of them. The columns are
    sample, chrom, start and end (1-based, closed), n_markers, log2 (not centred) and gaps (what a
    gap in that sample means); and patient, copies, minor_copies, purity and ploidy, if the input
    has them. `.attrs["audit"]` says what was understood, dropped and repaired.
    """
    audit = Audit()
    settings = InputOptions(**vars(ReadOptions.given(options)))
    segments, annotations = parse_input(data, settings, audit).read(settings, audit, map)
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
    patients = np.array([annotations.described.of(name).patient for name in segments.samples])
    if any(patients):
        frame["patient"] = patients[segments.sample]
    if segments.copies is not None:
        frame[["copies", "minor_copies"]] = segments.copies
    stated = [annotations.described.of(name) for name in segments.samples]
    purity, ploidy = np.array([(own.purity, own.ploidy) for own in stated]).T
    figures = {"purity": purity, "ploidy": ploidy if segments.ploidy is None else segments.ploidy}
    for name, of_samples in figures.items():
        if not np.isnan(of_samples).all():
            frame[name] = of_samples[segments.sample]
    frame.attrs["audit"] = audit.lines()
    return frame


def parse_input(data: object, options: InputOptions, audit: Audit, reused: bool = False) -> Parsed:
    """The part of reading that does not depend on which samples are chosen."""
    markers = None if options.markers is None else read_markers(options.markers, audit)
    if (array := array_in(data, audit, ROLE)) is not None:
        matrix = matrix_of_array(array, markers, options.sample_names, audit, reused)
        return Parsed(Described(matrix.names), partial(read_probes, matrix), markers)
    if options.sample_names is not None:
        raise InputError("--sample-names is for an array. A table names its samples itself.")
    items = items_of(data)
    sources = read_sources(items, options, audit)
    first = next(sources)
    if is_matrix(first.table, options, markers is not None):
        matrix = matrix_of_tables([first, *sources], markers, options, audit)
        return Parsed(Described(matrix.names), partial(read_probes, matrix), markers)
    parts = [read_part(first, options, audit)]
    del first  # its cells, as text, are larger than all that follows
    parts += [read_part(source, options, audit) for source in sources]
    pool = _pooled(parts, audit)
    described = _described(pool.stated, cbioportal.clinical_sheet(items, audit))
    return Parsed(described, partial(_cohort_of, pool, described), markers)


def _described(stated: dict[str, Stated], clinical: pd.DataFrame | None) -> Described:
    if clinical is None or not clinical[cbioportal.SAMPLE].isin(stated).any():
        return Described(list(stated), stated)
    patients = dict(zip(clinical[cbioportal.SAMPLE], clinical[cbioportal.PATIENT], strict=True))
    stated = {s: replace(own, patient=patients.get(s, own.patient)) for s, own in stated.items()}
    return Described(list(stated), stated, clinical)


@dataclass(frozen=True)
class _Pool:
    """The rows of all tables, with codes that are common to all."""

    # In the order of the samples' codes.
    stated: dict[str, Stated]
    labels: list[str]
    readings: list[Reading]
    rows: dict[str, NDArray[Any]]

    def rows_of(self, chosen: list[int]) -> dict[str, NDArray[Any]]:
        """The rows of some samples, which are numbered anew."""
        number_of = np.full(len(self.stated), -1)
        number_of[chosen] = np.arange(len(chosen))
        rows = self.rows | {"sample": number_of[self.rows["sample"]]}
        kept = np.flatnonzero(rows["sample"] >= 0)
        if len(kept) == len(rows["sample"]):
            return rows | {"value": rows["value"].copy()}  # the one column that is repaired
        return {name: column[kept] for name, column in rows.items()}


def _cohort_of(
    pool: _Pool, described: Described, options: ReadOptions, audit: Audit, _: Mapper
) -> tuple[Segments, Annotations]:
    chosen, annotations = select_samples(described, options, audit)
    samples = tuple(described.names[sample] for sample in chosen)
    stated = [described.of(name) for name in samples]
    rows = pool.rows_of(chosen)
    if not len(rows["start"]):
        raise InputError("None of the chosen samples has a segment.")
    refuse_mixed_builds(
        pool.labels, rows["chrom"], rows["end"], samples, rows["sample"], options.genome
    )
    chromosomes, chrom = identify_chromosomes(
        pool.labels, rows["chrom"], rows["end"], options.genome, audit
    )
    altered_only = np.array([own.gaps == "neutral" for own in stated])
    start, end, count, value = (rows[name] for name in ("start", "end", "count", "value"))
    segments = Segments(
        samples, chromosomes, altered_only, rows["sample"], chrom, start, end, count, value
    )
    segments = replace(segments, copies=rows.get("copies"))
    audit.count("missing_values", np.isnan(value).sum(), "segments without a value read as gaps")
    scales.without_infinities(value, audit)
    usable = (chrom >= 0) & ~np.isnan(value)
    if not usable.any():
        column = pool.readings[0].column
        raise InputError(f"No segment has a value in {column}. Check --value-column.")
    segments = segments.take(usable)
    refuse_scattered_probes(segments)
    reading_of = rows["reading"][usable]
    are_copies = all(reading.scale == "copies" for reading in pool.readings)
    if are_copies and options.gaps is None and not altered_only.any():
        segments, like = with_omitted_diploid(segments, audit)
        reading_of = reading_of[like]
    by_user = np.full(len(samples), options.ploidy or np.nan)
    # Beside log2 ratios, a clinical sheet's ploidy is not needed, and can be a word.
    if "copies" in rows or any(reading.scale != "log2" for reading in pool.readings):
        by_user = annotations.ploidies(samples, options.ploidy)
    ploidy = Ploidies(by_user, np.array([own.ploidy for own in stated]))
    unexplained = np.array([own.gaps is None for own in stated])
    segments = on_log2_scale(
        segments, reading_of, pool.readings, ploidy, unexplained, options, audit
    )
    segments = tidy(segments, audit)
    refuse_unexplained_gaps(segments, unexplained & ~segments.altered_only)
    if n_lists := how_many(segments.altered_only):
        audit.understood["gaps"] = (
            f"neutral in {n_lists:,} of {len(samples):,} samples, which are not centred"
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
    stated = {s: own for p in parts for s, own in zip(p.samples, p.stated, strict=True) if s}
    if not any(len(part.rows["start"]) for part in parts):
        raise InputError(f"{first_few([part.name for part in parts])} holds no segments.")
    labels = sorted({label for part in parts for label in part.labels} - {""})
    readings = list(dict.fromkeys(part.reading for part in parts))
    numbers = [{name: n for n, name in enumerate(names)} for names in (stated, labels)]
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
        for part in parts if any("copies" in part.rows for part in parts) else ():
            part.rows.setdefault("copies", np.full((len(part.rows["start"]), 2), np.nan))
        rows = {name: np.concatenate([part.rows[name] for part in parts]) for name in rows}
    return _Pool(stated, labels, readings, rows)


def _without_empty_samples(segments: Segments, audit: Audit) -> Segments:
    """A sample without rows is left out, unless that says that it has no alteration."""
    is_empty = segments.per_sample() == 0
    quiet = np.flatnonzero(is_empty & segments.altered_only)
    if len(quiet):
        # One neutral row keeps it in the table.
        anywhere = segments.take(
            np.full(len(quiet), np.argmin(loci(segments.chrom, segments.start)))
        )
        neutral = replace(anywhere, sample=quiet, end=anywhere.start).as_neutral()
        segments = in_order(segments.joined_with(neutral))
    kept = ~is_empty | segments.altered_only
    report_empty([segments.samples[sample] for sample in np.flatnonzero(~kept)], audit)
    return segments if kept.all() else segments.of_samples(kept)
