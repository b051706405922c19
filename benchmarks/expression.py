"""Time and memory of differential expression, beside twilight's stored figures.

python benchmarks/expression.py [CASE...] [--threads N]

Each case runs in a process of its own. The ALL set is read from ADMIRE_SHARED.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

import admire_bridge as ab

SHARED = Path(os.environ.get("ADMIRE_SHARED", Path(__file__).parents[2] / "shared"))
ALL = SHARED / "data" / "expression" / "all_bcrabl"

# twilight 1.83.7 on ALL, one thread; filtering and the bootstrap are extrapolated.
TWILIGHT_SECONDS = {"p-values": 134, "filtering": 360, "bootstrap": 1700}
CASES = [*TWILIGHT_SECONDS, "shell", "large-1000", "large-10000"]


def prepare(case, threads):
    """The call to time. Reading the data and loading the compiled kernels come before it."""
    small = ab.simulate_expression(genes=200)
    ab.twilight(small.matrix, small.samples["group"], permutations=10)
    if case.startswith("large"):  # 60,000 genes x 1,000 samples
        matrix, sheet, _ = ab.simulate_expression(genes=60_000, samples=1000, effect=0.2)
        count = int(case.removeprefix("large-"))
        return partial(ab.twilight, matrix, sheet["group"], permutations=count, threads=threads)
    matrix = pd.read_csv(ALL / "expression.tsv.gz", sep="\t", index_col=0)
    labels = pd.read_csv(ALL / "samples.tsv", sep="\t")["label"]
    if case == "p-values":  # with SEP and the maps, which twilight's figure does not include
        return partial(ab.twilight, matrix, labels, permutations=10_000, threads=threads)
    if case == "filtering":
        return partial(ab.filter_permutations, matrix, labels, threads=threads)
    if case == "bootstrap":
        p = ab.twilight(matrix, labels).genes["p_value"]
        return partial(ab.sep, p, bootstrap=1000, threads=threads)
    return partial(whole_command, threads)


def whole_command(threads):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "admire_bridge", "twilight", ALL / "expression.tsv.gz"]
        command += ["--sample-sheet", ALL / "samples.tsv", "--group", "label", "-o", folder]
        command += ["--permutations", "10000", "--no-report", "--threads", str(threads)]
        subprocess.run(command, check=True, capture_output=True)


def measure(case, threads):
    call = prepare(case, threads)
    cpu, start = sum(os.times()[:4]), time.perf_counter()
    call()
    seconds, cpu = time.perf_counter() - start, sum(os.times()[:4]) - cpu
    who = resource.RUSAGE_CHILDREN if case == "shell" else resource.RUSAGE_SELF
    peak = resource.getrusage(who).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    line = f"{case:12} {seconds:6.2f} s, {cpu:6.2f} s CPU, {peak:5.0f} MiB"
    if stored := TWILIGHT_SECONDS.get(case):
        line += f", {stored / seconds:.0f} times faster than twilight's stored {stored} s"
    return line


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; by default all")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        for case in arguments.cases or CASES:
            print(processes.submit(measure, case, arguments.threads).result(), flush=True)


if __name__ == "__main__":
    main()
