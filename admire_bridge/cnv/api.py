"""The public entry to the copy-number analysis."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from admire_bridge.audit import Audit
from admire_bridge.cnv.analysis import Analysis, analyse
from admire_bridge.cnv.cohort import Cohort
from admire_bridge.cnv.cohort_tables import SAMPLES, cohort_to_tables
from admire_bridge.cnv.describe.flags import events_in_normals, flags
from admire_bridge.cnv.describe.genes import rank_genes, text_column, with_bands_and_genes
from admire_bridge.cnv.describe.groups import comparable_groups, compare_groups
from admire_bridge.cnv.describe.reference import Reference, reference_for
from admire_bridge.cnv.describe.sheet import narrowed_to_subset, sample_groups
from admire_bridge.cnv.methods import cap_for
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.prepare import build_cohort
from admire_bridge.cnv.prepare.pipeline import DEFAULT_JOIN
from admire_bridge.cnv.result import (
    AMPLITUDES,
    BANDS,
    EVENT_GENES,
    EVENTS,
    GENES,
    GROUPS,
    PEAKS,
    CnvResult,
    with_blanks_missing,
)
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
    data = list(data) if isinstance(data, Iterator) else data  # a subset reads it twice
    reading = narrowed_to_subset(data, settings, audit)
    cohort = build_cohort(data, reading, audit, join_by_default=settings.method == "calibrated")
    if len(cohort.patient_names) < FEWEST_PATIENTS:
        raise InputError(
            f"Recurrence needs at least {FEWEST_PATIENTS} patients, and the {len(cohort.samples)} "
            f"sample(s) come from {len(cohort.patient_names)} ({first_few(cohort.patient_names)})."
            " Near-identical profiles count as one patient. Give the whole cohort at once."
        )
    # Whatever else can be wrong with the input shows before the long part.
    reference = reference_for(cohort.markers, settings, audit)
    groups = in_normals = None
    if settings.group is not None:
        groups = comparable_groups(sample_groups(cohort.samples, settings, audit), cohort, audit)
    if settings.normals is not None:
        in_normals = events_in_normals(cohort, settings, audit)

    cap = cap_for(cohort, settings)
    found = analyse(cohort, settings)
    tables = _annotated(found, cohort, reference, in_normals, cap) | cohort_to_tables(cohort)
    if groups is not None:
        tables[GROUPS] = compare_groups(found.events, found.amplitudes, groups, cohort)
        tables[SAMPLES]["group"] = text_column(groups.fillna("").tolist())
    record = {
        "options": _resolved(settings, cap),
        "seed": settings.seed,
        "cohort": {
            "samples": len(cohort.samples),
            "patients": len(cohort.patient_names),
            "markers": len(cohort.markers),
            "segmented": cohort.segmented,
        },
        **asdict(audit),
    }
    return CnvResult(record, tables, flavour_of(data))


def _annotated(
    found: Analysis,
    cohort: Cohort,
    reference: Reference,
    in_normals: pd.DataFrame | None,
    cap: float,
) -> dict[str, pd.DataFrame]:
    genes, bands, markers = reference.genes, reference.bands, cohort.markers
    ranked = rank_genes(found.events, found.peaks, genes, cohort, cap)
    events = with_bands_and_genes(found.events, ranked, bands, markers)
    # Before the list of genes, which can be long.
    events.insert(events.shape[1] - 2, "flag", flags(events, found.peaks, reference, in_normals))
    return {
        EVENTS: events,
        PEAKS: with_bands_and_genes(found.peaks, ranked[ranked["in_peak"]], bands, markers),
        EVENT_GENES: with_blanks_missing(ranked),
        GENES: genes,
        BANDS: bands,
        AMPLITUDES: pd.DataFrame({"amplitude": found.amplitudes.ravel()}),
    }


def _resolved(settings: CnvOptions, cap: float) -> dict[str, Any]:
    """The options as they took effect. No cap is None, since JSON has no infinity."""
    join = DEFAULT_JOIN * (settings.method == "calibrated")
    return settings.record() | {
        "cap": cap if math.isfinite(cap) else None,
        "join": join if settings.join is None else settings.join,
    }
