"""Which sample each row of a caller's table belongs to, and which patient."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from admire_bridge.cnv.read import contents
from admire_bridge.cnv.read.column_names import SAMPLE_SOURCE
from admire_bridge.cnv.read.file_names import file_name, sample_name
from admire_bridge.cnv.read.options import InputOptions
from admire_bridge.cnv.read.recognition import Columns
from admire_bridge.numeric.types import Floats, Ints
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.tables.missing import names_no_one

# So many rows with a name each, none of which overlap, are one sample's segments.
_FEWEST_SEGMENT_NAMES = 10


@dataclass(frozen=True)
class Samples:
    # For each row, a number into `names`.
    codes: Ints
    names: list[str]
    # The file, if its name is all that names its sample.
    named_after: Path | None = None
    # For each sample, if the table has a column of patients.
    patients: list[str | None] | None = None


def samples_of(
    columns: Columns,
    path: Path | None,
    chrom: Ints,
    start: Floats,
    options: InputOptions,
    audit: Audit,
) -> Samples:
    table, caller = columns.table, columns.caller
    is_given = options.sample_column is not None
    if columns.sample is not None and not is_given and _names_rows(columns, chrom, start):
        what = "columns that number or name the rows, and so are not the sample"
        audit.count("row_names", 1, what, [f"{table.title(columns.sample)} of {table.name}"])
        columns = replace(columns, sample=None)
    if columns.sample is not None and len(table):
        codes, written = table.labels(columns.sample)
        names = [sample_name(name, caller) for name in written]
        samples = Samples(codes, names if len(set(names)) == len(names) else written)
    else:
        samples = _without_a_column(columns, path, chrom, start, audit)
    patient = table.find(*([options.patient] if options.patient else caller.patient))
    return (
        samples
        if patient is None or not len(table)
        else _with_patients(samples, *table.labels(patient))
    )


def _without_a_column(
    columns: Columns, path: Path | None, chrom: Ints, start: Floats, audit: Audit
) -> Samples:
    table = columns.table
    codes = np.zeros(len(table), np.int32)
    for line in table.preamble:
        if read_group := re.match(r'"?@RG\b.*?[\t,;]"?SM:([^\t,;"]+)', line):
            return Samples(codes, [read_group[1].strip()])
    if path is None and not len(table):
        return Samples(codes, [])
    if (column := table.find(*SAMPLE_SOURCE, "name")) is not None:
        own, names = table.labels(column)
        if len(names) <= 1:
            # The files of one patient's samples are told apart by their names.
            are_samples = path is None
        else:
            # Names of segments, genes or calls do not both recur and overlap.
            recur = 2 * len(names) <= len(own)
            are_samples = table.keys[column] != "name" or (
                recur and _share_overlapping(own, chrom, start, columns) > 0.1
            )
        if are_samples:
            audit.understood["sample names"] = f"from the column {table.title(column)}"
            return Samples(own, names)
    if path is None:
        raise InputError(
            f"{table.name} has no column of samples. {table.listing()} "
            "Name it with sample_column, or add one."
        )
    return Samples(codes, [file_name(path).sample], path)


def _names_rows(columns: Columns, chrom: Ints, start: Floats) -> bool:
    """Whether the column that would be the sample's names rows instead, such as by their number."""
    table, column = columns.table, columns.sample or 0
    codes, names = table.labels(column)
    if "sample" in columns.guessed and len(names) > 1:
        return _share_overlapping(codes, chrom, start, columns) == 0
    if len(names) < max(len(table), 2):
        return False
    lie_apart = _share_overlapping(codes, chrom, start, columns) == 0
    if contents.counts_rows(table, column):
        # Samples can be numbered, and have one segment each, on one and the same stretch.
        return lie_apart or len(np.unique(chrom)) > 1
    return lie_apart and len(table) >= _FEWEST_SEGMENT_NAMES and table.keys[column] == "id"


def _share_overlapping(name: Ints, chrom: Ints, start: Floats, columns: Columns) -> float:
    """The share of rows that overlap the next one along the genome, which has another name."""
    order = np.lexsort((start, chrom))
    end = start if columns.end is None else columns.table.numbers(columns.end, whole=True)
    # Neighbours in one profile may share a base or two.
    reach = np.fmax(end - 2, start)[order][:-1]
    overlaps = (np.diff(chrom[order]) == 0) & (start[order][1:] <= reach)
    return float(np.mean(overlaps & (np.diff(name[order]) != 0)))


def _with_patients(samples: Samples, codes: Ints, patients: list[str]) -> Samples:
    """Where patients share a name for their samples, such as R1, each sample takes both names."""
    is_known = np.array([not names_no_one(patient) for patient in patients])[codes]
    own = np.zeros(len(samples.names), np.int64)
    own[samples.codes] = codes
    own[samples.codes[is_known]] = codes[is_known]
    if not (is_known & (own[samples.codes] != codes)).any():
        return replace(samples, patients=[patients[code] for code in own])
    pairs, numbers = np.unique(samples.codes * np.int64(len(patients)) + codes, return_inverse=True)
    both = [divmod(pair, len(patients)) for pair in pairs.tolist()]
    names = [samples.names[s] and f"{patients[p]}/{samples.names[s]}" for s, p in both]
    return Samples(numbers, names, None, [patients[p] for _, p in both])
