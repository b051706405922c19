"""What comes before and after the analysis of one cohort: the checks, and the result."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from admire_bridge.api.cnv_result import (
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
from admire_bridge.cnv.analysis import Analysis
from admire_bridge.cnv.annotate.flags import Normals, flags
from admire_bridge.cnv.annotate.genes import rank_genes, text_column, with_bands_and_genes
from admire_bridge.cnv.annotate.groups import compare_groups
from admire_bridge.cnv.annotate.reference import Reference
from admire_bridge.cnv.cohort_tables import SAMPLES, cohort_to_tables
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.prepare import build_cohort
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.runtime.parallel import thread_map

FEWEST_PATIENTS = 3


class TooFewPatients(InputError):
    pass


def read_cohort(data: Any, options: CnvOptions, audit: Audit) -> Cohort:
    cohort = build_cohort(
        data, options, audit, join_by_default=options.joins_by_default, threads=options.threads
    )
    if len(cohort.patient_names) < FEWEST_PATIENTS:
        raise TooFewPatients(
            f"Recurrence needs at least {FEWEST_PATIENTS} patients, and the {len(cohort.samples)} "
            f"sample(s) come from {len(cohort.patient_names)} ({first_few(cohort.patient_names)})."
            " Near-identical profiles count as one patient. Give the whole cohort at once."
        )
    return cohort


def record_of(cohort: Cohort, options: CnvOptions, audit: Audit) -> dict[str, Any]:
    join = options.markers_joined(options.joins_by_default)
    return {
        "options": options.record() | {"join": join},
        "seed": options.seed,
        "cohort": {
            "samples": len(cohort.samples),
            "patients": len(cohort.patient_names),
            "markers": len(cohort.markers),
            "segmented": cohort.segmented,
        },
        **asdict(audit),
    }


@dataclass(frozen=True)
class Study:
    """All that a cohort's result needs besides the cohort and its analysis, read and checked."""

    options: CnvOptions
    record: dict[str, Any]
    reference: Reference
    groups: pd.Series | None
    normals: Normals | None

    def result(self, cohort: Cohort, found: Analysis, flavour: str) -> CnvResult:
        # No cap is None, since JSON has no infinity.
        self.record["options"]["cap"] = found.cap if math.isfinite(found.cap) else None
        if self.normals is not None:
            self.record["understood"]["normals"] = self.normals.summary()
        tables = self._annotated(cohort, found) | cohort_to_tables(cohort)
        if self.groups is not None:
            tables[GROUPS] = compare_groups(found.events, found.amplitudes, self.groups, cohort)
            tables[SAMPLES]["group"] = text_column(self.groups.fillna("").tolist())
        return CnvResult(self.record, tables, flavour)

    def _annotated(self, cohort: Cohort, found: Analysis) -> dict[str, pd.DataFrame]:
        genes, bands, markers = self.reference.genes, self.reference.bands, cohort.markers
        with thread_map(self.options.threads) as mapper:
            ranked = rank_genes(found.events, found.peaks, genes, cohort, found.cap, mapper)
        events = with_bands_and_genes(found.events, ranked, bands, markers)
        # Before the list of genes, which can be long.
        flagged = flags(events, found.peaks, self.reference, self.normals)
        events.insert(events.shape[1] - 2, "flag", flagged)
        return {
            EVENTS: events,
            PEAKS: with_bands_and_genes(found.peaks, ranked[ranked["in_peak"]], bands, markers),
            EVENT_GENES: with_blanks_missing(ranked),
            GENES: genes,
            BANDS: bands,
            AMPLITUDES: pd.DataFrame({"amplitude": found.amplitudes.ravel()}),
        }
