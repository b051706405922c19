"""Where nothing can be believed in a genome, and the table of what was set aside."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.annotate.genes import band_spans, text_column
from admire_bridge.cnv.annotate.reference import Reference
from admire_bridge.cnv.annotate.regions import markers_within
from admire_bridge.cnv.core.artefacts.cleaning import SetAside
from admire_bridge.cnv.core.changes import coverage
from admire_bridge.cnv.core.cohort import BlindSpots, Cohort
from admire_bridge.cnv.core.intervals import Intervals, stretches
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.profiles import GAIN
from admire_bridge.genome.gene_types import are_coding
from admire_bridge.genome.names import bare_name
from admire_bridge.genome.receptors import receptor_loci
from admire_bridge.numeric.arrays import union

HETEROCHROMATIN = "centromere or heterochromatin"
RECEPTOR = "antigen receptor"
# The stains of centromeres and of the stalks of acrocentrics, and that of variable heterochromatin.
_CENTROMERIC, _VARIABLE = ("acen", "stalk"), "gvar"
# Beside them lie duplications that neither probes nor reads tell apart.
PERICENTROMERIC_BASES, _FAMILIES_PASSED = 2_500_000, 2
# In a full annotation a chromosome has more coding genes than megabases before its centromere.
_FULL_ANNOTATION = 1e-6
# A place is listed if changes were set aside there in two patients, and in this share of them.
_LISTED_SHARE = 0.005

PLACE = ["chrom", "start", "end"]
COLUMNS = {
    "chrom": str,
    "start": np.int64,
    "end": np.int64,
    "direction": str,
    "reason": str,
    "n_patients": np.int64,
}


def blind_spots(reference: Reference, markers: Markers) -> BlindSpots:
    bands = reference.bands[reference.bands["stain"].isin([*_CENTROMERIC, _VARIABLE])]
    coding = reference.genes[are_coding(reference.genes)]
    wider = [
        (chrom, *_pericentromere(own, coding[coding["chrom"].to_numpy() == chrom]))
        for chrom, own in bands.groupby("chrom", sort=False)
        if own["stain"].isin(_CENTROMERIC).any()
    ]
    names = {bare_name(name): name for name in markers.chromosomes}
    receptors = [
        (names[locus.chrom], locus.start, locus.end)
        for locus in receptor_loci(reference.build, reference.genes)
        if locus.chrom in names
    ]
    regions = {
        RECEPTOR: pd.DataFrame(receptors, columns=PLACE),
        HETEROCHROMATIN: pd.DataFrame(wider, columns=PLACE),
    }
    return {reason: _markers_of(own, markers) for reason, own in regions.items() if len(own)}


def _pericentromere(bands: pd.DataFrame, genes: pd.DataFrame) -> tuple[int, int]:
    """From the centromere outwards, but only until ordinary genes resume: some bands that are
    called heterochromatin hold many."""
    core = bands[bands["stain"].to_numpy() != _VARIABLE]
    start, end = core["start"].min(), core["end"].max()
    if len(genes) < _FULL_ANNOTATION * end:  # a short list cannot tell where genes resume
        return start, end
    names, starts, ends = (genes[name].to_numpy() for name in ("gene", "start", "end"))
    before, after = np.flatnonzero(ends < start)[::-1], np.flatnonzero(starts > end)
    lowest = max(bands["start"].min() - PERICENTROMERIC_BASES, 1)
    highest = bands["end"].max() + PERICENTROMERIC_BASES
    return (
        ends[before[_past_first_families(names[before]) :]].max(initial=lowest),
        starts[after[_past_first_families(names[after]) :]].min(initial=highest),
    )


def _past_first_families(names: NDArray[np.object_]) -> int:
    """The copies of a duplicated gene have names that begin alike."""
    families = set()
    for number, name in enumerate(names):
        families.add(name[:3])
        if len(families) > _FAMILIES_PASSED:
            return number
    return len(names)


def _markers_of(regions: pd.DataFrame, markers: Markers) -> Intervals:
    first, stop = markers_within(regions, markers)
    return stretches(coverage(first, stop, np.ones(len(first)), len(markers)) > 0)


def artefacts_table(
    set_aside: Iterable[SetAside], cohort: Cohort, bands: pd.DataFrame
) -> pd.DataFrame:
    """The commonest first."""
    rows = [row for own in set_aside if len(own.start) for row in _places(own, cohort)]
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    table = table.sort_values("n_patients", ascending=False, kind="stable", ignore_index=True)
    return table.assign(band=text_column(band_spans(table, bands, cohort.markers)))


def _places(own: SetAside, cohort: Cohort) -> Iterator[tuple[str, int, int, str, str, int]]:
    markers, n_patients = cohort.markers, len(cohort.patient_names)
    # A patient's nested or repeated changes count once.
    origin = own.patient * (len(markers) + 1)
    first, last = union(origin + own.start, origin + own.stop - 1)
    start, stop = first % (len(markers) + 1), last % (len(markers) + 1) + 1
    patients = coverage(start, stop, np.ones(len(start)), len(markers))
    is_listed = patients >= max(2, _LISTED_SHARE * n_patients)
    direction = "gain" if own.sign == GAIN else "loss"
    for name, (low, high) in zip(markers.chromosomes, markers.by_chromosome, strict=True):
        for start, stop in stretches(is_listed[low:high], low).tolist():
            limits = markers.limits(start, stop)
            yield name, *limits, direction, own.reason, int(patients[start:stop].max())
