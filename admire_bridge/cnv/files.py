"""The files that are derived from the findings whenever they are saved, and are not read back."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.matrices import (
    BySample,
    calls_by_gene,
    copies_by_gene,
    loh_by_gene,
    minor_copies_by_gene,
    values_by_gene,
)
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.findings import EVENTS, GENES, USUAL_TABLES, CnvFindings, threads_of
from admire_bridge.folders.format import RECORD, Writer
from admire_bridge.folders.saved_tables import write_table

Derivation = Callable[[CnvFindings, Path], None]


def _write_bed(found: CnvFindings, path: Path) -> None:
    events = found.tables[EVENTS]
    # BED's score runs from 0 to 1000; ours is the q-value on the Phred scale.
    score = np.clip(-10 * np.log10(events["q_value"]), 0, 1000).round().astype(int)
    bed = events.assign(start=events["start"] - 1, score=score, strand=".")
    bed = bed[["chrom", "start", "end", "event", "score", "strand"]]
    bed.to_csv(path, sep="\t", header=False, index=False, lineterminator="\n")


def _matrix(of: Callable[[CnvFindings], BySample]) -> Derivation:
    def write(found: CnvFindings, path: Path) -> None:
        with threads_of(found.record) as mapper:
            of(found).write(path, mapper)

    return write


def _of_genes(make: Callable[[pd.DataFrame, Cohort], BySample]) -> Derivation:
    return _matrix(lambda found: make(found.tables[GENES], found.cohort))


_ALWAYS: dict[str, Derivation] = {
    "events.bed": _write_bed,
    "target_calls.tsv": _matrix(lambda found: BySample.of(found.target_calls)),
    "arms.tsv": lambda found, path: write_table(found.arms, path),
    "event_amplitudes.tsv": _matrix(lambda found: BySample.of(found.event_amplitudes.round(4))),
    "event_calls.tsv": _matrix(lambda found: BySample.of(found.event_calls)),
    "arm_values.tsv": _matrix(lambda found: BySample.of(found.arm_values)),
    "arm_calls.tsv": _matrix(lambda found: BySample.of(found.arm_calls)),
    "cooccurrence.tsv": lambda found, path: write_table(found.cooccurrence, path),
}
_WITH_GENES: dict[str, Derivation] = {
    "gene_values.tsv": _of_genes(values_by_gene),
    "gene_calls.tsv": _matrix(
        lambda found: calls_by_gene(found.tables[GENES], found.cohort, found.arm_values.to_numpy())
    ),
}
USUAL_FILES = (RECORD, *USUAL_TABLES, *_ALWAYS)


def derived_files(found: CnvFindings) -> dict[str, Writer]:
    derivations, cohort = dict(_ALWAYS), found.cohort
    if cohort.has_alleles:
        derivations["arm_loh.tsv"] = _matrix(lambda found: BySample.of(found.arm_loh))
    if len(found.tables[GENES]):
        derivations |= _WITH_GENES
        if cohort.copies is not None:
            derivations["gene_copies.tsv"] = _of_genes(copies_by_gene)
        if cohort.has_alleles:
            derivations["gene_minor_copies.tsv"] = _of_genes(minor_copies_by_gene)
            derivations["gene_loh.tsv"] = _of_genes(loh_by_gene)
    return {name: partial(write, found) for name, write in derivations.items()}
