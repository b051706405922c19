"""A file as UTF-8 text, whether it is packed or not, text or a workbook."""

import bz2
import csv
import gzip
import io
import lzma
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.limits import LIMITS, refuse_past_limit

_UNPACKERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BLOCK_BYTES = 2**24
# Notes with line breaks in them stand in sample sheets, which are small.
_MOST_BYTES_WITH_NOTES = 2**22
_QUOTED_CELL = re.compile(rb'(?<![^\t,;\n])"(?:[^"]++|"")*+"(?![^\t,;\r\n])')


def utf8_of(path: Path, audit: Audit) -> bytes:
    """The file as UTF-8 text with \\n or \\r\\n line ends."""
    if not path.is_file():
        raise InputError(f"{path} is not a file." if path.exists() else f"There is no file {path}.")
    limit = "bytes in a file, unpacked"
    refuse_past_limit(path.stat().st_size, limit, path.name)
    data = path.read_bytes()
    for magic, unpacker in _UNPACKERS.items():
        if data.startswith(magic):
            with unpacker(io.BytesIO(data)) as stream:
                unpacked = io.BytesIO()
                while unpacked.tell() <= LIMITS[limit] and unpacked.write(
                    stream.read(_BLOCK_BYTES)
                ):
                    pass
            refuse_past_limit(unpacked.tell(), limit, path.name)
            data = unpacked.getvalue()
            break
    if data.startswith(_WORKBOOKS):
        return _sheet_as_text(data, path.name)
    if not data.isascii() or b"\0" in data[:4]:
        data = _recoded(data, path.name, audit)
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise InputError(f"{path.name} has a NUL byte in line {line}. Save it as TSV, CSV or xlsx.")
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if len(data) < _MOST_BYTES_WITH_NOTES and b'"' in data:
        data = _QUOTED_CELL.sub(lambda cell: b" ".join(cell[0].splitlines()), data)
    return data


def _recoded(data: bytes, name: str, audit: Audit) -> bytes:
    from charset_normalizer import from_bytes

    # A table has too few letters to tell encodings apart, so the likeliest are asked first.
    likeliest = [] if b"\0" in data[:4] else [(["utf_8"], 10.0), (["cp1252"], 0.1)]
    for encodings, threshold in [*likeliest, (None, 0.5)]:
        decoded = from_bytes(data, cp_isolation=encodings, threshold=threshold).best()
        if decoded is not None:
            is_other = decoded.encoding != "utf_8"
            audit.count(
                "decoded", is_other, "files not in UTF-8", [f"{name} as {decoded.encoding}"]
            )
            return str(decoded).removeprefix("\ufeff").encode(errors="replace")
    raise InputError(f"{name} is not text. Save it as TSV, CSV or xlsx.")


def _sheet_as_text(data: bytes, name: str) -> bytes:
    """The sheet of a workbook that holds a table, with tabs between its cells."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(title, load_merged_cells=False) for title in book.sheet_names
        ]
    except CalamineError as error:
        raise InputError(f"{name} is not a workbook ({error}). Unpack a zip first.") from error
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
