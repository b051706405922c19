"""From targets and a new cohort to the tables of their validation."""

from dataclasses import asdict, replace
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from admire_bridge.cnv.analysis import LEAST_E_VALUE
from admire_bridge.cnv.annotate.arms import arm_medians, arms_of
from admire_bridge.cnv.annotate.reference import (
    builds_of,
    chromosome_numbers,
    named_as,
    reference_for,
    shared_build,
)
from admire_bridge.cnv.annotate.regions import markers_near_genes
from admire_bridge.cnv.annotate.states import States
from admire_bridge.cnv.cohort_tables import SAMPLES
from admire_bridge.cnv.core.carriers import SURROUNDINGS
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.fixed_places import Outcome, Place, outcomes_on_chromosome
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.findings import TARGET_STATES
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.prepare.pipeline import prepare
from admire_bridge.cnv.prepare.sheet_columns import named_apart, whole_sheet
from admire_bridge.cnv.validate.candidates import Candidates
from admire_bridge.cnv.validate.options import ValidationOptions
from admire_bridge.folders.findings import Findings
from admire_bridge.numeric.arrays import in_rows
from admire_bridge.numeric.multiple_testing import q_values
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.runtime.parallel import Mapper, thread_map
from admire_bridge.runtime.progress import tracked
from admire_bridge.tables.barcodes import patient_of

VALIDATION = "validation.tsv"
_COLUMNS = [
    *("target", "frequency", "focal_frequency", "p_value", "q_value", "validated"),
    *("chrom", "start", "end", "direction", "gene", "extent", "n_measured", "n_patients"),
    *("high_frequency", "enrichment"),
]
_OF_DISCOVERY = ("q_value", "frequency", "focal_frequency")


def study_validation(
    candidates: Candidates, data: object, options: ValidationOptions, audit: Audit
) -> Findings:
    if candidates.are_of_loh:
        options = replace(options, signal="loh")
    with thread_map(options.threads) as mapper:
        prepared = prepare(data, options, audit, True, mapper)
        cohort = prepared.cohort
        _check_builds(candidates, cohort, audit)
        arm_values = _arm_values(candidates, cohort, options, audit, mapper)
        _report_shared_samples(candidates, cohort, audit)
        targets = named_as(cohort.markers.chromosomes, candidates.table)
        outcomes = _outcomes(targets, cohort, mapper)
    states = _states(targets, cohort, arm_values)
    table = _table(targets, outcomes, states.of_patients(cohort), options.fdr)
    unseen = table.loc[table["p_value"].isna(), "target"]
    audit.warn("unmeasured_targets", "targets not tested, at which no sample is measured", unseen)
    samples = pd.DataFrame(
        {"sample": cohort.samples, "patient": [cohort.patient_names[p] for p in cohort.patients]}
    )
    sheet = named_apart(whole_sheet(prepared.annotations, cohort.samples), samples)
    record = {
        "options": options.record(),
        "genome": audit.understood.get("genome"),
        "cohort": {"samples": len(cohort.samples), "patients": len(cohort.patient_names)},
        **asdict(audit),
    }
    samples = pd.concat([samples, sheet], axis=1)
    return Findings(record, {VALIDATION: table, SAMPLES: samples, TARGET_STATES: states.to_table()})


def _check_builds(candidates: Candidates, cohort: Cohort, audit: Audit) -> None:
    ours, theirs = builds_of(cohort.markers, audit.understood), candidates.builds
    if build := shared_build({"the list of targets": theirs, "the new cohort": ours}):
        audit.understood["genome"] = build
    if len(ours) != 1 or len(theirs) != 1:
        audit.understood["builds"] = "taken to be the same; the positions alone cannot tell"


def _arm_values(
    candidates: Candidates, cohort: Cohort, options: ValidationOptions, audit: Audit, mapper: Mapper
) -> Floats:
    """Against these, a change is at high level."""
    source = candidates.bands if options.bands is None else options.bands
    aside = replace(audit, understood=dict(audit.understood), changes={})
    if options.bands is None and source is not None:
        # The new cohort may have none of the result's chromosomes, which is reported later.
        own = named_as(cohort.markers.chromosomes, source)
        bands = own[own["chrom"].isin(cohort.markers.chromosomes)]
    else:
        bands = reference_for(cohort.markers, CnvOptions(bands=source), aside).bands
    return arm_medians(arms_of(bands, cohort.markers), cohort, mapper)


