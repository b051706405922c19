"""What comes before and after the analysis of one cohort: the checks, and the findings."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from admire_bridge.cnv.analysis import Analysis, analyse
from admire_bridge.cnv.annotate.artefacts import artefacts_table, blind_spots
from admire_bridge.cnv.annotate.flags import Normals, NormalsReader, flags
from admire_bridge.cnv.annotate.gene_files import has_bands, read_genes
from admire_bridge.cnv.annotate.genes import (
    rank_genes,
    text_column,
    with_bands_and_genes,
    with_flags,
)
from admire_bridge.cnv.annotate.groups import MOST_GROUPS, comparable_groups, compare_groups
from admire_bridge.cnv.annotate.loci import Locator
from admire_bridge.cnv.annotate.reference import Reference, reference_for
from admire_bridge.cnv.annotate.spared import SPARED, are_spared
from admire_bridge.cnv.annotate.targets import loci_of_peaks, target_tables, targets_among
from admire_bridge.cnv.cohort_tables import SAMPLES, cohort_to_tables
from admire_bridge.cnv.core.artefacts.cleaning import OVERSEGMENTED
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.findings import (
    AMPLITUDES,
    ARTEFACTS,
    BANDS,
    EVENT_GENES,
    EVENTS,
    GENES,
    GROUPS,
    PEAKS,
    TARGET_STATES,
    TARGETS,
    CnvFindings,
    with_blanks_missing,
)
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.prepare import build_cohort
from admire_bridge.cnv.prepare.subsets import Candidates, sample_groups
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import AdmireWarning, InputError, first_few
from admire_bridge.runtime.parallel import thread_map

FEWEST_PATIENTS = 3


class TooFewPatients(InputError):
    pass


def read_cohort(data: object, options: CnvOptions, audit: Audit) -> Cohort:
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


@dataclass(frozen=True)
class Study:
    """All that a cohort's result needs besides the cohort and its analysis, read and checked."""

    options: CnvOptions
    record: dict[str, Any]
    reference: Reference
    groups: pd.Series | None
    normals: Normals | None

    def marked(self, cohort: Cohort) -> Cohort:
        """The cohort to analyse, which knows where its genome cannot be believed."""
        return replace(cohort, blind_spots=blind_spots(self.reference, cohort.markers))

    def findings(self, cohort: Cohort, found: Analysis) -> CnvFindings:
        # No cap is None, since JSON has no infinity.
        self.record["options"]["cap"] = found.cap if math.isfinite(found.cap) else None
        if self.normals is not None:
            self.record["understood"]["normals"] = self.normals.summary()
        self._record_set_aside(cohort, found)
        tables = self._annotated(cohort, found) | cohort_to_tables(cohort)
        tables |= self._targets(cohort, found, tables[EVENTS])
        tables[SAMPLES]["oversegmented"] = found.oversegmented
        if self.groups is not None:
            tables[GROUPS] = compare_groups(found.events, found.amplitudes, self.groups, cohort)
            tables[SAMPLES]["group"] = text_column(self.groups.fillna("").tolist())
        return CnvFindings(self.record, tables)

    def _annotated(self, cohort: Cohort, found: Analysis) -> dict[str, pd.DataFrame]:
        """The tables by their file names. One that is added here is saved, loaded and in R."""
        genes, bands, markers = self.reference.genes, self.reference.bands, cohort.markers
        with thread_map(self.options.threads) as mapper:
            ranked = rank_genes(found.events, found.peaks, genes, cohort, found.cap, mapper)
        events = with_bands_and_genes(found.events, ranked, bands, markers)
        # Before the list of genes, which can be long.
        summits = events["event"].map(found.peaks.set_index("event")["summit"])
        flagged = flags(events, summits, self.reference, self.normals)
        flagged = with_flags(
            flagged, np.where(are_spared(events, found.amplitudes, cohort), SPARED, "")
        )
        events.insert(events.shape[1] - 2, "flag", flagged)
        return {
            EVENTS: events,
            PEAKS: with_bands_and_genes(found.peaks, ranked[ranked["in_peak"]], bands, markers),
            EVENT_GENES: with_blanks_missing(ranked),
            GENES: genes,
            BANDS: bands,
            AMPLITUDES: pd.DataFrame({"amplitude": found.amplitudes.ravel()}),
            ARTEFACTS: artefacts_table(found.set_aside, cohort, bands),
        }

    def _targets(
        self, cohort: Cohort, found: Analysis, events: pd.DataFrame
    ) -> dict[str, pd.DataFrame]:
        options, reference = self.options, self.reference
        locator = Locator(reference.genes, cohort, options.confidence)
        if found.focal_peaks is None:
            loci = list(locator.of_events(events, found.peaks, found.cap))
        else:
            loci = loci_of_peaks(found.focal_peaks, locator, options.fdr, options.fwer)
        loci = targets_among(loci, options.fdr, options.fwer)
        with thread_map(options.threads) as mapper:
            targets, states = target_tables(loci, events, reference, cohort, mapper)
        flagged = flags(targets.assign(extent="focal"), targets["summit"], reference, self.normals)
        targets["flag"] = with_flags(targets["flag"], flagged)
        return {TARGETS: targets, TARGET_STATES: states}

    def _record_set_aside(self, cohort: Cohort, found: Analysis) -> None:
        audit = Audit(self.record["inputs"], self.record["understood"], self.record["changes"])
        names = list(compress(cohort.samples, found.oversegmented))
        what = "oversegmented samples, of which only whole chromosomes are tested"
        audit.count("oversegmented", len(names), what, names)
        if found.n_factors:
            audit.understood["shared noise"] = f"{found.n_factors} patterns, taken out of the test"
        for own in found.set_aside:
            if own.reason != OVERSEGMENTED:
                key = "set_aside_" + own.reason.replace(" ", "_")
                audit.count(key, len(own.start), f"changes set aside from the test: {own.reason}")


