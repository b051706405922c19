"""The steps from input to cohort, in order."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.profiles import GAIN, LOSS
from admire_bridge.cnv.prepare.alleles import loh_signal, neutral_copies, place_copies
from admire_bridge.cnv.prepare.baseline import SexChromosomes, centre, level_sex_chromosomes
from admire_bridge.cnv.prepare.calls import calling_of
from admire_bridge.cnv.prepare.neutral_gaps import with_neutral_gaps
from admire_bridge.cnv.prepare.patients import assign_patients
from admire_bridge.cnv.prepare.placement import place_probes, place_segments, probes_of_bins
from admire_bridge.cnv.prepare.replicates import replicates_among_probes, replicates_among_segments
from admire_bridge.cnv.prepare.sexes import read_sexes
from admire_bridge.cnv.prepare.tracks import Runs, Tracks
from admire_bridge.cnv.read.measurements import Probes, Segments
from admire_bridge.cnv.read.options import InputOptions
from admire_bridge.cnv.read.regions import read_exclusions
from admire_bridge.cnv.read.segments import Parsed, parse_input
from admire_bridge.cnv.read.selection import Annotations, report_empty
from admire_bridge.cnv.read.tidying import are_bins
from admire_bridge.genome.chromosomes import POSITION_BITS, POSITION_MASK, Chromosomes
from admire_bridge.numeric.arrays import how_many, starts_run
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.parallel import Mapper, thread_map


@dataclass(frozen=True)
class Prepared:
    """A cohort, and what was seen of each of its samples on the way."""

    cohort: Cohort
    # As read, before joining; NaN for probes.
    n_segments: NDArray[np.float64]
    # What centring subtracted.
    centres: NDArray[np.float64]
    # The median of X after centring, before the sexes are taken out.
    x_levels: NDArray[np.float64]
    sexes: NDArray[np.str_]
    annotations: Annotations


def build_cohort(
    data: object,
    options: InputOptions,
    audit: Audit,
    *,
    join_by_default: bool = True,
    threads: int | None = None,
) -> Cohort:
    """Read, check and centre segments or a matrix of probes."""
    with thread_map(threads) as mapper:
        return prepare(data, options, audit, join_by_default, mapper).cohort


def prepare(
    data: object, options: InputOptions, audit: Audit, join_by_default: bool, mapper: Mapper
) -> Prepared:
    """The mapper must stay in this process."""
    parsed = data if isinstance(data, Parsed) else parse_input(data, options, audit)
    listed, (read, annotations) = parsed.markers, parsed.read(options, audit, mapper)
    del parsed  # it can be larger than all that follows
    pa.default_memory_pool().release_unused()
    samples = read.samples
    is_fixed = np.zeros(len(samples), bool)
    n_segments = np.full(len(samples), np.nan)
    sexes = np.full(len(samples), "")
    if read.chromosomes.x is not None or read.chromosomes.y is not None or options.sex:
        sexes = read_sexes(samples, annotations, options.sex)
    in_bins, absolute, is_loh = False, None, options.signal == "loh"
    if isinstance(read, Segments):
        is_fixed, n_segments, in_bins = read.altered_only, read.per_sample(), are_bins(read)
        read = read if in_bins else with_neutral_gaps(read, listed)
        absolute = None if read.copies is None else read
    if isinstance(read, Segments) and in_bins and not is_loh:
        read = probes_of_bins(read, audit)
    # From the copies in any case: tumours can share their LOH by chance.
    replicates = (
        replicates_among_probes(read.values)
        if isinstance(read, Probes)
        else replicates_among_segments(read)
    )
    if is_loh:
        read = loh_signal(read, sexes, audit)
    chromosomes = read.chromosomes
    excluded = np.zeros(0, np.int64), np.zeros(0, np.int64)
    if options.exclude is not None:
        named = read.named if isinstance(read, Probes) and read.named else listed
        excluded = read_exclusions(options.exclude, chromosomes, named, audit)

    tracks: Tracks
    if isinstance(read, Probes):
        tracks = place_probes(read, excluded, audit, mapper)
    else:
        join = options.markers_joined(join_by_default)
        tracks = place_segments(read, listed, excluded, join, audit)
    segmented = isinstance(read, Segments)
    del read, listed  # or a matrix would be held twice

    centres = centre(tracks, chromosomes, "none" if is_loh else options.center, is_fixed)
    is_x_apart, x_levels, sexes = (
        SexChromosomes(False, np.full(len(samples), np.nan), sexes)
        if is_loh
        else level_sex_chromosomes(tracks, chromosomes, samples, sexes, audit)
    )

    kept, covered = tracks.measured()
    if not kept.any():
        raise InputError("No sample has a usable value. Y alone needs the sexes in --sample-sheet.")
    report_empty(list(compress(samples, ~kept)), audit)
    _report_uncovered(tracks.loci[~covered], chromosomes, audit)
    markers = _markers(tracks.loci[covered], chromosomes, is_x_apart)
    copies, neutral = None, np.full(len(samples), np.nan)
    if absolute is not None:
        copies = place_copies(absolute, sexes, tracks.loci[covered], kept)
        neutral = neutral_copies(absolute)
    samples = tuple(compress(samples, kept))
    number = (np.cumsum(kept) - 1).tolist()
    pairs = [(number[one], number[other]) for one, other in replicates if kept[one] and kept[other]]
    profiles = tracks.profiles(kept, covered)
    cohort = Cohort(
        markers,
        samples,
        profiles,
        segmented,
        *assign_patients(samples, pairs, annotations, options, audit),
        copies=copies,
        directions=(LOSS,) if is_loh else (GAIN, LOSS),
        probes=tracks.probes_in(profiles) if isinstance(tracks, Runs) else None,
    )
    return Prepared(
        replace(cohort, calling=calling_of(cohort, neutral[kept], annotations, options, audit)),
        n_segments[kept],
        centres[kept],
        x_levels[kept],
        sexes[kept],
        annotations,
    )


def _report_uncovered(loci: NDArray[np.int64], chromosomes: Chromosomes, audit: Audit) -> None:
    on_y = 0
    if chromosomes.y is not None:
        on_y = how_many(loci >> POSITION_BITS == chromosomes.y)
        name = chromosomes.bare[chromosomes.y]
        what = f"markers of {name} left out for want of samples known to have a {name}"
        audit.count("y_markers", on_y, what)
    what = "markers left out at which no sample has a usable value"
    audit.count("uncovered_markers", len(loci) - on_y, what)


def _markers(loci: NDArray[np.int64], chromosomes: Chromosomes, is_x_apart: bool) -> Markers:
    chromosome = loci >> POSITION_BITS
    firsts = np.flatnonzero(starts_run(chromosome))
    present, names = chromosome[firsts], chromosomes.names
    return Markers(
        tuple(names[number] for number in present),
        np.append(firsts, len(loci)).astype(np.int64),
        loci & POSITION_MASK,
        (present == chromosomes.x) & is_x_apart,
    )
