"""Time the readers on simulated files, beside one bare pass of pyarrow over the same file.

python benchmarks/reading.py [--scale 0.1]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

import admire_bridge as ab
from admire_bridge.audit import Audit
from admire_bridge.genome.builds import sizes
from admire_bridge.io.matrix import read_matrix

SEGMENTS_PER_CHROMOSOME = 9
PROBE_SPACING = 1600


def segments(n_samples: int, rng: np.random.Generator) -> pa.Table:
    """About 200 segments a sample, on the probes of a SNP array."""
    probes = np.array([size // PROBE_SPACING for size in sizes("hg19").values()][:23])
    shares = rng.dirichlet(np.ones(SEGMENTS_PER_CHROMOSOME), (n_samples, len(probes)))
    counts = 1 + (shares * (probes[:, None] - 2 * SEGMENTS_PER_CHROMOSOME)).astype(int)
    last = counts.cumsum(axis=2)
    sample, chrom, _ = np.indices(counts.shape).reshape(3, -1)
    return pa.table(
        {
            "ID": pa.array([f"S{number}" for number in rng.permutation(n_samples)]).take(sample),
            "chrom": chrom + 1,
            "loc.start": (last - counts + 1).ravel() * PROBE_SPACING,
            "loc.end": last.ravel() * PROBE_SPACING,
            "num.mark": counts.ravel(),
            "seg.mean": rng.normal(0, 0.3, counts.size).round(4),
        }
    )


def expression(n_genes: int, n_samples: int, rng: np.random.Generator) -> pa.Table:
    values = {f"S{number}": rng.normal(8, 2, n_genes).round(4) for number in range(n_samples)}
    return pa.table({"gene": [f"G{number}" for number in range(n_genes)], **values})


def report(what: str, work: Callable[[], object]) -> None:
    """Print the best of three runs."""
    times = []
    for _ in range(3):
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        work()
        times.append((time.perf_counter() - wall, sum(os.times()[:4]) - cpu))
    print(f"  {what:<28}{min(times)[0]:6.2f} s, CPU {min(times)[1]:5.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="Share of the full sizes.")
    scale = parser.parse_args().scale
    rng = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.tsv")

        def save(table: pa.Table) -> None:
            style = pyarrow.csv.WriteOptions(delimiter="\t", quoting_style="none")
            pyarrow.csv.write_csv(table, path, style)
            print(f"{len(table):,} rows x {table.num_columns:,}, {path.stat().st_size >> 20} MB")
            tabs = pyarrow.csv.ParseOptions(delimiter="\t")
            report("pyarrow alone", lambda: pyarrow.csv.read_csv(path, parse_options=tabs))

        save(segments(int(10_000 * scale), rng))
        report("read_segments", lambda: ab.read_segments(path))
        report("check", lambda: ab.check(path))
        command = [sys.executable, "-m", "admire_bridge", "check", path]
        report("admire check, with start-up", lambda: subprocess.check_output(command))
        save(expression(int(60_000 * scale), 1000, rng))
        report("read_matrix", lambda: read_matrix(path, Audit()))


if __name__ == "__main__":
    main()
