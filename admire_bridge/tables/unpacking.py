"""A file as UTF-8 text, whether it is packed or not, text or a workbook."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from xopen import xopen

from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.limits import refuse_past_limit
from admire_bridge.tables.cells import ODD_SPACE

_BLOCK_BYTES = 2**24
# Notes with line breaks in them stand in sample sheets, which are small.
_MOST_BYTES_WITH_NOTES = 2**22
_QUOTED_CELL = re.compile(rb'(?<![^\t,;\n])"(?:[^"]++|"")*+"(?![^\t,;\r\n])')


def utf8_of(path: Path, audit: Audit) -> bytes:
    """The file as UTF-8 text with \\n or \\r\\n line ends."""
    if not path.is_file():
        raise InputError(f"{path} is not a file." if path.exists() else f"There is no file {path}.")
    data = _unpacked(path)
    text, encoding = (data, "utf-8") if data.isascii() else _decoded(data)
    if b"\0" in text:
        return _sheet_as_text(data, path.name)
    audit.count(
        "decoded", encoding != "utf-8", "files not in UTF-8", [f"{path.name} as {encoding}"]
    )
    if not text.isascii():
        spaces = len(ODD_SPACE.findall(text.decode()))
        audit.count(
            "odd_spaces", spaces, "non-breaking or invisible spaces made plain", [path.name]
        )
    return _with_a_line_for_each_row(text)


def _with_a_line_for_each_row(data: bytes) -> bytes:
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if len(data) < _MOST_BYTES_WITH_NOTES and b'"' in data:
        data = _QUOTED_CELL.sub(lambda cell: b" ".join(cell[0].splitlines()), data)
    return data


def lines_of(path: Path) -> Iterator[str]:
    """A text file's lines, unpacked only as far as they are asked for. Damage ends them."""
    with suppress(InputError), _opened(path) as stream:
        while line := stream.readline(_BLOCK_BYTES):
            yield line.decode(errors="replace")


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        # Given no name, xopen goes by the content: a browser can unpack a file and keep its .gz.
        with (
            path.open("rb") as file,
            open(file.fileno(), "rb", closefd=False) as nameless,
            xopen(nameless, "rb", threads=0) as stream,
        ):
            yield stream
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each codec has errors of its own
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {reason}.") from error


def _unpacked(path: Path) -> bytes:
    refuse_past_limit(path.stat().st_size, "bytes in a file, unpacked", path.name)
    size = rows = 0
    # It is measured before it is held, since a small file can unpack to more than there is memory.
    with _opened(path) as stream:
        first = block = stream.read(_BLOCK_BYTES)
        while block:
            size, rows = size + len(block), rows + block.count(b"\n")
            refuse_past_limit(size, "bytes in a file, unpacked", path.name)
            refuse_past_limit(rows - 1, "rows in a file", path.name)
            block = stream.read(_BLOCK_BYTES)
    if size == len(first):
        return first
    with _opened(path) as stream:
        return stream.read(size)


def _decoded(data: bytes) -> tuple[bytes, str | None]:
    """The text in UTF-8, and the encoding that it had."""
    from bs4 import UnicodeDammit

    # A table has too few letters for a statistical guess, which takes even UTF-8 for Chinese.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
    return (decoded.unicode_markup or "").encode(), decoded.original_encoding


def _sheet_as_text(data: bytes, name: str) -> bytes:
    """The sheet of a workbook that holds a table, with tabs between its cells."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(title, load_merged_cells=False) for title in book.sheet_names
        ]
    except CalamineError as error:
        raise InputError(
            f"{name} is not text, since it has NUL bytes, and not a workbook ({error}). "
            "Save it as TSV, CSV or xlsx, and unpack a zip first."
        ) from error
    filled = [sheet for sheet in sheets if sheet.height]
    filled = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled[:1]
    if len(filled) > 1:
        titles = ", ".join(sheet.name for sheet in filled)
        raise InputError(f"{name} has several sheets with tables ({titles}). Save one by itself.")
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [
            repr(cell).removesuffix(".0")
            if isinstance(cell, float)
            else " ".join(str(cell).splitlines())
            for cell in row
        ]
        for sheet in filled
        for row in sheet.to_python()
    )
    return text.getvalue().encode()
