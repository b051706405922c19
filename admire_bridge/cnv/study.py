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
from admire_bridge.cnv.annotate.alleles import sample_columns
from admire_bridge.cnv.annotate.artefacts import artefacts_table, blind_spots
from admire_bridge.cnv.annotate.flags import Normals, NormalsReader, flags
from admire_bridge.cnv.annotate.gene_files import has_bands, read_genes
from admire_bridge.cnv.annotate.genes import (
    rank_genes,
    text_column,
    with_bands_and_genes,
    with_flags,
)
from admire_bridge.cnv.annotate.groups import (
    Groups,
    NoGroups,
    burden_of,
    comparable_groups,
    compare_groups,
)
from admire_bridge.cnv.annotate.loci import Locator
from admire_bridge.cnv.annotate.reference import Reference, reference_for
from admire_bridge.cnv.annotate.regions import markers_within
from admire_bridge.cnv.annotate.spared import SPARED, are_spared
from admire_bridge.cnv.annotate.states import States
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
    TARGET_GROUPS,
    TARGET_STATES,
    TARGETS,
    CnvFindings,
    with_blanks_missing,
)
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.prepare.pipeline import prepare
from admire_bridge.cnv.prepare.sheet_columns import named_apart, variable, whole_sheet
from admire_bridge.cnv.prepare.subsets import Candidates
from admire_bridge.cnv.read.selection import Annotations
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import AdmireWarning, InputError, first_few
from admire_bridge.runtime.parallel import one_blas_thread, thread_map

FEWEST_PATIENTS = 3


class TooFewPatients(InputError):
    pass


def read_cohort(data: object, options: CnvOptions, audit: Audit) -> tuple[Cohort, Annotations]:
    with thread_map(options.threads) as mapper:
        prepared = prepare(data, options, audit, options.joins_by_default, mapper)
    cohort = prepared.cohort
    if len(cohort.patient_names) < FEWEST_PATIENTS:
        raise TooFewPatients(
            f"Recurrence needs at least {FEWEST_PATIENTS} patients, and the {len(cohort.samples)} "
            f"sample(s) come from {len(cohort.patient_names)} ({first_few(cohort.patient_names)})."
            " Near-identical profiles count as one patient. Give the whole cohort at once."
        )
    return cohort, prepared.annotations


@dataclass(frozen=True)
class Study:
    """All that a cohort's result needs besides the cohort and its analysis, read and checked."""

    options: CnvOptions
    record: dict[str, Any]
    reference: Reference
    sheet: pd.DataFrame
    groups: Groups | None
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
        findings = CnvFindings(self.record, tables)
        tables |= self._targets(cohort, found, tables[EVENTS], findings.arm_values.to_numpy())
        tables[SAMPLES]["oversegmented"] = found.oversegmented
        tables[SAMPLES] = tables[SAMPLES].assign(**sample_columns(cohort))
        if self.groups is not None:
            with one_blas_thread():
                tables |= _compared(findings, cohort, self.groups)
        self._describe_samples(findings)
        return findings

    def _describe_samples(self, findings: CnvFindings) -> None:
        samples = findings.tables[SAMPLES].assign(aneuploidy=findings.aneuploidy.to_numpy())
        if self.groups is not None:
            own = self.groups.of_samples
            samples["group"] = own if self.groups.is_trend else text_column(own.fillna("").tolist())
        sheet = named_apart(self.sheet, samples)
        self.record["cohort"]["sheet_columns"] = list(sheet.columns)
        findings.tables[SAMPLES] = pd.concat([samples, sheet], axis=1)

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
        self, cohort: Cohort, found: Analysis, events: pd.DataFrame, arm_values: Floats
    ) -> dict[str, pd.DataFrame]:
        options, reference = self.options, self.reference
        locator = Locator(reference.genes, cohort, options.confidence)
        if found.focal_peaks is None:
            loci = list(locator.of_events(events, found.peaks, found.cap))
        else:
            loci = loci_of_peaks(found.focal_peaks, locator, options.fdr, options.fwer)
        loci = targets_among(loci, options.fdr, options.fwer)
        targets, states = target_tables(loci, events, reference, cohort, arm_values)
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


def _compared(findings: CnvFindings, cohort: Cohort, groups: Groups) -> dict[str, pd.DataFrame]:
    events, burden = findings.tables[EVENTS], burden_of(cohort)
    signs = np.where(events["direction"] == "gain", 1, -1)
    places = markers_within(events, cohort.markers)
    at_events = States.at(*places, signs, cohort, findings.arm_values.to_numpy())
    return {
        name: compare_groups(loci, states.of_patients(cohort), groups, burden)
        for name, loci, states in [
            (TARGET_GROUPS, findings.tables[TARGETS], findings.target_states),
            (GROUPS, events, at_events),
        ]
    }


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
        self,
        cohort: Cohort,
        annotations: Annotations,
        reading: CnvOptions,
        audit: Audit,
        name: str | None = None,
    ) -> Study:
        """`reading` and `audit` are those with which the cohort was read; `name` is for `by`."""
        audit.inputs += self._of_genes.inputs
        audit.changes |= self._of_genes.changes
        with nullcontext() if name is None else naming(name):
            reference = reference_for(cohort.markers, self._options, audit)
            groups = self._groups(cohort, annotations, audit)
        normals = self._normals.beside(cohort, audit)
        options = replace(reading, keep=self._options.keep)
        sheet = whole_sheet(annotations, cohort.samples)
        return Study(options, _record(cohort, options, audit), reference, sheet, groups, normals)

    def _groups(self, cohort: Cohort, annotations: Annotations, audit: Audit) -> Groups | None:
        options, samples = self._options, cohort.samples
        if options.group is None:
            return None
        named = variable(annotations, options.group, "group", samples, audit)
        adjust = [variable(annotations, n, "adjust", samples, audit) for n in options.adjust or ()]
        try:
            return comparable_groups(named, adjust, cohort, audit)
        except NoGroups as error:
            if options.by is None:
                raise
            audit.understood["groups"] = f"not compared: {error}"
            return None


def study_alone(data: object, options: CnvOptions) -> CnvFindings:
    """Analyse the input, or its `subset`, as one cohort."""
    reading, audit = options, Audit()
    if options.subset:
        data, reading, audit = _narrowed(data, options)
    cohort, annotations = read_cohort(data, reading, audit)
    del data  # what was parsed can be larger than all that follows
    # Whatever else can be wrong with the input shows before the long part.
    study = StudyReader(options).study(cohort, annotations, reading, audit)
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
