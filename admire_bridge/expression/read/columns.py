"""Labels, blocks and covariates, from a sample sheet or from the user's own values."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from admire_bridge.expression.study import Expression
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule, first_few
from admire_bridge.tables.sample_names import match_samples, respelt
from admire_bridge.tables.sample_sheet import SampleSheet, read_sample_sheet

TRANSPOSED = "The samples are the rows of the matrix. Transpose it to genes x samples."


@dataclass(frozen=True)
class Column:
    """One thing that is known of the samples, in the matrix's order."""

    name: str
    sheet: SampleSheet
    heading: str  # in the sheet
    samples: list[str]
    categories: list[str] | None  # in their order, if the column was declared categorical

    @classmethod
    def in_sheet(cls, sheet: SampleSheet, source: object, heading: str, samples: list[str]) -> Self:
        """A column of the sheet that was read from `source`."""
        name = sheet.table.title(sheet.table.require(heading))
        values = source.get(name) if isinstance(source, pd.DataFrame) else None
        return cls(name, sheet, heading, samples, categories_of(values))

    @cached_property
    def listed(self) -> list[str]:
        """The sheet's name for each sample, which may be a shorter barcode."""
        return self.sheet.as_listed(self.samples)

    @cached_property
    def text(self) -> np.ndarray:
        return np.array([cell or "" for cell in self.sheet.text(self.heading, self.listed)], object)

    @property
    def numbers(self) -> np.ndarray | None:
        if self.categories is not None or not self.sheet.is_numeric(self.heading):
            return None
        numbers = self.sheet.numbers(self.heading, self.listed)
        if len(infinite := np.array(self.samples)[np.isinf(numbers)]):
            rule = f"{self.name} must be finite"
            raise InputError(broken_rule(rule, infinite, "Correct it.", "sample"))
        return numbers


def split_own_columns(options: Mapping[str, object]) -> tuple[dict[str, object], dict[str, object]]:
    """Put names in the place of the columns that came as data; return both."""
    options, own = dict(options), {}
    for name in ("block", "patient", "interaction"):
        if not isinstance(options.get(name), str | None):
            own[name], options[name] = options[name], name
    adjust = options.get("adjust")
    if isinstance(adjust, pd.Series):
        adjust = {adjust.name or "covariate": adjust}
    elif isinstance(adjust, np.ndarray | list) and not all(isinstance(a, str) for a in adjust):
        adjust = {f"covariate_{j + 1}": c.array for j, c in pd.DataFrame(adjust).items()}
    if isinstance(adjust, pd.DataFrame | Mapping):
        own |= {str(name): values for name, values in adjust.items()}
        options["adjust"] = [str(name) for name in adjust]
    return options, own


class ColumnFinder:
    """Finds a column by its name in the sample sheet, or matches the user's own values."""

    def __init__(
        self,
        expression: Expression,
        named: bool,
        source: object,
        wanted: list[object],
        audit: Audit,
    ) -> None:
        self.samples, self.genes, self.named = expression.samples, expression.genes, named
        self.source, self.audit, self.sheet = source, audit, None
        if source is not None:
            if not named:
                raise InputError(
                    "An array has no sample names to look up in a sample sheet. Pass a DataFrame, "
                    "or the columns themselves."
                )
            self.sheet = self._read(source, [name for name in wanted if isinstance(name, str)])

    def column(self, wanted: object, name: str, argument: str) -> Column:
        if isinstance(wanted, str):
            if self.sheet is None:
                raise InputError(f"There is no sample sheet with a column {wanted!r}. Give one.")
            return Column.in_sheet(self.sheet, self.source, wanted, self.samples)
        if not pd.api.types.is_list_like(wanted) or getattr(wanted, "ndim", 1) != 1:
            raise InputError(f"{name} must be a column's name, or one value for each sample.")
        values = pd.Series(wanted)
        names = [str(sample) for sample in values.index]
        numbered = values.index.equals(pd.RangeIndex(len(values))) and set(names) != set(
            self.samples
        )
        by_name = self.named and isinstance(wanted, pd.Series | Mapping) and not numbered
        if not by_name and len(values) != len(self.samples):
            hint = " The matrix must be genes x samples." * (len(values) == len(self.genes))
            raise InputError(
                f"{name} has {len(values):,} values for {len(self.samples):,} samples.{hint}"
            )
        if by_name and not match_samples(names, self.samples):
            self._refuse_unmatched(wanted, names, argument)
        names = respelt(names, self.samples, self.audit) if by_name else self.samples
        frame = pd.DataFrame({"sample": names, "value": values.array})
        sheet = self._read(frame, [])
        return Column(name, sheet, "value", self.samples, categories_of(values))

    def _refuse_unmatched(self, values: object, names: list[str], argument: str) -> None:
        if 2 * len(set(names) & set(self.genes)) > len(names) and not names[0].isdigit():
            raise InputError(TRANSPOSED)
        is_series = isinstance(values, pd.Series)
        fix = (
            "Index it by sample name with .set_index(...), or pass .to_numpy() if it is in the "
            "order of the matrix's columns."
        )
        raise InputError(
            f"{argument} is matched to the matrix by its {'index' if is_series else 'keys'}, and "
            f"names none of the samples. It has {first_few(names) or 'no names'}; the matrix has "
            f"{first_few(self.samples)}. {fix if is_series else 'Use the same names in both.'}"
        )

    def _read(self, source: object, columns: list[str]) -> SampleSheet:
        try:
            return read_sample_sheet(source, self.audit, self.samples, columns)
        except InputError as error:
            listed = read_sample_sheet(source, Audit(), (), columns).samples
            if 2 * len(set(listed) & set(self.genes)) > len(listed):
                raise InputError(TRANSPOSED) from error
            raise


def categories_of(values: object) -> list[str] | None:
    if isinstance(kind := getattr(values, "dtype", None), pd.CategoricalDtype):
        return [str(category) for category in kind.categories]
    return None
