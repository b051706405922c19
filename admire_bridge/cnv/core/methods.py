"""The two methods. They share the detection procedure, and differ in their null and settings."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.aggregate import aggregate, patient_profiles
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.long_gaps import with_gaps_copied
from admire_bridge.cnv.core.null import NullModel
from admire_bridge.cnv.core.null.exact import ExactModel
from admire_bridge.cnv.core.null.gaussian import GaussianModel
from admire_bridge.cnv.core.probe_noise import probe_bias, probe_noise
from admire_bridge.cnv.core.profiles import Profiles
from admire_bridge.cnv.core.scale_space import Scale, kernel_widths, smooth
from admire_bridge.cnv.options import CALIBRATED_CAP, CnvOptions
from admire_bridge.runtime.parallel import Mapper

GAIN, LOSS = 1, -1
# The calibrated method's error budget: this part for the genome-wide search for broad events,
# the rest for the searches within chromosomes. Gains and losses get half of each.
GENOME_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Search:
    """One aggregated profile, tested in one or both directions."""

    # One profile a patient; their sum; and the row of each scale that holds it, smoothed.
    profiles: Profiles
    aggregate: NDArray[np.float64]
    row: int
    model: NullModel
    signs: tuple[int, ...]
    # Each direction's part of the error budget.
    share: float
    broad_only: bool = False


@dataclass(frozen=True)
class Method:
    # The size to which log2 ratios are clipped.
    cap: float
    scales: list[Scale]
    genome_search: Search
    # If there are any, focal events are tested against their own chromosome, by these.
    chromosome_searches: list[Search]
    # For a chromosome on which each sample has a zero of its own: X where the sexes are unknown.
    # Samples lie further from that zero at the ends, which gains or losses alone would take for
    # recurrence.
    unanchored_search: Search
    # Only events at this E-value are taken out of the null; None for all that are reported.
    # Masking weak events would cut off the null's tail, and the threshold would keep falling.
    mask_level: float | None
    # The least part of a region that stays in its null.
    least_background: float
    # Whether an event's borders follow from its own strength, not from the error level.
    own_borders: bool
    # Whether an event is followed down to half its height. Noisy probes pass the threshold only
    # here and there, and one event would be counted as many.
    joins_fragments: bool
    # Whether broad and focal events each have a false discovery rate of their own.
    families_apart: bool


def cap_for(cohort: Cohort, options: CnvOptions) -> float:
    if options.cap or options.method == "paper":
        return options.cap or math.inf
    # Clipping a matrix's noise itself would cost power.
    return CALIBRATED_CAP + (0 if cohort.segmented else round(3 * probe_noise(cohort.profiles), 2))


def method_for(cohort: Cohort, options: CnvOptions, mapper: Mapper) -> Method:
    """The mapper must stay in this process."""
    markers = cohort.markers
    # Splitting noisy probes at zero would cost more power than cancelling does.
    split = options.method == "calibrated" and cohort.segmented
    cap = cap_for(cohort, options)
    sides = [0, GAIN, LOSS] if split else [0]
    tracks = [patient_profiles(cohort, cap, side, mapper) for side in sides]
    aggregates = np.array([aggregate(track, mapper) for track in tracks])
    largest = options.max_kernel
    if largest is None:
        largest = markers.spans.max() / options.alpha
    widths = kernel_widths(markers, options.min_kernel, largest)
    scales = list(mapper(partial(smooth, markers, aggregates), widths))

    if options.method == "paper":
        model = GaussianModel(markers, tracks[0], scales, mapper)
        both = Search(tracks[0], aggregates[0], 0, model, (GAIN, LOSS), share=1 / 2)
        return Method(
            cap,
            scales,
            genome_search=both,
            chromosome_searches=[],
            unanchored_search=both,
            mask_level=None,
            least_background=0.1,
            own_borders=False,
            joins_fragments=False,
            families_apart=False,
        )

    whole = with_gaps_copied(cohort, mapper)
    shifted = tracks
    if whole is not cohort:
        shifted = [patient_profiles(whole, cap, side, mapper) for side in sides]
    stand_ins = [] if cohort.segmented else probe_bias(shifted[0], aggregates[0])

    def search(row: int, signs: tuple[int, ...], share: float = 1 - GENOME_SHARE) -> Search:
        model = ExactModel(markers, [shifted[row], *stand_ins])
        return Search(tracks[row], aggregates[row], row, model, signs, share / 2)

    both = search(0, (GAIN, LOSS))
    return Method(
        cap,
        scales,
        genome_search=replace(search(0, (GAIN, LOSS), GENOME_SHARE), broad_only=True),
        chromosome_searches=[search(1, (GAIN,)), search(2, (LOSS,))] if split else [both],
        unanchored_search=both,
        mask_level=0.05,
        least_background=0.5,
        own_borders=True,
        joins_fragments=not cohort.segmented,
        families_apart=True,
    )
