"""GISTIC's files, each into plain tables. Chromosomes come without "chr"."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from admire_bridge.genome.names import bare_name
from admire_bridge.gistic.vocabulary import GENE_ROWS, LESION_COLUMNS, SCORE_COLUMNS, SIDES
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule
from admire_bridge.tables.layout import column_key
from admire_bridge.tables.reader import Table, read_table

_LIMITS = r"^(?P<chrom>\S+):(?P<start>\d{1,12})-(?P<end>\d{1,12})\s*(?:\(|$)"
_DIRECTION_OF = {side.short.lower(): direction for direction, side in SIDES.items()}
_AS_WRITTEN = "Give the file as GISTIC wrote it."
# A space is no separator here: GISTIC pads its cells with spaces.
_SEPARATORS = "\t;,"


class Lesions(NamedTuple):
    # A row for each peak in all of them, in the same order.
    wide: pd.DataFrame
    narrow: pd.DataFrame
    regions: pd.DataFrame
    calls: pd.DataFrame
    copy_changes: pd.DataFrame


def read_lesions(path: Path, audit: Audit) -> Lesions:
    table = read_table(path, audit, "GISTIC peaks", known=LESION_COLUMNS, separators=_SEPARATORS)
    fixed = [table.require(title) for title in LESION_COLUMNS]
    name, band, wide, narrow, region, q, residual, *_ = fixed
    parts = _text(table, name).str.extract(r"(?i)^(amp|del)\w*\s+peak\s*(\d+)\s*(-\s*CN values)?$")
    rule = "a row must be named like Amplification Peak 1 or Deletion Peak 1"
    table.refuse(parts[0].isna(), rule, _AS_WRITTEN, name)
    kinds, is_call = parts[0].str.lower(), parts[2].isna().to_numpy()
    rows = pd.DataFrame({"peak": kinds + "_" + parts[1], "direction": kinds.map(_DIRECTION_OF)})
    repeated = rows.assign(is_call=is_call).duplicated()
    table.refuse(repeated, "each peak must stand once", _AS_WRITTEN, name)

    def located(column: int, **more: object) -> pd.DataFrame:
        limits = _limits(_text(table, column))
        wrong = ~(limits["start"] <= limits["end"])
        table.refuse(wrong, "limits must read like chr1:100-200", _AS_WRITTEN, column)
        limits = limits.astype({"start": np.int64, "end": np.int64})
        whole = pd.concat([rows["peak"], limits, rows["direction"]], axis=1).assign(**more)
        return whole[is_call].reset_index(drop=True)

    q_values = {"q_value": _q_values(table, q), "residual_q_value": _q_values(table, residual)}
    samples = [n for n, title in enumerate(table.header or []) if title and n not in fixed]
    names = [table.title(column) for column in samples]
    if twice := [name for name, n in Counter(names).items() if n > 1]:
        rule = f"{table.name}: each sample must stand once"
        raise InputError(broken_rule(rule, twice, _AS_WRITTEN, "sample"))
    values = pd.DataFrame(table.matrix(samples), columns=names)
    calls = values[is_call]
    wrong = ~(calls.isin([0, 1, 2]) | calls.isna()).all(axis=1)
    table.refuse(wrong.reindex(values.index, fill_value=False), "calls are 0, 1 or 2", _AS_WRITTEN)
    values.insert(0, "peak", rows["peak"], allow_duplicates=True)
    return Lesions(
        located(wide, band=_text(table, band), **q_values),
        located(narrow),
        located(region),
        values[is_call].reset_index(drop=True),
        values[~is_call].reset_index(drop=True),
    )


def read_genes(path: Path, peaks: pd.DataFrame, audit: Audit) -> dict[str, list[str]]:
    """The genes of each peak, for the peaks of the file's direction. [NAME] is a gene nearby."""
    if peaks.empty:
        return {}
    table = read_table(path, audit, "GISTIC genes", header=False, separators=_SEPARATORS)
    columns = [table.text(column) for column in range(table.width)]
    boundaries = column_key(GENE_ROWS[3])
    rows = [
        row
        for cells in columns
        for row, cell in enumerate(cells[: len(GENE_ROWS)])
        if column_key(cell) == boundaries
    ]
    if not rows:
        raise InputError(f"{table.name} has no row {GENE_ROWS[3]!r}. {_AS_WRITTEN}")
    row = rows[0]
    limits = _limits(pd.Series([cells[row] for cells in columns], dtype=object))
    listed = {
        place: [gene for gene in cells[row + 1 :] if gene]
        for place, cells in zip(limits.itertuples(index=False), columns, strict=True)
    }
    places = dict(zip(peaks["peak"], peaks[list(limits)].itertuples(index=False), strict=True))
    if absent := [peak for peak, place in places.items() if place not in listed]:
        rule = f"{table.name} must list every peak of all_lesions"
        raise InputError(broken_rule(rule, absent, "Give the files of one GISTIC run.", "peak"))
    return {peak: listed[place] for peak, place in places.items()}


