"""Which samples count as one patient."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.read.options import InputOptions
from admire_bridge.cnv.read.selection import Annotations
from admire_bridge.runtime.audit import Audit
from admire_bridge.tables.patients import PATIENT_COLUMNS, patients_of


def assign_patients(
    samples: Sequence[str],
    replicates: Iterable[tuple[int, int]],
    annotations: Annotations,
    options: InputOptions,
    audit: Audit,
) -> tuple[NDArray[np.int64], tuple[str, ...]]:
    """Each sample's patient number, and each patient's name."""
    in_input = [annotations.described.of(sample).patient for sample in samples]
    column = None
    is_in_sheet = annotations.sheet and annotations.sheet.find(options.patient or "")
    if options.patient is None or is_in_sheet or not any(in_input):
        column = annotations.column(options.patient, PATIENT_COLUMNS, "patient")
    cells = [a or b for a, b in zip(annotations.text(column, samples), in_input, strict=True)]
    named = patients_of(samples, cells, audit)
    first: dict[str, int] = {}
    leader = [first.setdefault(name, s) if name else s for s, name in enumerate(named)]
    further = [samples[s] for s, own in enumerate(leader) if own != s]
    audit.count(
        "same_patient", len(further), "samples counted with another of their patient", further
    )

    def root(sample: int) -> int:
        while leader[sample] != sample:
            sample = leader[sample]
        return sample

    alike = []
    for one, other in sorted(replicates):
        low, high = sorted((root(one), root(other)))
        if low != high:
            alike.append(f"{samples[one]} and {samples[other]}")
            leader[high] = low if options.merge_replicates else high
    _report_replicates(alike, options.merge_replicates, audit)
    roots, patients = np.unique([root(s) for s in range(len(samples))], return_inverse=True)
    source = "by the input's patients" if any(in_input) else "by barcode" if first else "by sample"
    source = f"by the sample sheet's {column}" if column else source
    audit.understood["patients"] = f"{len(roots):,} with {len(samples):,} samples, {source}"
    return patients.astype(np.int64), tuple(named[s] or samples[s] for s in roots)


def _report_replicates(pairs: list[str], are_merged: bool, audit: Audit) -> None:
    what = "pairs of near-identical profiles " + (
        "counted as one patient each" if are_merged else "counted as two patients each"
    )
    fix = "If they are unrelated, give --no-merge-replicates." if are_merged else ""
    audit.warn("replicates", what, pairs, fix)
