"""Events that need not be cancer's doing: rearranged antigen receptors, and those of normals."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from admire_bridge.audit import Audit
from admire_bridge.cnv.analysis import analyse
from admire_bridge.cnv.cohort import Cohort
from admire_bridge.cnv.describe.genes import text_column
from admire_bridge.cnv.describe.reference import Reference
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.prepare import build_cohort
from admire_bridge.errors import InputError
from admire_bridge.genome.annotation_receptors import receptor_loci
from admire_bridge.genome.names import bare_name
from admire_bridge.io.tables import is_path

FEWEST_NORMALS = 3
# A region explains an event if it holds the summit, or this share of the event.
_SHARE = 0.25


def flags(
    events: pd.DataFrame, peaks: pd.DataFrame, reference: Reference, in_normals: pd.DataFrame | None
) -> pd.Series:
    """For each event: the receptor locus that explains it, "normals", both, or nothing."""
    middle = (events["start"] + events["end"]) // 2
    summit = events["event"].map(peaks.set_index("event")["summit"]).astype(float).fillna(middle)
    chrom = events["chrom"].map(bare_name)

    def explained_by(region: Any) -> pd.Series:
        shared = events["end"].clip(upper=region.end) - events["start"].clip(lower=region.start) + 1
        is_much = shared >= _SHARE * (events["end"] - events["start"] + 1)
        holds_summit = summit.between(region.start, region.end) & (events["extent"] == "focal")
        return (chrom == bare_name(region.chrom)) & (is_much | holds_summit)

    marks = {
        locus.name: explained_by(locus) & (events["extent"] == "focal")
        for locus in receptor_loci(reference.build, reference.genes)
    }
    marks["normals"] = np.zeros(len(events), bool)
    for other in () if in_normals is None else in_normals.itertuples():
        is_alike = (events["direction"] == other.direction) & (events["extent"] == other.extent)
        marks["normals"] |= (explained_by(other) & is_alike).to_numpy()
    return text_column([",".join(n for n in marks if marks[n][row]) for row in range(len(events))])


def events_in_normals(tumours: Cohort, options: CnvOptions, audit: Audit) -> pd.DataFrame:
    """Analyse the normals as the tumours were; what is read of them is recorded apart."""
    own = replace(options, keep=None, sample_sheet=None, patient=None, sex=None, resamples=0)
    own = replace(own, genome=audit.understood.get("genome"))
    normals, read = _read_normals(own)
    if left_out := read.changes.get("tcga_normals"):
        normals, read = _read_normals(replace(own, keep=left_out["examples"]))
    if len(normals.patient_names) < FEWEST_NORMALS:
        raise InputError(
            f"--normals needs at least {FEWEST_NORMALS} people, and has "
            f"{len(normals.patient_names)}. Give all the normal samples at once."
        )
    is_same_file = is_path(options.normals) and all(entry in audit.inputs for entry in read.inputs)
    if not left_out and (is_same_file or _are_same(normals, tumours)):
        raise InputError("--normals holds the tumours too. Give it the normal samples alone.")
    events = analyse(normals, own).events
    audit.inputs += [
        entry | {"role": "normals"} for entry in read.inputs if entry not in audit.inputs
    ]
    audit.understood["normals"] = f"{len(normals.samples):,}, with {len(events):,} recurrent events"
    for key, change in read.changes.items():
        audit.changes[f"normals_{key}"] = change | {"what": f"{change['what']}, in the normals"}
    return events


def _read_normals(options: CnvOptions) -> tuple[Cohort, Audit]:
    audit = Audit()
    try:
        is_calibrated = options.method == "calibrated"
        return build_cohort(options.normals, options, audit, join_by_default=is_calibrated), audit
    except InputError as error:
        raise InputError(f"In --normals: {error}") from error


def _are_same(one: Cohort, other: Cohort) -> bool:
    return np.array_equal(one.profiles.values, other.profiles.values, equal_nan=True)
