"""The values of a cohort's segments, brought from each sample's scale to log2 ratios."""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from admire_bridge.cnv.read import scales
from admire_bridge.cnv.read.alteration_lists import lists_among_profiles, refuse_unexplained_gaps
from admire_bridge.cnv.read.caller_tables import Reading
from admire_bridge.cnv.read.measurements import TOTAL, Segments
from admire_bridge.cnv.read.options import SCALES, ReadOptions
from admire_bridge.numeric.arrays import how_many, weighted_medians
from admire_bridge.numeric.types import Bools, Floats, Ints
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule

# With fewer segments, a sample's own values do not tell its scale.
_FEWEST_ROWS = 10
# In log10, the loss of one copy in two is -0.301. In log2, the purer tumours pass that by far.
_DEEPEST_IN_LOG10 = 0.35
_SHALLOWEST_LOSS = 0.1
_LONG_SEGMENT = 20_000_000
_FEWEST_WITH_LOSSES = 10
# These segment whatever they are given, and older arrays gave log10.
_MAY_BE_LOG10 = ("dnacopy", "pscbs", "xena", "seg")


class Ploidies(NamedTuple):
    """For each sample; NaN where it is not stated."""

    by_user: Floats
    by_caller: Floats

    @property
    def stated(self) -> Floats:
        believed = (self.by_caller > 0) & np.isfinite(self.by_caller)
        return np.where(np.isnan(self.by_user) & believed, self.by_caller, self.by_user)


def on_log2_scale(
    segments: Segments,
    reading_of: Ints,
    readings: list[Reading],
    ploidies: Ploidies,
    unexplained: Bools,
    options: ReadOptions,
    audit: Audit,
) -> Segments:
    """Also marks the samples that turn out to list only their alterations."""
    log2 = np.empty(len(segments))
    altered_only = segments.altered_only
    are_copies, ploidy, taken = np.zeros(len(segments), bool), ploidies.stated, []
    for number, reading in enumerate(readings):
        rows = reading_of == number
        own = segments.take(rows)
        scale = _scale_of(own, reading, options.value_scale)
        if unexplained[own.sample].any():
            neutral = {"copies": 2, "ratio": 1}.get(scale, 0)
            lists = lists_among_profiles(replace(own, value=own.value - neutral), unexplained)
            what = "samples that list only their alterations, read with neutral gaps"
            audit.warn("alteration_lists", what, _names(own, lists), "If not, give --gaps missing.")
            altered_only = altered_only | lists
            own = replace(own, altered_only=altered_only)
        in_copies = np.full(len(own.samples), scale == "copies")
        if scale in ("log2", "log10"):
            _refuse_absurd(own, reading)
        if options.value_scale not in ("log2", "log10"):
            in_copies |= _whole_copies_among_log_ratios(own, scale, reading, audit)
        are_copies[rows] = in_copies[own.sample]
        log2[rows], baselines = _converted(own, scale, in_copies, ploidies, unexplained, audit)
        ploidy = np.where(np.isnan(ploidy), baselines, ploidy)
        if scale == "log2" and options.value_scale is None and reading.caller in _MAY_BE_LOG10:
            _doubt_log2(replace(own, value=log2[rows]), reading, audit)
        taken.append(
            f"{reading.caller}, {SCALES[scale]} from {reading.column}, {reading.base}-based"
        )
    audit.understood["format"] = "; ".join(taken)
    copies = segments.copies
    if are_copies.any():
        copies = np.full((len(segments), 2), np.nan) if copies is None else copies.copy()
        copies[are_copies, TOTAL] = segments.value[are_copies].clip(0)
    segments = replace(segments, value=log2, altered_only=altered_only)
    return segments if copies is None else replace(segments, copies=copies, ploidy=ploidy)


def _scale_of(segments: Segments, reading: Reading, given: str | None) -> str:
    """The scale of a column, by the samples that can be on the one that its name declares."""
    if given in ("log2", "log10"):
        return given
    # Among alterations alone, log ratios need not lie around 0.
    if reading.scale == "log2" and segments.altered_only[segments.sample].all():
        return "log2"
    linear, logarithmic = _evident_scales(segments)
    if linear.any() and logarithmic.any() and given is None:
        return reading.scale or "log2"
    return scales.settled_scale(segments.value, segments.length, reading.scale, reading.column)


def _evident_scales(segments: Segments) -> tuple[Bools, Bools]:
    """The samples whose values lie around 1 or more, and those whose values lie around 0."""
    rows, value, length = segments.per_sample(), segments.value, segments.length
    can_tell = (rows >= _FEWEST_ROWS) & ~segments.altered_only
    high = segments.per_sample(length * (value > 0.5)) / np.maximum(segments.per_sample(length), 1)
    negative = segments.per_sample(value < 0) / np.maximum(rows, 1)
    return can_tell & (high > 0.75) & (negative < 0.02), can_tell & (high < 0.5)


