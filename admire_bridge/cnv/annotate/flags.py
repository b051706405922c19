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
from admire_bridge.cnv.read.segments import parse_input
from admire_bridge.genome.names import bare_name
from admire_bridge.genome.receptors import receptor_loci
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule
from admire_bridge.tables.barcodes import is_tumour

FEWEST_NORMALS = 3
# A region explains an event if it holds the summit, or this share of the event.
_SHARE = 0.25
# Two profiles that take the same first steps, and at least the fewest, are one.
_FEWEST_STEPS, _STEPS_COMPARED = 10, 64
_OF_THE_TUMOURS = ("keep", "sample_sheet", "sample_names", "patient", "sex")


class Normals:
    """Read at once, and analysed as the tumours are when their events are first needed."""

    def __init__(self, options: CnvOptions) -> None:
        self.options = options
        self.cohort, self.audit = _read_normals(options)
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
        self._options = replace(options, resamples=0, keep_artefacts=True, **unset)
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
        _refuse_tumours(_also_among(normals.cohort, tumours))
        audit.inputs += [entry | {"role": "normals"} for entry in further]
        for key, change in normals.audit.changes.items():
            audit.changes[f"normals_{key}"] = change | {"what": f"{change['what']}, in the normals"}
        return normals


def flags(
    events: pd.DataFrame, summit: pd.Series, reference: Reference, normals: Normals | None
) -> pd.Series:
    """For each event or target: the receptor locus that explains it, "normals", both, or none."""
    summit = summit.astype(float).fillna((events["start"] + events["end"]) // 2)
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
        parsed = parse_input(options.normals, options, audit)
        # Barcodes or a caller's file names can tell the normals from the tumours beside them.
        normals = parsed.described.normals
        if not normals:
            _refuse_tumours(list(filter(is_tumour, parsed.described.names)))
        cohort = build_cohort(
            parsed,
            replace(options, keep=normals or None),
            audit,
            join_by_default=options.joins_by_default,
            threads=options.threads,
        )
    except InputError as error:
        raise InputError(f"In --normals: {error}") from error
    return cohort, audit


def _refuse_tumours(names: list[str]) -> None:
    if names:
        rule = "--normals holds the tumours too, and must hold normal samples alone"
        raise InputError(broken_rule(rule, names, "Take them out.", "sample"))


def _also_among(normals: Cohort, tumours: Cohort) -> list[str]:
    """The normals that have a tumour's profile, under any name and however they were centred."""
    by_signs: dict[bytes, list[Floats]] = {}
    for sample in range(len(tumours.samples)):
        steps = _first_steps(tumours, sample)
        by_signs.setdefault((steps > 0).tobytes(), []).append(steps)
    same = []
    for sample, name in enumerate(normals.samples):
        steps = _first_steps(normals, sample)
        alike = by_signs.get((steps > 0).tobytes(), [])
        if any(np.allclose(steps, other, atol=1e-5) for other in alike) and (
            len(steps) >= _FEWEST_STEPS or (len(steps) and name in tumours.samples)
        ):
            same.append(name)
    return same


def _first_steps(cohort: Cohort, sample: int) -> Floats:
    """From one value to the next. X and Y are left out, since their level depends on the sexes."""
    values, stops = cohort.profiles.runs(sample)
    names = [bare_name(name) for name in cohort.markers.chromosomes]
    first_of_sex = next((c for c, name in enumerate(names) if name in tuple("XYZW")), 0)
    values = values[: np.searchsorted(stops, cohort.markers.bounds[first_of_sex or -1], "right")]
    steps: Floats = np.diff(values[~np.isnan(values)])
    return steps[np.abs(steps) > 1e-5][:_STEPS_COMPARED]
