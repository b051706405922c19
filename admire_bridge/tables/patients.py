"""Whose a sample is: what a column of patients says, or else its barcode."""

from collections.abc import Sequence

from admire_bridge.runtime.audit import Audit
from admire_bridge.tables.barcodes import patient_of
from admire_bridge.tables.missing import names_no_one

PATIENT_COLUMNS = (
    *("patient", "patient_id", "case_id", "donor", "donor_id", "subject", "subject_id"),
    *("individual", "participant", "participant_id"),
)


def patients_of(
    samples: Sequence[str], cells: Sequence[str | None], audit: Audit
) -> list[str | None]:
    """Each sample's patient, spelt as it first is; None if neither its cell nor its name tells."""
    unknown = [s for s, cell in zip(samples, cells, strict=True) if cell and names_no_one(cell)]
    what = "samples whose patient is called unknown"
    audit.count("unknown_patient", len(unknown), what, unknown)
    names = [
        cell if cell and not names_no_one(cell) else patient_of(sample)
        for sample, cell in zip(samples, cells, strict=True)
    ]
    first: dict[str, str] = {}
    return [name and first.setdefault(name.casefold(), name) for name in names]
