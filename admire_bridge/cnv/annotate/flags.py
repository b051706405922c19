"""Events that need not be cancer's doing: rearranged antigen receptors, and those of normals."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from admire_bridge.cnv.analysis import analyse
from admire_bridge.cnv.annotate.genes import text_column
from admire_bridge.cnv.annotate.reference import Reference
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.prepare import build_cohort
from admire_bridge.genome.names import bare_name
from admire_bridge.genome.receptors import receptor_loci
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.scratch import blocks
from admire_bridge.tables.reader import is_path

FEWEST_NORMALS = 3
# A region explains an event if it holds the summit, or this share of the event.
_SHARE = 0.25
_OF_THE_TUMOURS = ("keep", "sample_sheet", "sample_names", "patient", "sex")


class Normals:
    """Read at once, and analysed as the tumours are when their events are first needed."""

    def __init__(self, options: CnvOptions) -> None:
        self.options = options
        self.cohort, self.audit = _read_normals(options)
        left_out = self.audit.changes.get("tcga_normals")
        self.are_among_tumours = bool(left_out)
        if left_out:
            self.cohort, self.audit = _read_normals(replace(options, keep=left_out["examples"]))
        if len(self.cohort.patient_names) < FEWEST_NORMALS:
            raise InputError(
                f"--normals needs at least {FEWEST_NORMALS} people, and has "
                f"{len(self.cohort.patient_names)}. Give all the normal samples at once."
            )

    @cached_property
    def events(self) -> pd.DataFrame:
        return analyse(self.cohort, self.options).events

    def summary(self) -> str:
        return f"{len(self.cohort.samples):,}, with {len(self.events):,} recurrent events"


class NormalsReader:
    """Reads the normals once for all cohorts of one genome build."""

    def __init__(self, options: CnvOptions) -> None:
        unset: dict[str, Any] = dict.fromkeys(_OF_THE_TUMOURS)
        self._options = replace(options, resamples=0, **unset)
        self._of_build: dict[str | None, Normals] = {}

    def beside(self, tumours: Cohort, audit: Audit) -> Normals | None:
        """The normals for some tumours, in whose audit what is read of them is recorded apart."""
        source, build = self._options.normals, audit.understood.get("genome")
        if source is None:
            return None
        if build not in self._of_build:
            self._of_build[build] = Normals(replace(self._options, genome=build))
        normals = self._of_build[build]
        known = {tuple(entry.values()) for entry in audit.inputs}
        further = [entry for entry in normals.audit.inputs if tuple(entry.values()) not in known]
        is_same_file = is_path(source) and not further
        if not normals.are_among_tumours and (is_same_file or _are_same(normals.cohort, tumours)):
            raise InputError("--normals holds the tumours too. Give it the normal samples alone.")
        audit.inputs += [entry | {"role": "normals"} for entry in further]
        for key, change in normals.audit.changes.items():
            audit.changes[f"normals_{key}"] = change | {"what": f"{change['what']}, in the normals"}
        return normals


def flags(
    events: pd.DataFrame, peaks: pd.DataFrame, reference: Reference, normals: Normals | None
) -> pd.Series:
    """For each event: the receptor locus that explains it, "normals", both, or nothing."""
    middle = (events["start"] + events["end"]) // 2
    summit = events["event"].map(peaks.set_index("event")["summit"]).astype(float).fillna(middle)
    chrom = events["chrom"].map(bare_name)

    def explained_by(name: str, start: int, end: int) -> pd.Series:
        shared = events["end"].clip(upper=end) - events["start"].clip(lower=start) + 1
        is_much = shared >= _SHARE * (events["end"] - events["start"] + 1)
        holds_summit = summit.between(start, end) & (events["extent"] == "focal")
        return (chrom == bare_name(name)) & (is_much | holds_summit)

    marks = {
        locus.name: explained_by(locus.chrom, locus.start, locus.end)
        & (events["extent"] == "focal")
        for locus in receptor_loci(reference.build, reference.genes)
    }
    marks["normals"] = np.zeros(len(events), bool)
    for other in () if normals is None else normals.events.itertuples():
        is_alike = (events["direction"] == other.direction) & (events["extent"] == other.extent)
        marks["normals"] |= (
            explained_by(other.chrom, other.start, other.end) & is_alike
        ).to_numpy()
    return text_column([",".join(n for n in marks if marks[n][row]) for row in range(len(events))])


def _read_normals(options: CnvOptions) -> tuple[Cohort, Audit]:
    audit = Audit()
    try:
        cohort = build_cohort(
            options.normals,
            options,
            audit,
            join_by_default=options.joins_by_default,
            threads=options.threads,
        )
    except InputError as error:
        raise InputError(f"In --normals: {error}") from error
    return cohort, audit


def _are_same(one: Cohort, other: Cohort) -> bool:
    ours, theirs = one.profiles.values, other.profiles.values
    return len(ours) == len(theirs) and all(
        np.array_equal(ours[block], theirs[block], equal_nan=True) for block in blocks(len(ours))
    )
