"""Which samples are analysed, and what the sample sheet says of them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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
class Annotations:
    """The sample sheet, if there is one. It may name a TCGA sample by a shorter barcode."""

    sheet: SampleSheet | None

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
        return self.sheet.text(column, self.sheet.as_listed(samples))

    def ploidies(self, samples: Sequence[str], given: float | None) -> NDArray[np.float64]:
        """What the user says of each sample's ploidy; NaN if nothing."""
        if given is not None or self.sheet is None or self.sheet.find("ploidy") is None:
            return np.full(len(samples), given or np.nan)
        ploidies = self.sheet.numbers("ploidy", self.sheet.as_listed(samples))
        if odd := [s for s, p in zip(samples, ploidies, strict=True) if p <= 0 or p == np.inf]:
            raise InputError(broken_rule("A ploidy must be above 0", odd, "Correct it.", "sample"))
        return ploidies


@dataclass(frozen=True)
class Chosen:
    """As `keep`: samples that were picked from the sample sheet, which is not read again."""

    samples: frozenset[str]
    annotations: Annotations


def select_samples(
    samples: Sequence[str], options: ReadOptions, audit: Audit
) -> tuple[list[int], Annotations]:
    """The numbers of the samples to analyse, in the natural order of their names."""
    refuse_past_limit(len(samples), "samples")
    keep = options.keep
    if keep is None:
        normals = sorted(filter(barcodes.is_tcga_normal, samples))
        chosen = set(samples) - set(normals) or set(samples)
        what = "TCGA normals among the tumours left out"
        audit.count("tcga_normals", len(samples) - len(chosen), what, normals)
    else:
        chosen = set(keep.samples) if isinstance(keep, Chosen) else _listed(samples, keep, audit)
        others = sorted(set(samples) - chosen)
        audit.count("not_kept", len(others), "samples left out that are not on the list", others)
    numbers = [number for number, sample in enumerate(samples) if sample in chosen]
    numbers.sort(key=lambda number: natural_key(samples[number]))
    _report_lookalikes(sorted(chosen), audit)
    if isinstance(keep, Chosen):
        return numbers, keep.annotations
    return numbers, _annotations(sorted(chosen), options, audit)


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


def _annotations(samples: Sequence[str], options: ReadOptions, audit: Audit) -> Annotations:
    if options.sample_sheet is None:
        return Annotations(None)
    columns = [*PATIENT_COLUMNS, *SEX_COLUMNS, "ploidy", *filter(None, options.sheet_columns)]
    sheet = read_sample_sheet(options.sample_sheet, audit, samples, columns)
    absent = [name for name in sheet.as_listed(samples) if name not in sheet.rows]
    audit.count("not_in_sheet", len(absent), "samples kept that the sample sheet lacks", absent)
    return Annotations(sheet)
