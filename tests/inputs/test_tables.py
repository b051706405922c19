import bz2
import gzip
import lzma

import numpy as np
import pandas as pd
import pytest
from inputs.cohorts import counts

import admire_bridge as ab
from admire_bridge.runtime import limits
from admire_bridge.runtime.audit import Audit
from admire_bridge.tables import barcodes
from admire_bridge.tables.matrix import read_matrix
from admire_bridge.tables.reader import read_names, read_table
from admire_bridge.tables.sample_sheet import read_sample_sheet

CLEAN = "gene\t007\tS2\nA1\t1.5\t-2000.25\nGène\t0.125\tNA\n0012\t3\t4e-2\n"
HEAD, _, BODY = CLEAN.partition("\n")
SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "commas": CLEAN.replace("\t", ","),
    "spaces": CLEAN.replace("\t", "   "),
    "semicolons": "sep=;\n" + CLEAN.replace("\t", ";").replace(".", ","),
    "decimal commas": CLEAN.replace(".", ","),
    "thousands": CLEAN.replace("2000", "2,000"),
    "thousands points": CLEAN.replace(".", ",").replace("2000", "2.000"),
    "unicode minus": CLEAN.replace("-2000", "\u22122\xa0000"),
    "quotes": "".join('"' + line.replace("\t", '","') + '"\n' for line in CLEAN.splitlines()),
    "R": CLEAN.removeprefix("gene\t"),
    "write.table": '"007" "S2"\n"A1" 1.5 -2000.25\n"Gène" 0.125 NA\n"0012" 3 4e-2\n',
    "padding": CLEAN.replace("\t", " \t ").replace("\n", "\t\n"),
    "comments": "# made by hand, twice\n" + CLEAN.replace("Gène", "# checked\nGène"),
    "commented header": "#" + CLEAN,
    "title": "Our study, 2024\n\nExported:\ttoday\n" + CLEAN,
    "title in a sheet": "Our study\t\t\n\t\t\n" + CLEAN + "\t\t\n",
    "two headers": "\tcase\tcase\n" + CLEAN,
    "units": f"{HEAD}\n\tlog2\tlog2\n{BODY}",
    "totals": CLEAN + "Total\t4.625\t-2000.21\n",
    "empty rows": CLEAN.replace("\n", "\n\n  \n"),
    "pasted together": CLEAN.replace("Gène", f"{HEAD}\nGène"),
    "gct": "#1.2\n3\t2\nName\tDescription\t007\tS2\n"
    + BODY.replace("\t1.5", "\tx\t1.5").replace("\t0.1", "\ty\t0.1").replace("\t3", "\tz\t3"),
    "decomposed accent": CLEAN.replace("è", "e\u0300"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "fast bzip2": bz2.compress(CLEAN.encode(), 1),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def assert_clean(matrix):
    assert matrix.samples == ("007", "S2")
    assert matrix.names.tolist() == ["A1", "Gène", "0012"]
    np.testing.assert_array_equal(matrix.values, [[1.5, -2000.25], [0.125, np.nan], [3, 0.04]])


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(saved, way):
    assert_clean(read_matrix(saved(SAVED[way]), Audit()))


def test_workbooks_and_frames(tmp_path):
    frame = pd.DataFrame(
        {"gene": ["A1", "Gène", "0012"], "007": [1.5, 0.125, 3], "S2": [-2000.25, None, 0.04]}
    )
    frame.to_excel(tmp_path / "a.xlsx", index=False, startrow=2, startcol=1)
    for source in (
        tmp_path / "a.xlsx",
        frame,
        frame.set_index("gene"),
        frame.convert_dtypes(),
        frame.astype(object),
    ):
        assert_clean(read_matrix(source, Audit()))
    with pd.ExcelWriter(tmp_path / "b.xlsx") as book:
        frame.to_excel(book, sheet_name="raw")
        frame.to_excel(book, sheet_name="final")
    with pytest.raises(ab.InputError, match="raw, final"):
        read_matrix(tmp_path / "b.xlsx", Audit())


@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}, {"sep": " "}])
def test_a_wide_matrix_keeps_every_digit(tmp_path, style):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 30))).add_prefix("S")
    frame.iloc[80, 20] = np.nan
    frame.rename(index="g{}".format).to_csv(
        tmp_path / "m", na_rep="NA", index_label="gene", **style
    )
    np.testing.assert_array_equal(read_matrix(tmp_path / "m", Audit()).values, frame)


