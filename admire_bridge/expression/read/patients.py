"""Patients, not samples, are the independent units of a study."""

import numpy as np
import pandas as pd

from admire_bridge.expression.core.design import Design
from admire_bridge.expression.read.columns import Column, ColumnFinder
from admire_bridge.numeric.types import Bools, Ints
from admire_bridge.runtime.audit import Audit
from admire_bridge.tables.patients import PATIENT_COLUMNS, patients_of

NO_PATIENTS = "none"


def find_patients(
    named: Column | None, finder: ColumnFinder, label: Column, independent: bool, audit: Audit
) -> np.ndarray:
    """Each sample's patient: by the named column, a column with a usual name, or its barcode."""
    samples = finder.samples
    if independent:
        return np.array(samples, object)
    usual = finder.sheet.find(*PATIENT_COLUMNS) if finder.sheet else None
    if named is None and usual not in (None, label.name):
        named = finder.column(usual, "patient", "patient")
    patients = patients_of(samples, list(named.text) if named else [None] * len(samples), audit)
    # A sample of an unknown patient may be called like another sample's patient.
    alone = (f"sample {sample}" for sample in samples)
    return np.array([patient or own for patient, own in zip(patients, alone, strict=True)], object)


def by_patient(
    design: Design, patients: np.ndarray, samples: np.ndarray, audit: Audit
) -> tuple[Design, Ints, Bools]:
    """The design of the units, each sample's unit, and the units whose patient has several.

    A patient's samples with one label are averaged into a unit. A patient with several labels is a
    block. The others stay in the blocks they were in, and are compared with each other.
    """
    patient = pd.factorize(patients)[0]
    units = pd.MultiIndex.from_arrays([patient, design.variable]).factorize()[0]
    first = np.unique(units, return_index=True)[1]
    what = "samples averaged with another of their patient"
    audit.count("same_patient", len(units) - len(first), what, np.delete(samples, first))

    blocks, nuisance = design.blocks, design.nuisance
    if len(set(zip(patient, blocks, strict=True))) > len(set(patient)):
        # Labels cannot move within both, so the blocks are adjusted for instead.
        nuisance = np.hstack([nuisance, np.eye(blocks.max() + 1)[blocks]])
        blocks = np.zeros_like(blocks)
    nuisance = pd.DataFrame(nuisance).groupby(units).mean().to_numpy(float)
    patient = patient[first]
    matched = np.bincount(patient)[patient] > 1
    if matched.any():
        others = f"; {(~matched).sum():,} others with each other" * (not matched.all())
        audit.understood["patients"] = (
            f"{len(set(patient[matched])):,} compared with themselves{others}"
        )
    blocks = pd.factorize(np.where(matched, -1 - patient, blocks[first]))[0]
    return Design(design.variable[first], blocks, nuisance), units, matched