def _whole_copies_among_log_ratios(
    segments: Segments, scale: str, reading: Reading, audit: Audit
) -> Bools:
    """The samples that are certainly in copies. Any other on a scale of its own is refused."""
    linear, logarithmic = _evident_scales(segments)
    are_whole = segments.per_sample(segments.value != np.round(segments.value)) == 0
    in_copies: Bools = linear & are_whole & (scale == "log2")
    what = "samples in absolute copies among log2 ratios, converted"
    audit.warn("samples_in_copies", what, _names(segments, in_copies))
    # Fractions around 2 can be copies, or log2 of copies, and nothing tells which.
    odd, others = (
        (linear & ~in_copies, "ratios or copies")
        if scale == "log2"
        else (logarithmic, "log ratios")
    )
    if odd.any():
        rule = f"All samples in {reading.column} must be {SCALES[scale]}, and not {others}"
        fix = (
            "Convert them."
            if scale != "log2"
            else "Convert them, or give --value-scale log2 if they are."
        )
        raise InputError(broken_rule(rule, _names(segments, odd), fix, "sample"))
    return in_copies


def _refuse_absurd(segments: Segments, reading: Reading) -> None:
    absurd = np.abs(segments.value) > scales.LARGEST_LOG_RATIO
    if absurd.any():
        rule = f"A log ratio in {reading.column} must lie within {scales.LARGEST_LOG_RATIO} of 0"
        fix = "Write NA for a missing value, or check --value-column and --value-scale."
        raise InputError(broken_rule(rule, segments.samples_at(absurd), fix, "sample"))


def _converted(
    segments: Segments,
    scale: str,
    in_copies: Bools,
    ploidies: Ploidies,
    unexplained: Bools,
    audit: Audit,
) -> tuple[Floats, Floats]:
    """The log2 ratios, and the copies that were taken as neutral in each sample."""
    rows = in_copies[segments.sample]
    log2 = np.empty(len(segments))
    baselines = ploidies.stated
    if rows.any():
        copies = segments.take(rows)
        baselines = _baselines(copies, ploidies, unexplained & ~segments.altered_only, audit)
        log2[rows] = scales.as_log2(copies.value, "copies", baselines[copies.sample], audit)
    log2[~rows] = scales.as_log2(segments.value[~rows], scale, 1.0, audit)
    return log2, baselines


def _baselines(segments: Segments, ploidies: Ploidies, unexplained: Bools, audit: Audit) -> Floats:
    """The copies that count as neutral in each sample. The audit says where each figure is from."""
    by_user = ~np.isnan(ploidies.by_user)
    baselines = ploidies.stated
    by_caller = ~by_user & ~np.isnan(baselines)
    is_here = segments.per_sample() > 0
    unknown = np.isnan(baselines) & is_here
    if unknown.any():
        baselines[unknown] = _medians(segments, baselines, unknown, unexplained)[unknown]
    for key, source, samples in [
        ("given", "the ploidy that was given", by_user),
        ("caller", "the caller's ploidy", by_caller | (unknown & segments.altered_only)),
        ("median", "their autosomal median", unknown & ~segments.altered_only),
    ]:
        figures = [
            f"{segments.samples[s]}: {baselines[s]:.3g}" for s in np.flatnonzero(samples & is_here)
        ]
        audit.count(
            f"baseline_{key}", len(figures), f"samples with copies against {source}", figures
        )
    return baselines


def _medians(segments: Segments, stated: Floats, unknown: Bools, unexplained: Bools) -> Floats:
    """Each sample's length-weighted autosomal median."""
    is_autosome = segments.chromosomes.is_autosome(segments.chrom)
    own = segments.take(is_autosome | (segments.per_sample(is_autosome) == 0)[segments.sample])
    medians = weighted_medians(own.sample, own.value, own.length, len(stated))
    # Against the median of its alterations a sample looks complete; against two copies it shows.
    refuse_unexplained_gaps(replace(own, value=own.value - 2), unexplained & unknown)
    # The median of alterations is no baseline. A caller that lists them had one for all samples.
    others = np.unique(stated[segments.altered_only & ~np.isnan(stated)])
    medians[segments.altered_only] = others[0] if len(others) == 1 else np.nan
    if lacking := _names(segments, unknown & ~(medians > 0)):
        rule = (
            "Absolute copies need a ploidy, which a list of alterations or of zeros does not tell"
        )
        fix = "Give --ploidy, or a sample sheet with a column ploidy."
        raise InputError(broken_rule(rule, lacking, fix, "sample"))
    return medians


def _doubt_log2(segments: Segments, reading: Reading, audit: Audit) -> None:
    """Warn if the long losses of all samples stop where log10 ratios would."""
    is_long = (segments.length > _LONG_SEGMENT) & segments.chromosomes.is_autosome(segments.chrom)
    if "log2" in reading.column.casefold() or not is_long.any():
        return
    long, n_samples = segments.take(is_long), len(segments.samples)
    centres = weighted_medians(long.sample, long.value, long.length, n_samples)
    depth = np.zeros(n_samples)
    np.maximum.at(depth, long.sample, centres[long.sample] - long.value)
    has_loss = depth > _SHALLOWEST_LOSS
    if (
        how_many(has_loss) >= _FEWEST_WITH_LOSSES
        and np.quantile(depth[has_loss], 0.9) < _DEEPEST_IN_LOG10
    ):
        what = "column read as log2 may be log10, since hardly any long loss passes -0.3"
        fix = "Give --value-scale log10, or log2 if the tumours are of low purity."
        audit.warn("maybe_log10", what, [reading.column], fix)


def _names(segments: Segments, samples: Bools) -> list[str]:
    return list(compress(segments.samples, samples))