@pytest.mark.parametrize("mark", ".,")
def test_counts_with_thousands_marks(saved, mark):
    matrix = read_matrix(saved(f"gene\ta\nx\t1{mark}740\ny\t567\nz\t2{mark}001\n"), Audit())
    assert matrix.values.ravel().tolist() == [1740, 567, 2001]


def test_what_is_skipped_is_counted(saved):
    audit = Audit()
    read_table(saved(f"Title\n{CLEAN}\t\t\n#\t\t\n{HEAD}\nTotal\t1\t2\n"), audit, "x")
    assert counts(audit) == dict.fromkeys(
        ["title_lines", "empty_rows", "comment_lines", "repeated_headers", "rows_of_totals"], 1
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEAD, "has no rows"),
        (
            CLEAN.replace("0.125", "low"),
            r"007 must hold numbers: 1 row breaks this \(line 3: 'low'\)",
        ),
        (CLEAN.replace("A1", "A\t1"), r"more cells than the header's 3.*line 2"),
        (CLEAN.replace("S2", "007"), "a name of its own"),
        ("gene\ta\nx\t1,234\ny\t2,345\n", "decimal or a thousands mark"),
        ("a\tb\n1.5\t2.5\n0.5\t1.5\n", "Add a column of names"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "Cannot read"),
        (b"PK\x03\x04\0 not a workbook", "not a workbook"),
        (CLEAN.replace("A1", "A\0"), "NUL"),
    ],
)
def test_a_bad_table_names_the_cause(saved, content, message):
    with pytest.raises(ab.InputError, match=message):
        read_matrix(saved(content), Audit())


def test_a_packed_file_is_refused_at_the_limit(saved, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "bytes in a file, unpacked", 1000)
    with pytest.raises(ab.InputError, match="limit of 1,000 bytes"):
        read_table(saved(gzip.compress(b"1\n" * 9999)), Audit(), "x")


def test_one_column_with_decimal_commas(saved):
    for text in ("p\n0,5\n1\n0,025\n", "0,5\n1\n0,025\n"):
        assert read_table(saved(text), Audit(), "x", header=None).numbers(0).tolist() == [
            0.5,
            1,
            0.025,
        ]


@pytest.mark.parametrize(
    "text", ["007\nmy sample\n", "Array\n007\n\nmy sample\n007", "age,ID\n5,007\n6,my sample\n"]
)
def test_a_list_of_names(saved, text):
    assert read_names(saved(text), Audit(), "list", ["array", "id"]) == ["007", "my sample"]


def test_a_sample_sheet(saved):
    text = 'Clinic,Tube,GROUP,age,note\nx,007,a,50,"two\nlines"\nx,08,NA,,\nx,007,a,50,two lines\n'
    sheet = read_sample_sheet(saved(text), Audit(), ["007", "08"])
    assert sheet.text("group", ["08", "007", "other"]) == [None, "a", None]
    np.testing.assert_array_equal(sheet.numbers("Age", ["007", "08"]), [50, np.nan])
    with pytest.raises(ab.InputError, match="leading zeros"):
        read_sample_sheet(pd.DataFrame({"sample": [7, 8]}), Audit(), ["007", "08"])
    with pytest.raises(ab.InputError, match="must have one row"):
        read_sample_sheet(saved("sample,group\na,1\na,2\n"), Audit())


@pytest.mark.parametrize(
    ("sample", "patient", "is_normal"),
    [
        ("TCGA-AB-2803", "TCGA-AB-2803", False),
        ("TCGA-E2-A1B1-01A-21D-A12N-01", "TCGA-E2-A1B1", False),
        ("TCGA.E2.A1B1.11A", "TCGA-E2-A1B1", True),
        ("TCGA-E2-A1B1-10A-01D;TCGA-E2-A1B1-01A-21D", "TCGA-E2-A1B1", False),
        ("P-0002068-T01-IM3", "P-0002068", False),
        ("primary_GBM_10", None, False),
    ],
)
def test_barcodes(sample, patient, is_normal):
    assert (barcodes.patient_of(sample), barcodes.is_normal(sample)) == (patient, is_normal)
