"""The values of a cohort's segments, brought from each caller's scale to log2 ratios."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.read import scales
from admire_bridge.cnv.read.caller_tables import Reading
from admire_bridge.cnv.read.measurements import Segments
from admire_bridge.cnv.read.options import SCALES, ReadOptions
from admire_bridge.cnv.read.tidying import refuse_unexplained_gaps
from admire_bridge.numeric.arrays import weighted_medians
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule


def on_log2_scale(
    segments: Segments,
    reading_of: Ints,
    readings: list[Reading],
    ploidy: Floats,
    unexplained: NDArray[np.bool_],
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
        baseline = _ploidies(own, ploidy, unexplained)[own.sample] if scale == "copies" else 1.0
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


def _ploidies(segments: Segments, stated: Floats, unexplained: NDArray[np.bool_]) -> Floats:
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
    refuse_unexplained_gaps(replace(own, value=own.value - 2), unexplained & unknown)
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
