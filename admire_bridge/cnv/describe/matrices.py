"""Write a large table of few distinct numbers as TSV."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from admire_bridge.io.folder import write_table

_CELLS_AT_ONCE = 2**20


def write_matrix(matrix: pd.DataFrame, path: Path) -> None:
    """Write the index and the values. Formatting each distinct value once is what makes it fast."""
    write_table(matrix.index.to_frame(name=matrix.index.name), path)
    labels = path.read_bytes().split(b"\n")[1:-1]
    write_table(pd.DataFrame(columns=[matrix.index.name, *matrix.columns]), path)
    values, width = matrix.to_numpy(), matrix.shape[1]
    step = max(_CELLS_AT_ONCE // width, 1)
    with path.open("ab") as stream:
        for first in range(0, len(values), step):
            codes, distinct = pd.factorize(values[first : first + step].ravel())
            text = pa.array(np.append(distinct, np.nan), from_pandas=True).cast(pa.string())
            cells = text.fill_null("").take(np.where(codes < 0, len(distinct), codes))
            rows = pa.ListArray.from_arrays(np.arange(0, len(cells) + 1, width), cells)
            lines = pc.binary_join(rows, "\t").cast(pa.binary()).to_pylist()
            stream.writelines(b"%b\t%b\n" % row for row in zip(labels[first:], lines, strict=False))
