"""Write a large table of few distinct numbers as TSV."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from admire_bridge.io.folder import write_table

_CELLS_AT_ONCE = 2**20
_LINE = re.compile(rb'((?:"[^"]*"|[^"\n])*)\n')


def write_matrix(matrix: pd.DataFrame, path: Path) -> None:
    """Write the index and the values. Formatting each distinct value once is what makes it fast."""
    header = _as_cells([matrix.index.name, *matrix.columns], path)
    labels = _as_cells(matrix.index, path)
    values, width = matrix.to_numpy(), matrix.shape[1]
    step = max(_CELLS_AT_ONCE // width, 1)
    with path.open("wb") as stream:
        stream.write(b"\t".join(header) + b"\n")
        for first in range(0, len(values), step):
            codes, distinct = pd.factorize(values[first : first + step].ravel())
            text = pa.array(np.append(distinct, np.nan), from_pandas=True).cast(pa.string())
            cells = text.fill_null("").take(np.where(codes < 0, len(distinct), codes))
            rows = pa.ListArray.from_arrays(np.arange(0, len(cells) + 1, width), cells)
            lines = pc.binary_join(rows, "\t").cast(pa.binary()).to_pylist()
            stream.writelines(b"%b\t%b\n" % row for row in zip(labels[first:], lines, strict=False))


def _as_cells(names: Iterable[object], scratch: Path) -> list[bytes]:
    """The names quoted and kept from being formulas, just as in every other table."""
    write_table(pd.DataFrame({"name": list(names)}, dtype=object), scratch)
    return _LINE.findall(scratch.read_bytes())[1:]
