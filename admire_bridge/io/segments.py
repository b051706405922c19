"""Read a copy-number cohort from whatever the user has."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.audit import Audit
from admire_bridge.cnv.input_options import ReadOptions
from admire_bridge.errors import InputError, broken_rule, first_few
from admire_bridge.genome.arrays import weighted_medians
from admire_bridge.genome.chromosomes import identify_chromosomes, loci
from admire_bridge.io import scales
from admire_bridge.io.caller_tables import Part, Reading, read_part
from admire_bridge.io.callers import SCALES
from admire_bridge.io.limits import refuse_past_limit
from admire_bridge.io.measurements import MarkerList, Probes, Segments
from admire_bridge.io.probes import probes_of_array, probes_of_tables
from admire_bridge.io.recognition import is_matrix
from admire_bridge.io.selection import Annotations, report_empty, select_samples
from admire_bridge.io.sources import read_sources
from admire_bridge.io.tidying import in_order, refuse_unexplained_gaps, tidy
from admire_bridge.options import takes


@takes(ReadOptions)
def read_segments(data: Any, **options: Any) -> pd.DataFrame:
    """Read the segments of any caller into one tidy table, which `admire` takes as it is.

    `data` is a file, a folder, a DataFrame or a PyRanges, or a list of them. The columns are
    sample, chrom, start and end (1-based, closed), n_markers, log2 (not centred) and gaps (what a
    gap in that sample means). `.attrs["audit"]` says what was understood, dropped and repaired.
    """
    audit = Audit()
    segments, _ = read_input(data, ReadOptions.given(options), None, audit)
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


def read_input(
    data: Any, options: ReadOptions, markers: MarkerList | None, audit: Audit
) -> tuple[Segments | Probes, Annotations]:
    """Tidy log2 ratios of the chosen samples, and what the sample sheet says of them."""
    if isinstance(data, np.ndarray):
        return probes_of_array(data, markers, options, audit)
    sources = read_sources(data, options, audit)
    first = next(sources)
    if is_matrix(first.table, options, markers is not None):
        return probes_of_tables([first, *sources], markers, options, audit)
    parts = [read_part(source, options, audit) for source in chain([first], sources)]
    return _cohort_of(parts, options, audit)


def _cohort_of(
    parts: list[Part], options: ReadOptions, audit: Audit
) -> tuple[Segments, Annotations]:
    refuse_past_limit(sum(len(part.rows["start"]) for part in parts), "segments")
    _name_apart(parts, audit)
    gaps = {
        name: g for part in parts for name, g in zip(part.samples, part.gaps, strict=True) if name
    }
    names = list(gaps)
    if not any(len(part.rows["start"]) for part in parts):
        raise InputError(f"{first_few([part.name for part in parts])} holds no segments.")
    chosen, annotations = select_samples(names, options, audit)
    samples = tuple(names[sample] for sample in chosen)
    labels = sorted({label for part in parts for label in part.labels} - {""})
    readings = list(dict.fromkeys(part.reading for part in parts))
    rows = _pooled(parts, samples, labels, readings)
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
    untold = np.array([gaps[name] is None for name in samples])
    segments = _on_log2_scale(
        segments.take(usable), rows["reading"][usable], readings, ploidy, untold, options, audit
    )
    segments = tidy(segments, audit)
    refuse_unexplained_gaps(segments, untold)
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


def _pooled(
    parts: list[Part], samples: Sequence[str], labels: list[str], readings: list[Reading]
) -> dict[str, NDArray]:
    """The chosen samples' rows from all tables, with codes that are common to all."""
    numbers = [{name: n for n, name in enumerate(names)} for names in (samples, labels)]
    for part in parts:
        own = (part.samples, part.labels)
        for column, number_of, names in zip(("sample", "chrom"), numbers, own, strict=True):
            recoded = np.array([number_of.get(name, -1) for name in names], np.int64)
            part.rows[column] = recoded[part.rows[column]]
        part.rows["reading"] = np.full(
            len(part.rows["start"]), readings.index(part.reading), np.int16
        )
    rows = {name: np.concatenate([part.rows[name] for part in parts]) for name in parts[0].rows}
    kept = rows["sample"] >= 0
    return rows if kept.all() else {name: column[kept] for name, column in rows.items()}


