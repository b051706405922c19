"""How each sample is called: from its copies, or from its ratios, corrected or as they are."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from admire_bridge.cnv.core.calling import (
    CARRIER_LOG2,
    COPIES,
    CORRECTED,
    LOH,
    RATIOS,
    Calling,
    Thresholds,
    borders_in_copies,
)
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.copies import whole
from admire_bridge.cnv.core.purity import Mixtures
from admire_bridge.cnv.read.options import InputOptions
from admire_bridge.cnv.read.selection import Annotations
from admire_bridge.genome.names import are_autosomes
from admire_bridge.numeric.arrays import how_many
from admire_bridge.numeric.types import Bools, Floats
from admire_bridge.runtime.audit import Audit

_PURITY_COLUMNS = ("purity", "tumor_purity", "tumour_purity", "cellularity")
# Along the genome: long enough to average a matrix's noise, and mostly within one segment.
_WINDOWS = 300
_HIGHEST_PLOIDY = 32
_LEAST_LOG2 = CARRIER_LOG2 * np.array([[1], [2], [1], [2]])


def calling_of(
    cohort: Cohort, neutral: Floats, annotations: Annotations, options: InputOptions, audit: Audit
) -> Calling | None:
    """`neutral` is for the samples with absolute copies. None if all are called from ratios."""
    n_samples = len(cohort.samples)
    if options.signal == "loh":
        half, never = np.full(n_samples, 0.5), np.full(n_samples, np.inf)
        return Calling(np.full(n_samples, LOH), neutral, Thresholds(never, never, half, never))
    if options.calls == "ratios":
        return None
    has_copies, neutral = ~np.isnan(neutral), neutral.copy()
    distances = abs(np.log2(borders_in_copies(neutral, neutral) / neutral))
    purity, ploidy = _purity_and_ploidy(cohort.samples, ~has_copies, annotations, options, audit)
    corrected = ~np.isnan(purity + ploidy)
    if corrected.any():
        levels = window_levels(cohort)
        corrected &= ~np.isnan(levels).all(axis=0)
    if corrected.any():
        mixtures = Mixtures.of(levels[:, corrected], purity[corrected], ploidy[corrected])
        borders = mixtures.log2(borders_in_copies(mixtures.neutral, whole(ploidy[corrected])))
        # In a very impure sample, half a copy is lost in the noise.
        distances[:, corrected] = np.maximum(abs(borders), _LEAST_LOG2)
        neutral[corrected] = mixtures.neutral
    if not (has_copies | corrected).any():
        return None
    source = np.select([has_copies, corrected], [COPIES, CORRECTED], RATIOS)
    audit.understood["calls"] = ", ".join(
        f"{how_many(source == kind):,} samples from {words}"
        for kind, words in [
            (COPIES, "absolute copies"),
            (CORRECTED, "ratios corrected for purity and ploidy"),
            (RATIOS, "ratios alone"),
        ]
        if kind in source
    )
    return Calling(source, neutral, Thresholds(*distances))


def window_levels(cohort: Cohort) -> Floats:
    """Windows of the autosomes x samples."""
    # Only a cohort with purities needs it, and numba takes longer to import than reading does.
    from admire_bridge.cnv.core.restriction import sample_means

    markers = cohort.markers
    cuts = np.union1d(np.linspace(0, len(markers), _WINDOWS + 1).astype(np.int64), markers.bounds)
    autosomal = np.repeat(are_autosomes(markers.chromosomes), np.diff(markers.bounds))[cuts[:-1]]
    return sample_means(cohort.profiles, cuts[:-1][autosomal], cuts[1:][autosomal])


def _purity_and_ploidy(
    samples: Sequence[str],
    wanted: Bools,
    annotations: Annotations,
    options: InputOptions,
    audit: Audit,
) -> tuple[Floats, Floats]:
    """What the user says, or else the caller; NaN where that is nothing, or of no use."""
    stated = [annotations.described.of(sample) for sample in samples]
    purity = annotations.figures(_PURITY_COLUMNS, samples)
    if np.count_nonzero(purity > 1) > np.count_nonzero(purity <= 1):
        purity = purity / 100
    ploidy = annotations.figures(("ploidy",), samples)
    if options.ploidy is not None:
        ploidy = np.full(len(samples), options.ploidy)
    purity = np.where(np.isnan(purity), [own.purity for own in stated], purity)
    ploidy = np.where(np.isnan(ploidy), [own.ploidy for own in stated], ploidy)
    usable = wanted & (purity > 0) & (purity <= 1) & (ploidy >= 0.5) & (ploidy <= _HIGHEST_PLOIDY)
    odd = list(compress(samples, wanted & ~usable & ~np.isnan(purity + ploidy)))
    what = "samples called without correction, since no tumour has their purity or ploidy"
    audit.count("impossible_purity", len(odd), what, odd)
    return np.where(usable, purity, np.nan), ploidy