class StudyReader:
    """Reads what goes with each cohort of a run. What the cohorts share is read once."""

    def __init__(self, options: CnvOptions) -> None:
        self._options, self._of_genes = options, Audit()
        self._normals = NormalsReader(options)
        # A GTF takes longer to parse than a cohort to analyse. GISTIC's file has the bands too.
        annotation = options.annotation
        if options.by is not None and annotation is not None and not has_bands(annotation):
            self._options = replace(options, annotation=read_genes(annotation, self._of_genes))

    def study(
        self, cohort: Cohort, reading: CnvOptions, audit: Audit, name: str | None = None
    ) -> Study:
        """`reading` and `audit` are those with which the cohort was read; `name` is for `by`."""
        audit.inputs += self._of_genes.inputs
        audit.changes |= self._of_genes.changes
        with nullcontext() if name is None else naming(name):
            reference = reference_for(cohort.markers, self._options, audit)
            groups = None if reading.group is None else self._groups(cohort, reading, audit)
        normals = self._normals.beside(cohort, audit)
        options = replace(reading, keep=self._options.keep)
        return Study(options, _record(cohort, options, audit), reference, groups, normals)

    def _groups(self, cohort: Cohort, reading: CnvOptions, audit: Audit) -> pd.Series | None:
        cells = sample_groups(cohort, reading, audit)
        try:
            return comparable_groups(cells, cohort, audit)
        except InputError:
            if self._options.by is None:
                raise
            audit.understood["groups"] = f"not compared, for want of 2 to {MOST_GROUPS} of them"
            return None


def study_alone(data: object, options: CnvOptions) -> CnvFindings:
    """Analyse the input, or its `subset`, as one cohort."""
    reading, audit = options, Audit()
    # The groups can be in a sheet that comes with the input.
    if options.subset or (options.group and options.sample_sheet is None):
        data, reading, audit = _narrowed(data, options)
    cohort = read_cohort(data, reading, audit)
    del data  # what was parsed can be larger than all that follows
    # Whatever else can be wrong with the input shows before the long part.
    study = StudyReader(options).study(cohort, reading, audit)
    return study.findings(cohort, analyse(study.marked(cohort), options))


def _narrowed(data: object, options: CnvOptions) -> tuple[object, CnvOptions, Audit]:
    candidates = Candidates.of(data, options)
    samples = candidates.meeting(options.subset or (), Audit())
    return candidates.parsed, *candidates.reading(samples, options)


def _record(cohort: Cohort, options: CnvOptions, audit: Audit) -> dict[str, Any]:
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


@contextmanager
def naming(cohort: str) -> Iterator[None]:
    """Say in warnings and errors which cohort they are about."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", AdmireWarning)
            yield
    except InputError as error:
        raise InputError(f"In the cohort {cohort}: {error}") from error
    for warning in caught:
        warnings.warn(f"In the cohort {cohort}: {warning.message}", warning.category, stacklevel=3)
