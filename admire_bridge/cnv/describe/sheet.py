"""The samples that the sample sheet sets apart: a subset to analyse, and groups to compare."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from admire_bridge.audit import Audit
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.errors import AdmireWarning, InputError, first_few
from admire_bridge.io.regions import read_markers
from admire_bridge.io.segments import read_input
from admire_bridge.io.selection import Annotations, select_samples


def narrowed_to_subset(data: Any, options: CnvOptions, audit: Audit) -> CnvOptions:
    """The options with the subset as their list of samples, so that it is read as if alone."""
    wanted: dict[str, list[str]] = {}
    for condition in options.subset or ():
        column, is_paired, value = (part.strip() for part in str(condition).partition("="))
        if not (column and is_paired and value):
            raise InputError(f"--subset takes COLUMN=VALUE, such as stage=IV, not {condition!r}.")
        wanted.setdefault(column.casefold(), []).append(value)
    if not wanted:
        return options
    whole = Audit()
    with warnings.catch_warnings(action="ignore", category=AdmireWarning):
        markers = None if options.markers is None else read_markers(options.markers, whole)
        read, annotations = read_input(data, options, markers, whole)
    chosen = list(read.samples)
    for column, values in wanted.items():
        cells = _cells(annotations, column, "subset", read.samples, Audit())
        spelling = {cell.casefold(): cell for cell in cells if cell}
        for value in values:
            if value.casefold() not in spelling:
                raise InputError(
                    f"No sample has {column}={value} in the sample sheet. That column has: "
                    f"{', '.join(sorted(spelling.values())[:20]) or 'nothing'}."
                )
        accepted = {spelling[value.casefold()] for value in values}
        matching = {s for s, cell in zip(read.samples, cells, strict=True) if cell in accepted}
        chosen = [sample for sample in chosen if sample in matching]
    if not chosen:
        raise InputError(f"No sample meets all of {first_few(options.subset or ())}. Drop one.")
    audit.inputs += [entry for entry in whole.inputs if entry["role"] == "sample list"]
    if unknown := whole.changes.get("unknown_samples"):
        audit.changes["unknown_samples"] = unknown
    conditions = ", ".join(options.subset or ())
    audit.understood["subset"] = f"{len(chosen):,} of {len(read.samples):,} samples ({conditions})"
    return replace(options, keep=chosen)


def sample_groups(samples: Sequence[str], options: CnvOptions, audit: Audit) -> list[str | None]:
    """Each sample's cell in the column that --group names."""
    _, annotations = select_samples(samples, replace(options, keep=samples), Audit())
    return _cells(annotations, options.group, "group", samples, audit)


def _cells(
    annotations: Annotations, column: str | None, option: str, samples: Sequence[str], audit: Audit
) -> list[str | None]:
    """Values that differ only in letter case are one value, spelt as it first is."""
    cells = annotations.text(annotations.column(column, (), option), samples)
    first: dict[str, str] = {}
    tidy = [cell and first.setdefault(cell.casefold(), cell) for cell in cells]
    respelt = [f"{old} as {new}" for old, new in zip(cells, tidy, strict=True) if old != new]
    audit.count("group_spellings", len(respelt), "groups read in another letter case", respelt)
    return tidy
