"""The results of many cohorts, each of which was analysed on its own."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import starmap
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

import pandas as pd

from admire_bridge.api.results.cnv import CnvResult, expected_files
from admire_bridge.cnv.annotate.genes import text_column
from admire_bridge.cnv.findings import EVENTS, TARGETS, CnvFindings, error_rate
from admire_bridge.folders.findings import Findings
from admire_bridge.folders.format import RECORD, result_folder, write_result
from admire_bridge.folders.names import folder_names, refuse_unwritable
from admire_bridge.folders.replacing import replacing
from admire_bridge.genome.names import natural_key
from admire_bridge.interop.ranges import FLAVOURS, PyRanges, to_ranges
from admire_bridge.runtime.errors import InputError, counted, first_few

ANALYSIS = "cohorts"
COHORTS = "cohorts.tsv"
TABLES = (COHORTS, TARGETS, EVENTS)


class Extras(TypedDict, total=False):
    """The keywords of `CnvResult.save`."""

    report: bool
    gistic: bool
    plot_format: str


@dataclass(frozen=True, eq=False, repr=False)
class CnvCohorts(Findings, Mapping[str, CnvResult]):
    """A mapping from the name of each cohort to its result. Error rates hold within a cohort."""

    results: dict[str, CnvResult] = field(default_factory=dict)

    @classmethod
    def of(cls, record: dict[str, Any], results: Mapping[str, object]) -> Self:
        # R's list is the user's to change.
        named = {name: own for name, own in results.items() if name and isinstance(own, CnvResult)}
        if not named or len(named) < len(results):
            raise InputError("The cohorts must be one or more results of admire, each with a name.")
        ordered = {name: named[name] for name in sorted(named, key=natural_key)}
        return cls(record, _tables({name: _outline(r) for name, r in ordered.items()}), ordered)

    def __getitem__(self, name: str) -> CnvResult:
        if name not in self.results:
            raise KeyError(f"There is no cohort {name!r}, only {first_few(self.results)}.")
        return self.results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    @property
    def cohorts(self) -> pd.DataFrame:
        """A row for each cohort: its name, its folder, and its counts."""
        return self.tables[COHORTS].copy()

    @property
    def cohort_records(self) -> list[dict[str, Any]]:
        return [result.record for result in self.values()]

    @property
    def targets(self) -> PyRanges:
        """The targets of all cohorts as a PyRanges, like those of one."""
        return to_ranges(self.tables[TARGETS], next(iter(self.values())).flavour)

    @property
    def events(self) -> PyRanges:
        """The events of all cohorts as a PyRanges, like those of one."""
        return to_ranges(self.tables[EVENTS], next(iter(self.values())).flavour)

    def to_frame(self, table: str = "events") -> pd.DataFrame:
        """The "events" or "targets" of all cohorts, with a column `cohort`: 1-based and closed."""
        if f"{table}.tsv" not in (EVENTS, TARGETS):
            raise InputError(f"table must be events or targets, not {table!r}.")
        return self.tables[f"{table}.tsv"].copy()

    def save(self, folder: str | os.PathLike[str], **extras: Unpack[Extras]) -> Path:
        """Write a result folder for each cohort, and the tables of all; `load` reads it back.

        `extras` are those of `CnvResult.save`: report, gistic and plot_format.
        """
        folder = result_folder(folder)
        save_cohorts(folder, self.record, list(self), self.items(), extras)
        return folder

    def summary(self) -> str:
        lines = [self._headline(), *(f"  {line}" for line in self._audit_lines())]
        rows = list(self.tables[COHORTS].itertuples())
        width = max(len(row.cohort) for row in rows)
        genes = self.tables[TARGETS].dropna(subset="gene").groupby("cohort")["gene"].agg(first_few)
        lines += [
            f"{row.cohort:<{width}}  {row.n_samples:>6,} samples  {row.n_patients:>6,} patients  "
            f"{row.n_targets:>4,} targets  {row.n_events:>5,} events  "
            f"{genes.get(row.cohort, '')}".rstrip()
            for row in rows
        ]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<CnvCohorts: {self._headline()}>"

    def _headline(self) -> str:
        cohorts, targets, events = (len(self.tables[name]) for name in TABLES)
        return (
            f"{counted(cohorts, 'cohort')} by {self.record['options']['by']}, with "
            f"{counted(targets, 'target')} and {counted(events, 'recurrent event')} at "
            f"{error_rate(self.record)} within each"
        )


def results_of(
    findings: Iterable[tuple[str, CnvFindings]], flavour: str = FLAVOURS[0]
) -> Iterator[tuple[str, CnvResult]]:
    """Unlike a loop, `starmap` keeps no cohort alive while the next is analysed."""
    return starmap(lambda name, own: (name, CnvResult.of(own, flavour)), findings)


def expected_cohort_files(
    earlier: Collection[str], cohorts: list[str], *, report: bool, gistic: bool
) -> list[str]:
    """The `expected_files` in each cohort's folder."""
    expected = []
    for place in (f"{folder}/" for folder in folder_names(cohorts).values()):
        own = [name.removeprefix(place) for name in earlier if name.startswith(place)]
        expected += [place + name for name in expected_files(own, report=report, gistic=gistic)]
    return expected


def save_cohorts(
    folder: Path,
    record: dict[str, Any],
    names: list[str],
    results: Iterable[tuple[str, CnvResult]],
    extras: Extras,
) -> str:
    """Save each result as it comes, and keep none; all take effect at the end. Gives a summary."""
    folders, outlines = folder_names(names), {}
    refuse_unwritable(folders.values())
    with replacing(folder, ANALYSIS) as new:
        for name, result in results:
            result.save(new / folders[name], **extras)
            outlines[name] = _outline(result)
            del result  # with all that was derived from it, while the next is analysed
        tables = _tables({name: outlines[name] for name in names})
        write_result(new, ANALYSIS, record, tables, {}, [f"{f}/{RECORD}" for f in folders.values()])
    return CnvCohorts(record, tables).summary()


Outline = tuple[dict[str, Any], pd.DataFrame, pd.DataFrame]


def _outline(result: CnvResult) -> Outline:
    return result.record["cohort"], result.tables[TARGETS], result.tables[EVENTS]


def _tables(outlines: Mapping[str, Outline]) -> dict[str, pd.DataFrame]:
    sizes, targets, events = zip(*outlines.values(), strict=True)
    cohorts = pd.DataFrame(
        {
            "cohort": text_column(list(outlines)),
            "folder": text_column(list(folder_names(list(outlines)).values())),
            "n_samples": [size["samples"] for size in sizes],
            "n_patients": [size["patients"] for size in sizes],
            "n_events": [len(own) for own in events],
            "n_targets": [len(own) for own in targets],
        }
    )
    names = cohorts["cohort"]
    return {COHORTS: cohorts, TARGETS: _pooled(targets, names), EVENTS: _pooled(events, names)}


def _pooled(tables: Sequence[pd.DataFrame], cohorts: pd.Series) -> pd.DataFrame:
    pooled = pd.concat([own for own in tables if len(own)] or tables[:1], ignore_index=True)
    pooled.insert(0, "cohort", cohorts.repeat([len(own) for own in tables]).array)
    return pooled
