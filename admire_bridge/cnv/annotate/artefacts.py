"""Where nothing can be believed in a genome, and the table of what was set aside."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.genes import band_spans, text_column
from admire_bridge.cnv.annotate.reference import Reference
from admire_bridge.cnv.annotate.regions import markers_within
from admire_bridge.cnv.core.artefacts.cleaning import SetAside
from admire_bridge.cnv.core.changes import coverage
from admire_bridge.cnv.core.cohort import BlindSpots, Cohort
from admire_bridge.cnv.core.event import GAIN
from admire_bridge.cnv.core.intervals import Intervals, stretches
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.genome.gene_types import are_coding
from admire_bridge.genome.names import bare_name
from admire_bridge.genome.receptors import receptor_loci
from admire_bridge.numeric.arrays import union

HETEROCHROMATIN = "centromere or heterochromatin"
RECEPTOR = "antigen receptor"
# The stains of centromeres, of variable heterochromatin, and of the stalks of acrocentrics.
_REPETITIVE = ("acen", "gvar", "stalk")
# Beside them lie duplications that neither probes nor reads tell apart. These reach this far, or
# to where a few coding genes have passed.
PERICENTROMERIC_BASES, _GENES_RESUME = 2_500_000, 5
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
    bands = reference.bands[reference.bands["stain"].isin(_REPETITIVE)]
    coding = reference.genes[are_coding(reference.genes)]
    wider = [_with_surroundings(b.chrom, b.start, b.end, coding) for b in bands.itertuples()]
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


def _with_surroundings(
    chrom: str, start: int, end: int, genes: pd.DataFrame
) -> tuple[str, int, int]:
    own = genes[genes["chrom"].to_numpy() == chrom]
    starts, ends = own["start"].to_numpy(), own["end"].to_numpy()
    before, after = np.sort(ends[ends < start])[::-1], np.sort(starts[starts > end])
    start = before[_GENES_RESUME:].max(initial=max(start - PERICENTROMERIC_BASES, 1))
    return chrom, start, after[_GENES_RESUME:].min(initial=end + PERICENTROMERIC_BASES)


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
