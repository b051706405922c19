"""The public entry to the copy-number analysis."""

from dataclasses import asdict
from typing import Any

from admire_bridge.audit import Audit
from admire_bridge.cnv.analysis import analyse
from admire_bridge.cnv.cohort_tables import cohort_to_tables
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.prepare import build_cohort
from admire_bridge.cnv.result import CnvResult
from admire_bridge.errors import InputError, first_few
from admire_bridge.interop.ranges import flavour_of
from admire_bridge.options import takes

FEWEST_PATIENTS = 3


@takes(CnvOptions)
def admire(data: Any, **options: Any) -> CnvResult:
    """Find the copy-number gains and losses that recur in a cohort.

    `data` holds segments (files, a folder, a DataFrame or a PyRanges) or an unsegmented
    probes x samples matrix (a file, a DataFrame, or an array with `markers`).
    """
    settings = CnvOptions.given(options)
    audit = Audit()
    cohort = build_cohort(data, settings, audit, join_by_default=settings.method == "calibrated")
    if len(cohort.patient_names) < FEWEST_PATIENTS:
        raise InputError(
            f"Recurrence needs at least {FEWEST_PATIENTS} patients, and the {len(cohort.samples)} "
            f"sample(s) come from {len(cohort.patient_names)} ({first_few(cohort.patient_names)})."
            " Near-identical profiles count as one patient. Give the whole cohort at once."
        )
    found = analyse(cohort, settings)
    record = {
        "options": settings.record(),
        "seed": settings.seed,
        "cohort": {
            "samples": len(cohort.samples),
            "patients": len(cohort.patient_names),
            "markers": len(cohort.markers),
            "segmented": cohort.segmented,
        },
        **asdict(audit),
    }
    tables = {"events.tsv": found.events, "peaks.tsv": found.peaks, **cohort_to_tables(cohort)}
    return CnvResult(record, tables, flavour_of(data))