def _on_log2_scale(
    segments: Segments,
    reading_of: NDArray,
    readings: list[Reading],
    ploidy: NDArray,
    untold: NDArray[np.bool_],
    options: ReadOptions,
    audit: Audit,
) -> Segments:
    log2 = np.empty(len(segments))
    taken = []
    for number, reading in enumerate(readings):
        rows = reading_of == number
        own = segments.take(rows)
        scale = options.value_scale
        if scale is None or scale in ("ratio", "copies"):
            # Among alterations alone, log ratios need not lie around 0.
            is_certain = reading.scale == "log2" and own.altered_only[own.sample].all()
            scale = (
                "log2"
                if is_certain
                else scales.settled_scale(own.value, own.length, reading.scale, reading.column)
            )
        if scale in ("log2", "log10"):
            _refuse_other_scales(own, reading, checks_samples=options.value_scale is None)
        baseline = _ploidies(own, ploidy, untold)[own.sample] if scale == "copies" else 1.0
        log2[rows] = scales.as_log2(own.value, scale, baseline, audit)
        taken.append(
            f"{reading.caller}, {SCALES[scale]} from {reading.column}, {reading.base}-based"
        )
    audit.understood["format"] = "; ".join(taken)
    return replace(segments, value=log2)


def _refuse_other_scales(segments: Segments, reading: Reading, checks_samples: bool) -> None:
    """Among log ratios, refuse absurd values, and samples that are in absolute copies."""
    value = segments.value
    if (absurd := np.abs(value) > scales.LARGEST_LOG_RATIO).any():
        rule = f"A log ratio in {reading.column} must lie within {scales.LARGEST_LOG_RATIO} of 0"
        fix = "Write NA for a missing value, or check --value-column and --value-scale."
        raise InputError(broken_rule(rule, segments.samples_at(absurd), fix, "sample"))
    rows = segments.per_sample()
    is_whole = segments.per_sample((value == np.round(value)) & (value >= 0)) == rows
    in_copies = is_whole & (rows >= 10) & (segments.per_sample(value >= 2) > rows / 2)
    if checks_samples and in_copies.any():
        rule = f"All samples in {reading.column} must be log ratios, not absolute copies"
        names = [segments.samples[sample] for sample in np.flatnonzero(in_copies)]
        fix = "Convert them, or give --value-scale log2 if they are."
        raise InputError(broken_rule(rule, names, fix, "sample"))


def _ploidies(segments: Segments, stated: NDArray, untold: NDArray[np.bool_]) -> NDArray:
    """Each sample's stated ploidy, or else its length-weighted autosomal median."""
    unknown = np.isnan(stated) & (segments.per_sample() > 0)
    if not unknown.any():
        return stated
    is_autosome = segments.chromosomes.is_autosome(segments.chrom)
    own = segments.take(is_autosome | (segments.per_sample(is_autosome) == 0)[segments.sample])
    ploidy = np.where(
        unknown, weighted_medians(own.sample, own.value, own.length, len(stated)), stated
    )
    # Against the median of its alterations a sample looks complete; against two copies it shows.
    refuse_unexplained_gaps(replace(own, value=own.value - 2), untold & unknown)
    # The median of alterations is no baseline. A caller that lists them had one for all samples.
    others = np.unique(stated[segments.altered_only & ~np.isnan(stated)])
    ploidy[unknown & segments.altered_only] = others[0] if len(others) == 1 else np.nan
    if lacking := [segments.samples[s] for s in np.flatnonzero(unknown & ~(ploidy > 0))]:
        rule = (
            "Absolute copies need a ploidy, which a list of alterations or of zeros does not tell"
        )
        fix = "Give --ploidy, or a sample sheet with a column ploidy."
        raise InputError(broken_rule(rule, lacking, fix, "sample"))
    return ploidy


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