def _report_shared_samples(candidates: Candidates, cohort: Cohort, audit: Audit) -> None:
    earlier = {patient_of(name) or name for name in candidates.samples}
    shared = [name for name in cohort.samples if (patient_of(name) or name) in earlier]
    what = "samples have the name of one in which the targets were found"
    fix = "If they are the same tumours, they confirm nothing: leave them out with --keep."
    audit.warn("discovery_samples", what, shared, fix)


def _places(targets: pd.DataFrame, markers: Markers) -> pd.DataFrame:
    """The targets with markers near them, with those markers as first:stop."""
    present = targets[targets["chrom"].isin(markers.chromosomes)]
    if len(targets) and present.empty:
        raise InputError(
            f"The targets lie on {first_few(targets['chrom'].unique())}, and the new cohort has "
            f"{first_few(markers.chromosomes)}. Use the same names for the chromosomes."
        )
    first, stop = markers_near_genes(present, markers)
    signs = np.where(present["direction"] == "gain", 1, -1)
    return present.assign(first=first, stop=stop, sign=signs)[first < stop]


def _outcomes(targets: pd.DataFrame, cohort: Cohort, mapper: Mapper) -> pd.DataFrame:
    markers = cohort.markers
    places = _places(targets, markers).sort_values("first")
    spans = markers.spans[chromosome_numbers(places["chrom"], markers)]
    is_wide = places["end"] - places["start"] + 1 >= np.minimum(SURROUNDINGS, spans / 2)
    # The interval of a result's target can be wide, but the target is focal.
    places["is_broad"] = is_wide & ("summit" not in places)
    tasks = [
        list(map(Place._make, own[list(Place._fields)].itertuples(index=False)))
        for _, own in places.groupby("chrom", sort=False)
    ]
    found = tracked(mapper(partial(outcomes_on_chromosome, cohort), tasks), "Testing", len(tasks))
    outcomes = pd.DataFrame(list(chain(*found)), places.index, list(Outcome._fields), dtype=float)
    return outcomes.assign(extent=np.where(places["is_broad"], "broad", "focal"))


def _states(targets: pd.DataFrame, cohort: Cohort, arm_values: Floats) -> States:
    """At the summit, as in the result. Of a matrix, one marker would be mostly noise."""
    places = _places(targets, cohort.markers)
    if "summit" in places and cohort.segmented:
        summits = places.assign(start=places["summit"], end=places["summit"])
        places = _places(summits, cohort.markers).combine_first(places)
    first, stop, sign = places[["first", "stop", "sign"]].to_numpy(np.int64).T
    states = States.at(first, stop, sign, cohort, arm_values)
    return States._make(in_rows(own, places.index.to_numpy(), len(targets)) for own in states)


def _table(
    targets: pd.DataFrame, outcomes: pd.DataFrame, states: States, fdr: float
) -> pd.DataFrame:
    p = outcomes["p_value"].dropna().clip(lower=LEAST_E_VALUE)
    q = pd.Series(q_values(p.to_numpy() * len(p)), p.index).reindex(targets.index)
    table = targets.assign(
        **states.frequencies(),
        p_value=p,
        q_value=q,
        validated=q <= fdr,
        extent=outcomes["extent"],
        n_measured=states.measured.sum(axis=1),
        enrichment=outcomes["enrichment"].round(3),
    )[_COLUMNS]
    table.loc[table["n_measured"] == 0, table.columns.str.endswith("frequency")] = np.nan
    earlier = targets[list(_OF_DISCOVERY)] if "summit" in targets else targets[[]]
    return pd.concat(
        [table, earlier.reindex(columns=_OF_DISCOVERY).add_prefix("discovery_")], axis=1
    )
