"""The table of targets: independent loci under one false discovery rate, counted in patients."""

from collections.abc import Iterable
from itertools import compress

import numpy as np
import pandas as pd

from admire_bridge.cnv.analysis import LEAST_E_VALUE
from admire_bridge.cnv.annotate.genes import band_spans, gene_list, text_column
from admire_bridge.cnv.annotate.loci import Locator, Locus
from admire_bridge.cnv.annotate.reference import Reference
from admire_bridge.cnv.annotate.states import States
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.profiles import GAIN, LOSS
from admire_bridge.cnv.core.targets.peeling import Peak
from admire_bridge.genome.gene_types import are_coding
from admire_bridge.numeric.multiple_testing import q_values
from admire_bridge.numeric.types import Bools, Floats

FRAGILE = "fragile site"
# Transcription of a gene this long can last into its replication, and breaks it.
VERY_LARGE_GENE = 600_000

COLUMNS = {
    "target": str,
    "chrom": str,
    "start": np.int64,
    "end": np.int64,
    "direction": str,
    "q_value": np.float64,
    "gene": str,
    "genes": str,
    "band": str,
    "event": str,
    "n_patients": np.int64,
    "frequency": np.float64,
    "focal_frequency": np.float64,
    "high_frequency": np.float64,
    "n_genes": np.int64,
    "summit": np.int64,
    "e_value": np.float64,
    "flag": str,
}


def loci_of_peaks(
    peaks: list[Peak], locator: Locator, fdr: float, fwer: float | None
) -> list[Locus]:
    """Only those that can pass are worth looking at."""
    e_values = np.exp([peak.log_e for peak in peaks]).clip(LEAST_E_VALUE)
    passing = np.flatnonzero(_pass(e_values, fdr, fwer))
    return [locator.of_peak(peaks[row], e_values[row]) for row in passing]


def targets_among(loci: Iterable[Locus], fdr: float, fwer: float | None) -> list[Locus]:
    """Strongest first. Repeats of a locus are dropped before they can pay for false ones."""
    once = _one_for_each_gene(loci)
    return list(compress(once, _pass(np.array([locus.e_value for locus in once]), fdr, fwer)))


def _pass(e_values: Floats, fdr: float, fwer: float | None) -> Bools:
    return q_values(e_values.astype(float)) <= fdr if fwer is None else e_values <= fwer


def _one_for_each_gene(loci: Iterable[Locus]) -> list[Locus]:
    """Deletions at two places in one gene are one finding."""
    strongest: dict[object, Locus] = {}
    for locus in sorted(loci, key=lambda locus: (locus.e_value, locus.first)):
        strongest.setdefault((locus.sign, locus.genes[:1] or (locus.first, locus.stop)), locus)
    return list(strongest.values())


def target_tables(
    loci: list[Locus],
    events: pd.DataFrame,
    reference: Reference,
    cohort: Cohort,
    arm_values: Floats,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The targets, and the states of the samples at them."""
    first, stop, sign = np.array([(o.first, o.stop, o.sign) for o in loci], int).reshape(-1, 3).T
    states = States.at(first, stop, sign, cohort, arm_values)
    of_patients, markers = states.of_patients(cohort), cohort.markers
    table = _table(loci, of_patients, events, reference.genes, reference.bands, markers)
    return table, states.to_table()


def _table(
    loci: list[Locus],
    of_patients: States,
    events: pd.DataFrame,
    genes: pd.DataFrame,
    bands: pd.DataFrame,
    markers: Markers,
) -> pd.DataFrame:
    names = [genes["gene"].to_numpy()[list(locus.genes)].tolist() for locus in loci]
    e_values = np.array([locus.e_value for locus in loci])
    table = pd.DataFrame(
        {
            "target": [f"target_{rank}" for rank in range(1, len(loci) + 1)],
            "chrom": [markers.chromosomes[locus.chromosome] for locus in loci],
            "start": np.array([locus.start for locus in loci], np.int64),
            "end": np.array([locus.end for locus in loci], np.int64),
            "direction": ["gain" if locus.sign == GAIN else "loss" for locus in loci],
            "q_value": q_values(e_values),
            **of_patients.frequencies(),
            "n_genes": [len(own) for own in names],
            "summit": [locus.summit for locus in loci],
            "e_value": e_values,
        }
    )
    very_large = genes[genes["end"] - genes["start"] >= VERY_LARGE_GENE]
    very_large = very_large[are_coding(very_large)]
    text = {
        "gene": [own[0] if own else "" for own in names],
        "genes": [gene_list(own) for own in names],
        "band": band_spans(table, bands, markers),
        "event": [_event_of(target, events) for target in table.to_dict("records")],
        "flag": [FRAGILE * _is_fragile(locus, very_large) for locus in loci],
    }
    table = table.assign(**{name: text_column(cells) for name, cells in text.items()})
    return table[list(COLUMNS)].astype({n: kind for n, kind in COLUMNS.items() if n not in text})


def _event_of(target: dict[str, object], events: pd.DataFrame) -> str:
    """Of the events of its direction that overlap it: a focal one before a broad one, then one
    that holds the summit, then the innermost."""
    chrom, direction, start, end, extent = (
        events[name].to_numpy() for name in ("chrom", "direction", "start", "end", "extent")
    )
    alike = (chrom == target["chrom"]) & (direction == target["direction"])
    rows = np.flatnonzero(alike & (start <= target["end"]) & (end >= target["start"]))
    misses = ((start > target["summit"]) | (end < target["summit"]))[rows]
    order = np.lexsort(((end - start)[rows], misses, extent[rows] != "focal"))
    return str(events["event"].iat[rows[order[0]]]) if len(rows) else ""


def _is_fragile(locus: Locus, very_large: pd.DataFrame) -> bool:
    """A loss with its summit inside one of its genes that is very large."""
    start, end = very_large["start"].to_numpy(), very_large["end"].to_numpy()
    holding = very_large.index[(start <= locus.summit) & (locus.summit <= end)]
    return locus.sign == LOSS and not set(holding).isdisjoint(locus.genes)
