"""Many cohorts in one input, told apart by the sample sheet: read once, and analysed apart."""

from collections.abc import Iterator
from contextvars import copy_context
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from admire_bridge.cnv.analysis import Analysis, analyse
from admire_bridge.cnv.annotate.groups import MOST_GROUPS
from admire_bridge.cnv.by.queue import CohortQueue, size_of
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.findings import CnvFindings
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.prepare.subsets import Candidates, subset_for
from admire_bridge.cnv.study import (
    FEWEST_PATIENTS,
    Study,
    StudyReader,
    TooFewPatients,
    naming,
    read_cohort,
)
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.runtime.parallel import available_cores
from admire_bridge.runtime.progress import listener, tracked
from admire_bridge.runtime.workers import workers
from admire_bridge.tables.amounts import without_kind

MOST_COHORTS = 500


class Plan:
    """Cohorts that are ready to be analysed. Whatever can be wrong with any of them has shown."""

    def __init__(self, data: object, options: CnvOptions) -> None:
        self._options = options
        self._studies: dict[str, Study] = {}
        self._queue = CohortQueue()
        candidates = Candidates.of(data, options)
        audit = Audit(**asdict(candidates.audit))
        cohorts = candidates.cohorts(
            candidates.meeting(options.subset or (), audit), options.by or "", audit
        )
        unassigned = cohorts.pop(None, [])
        if not cohorts:
            raise InputError(f"No sample has a value of {options.by} in the sample sheet.")
        sizes = {name: len(samples) for name, samples in cohorts.items()}
        large = {n: own for n, own in cohorts.items() if n and len(own) >= FEWEST_PATIENTS}
        if len(large) > MOST_COHORTS:
            raise InputError(
                f"--by takes up to {MOST_COHORTS} cohorts, and {options.by} has {len(large):,} "
                f"({first_few(large)}). Name another column, or choose some with --subset."
            )
        self._prepare(large, candidates)
        small = [
            f"{name} with {n:,} sample{'s' * (n > 1)}"
            for name, n in sizes.items()
            if name not in self._studies
        ]
        if not self._studies:
            raise InputError(
                f"--by needs a cohort of at least {FEWEST_PATIENTS} patients, and none of the "
                f"{len(small):,} values of {options.by} has that many "
                f"({first_few(small)}). Name another column."
            )
        audit.warn("no_cohort", f"samples without a value of {options.by} left out", unassigned)
        what = f"cohorts of fewer than {FEWEST_PATIENTS} patients left out"
        audit.warn("small_cohorts", what, small)
        if options.group is not None:
            self._report_uncompared(audit)
        read = (entry for study in self._studies.values() for entry in study.record["inputs"])
        audit.inputs = list({tuple(entry.values()): entry for entry in read}.values())
        self.record = {"options": options.record(), "seed": options.seed, **asdict(audit)}

    @property
    def names(self) -> list[str]:
        return list(self._studies)

    @property
    def cohort_records(self) -> list[dict[str, Any]]:
        return [study.record for study in self._studies.values()]

    def findings(self) -> Iterator[tuple[str, CnvFindings]]:
        """Each cohort's findings, in the order of the work. This can be asked once."""
        for study in self._studies.values():
            if study.normals is not None:
                study.normals.summary()  # analyses them, before the cohorts take the workers
        for name, cohort, found in tracked(self._analyses(), "Cohorts", len(self._studies)):
            yield name, self._studies.pop(name).findings(cohort, found)

    def _prepare(self, cohorts: dict[str, list[str]], candidates: Candidates) -> None:
        options = self._options
        if options.group is not None:
            candidates.annotations.column(without_kind(options.group), (), "group")
        reader = StudyReader(options)
        for name, samples in tracked(cohorts.items(), "Reading cohorts", len(cohorts)):
            reading, audit = candidates.reading(samples, subset_for(name, options))
            with naming(name):
                try:
                    cohort, annotations = read_cohort(candidates.parsed, reading, audit)
                except TooFewPatients:
                    continue
            self._studies[name] = reader.study(cohort, annotations, reading, audit, name)
            self._queue.add(name, self._studies[name].marked(cohort))

    def _report_uncompared(self, audit: Audit) -> None:
        group = self._options.group
        uncompared = [name for name, study in self._studies.items() if study.groups is None]
        if len(uncompared) == len(self._studies):
            raise InputError(
                f"--group needs 2 to {MOST_GROUPS} groups of different patients within a cohort, "
                f"and {group} has that in none. Name another column."
            )
        what = f"cohorts analysed without comparing groups, for want of 2 to {MOST_GROUPS} of them"
        audit.warn("uncompared_cohorts", what, uncompared)

    def _analyses(self) -> Iterator[tuple[str, Cohort, Analysis]]:
        options = self._options
        # A worker gets neither the user's files nor the cluster's address.
        of_data = [name for name, spec in options.specs().items() if spec.kind is Path]
        nothing: dict[str, Any] = dict.fromkeys([*of_data, "scheduler"])
        task = partial(_analyse_quietly, options=replace(options, threads=1, **nothing))
        for batch in self._queue.batches():
            for name in _worth_all_workers(batch, options):
                cohort = batch.pop(name)
                yield name, cohort, _analyse_quietly(cohort, options)
            if batch:
                with workers(options) as mapper:
                    analyses = mapper(task, list(batch.values()))
                    for name, found in zip(list(batch), analyses, strict=True):
                        yield name, batch.pop(name), found


def _worth_all_workers(batch: dict[str, Cohort], options: CnvOptions) -> list[str]:
    """The cohorts that would keep the other workers waiting, if each were one worker's task."""
    if len(batch) == 1:
        return list(batch)
    if options.scheduler is not None:
        return []
    share = sum(map(size_of, batch.values())) / (options.threads or available_cores())
    return [name for name, cohort in batch.items() if size_of(cohort) > 1.5 * share]


def _analyse_quietly(cohort: Cohort, options: CnvOptions) -> Analysis:
    """The progress that is shown is that of the cohorts."""
    context = copy_context()
    context.run(listener.set, lambda *_: None)
    return context.run(analyse, cohort, options)
