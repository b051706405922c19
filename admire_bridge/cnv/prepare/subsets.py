"""The samples that the sample sheet sets apart: a subset, cohorts, and groups to compare."""

import unicodedata
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self

from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.read.segments import Parsed, parse_input
from admire_bridge.cnv.read.selection import Annotations, Chosen, select_samples
from admire_bridge.genome.names import natural_key
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.tables.layout import column_key

# These count samples, and are counted anew for those that are read.
_OF_SAMPLES = (
    "controls",
    "tcga_normals",
    "matched_normals",
    "not_kept",
    "similar_names",
    "not_in_sheet",
)


@dataclass(frozen=True)
class Candidates:
    """The input, parsed once, and the samples from which the sample sheet can pick."""

    parsed: Parsed
    samples: list[str]
    annotations: Annotations
    audit: Audit

    @classmethod
    def of(cls, data: object, options: CnvOptions) -> Self:
        # Faults that show without the data come first.
        _wanted(options.subset or ())
        audit = Audit()
        parsed = parse_input(data, options, audit, reused=options.by is not None)
        names = parsed.described.names
        chosen, annotations = select_samples(parsed.described, options, audit)
        return cls(parsed, [names[number] for number in chosen], annotations, audit)

    def meeting(self, conditions: Sequence[str], audit: Audit) -> list[str]:
        """The samples that meet the conditions of --subset."""
        chosen = self.samples
        for column, values in _wanted(conditions).items():
            cells = tidy_cells(self.annotations, column, "subset", self.samples, Audit())
            spelling = {cell.casefold(): cell for cell in cells if cell}
            for value in values:
                if value.casefold() not in spelling:
                    raise InputError(
                        f"No sample has {column}={value} in the sample sheet. That column has: "
                        f"{', '.join(sorted(spelling.values())[:20]) or 'nothing'}."
                    )
            accepted = {spelling[value.casefold()] for value in values}
            matching = {s for s, cell in zip(self.samples, cells, strict=True) if cell in accepted}
            chosen = [sample for sample in chosen if sample in matching]
        if not chosen:
            raise InputError(f"No sample meets all of {first_few(conditions)}. Drop one.")
        if conditions:
            self._note(chosen, conditions, audit)
        return chosen

    def cohorts(self, samples: list[str], column: str, audit: Audit) -> dict[str | None, list[str]]:
        """The samples with each value of a column, in natural order; None has those without."""
        cohorts: dict[str | None, list[str]] = {}
        cells = tidy_cells(self.annotations, column, "by", samples, audit, "cohort")
        for sample, cell in zip(samples, cells, strict=True):
            cohorts.setdefault(cell, []).append(sample)
        return {name: cohorts[name] for name in sorted(cohorts, key=lambda n: natural_key(n or ""))}

    def reading(self, samples: list[str], options: CnvOptions) -> tuple[CnvOptions, Audit]:
        """The options with which the samples of a subset are read as if alone, and their audit."""
        changes = {k: change for k, change in self.audit.changes.items() if k not in _OF_SAMPLES}
        audit = Audit(list(self.audit.inputs), dict(self.audit.understood), deepcopy(changes))
        if options.subset:
            self._note(samples, options.subset, audit)
        return replace(options, keep=Chosen(frozenset(samples), self.annotations)), audit

    def _note(self, chosen: list[str], conditions: Sequence[str], audit: Audit) -> None:
        share = f"{len(chosen):,} of {len(self.samples):,} samples"
        audit.understood["subset"] = f"{share} ({', '.join(conditions)})"


def subset_for(cohort: str, options: CnvOptions) -> CnvOptions:
    """The options of the run that analyses one cohort of --by alone."""
    # Values of one column are alternatives, so the cohort's takes the place of any others.
    others = [c for c in options.subset or () if _parts(c)[0] != column_key(options.by or "")]
    return replace(options, by=None, subset=[*others, f"{options.by}={cohort}"])


def _parts(condition: str) -> tuple[str, str, str]:
    """The key of the column, the column as it was given, and the value."""
    column, is_paired, value = (part.strip() for part in str(condition).partition("="))
    if not (column and is_paired and value):
        raise InputError(f"--subset takes COLUMN=VALUE, such as stage=IV, not {condition!r}.")
    return column_key(column), column, _plain(value)


def _plain(value: str) -> str:
    return " ".join(unicodedata.normalize("NFC", value).split())


def _wanted(conditions: Sequence[str]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    first: dict[str, str] = {}
    for key, column, value in map(_parts, conditions):
        wanted.setdefault(first.setdefault(key, column), []).append(value)
    return wanted


def tidy_cells(
    annotations: Annotations,
    column: str | None,
    option: str,
    samples: Sequence[str],
    audit: Audit,
    thing: str = "group",
) -> list[str | None]:
    """Values that differ only in letter case or spacing are one value, spelt as it first is."""
    cells = annotations.text(annotations.column(column, (), option), samples)
    first: dict[str, str] = {}
    tidy = [cell and first.setdefault(_plain(cell).casefold(), _plain(cell)) for cell in cells]
    respelt = [f"{old} as {new}" for old, new in zip(cells, tidy, strict=True) if old != new]
    what = f"{thing}s read in another letter case or spacing"
    audit.count(f"{thing}_spellings", len(respelt), what, respelt)
    return tidy
