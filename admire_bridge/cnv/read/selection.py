"""Which samples are analysed, and what the sample sheet says of them."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.read.measurements import Stated
from admire_bridge.cnv.read.options import ReadOptions
from admire_bridge.genome.names import natural_key
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import AdmireWarning, InputError, broken_rule, first_few
from admire_bridge.runtime.limits import refuse_past_limit
from admire_bridge.tables import barcodes
from admire_bridge.tables.patients import PATIENT_COLUMNS
from admire_bridge.tables.reader import read_names
from admire_bridge.tables.sample_names import SAMPLE_COLUMNS, meant_by
from admire_bridge.tables.sample_sheet import SampleSheet, read_sample_sheet

SEX_COLUMNS = ("sex", "gender")


@dataclass(frozen=True)
class Described:
    """The samples of the input, and what it says of them."""

    names: Sequence[str]
    stated: Mapping[str, Stated] = field(default_factory=dict)
    # The sample sheet that comes with the input, for a user who gives none.
    sheet: pd.DataFrame | None = None

    def of(self, sample: str) -> Stated:
        return self.stated.get(sample) or Stated()

    @property
    def normals(self) -> list[str]:
        return [name for name in self.names if self.of(name).is_normal or barcodes.is_normal(name)]


@dataclass(frozen=True)
class Annotations:
    """The sample sheet, if there is one, and what the input says of its samples."""

    sheet: SampleSheet | None
    described: Described

    def column(self, given: str | None, usual: Sequence[str], option: str) -> str | None:
        """The column that an option names, or else one with a usual name."""
        if self.sheet is None:
            if given is not None:
                raise InputError(f"--{option} names a column of the --sample-sheet. Give one.")
            return None
        if given is None:
            return self.sheet.find(*usual)
        return self.sheet.table.title(self.sheet.table.require(given))

    def text(self, column: str | None, samples: Sequence[str]) -> list[str | None]:
        if self.sheet is None or column is None:
            return [None] * len(samples)
        return self.sheet.text(column, self.as_listed(samples))

    def ploidies(self, samples: Sequence[str], given: float | None) -> NDArray[np.float64]:
        """What the user says of each sample's ploidy; NaN if nothing."""
        if given is not None or self.sheet is None or self.sheet.find("ploidy") is None:
            return np.full(len(samples), given or np.nan)
        ploidies = self.sheet.numbers("ploidy", self.as_listed(samples))
        if odd := [s for s, p in zip(samples, ploidies, strict=True) if p <= 0 or p == np.inf]:
            raise InputError(broken_rule("A ploidy must be above 0", odd, "Correct it.", "sample"))
        return ploidies

    def figures(self, usual: Sequence[str], samples: Sequence[str]) -> NDArray[np.float64]:
        """The numbers in a column that no one asked for. It may be absent, or hold words."""
        column = self.sheet and self.sheet.find(*usual)
        if self.sheet is None or not column or not self.sheet.is_numeric(column):
            return np.full(len(samples), np.nan)
        return self.sheet.numbers(column, self.as_listed(samples))

    def as_listed(self, samples: Sequence[str]) -> list[str]:
        """The sheet may name a sample by another barcode, or by its patient."""
        if self.sheet is None:
            return list(samples)
        return [
            name if name in self.sheet.rows else self.described.of(name).patient or name
            for name in self.sheet.as_listed(samples)
        ]


@dataclass(frozen=True)
class Chosen:
    """As `keep`: samples that were picked from the sample sheet, which is not read again."""

    samples: frozenset[str]
    annotations: Annotations


def select_samples(
    described: Described, options: ReadOptions, audit: Audit
) -> tuple[list[int], Annotations]:
    """The numbers of the samples to analyse, in the natural order of their names."""
    samples, keep = described.names, options.keep
    refuse_past_limit(len(samples), "samples")
    if keep is None:
        chosen = _tumours(described, audit)
    else:
        chosen = set(keep.samples) if isinstance(keep, Chosen) else _listed(samples, keep, audit)
        others = sorted(set(samples) - chosen)
        audit.count("not_kept", len(others), "samples left out that are not on the list", others)
    numbers = [number for number, sample in enumerate(samples) if sample in chosen]
    numbers.sort(key=lambda number: natural_key(samples[number]))
    _report_lookalikes(sorted(chosen), audit)
    if isinstance(keep, Chosen):
        return numbers, keep.annotations
    return numbers, _annotations(sorted(chosen), described, options, audit)


def _tumours(described: Described, audit: Audit) -> set[str]:
    """Without controls and normals, unless there is nothing else."""
    chosen = set(described.names)
    for key, what, others in [
        ("controls", "control cell lines", filter(barcodes.is_control, described.names)),
        ("tcga_normals", "normals by their barcode", filter(barcodes.is_normal, described.names)),
        ("matched_normals", "matched normals", described.normals),
    ]:
        if (left_out := chosen.intersection(others)) != chosen:
            chosen -= left_out
            audit.count(key, len(left_out), f"{what} left out", sorted(left_out))
    return chosen


def report_empty(samples: Sequence[str], audit: Audit) -> None:
    audit.count("empty_samples", len(samples), "samples without a usable value left out", samples)
    if samples:
        message = f"{len(samples):,} samples have no usable value and are left out"
        warnings.warn(f"{message}: {first_few(samples)}.", AdmireWarning, stacklevel=2)


def _listed(samples: Sequence[str], source: object, audit: Audit) -> set[str]:
    names = read_names(source, audit, "sample list", SAMPLE_COLUMNS)
    meant = meant_by(names, samples)
    chosen = {sample for own in meant.values() for sample in own}
    if not chosen:
        raise InputError(
            f"The sample list (--keep) names none of the samples. It has {first_few(names)}; "
            f"the data has {first_few(samples)}. Use the same names in both."
        )
    unknown = [name for name in names if not meant[name]]
    audit.warn("unknown_samples", "names on the sample list that are not in the data", unknown)
    return chosen


def _report_lookalikes(samples: Sequence[str], audit: Audit) -> None:
    first: dict[str, str] = {}
    pairs = [
        f"{other} and {name}"
        for name in samples
        if (other := first.setdefault(name.casefold().lstrip("0"), name)) != name
    ]
    what = "pairs of samples kept apart whose names differ only in letter case or leading zeros"
    audit.count("similar_names", len(pairs), what, pairs)


def _annotations(
    samples: Sequence[str], described: Described, options: ReadOptions, audit: Audit
) -> Annotations:
    source = described.sheet if options.sample_sheet is None else options.sample_sheet
    if source is None:
        return Annotations(None, described)
    columns = [*PATIENT_COLUMNS, *SEX_COLUMNS, "ploidy", *filter(None, options.sheet_columns)]
    patients = [patient for name in samples if (patient := described.of(name).patient)]
    sheet = read_sample_sheet(source, audit, samples, columns, patients)
    annotations = Annotations(sheet, described)
    absent = [name for name in annotations.as_listed(samples) if name not in sheet.rows]
    audit.count("not_in_sheet", len(absent), "samples kept that the sample sheet lacks", absent)
    return annotations