def read_scores(path: Path, audit: Audit) -> pd.DataFrame:
    table = read_table(path, audit, "GISTIC scores", known=SCORE_COLUMNS, separators=_SEPARATORS)
    kind, chrom, start, end = map(table.require, SCORE_COLUMNS[:4])
    direction = _text(table, kind).str.lower().map(_DIRECTION_OF)
    table.refuse(direction.isna(), "the type must be Amp or Del", _AS_WRITTEN, kind)
    starts, ends = table.numbers(start, whole=True), table.numbers(end, whole=True)
    wrong = ~((starts >= 0) & (starts <= ends) & (ends < 1e12))
    table.refuse(wrong, "a row must have a start, and an end no smaller", _AS_WRITTEN, end)
    codes, labels = table.labels(chrom)
    log_q, g_score, amplitude, frequency = map(table.numbers, map(table.require, SCORE_COLUMNS[4:]))
    return pd.DataFrame(
        {
            "chrom": np.array([bare_name(label) for label in labels], object)[codes],
            "start": starts.astype(np.int64),
            "end": ends.astype(np.int64),
            "direction": direction,
            "q_value": 10**-log_q,
            "g_score": g_score,
            "amplitude": amplitude,
            "frequency": frequency,
        }
    )


def read_arms(path: Path, audit: Audit) -> pd.DataFrame | None:
    """A row for each arm and direction; None where GISTIC wrote only its warning."""
    if re.fullmatch(rb"\s*(#[^\n]*\s*)?", path.read_bytes()):
        return None
    known = ["Arm", "Amp q-value", "Del q-value"]
    table = read_table(path, audit, "GISTIC arms", known=known, separators=_SEPARATORS)
    titles = {"frequency": "frequency", "z_score": "z-score", "q_value": "q-value"}
    halves = [
        pd.DataFrame(
            {"arm": _text(table, table.require("Arm")), "direction": direction}
            | {n: table.numbers(table.require(f"{side.short} {t}")) for n, t in titles.items()}
        )
        for direction, side in SIDES.items()
    ]
    return pd.concat(halves, ignore_index=True)


def _text(table: Table, column: int) -> pd.Series:
    return pd.Series(table.text(column), dtype=object)


def _limits(text: pd.Series) -> pd.DataFrame:
    """chrom, start and end of cells like chr1:100-200(probes 5:9); NaN for any other."""
    limits = text.str.extract(_LIMITS).astype({"start": float, "end": float})
    return limits.assign(chrom=limits["chrom"].map(bare_name, na_action="ignore"))


def _q_values(table: Table, column: int) -> Floats:
    q = table.numbers(column)
    table.refuse(~((q >= 0) & (q <= 1)), "q-values run from 0 to 1", _AS_WRITTEN, column)
    return q
