"""Parquet tables, of which a large one goes to and from scratch arrays a block at a time."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from admire_bridge.runtime import scratch


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    import pyarrow.parquet as pq  # brings file systems and TLS, which most calls never need

    if table.shape[1] != 1 or not scratch.is_mapped(values := table.iloc[:, 0].to_numpy()):
        table.to_parquet(path, index=False)
        return
    schema = pa.schema([(table.columns[0], pa.from_numpy_dtype(values.dtype), False)])
    # Noise does not compress, and trying takes longer than the writing.
    plain = {"compression": None, "use_dictionary": False, "write_statistics": False}
    with pq.ParquetWriter(path, schema, **plain) as writer:
        for block in scratch.blocks(len(values)):
            writer.write_table(pa.table([values[block]], schema=schema))
            scratch.release(values)


def read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        if file.schema_arrow.types != [pa.float32()]:
            return pd.read_parquet(path)
        values = scratch.empty((file.metadata.num_rows,), "float32")
        first = 0
        for group in range(file.num_row_groups):
            block = file.read_row_group(group).column(0).to_numpy()
            values[first : first + len(block)] = block
            scratch.release(values)
            first += len(block)
        return pd.DataFrame({file.schema_arrow.names[0]: values}, copy=False)
