"""One table of a result as a TSV or Parquet file, which reads back exactly."""

import re
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from admire_bridge.folders.parquet import read_parquet, write_parquet

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
_FORMULA_START = r"[=+\-@\t\r']"
NEEDS_APOSTROPHE = f"^(?={_FORMULA_START})"
# A name that every table holds as it is, like nearly all those of genes, bands and samples.
PLAIN_NAME = r"\w[\w.-]*"
_SOME_NEED_APOSTROPHE = re.compile(f"\0{_FORMULA_START}")


def write_table(table: pd.DataFrame, path: Path) -> None:
    if path.suffix == ".parquet":
        write_parquet(table, path)
    else:
        write_tsv(table, path)


def write_tsv(table: pd.DataFrame, path: Path | BinaryIO) -> None:
    """Users' text stays text when a spreadsheet opens it."""
    safe = table.copy(deep=False)
    for column in _text_columns(column_types(table)):
        safe[column] = _as_plain_text(safe[column])
    safe.columns = _as_plain_text(safe.columns)
    safe.to_csv(path, sep="\t", index=False, lineterminator="\n")


def _as_plain_text(cells: pd.Series | pd.Index) -> pd.Series | pd.Index:
    text = cells.astype("string[python]")
    # It is rare, so one search of all the cells together comes first.
    if not _SOME_NEED_APOSTROPHE.search("\0".join(["", *text.to_numpy(object, na_value="")])):
        return text
    return text.str.replace(NEEDS_APOSTROPHE, "'", regex=True)


def read_saved_table(path: Path, types: Mapping[str, str]) -> pd.DataFrame:
    if path.suffix == ".parquet":
        return read_parquet(path)
    # Reals are read as text first: pandas 2 would otherwise be off in their last digit.
    reals = {name: kind for name, kind in types.items() if kind.startswith("float")}
    as_text = dict.fromkeys([*reals, *_text_columns(types)], str)
    with path.open("rb") as stream:
        has_crlf = stream.readline().endswith(b"\r\n")  # as git on Windows checks it out
    table = pd.read_csv(
        BytesIO(path.read_bytes().replace(b"\r\n", b"\n")) if has_crlf else path,
        sep="\t",
        header=0,
        lineterminator="\n",
        names=list(types),
        dtype={**types, **as_text},
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
    ).astype(dict.fromkeys(reals, object))
    table = table.astype(reals)
    for column in _text_columns(types):
        table[column] = table[column].str.removeprefix("'")
    return table


def column_types(table: pd.DataFrame) -> dict[str, str]:
    return {
        str(name): str(dtype) if pd.api.types.is_numeric_dtype(dtype) else "text"
        for name, dtype in table.dtypes.items()
    }


def _text_columns(types: Mapping[str, str]) -> list[str]:
    return [name for name, kind in types.items() if kind == "text"]
