"""A study folder of cBioPortal: its segments, and its clinical files as a sample sheet."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from admire_bridge.runtime.audit import Audit
from admire_bridge.tables.reader import read_table

_OF_SAMPLES, _OF_PATIENTS = "data_clinical_sample.txt", "data_clinical_patient.txt"
SAMPLE, PATIENT = "SAMPLE_ID", "PATIENT_ID"


def without_other_data(paths: list[Path]) -> list[Path]:
    """A study's mutations and GISTIC's peaks have positions too, but only its .seg has segments."""
    studies = {path.parent for path in paths if path.name in (_OF_SAMPLES, "meta_study.txt")}
    return [p for p in paths if studies.isdisjoint(p.parents) or ".seg" in p.suffixes]


def clinical_sheet(items: Sequence[object], audit: Audit) -> pd.DataFrame | None:
    """A row for each sample of the studies among the input, with its patient's columns too."""
    folders = [item for item in items if isinstance(item, Path) and item.is_dir()]
    files = [
        path
        for folder in folders
        for pattern in (_OF_SAMPLES, f"*/{_OF_SAMPLES}")
        for path in sorted(folder.glob(pattern))
    ]
    sheets = [sheet for path in files if (sheet := _sheet_of(path, audit)) is not None]
    return pd.concat(sheets, ignore_index=True).drop_duplicates(SAMPLE) if sheets else None


def _sheet_of(path: Path, audit: Audit) -> pd.DataFrame | None:
    samples = _read(path, audit)
    if not {SAMPLE, PATIENT}.issubset(samples):
        return None
    beside = path.with_name(_OF_PATIENTS)
    if not beside.is_file() or PATIENT not in (patients := _read(beside, audit)):
        return samples
    further = [PATIENT, *(name for name in patients if name not in samples)]
    return samples.merge(patients[further].drop_duplicates(PATIENT), on=PATIENT, how="left")


def _read(path: Path, audit: Audit) -> pd.DataFrame:
    table = read_table(path, audit, "clinical data", known=(SAMPLE, PATIENT), separators="\t")
    return pd.DataFrame({table.title(c).upper(): table.text(c) for c in range(table.width)})
