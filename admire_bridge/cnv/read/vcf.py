"""A VCF of copy numbers as a table, with a column for each field of INFO and FORMAT."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from admire_bridge.cnv.read.recognition import Unrecognised
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule
from admire_bridge.tables.reader import Table, read_table
from admire_bridge.tables.unpacking import lines_of, utf8_of

_FIXED_COLUMNS = 8
_COPY_NUMBER_FIELD = re.compile(r"\b(CNF?|SM|CNLR_MEDIAN|FOLD_CHANGE_LOG)[,=:\t]")
_DECLARED_FIELD = re.compile(r"##(?:INFO|FORMAT)=<ID=([^,>]+)")
# DRAGEN and Canvas give the call and the segment's own start in the ID. POS can be the base before.
# The call goes into a column with the caller's name.
_SEGMENT_ID = re.compile(r"(DRAGEN|Canvas):(\w+):.+:(\d+)-\d+")
# cnv_facets puts "neutral" under FILTER.
_PASSED = ("PASS", ".", "neutral")
_PLACEHOLDER = re.compile(r"(?i)tumou?r|sample\d?")


def holds_copy_numbers(path: Path) -> bool:
    """By the header and the first record alone: a VCF of small variants can be gigabytes long."""
    for line in lines_of(path):
        if not line.startswith("##") or _DECLARED_FIELD.match(line):
            if _COPY_NUMBER_FIELD.search(line.partition("Description")[0]):
                return True
            if not line.startswith("#"):
                break
    return False


def read_vcf(path: Path, audit: Audit, role: str) -> Table:
    """A row for each record and sample. Records that failed a filter are left out."""
    if path.is_file() and not holds_copy_numbers(path):
        raise Unrecognised(f"{path.name} is no VCF of copy numbers: it has no field such as CN.")
    lines = utf8_of(path, audit).decode().splitlines()
    audit.read(role, path)
    header = [line for line in lines if line.startswith("#")]
    samples = header[-1].split("\t")[_FIXED_COLUMNS + 1 :] if header else []
    records = {
        n: line.split("\t") for n, line in enumerate(lines, 1) if line.strip()[:1] not in "#"
    }
    width = _FIXED_COLUMNS + (len(samples) + 1 if samples else 0)
    if short := [f"line {n}" for n, cells in records.items() if len(cells) < width]:
        rule = f"{path.name}: a record must have {width} columns with tabs between them"
        raise InputError(broken_rule(rule, short, "Give the VCF as the caller wrote it."))
    failed = {n for n, cells in records.items() if cells[6] not in _PASSED}
    audit.count("filtered_records", len(failed), "records left out that failed a filter")
    rows = [
        (number, row)
        for number, cells in records.items()
        if number not in failed
        for row in _rows_of(cells, samples)
    ]
    frame = pd.DataFrame([row for _, row in rows], dtype=object)
    if not rows:
        declared = [found[1] for found in map(_DECLARED_FIELD.match, header) if found]
        source = re.findall("DRAGEN|Canvas", "".join(header))[:1]
        fields = dict.fromkeys(["CHROM", "start", "END", *source, *declared])
        frame = pd.DataFrame(columns=list(fields), dtype=object)
    if len(samples) == 1 and _PLACEHOLDER.fullmatch(samples[0]):
        frame = frame.drop(columns="sample", errors="ignore")
    numbers = np.array([number for number, _ in rows], np.int64)
    return replace(read_table(frame, audit, role), name=path.name, lines=numbers, preamble=header)


def _rows_of(cells: list[str], samples: list[str]) -> Iterator[dict[str, str]]:
    shared = _present(field.partition("=")[::2] for field in cells[7].split(";"))
    if "END" not in shared:
        return  # a breakend, in a file that has structural variants too
    shared |= {"CHROM": cells[0], "start": cells[1]}
    if segment := _SEGMENT_ID.fullmatch(cells[2]):
        shared |= {segment[1]: segment[2], "start": segment[3]}
    if not samples:
        yield shared
    for sample, values in zip(samples, cells[_FIXED_COLUMNS + 1 :], strict=False):
        own = _present(zip(cells[_FIXED_COLUMNS].split(":"), values.split(":"), strict=False))
        # Beside a tumour's column, the normal's is empty.
        if len(samples) == 1 or _COPY_NUMBER_FIELD.search(":".join([*own, ""])):
            yield shared | own | {"sample": sample}


def _present(fields: Iterator[tuple[str, str]]) -> dict[str, str]:
    return {key: value for key, value in fields if value not in ("", ".")}
