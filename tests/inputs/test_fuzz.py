"""Damaged files end in a sound result or an InputError. ADMIRE_FUZZ sets the number of rounds."""

import os
import random
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from inputs.cohorts import (
    HEADERLESS,
    MARKERS,
    VCF_WRITERS,
    WRITERS,
    assert_same,
    cohort_of,
    copies_by_bin,
    segments_of,
)

import admire_bridge as ab
from admire_bridge.runtime.audit import Audit
from admire_bridge.tables.matrix import read_matrix

ROUNDS = int(os.environ.get("ADMIRE_FUZZ", 60))
CELLS = [
    *(
        "",
        "NA",
        "inf",
        "-inf",
        "-1",
        "0",
        "1",
        "1e9",
        "1e30",
        "1e400",
        "1e-320",
        "1,5",
        "1.000",
        "23",
        "X",
        "Y",
    ),
    *(
        "chrM",
        "é",
        "²",
        '"',
        '"a\nb"',
        "#",
        "\t",
        "\n",
        "\r",
        ";",
        ",",
        " ",
        "\0",
        "Total",
        "start",
        "sample",
        "9" * 30,
    ),
]


def damaged(text, rng):
    rows = [line.split("\t") for line in text.splitlines()]
    for _ in range(rng.randint(1, 3)):
        row, column, cell = (
            rng.randrange(len(rows)),
            rng.randrange(len(rows[-1])),
            rng.choice(CELLS),
        )
        match rng.randrange(7):
            case 0:
                rows = [r[:column] + r[column + 1 :] or [""] for r in rows]
            case 1:
                rows[1:] = [[*r[:column], cell, *r[column + 1 :]] for r in rows[1:]]
            case 2:
                rows = rows[: row + 1] if rng.random() < 0.5 else rows[row:]
            case 3:
                rows.insert(rng.randrange(len(rows)), list(rows[row]))
            case 4:
                rng.shuffle(rows[row])
            case _:
                rows[row][column : column + 1] = [cell]
    data = bytearray("\n".join("\t".join(r) for r in rows).encode())
    if rng.random() < 0.3:
        data = bytearray(re.sub(b"\t", rng.choice([b",", b";", b" "]), data))
    if data and rng.random() < 0.15:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data)


def text_of(frame, header=True):
    return frame.to_csv(sep="\t", index=False, header=header)


SEGMENTS = segments_of(copies_by_bin(3)[:, :, 90:130], ["1", "2", "3", "X", "Y"])
PLAIN = SEGMENTS.drop(columns="copies")
NAMED = MARKERS.assign(name=MARKERS.index.map("m{}".format))[["name", "chrom", "pos"]][:800:10]
MATRIX = NAMED.assign(**{s: np.sin(np.arange(len(NAMED)) * (2 + n)) for n, s in enumerate("abcd")})
SHEET = pd.DataFrame(
    {"sample": ["S0", "S1", "S2"], "sex": list("MFM"), "patient": list("aab"), "ploidy": 2}
)
REGIONS = NAMED.assign(end=NAMED.pos + 9, wide_start=NAMED.pos, wide_end=NAMED.pos + 99)[:5]
# The file's text, and how it is used.
INPUTS = {
    **{
        caller: (text_of(table(SEGMENTS[SEGMENTS["sample"] == "S1"])), cohort_of)
        for caller, (_, table) in WRITERS.items()
        if caller not in HEADERLESS
    },
    "freec": (
        text_of(WRITERS["freec"][1](SEGMENTS[SEGMENTS["sample"] == "S1"]), header=False),
        lambda path: cohort_of(path, ploidy=2),
    ),
    "vcf": (
        VCF_WRITERS["dragen"][1](SEGMENTS[SEGMENTS["sample"] == "S1"]),
        lambda path: cohort_of(shutil.copy(path, path.with_suffix(".vcf"))),
    ),
    "ascatngs": (
        text_of(WRITERS["ascatngs"][1](SEGMENTS[SEGMENTS["sample"] == "S1"]), False),
        cohort_of,
    ),
    "no header": (text_of(PLAIN, False), cohort_of),
    "with genome": (
        text_of(PLAIN),
        lambda path: cohort_of(path, genome="hg19", gaps="neutral", sample_sheet=SHEET),
    ),
    "folder": (text_of(PLAIN), lambda path: cohort_of(path.parent)),
    "probes": (text_of(MATRIX), cohort_of),
    "named probes": (
        text_of(MATRIX.drop(columns=["chrom", "pos"])),
        lambda path: cohort_of(path, markers=NAMED),
    ),
    "markers": (text_of(NAMED, False), lambda path: cohort_of(PLAIN, markers=path)),
    "regions": (text_of(REGIONS, False), lambda path: cohort_of(PLAIN, exclude=path)),
    "names": (
        text_of(NAMED[["name"]][:5]),
        lambda path: cohort_of(PLAIN, markers=NAMED, exclude=path),
    ),
    "sample list": (text_of(SHEET[["sample"]]), lambda path: cohort_of(PLAIN, keep=path)),
    "sheet": (
        text_of(SHEET),
        lambda path: cohort_of(SEGMENTS.drop(columns="log2"), sample_sheet=path),
    ),
    "expression": (text_of(MATRIX), lambda path: (None, read_matrix(path, Audit()))),
}


@pytest.mark.filterwarnings("error", "ignore::admire_bridge.AdmireWarning")
@pytest.mark.parametrize("kind", INPUTS)
def test_a_damaged_file_gives_a_result_or_a_clear_error(tmp_path, kind):
    text, read = INPUTS[kind]
    path = tmp_path / "input.tsv"
    path.write_text(text)
    read(path)
    refused = 0
    for round in range(ROUNDS):
        path.write_bytes(damaged(text, random.Random(f"{kind} {round}")))
        try:
            cohort, _ = read(path)
        except ab.InputError:
            refused += 1
            continue
        if cohort is None:
            continue
        assert not np.isinf(cohort.profiles.values).any()
        assert (np.diff(cohort.markers.bounds) > 0).all() and cohort.markers.positions.min() >= 1
        assert len(cohort.samples) == cohort.profiles.n_samples == len(cohort.patients)
        for sample in range(len(cohort.samples)):
            stops = cohort.profiles.runs(sample)[1]
            assert stops[-1] == len(cohort.markers) and (np.diff(stops, prepend=0) > 0).all()
    # Much of the damage is harmless, such as a repeated row, and much of it cannot be mended.
    assert ROUNDS - refused >= ROUNDS / 10
    assert refused > 0


@pytest.mark.parametrize("kind", ["dnacopy", "cnvkit", "gatk", "no header", "probes"])
def test_harmless_damage_changes_nothing(tmp_path, kind):
    text, read = INPUTS[kind]
    path = tmp_path / "input.tsv"
    path.write_text(text)
    clean, _ = read(path)
    for round in range(ROUNDS // 6):
        rng = random.Random(round)
        first, *rows = text.splitlines()
        rows += rng.choices(["", "\t\t", "# checked", " "], k=3)
        rng.shuffle(rows)
        saved = rng.choice(["\n", "\r\n", "\r"]).join([first, *rows])
        saved = saved.replace("\t", rng.choice(["\t", ";", " \t"]))
        path.write_bytes(saved.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
        assert_same(read(path)[0], clean)
