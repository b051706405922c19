"""Bioconductor's containers as the tables and options that the public functions take."""

from collections.abc import Callable, Iterable, Mapping
from inspect import signature
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.api.loading import result_class
from admire_bridge.cnv.read import column_names
from admire_bridge.cnv.read.callers import MATRIX
from admire_bridge.interop.exchange import CarriedResult, Experiment, GroupedRanges, Ranges
from admire_bridge.interop.seqinfo import as_lists, known_build
from admire_bridge.runtime.errors import InputError
from admire_bridge.tables.layout import column_key
from admire_bridge.tables.matrix import refuse_repeated

# The parameters that take a copy-number cohort, and the one that takes expression.
_COHORTS = ("data", "normals")
_EXPRESSION = "matrix"

_PLACE_KEYS = frozenset(map(column_key, column_names.CHROM + column_names.START + column_names.END))
_SAMPLE_KEYS = frozenset(map(column_key, column_names.SAMPLE))


def call_with(function: Callable[..., object], arguments: Mapping[str, object]) -> object:
    """Call a public function. What a container knows fills in options that were not given."""
    plain = {name: _plain(name, value) for name, value in arguments.items()}
    data, parameters = arguments.get("data"), signature(function).parameters
    ranges = data if isinstance(data, Ranges) else getattr(data, "ranges", None)
    ranges = ranges if isinstance(ranges, Ranges) else None
    implied = _implied_options(data, ranges)
    if isinstance(matrix := arguments.get(_EXPRESSION), Experiment) and matrix.counts:
        implied["transform"] = "log-cpm"  # estimated counts are not whole numbers
    if isinstance(regions := arguments.get("result"), Ranges):
        implied["target_genome"] = _implied_options(regions, regions)["genome"]
    for name, value in implied.items():
        if name in parameters and plain.get(name) is None:
            plain[name] = value
    result = function(**plain)
    if ranges:
        for notes in records_of(result) or [getattr(result, "attrs", {})]:
            notes["seqinfo"] = as_lists(ranges.seqinfo)
    return result


def records_of(result: object) -> list[dict[str, Any]]:
    """A result's record, and those of its cohorts; none for what is no result."""
    own = [result.record] if hasattr(result, "record") else []
    return [*own, *getattr(result, "cohort_records", ())]


def restored(value: object) -> object:
    """The result that R carried; any other value as it is."""
    if not isinstance(value, CarriedResult):
        return value
    if value.cohorts is not None:
        from admire_bridge.api.results.cohorts import CnvCohorts

        named = value.cohorts if isinstance(value.cohorts, dict) else {}
        return CnvCohorts.of(value.record, {name: restored(own) for name, own in named.items()})
    if value.class_name == "GisticResult":  # which is never saved as a folder
        from admire_bridge.gistic.findings import GisticResult

        return GisticResult.from_saved(value.record, value.tables)
    return result_class(value.class_name).from_saved(value.record, value.tables)


def _implied_options(data: object, ranges: Ranges | None) -> dict[str, Any]:
    implied: dict[str, Any] = {}
    if ranges:
        genomes = set(map(known_build, ranges.seqinfo["genome"].dropna()))
        implied = {"coordinate_base": 1, "genome": genomes.pop() if len(genomes) == 1 else None}
    if isinstance(data, Experiment):
        implied |= {
            "format": MATRIX,
            "sample_sheet": _sheet(data.samples, data.values),
        }
    elif isinstance(data, GroupedRanges) and data.names is not None:
        implied["sample_sheet"] = _sheet(data.samples, data.names)
    return implied


def _sheet(samples: pd.DataFrame, names: Iterable[object]) -> pd.DataFrame | None:
    if samples.empty:
        return None
    sheet = samples.rename(columns={"sample": "sample.1"})
    sheet.insert(0, "sample", list(names))
    return sheet


def _plain(name: str, value: object) -> object:
    if isinstance(value, Ranges):
        return _table(value, "name")
    if isinstance(value, GroupedRanges):
        return _segments(value) if name in _COHORTS else _grouped_table(value, "name")
    if isinstance(value, Experiment):
        return _like_anndata(value) if name == _EXPRESSION else _probes(value)
    if name == "adjust" and isinstance(value, pd.DataFrame) and _has_row_numbers(value):
        return value.reset_index(drop=True)
    if name in _COHORTS and isinstance(value, dict):
        return [_named_sample(sample, _plain(name, item)) for sample, item in value.items()]
    if name in _COHORTS and isinstance(value, list | pd.Series):
        return [_plain(name, item) for item in value]
    return restored(value)


def _has_row_numbers(table: pd.DataFrame) -> bool:
    """R numbers the rows that have no names; model.matrix writes those numbers as text."""
    numbers = [str(row + 1) for row in range(len(table))]
    return table.index.dtype.kind == "i" or list(table.index) == numbers


def _named_sample(sample: str, item: object) -> object:
    if isinstance(item, pd.DataFrame) and not _has_column(item, _SAMPLE_KEYS):
        return item.assign(sample=sample)
    return item


def _has_column(table: pd.DataFrame, keys: frozenset[str] | set[str]) -> bool:
    return any(column_key(str(name)) in keys for name in table.columns)


def _table(ranges: Ranges, naming: str | None = None) -> pd.DataFrame:
    """The ranges say where a row lies, whatever columns were kept from the table behind them."""
    others = [column_key(name) not in _PLACE_KEYS for name in ranges.columns]
    table = pd.concat([ranges.places.drop(columns="strand"), ranges.columns.loc[:, others]], axis=1)
    if naming and ranges.names is not None and not _has_column(table, {naming}):
        table[naming] = ranges.names
    return table


def _grouped_table(grouped: GroupedRanges, naming: str) -> pd.DataFrame:
    table = _table(grouped.ranges)
    if not _has_column(table, {naming}):
        table[naming] = np.repeat(_group_names(grouped, naming), grouped.sizes)
    return table


def _group_names(grouped: GroupedRanges, stem: str) -> NDArray[np.object_]:
    names = [None] * len(grouped.sizes) if grouped.names is None else grouped.names
    return np.array([name or f"{stem}_{n}" for n, name in enumerate(names, 1)], object)


def _segments(grouped: GroupedRanges) -> pd.DataFrame:
    """Each element is a sample, unless the ranges name their samples themselves."""
    table, names = _table(grouped.ranges), _group_names(grouped, "sample")
    if _has_column(table, _SAMPLE_KEYS if grouped.names is None else {"sample"}):
        return table
    refuse_repeated(list(names), "The GRangesList")
    table["sample"] = np.repeat(names, grouped.sizes)
    empty = names[grouped.sizes == 0]
    if not len(empty) or table.empty:
        return table
    # A row without a value keeps an empty sample in sight, so that the reader counts it.
    blank = table.loc[[0] * len(empty), ["chrom", "start", "end"]].assign(sample=empty)
    return pd.concat([table, blank], ignore_index=True)


def _probes(experiment: Experiment) -> pd.DataFrame:
    if experiment.ranges is None:
        return experiment.values
    if experiment.values.empty:
        raise InputError("The RangedSummarizedExperiment is empty.")
    rows = _table(experiment.ranges).assign(probe=experiment.values.index.astype(str))
    return pd.concat([rows, experiment.values.reset_index(drop=True)], axis=1)


def _like_anndata(experiment: Experiment) -> pd.DataFrame | SimpleNamespace:
    values = experiment.values
    if experiment.samples.empty:
        return values
    return SimpleNamespace(
        X=values.to_numpy().T,
        var_names=values.index,
        obs_names=values.columns,
        obs=experiment.samples.set_axis(values.columns),
    )
