"""What the bridge to R costs: warm calls from R beside Python's, and a million ranges.

python benchmarks/r_calls.py [--repeats N]

It needs R and rpy2, and reads LUAD and ALL from ADMIRE_SHARED. Each figure is the best of the
repeats. R holds a GRanges and a SummarizedExperiment, and Python holds DataFrames.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

import admire_bridge as ab
from admire_bridge.interop.granges import from_granges, to_granges

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("ADMIRE_SHARED", ROOT.parent / "shared")) / "data"
LUAD = DATA / "cohorts" / "luad_hg19" / "segments.seg.gz"
ALL = DATA / "expression" / "all_bcrabl"

BEST_IN_R = """
best <- function(call) {
    call()
    times <- replicate(%d, system.time(call()))
    cat(min(times["elapsed", ]), min(colSums(times[1:2, , drop = FALSE])), "\\n")
}
"""
CALLS_IN_R = f"""
library(admireBridge)
seg <- read.delim("{LUAD}")
luad <- GenomicRanges::makeGRangesFromDataFrame(
    seg, TRUE, start.field = "loc.start", end.field = "loc.end")
best(function() cnvEvents(admire(luad, genome = "hg19", seed = 1)))
values <- as.matrix(read.delim("{ALL}/expression.tsv.gz", row.names = 1, check.names = FALSE))
sheet <- read.delim("{ALL}/samples.tsv")["label"]
all <- SummarizedExperiment::SummarizedExperiment(values, colData = sheet)
best(function() as.data.frame(twilightTest(all, "label", seed = 1)))
"""
MILLION = """
n <- 1e6
million <- GenomicRanges::GRanges(
    sort(sample(paste0("chr", 1:22), n, TRUE)), IRanges::IRanges(sample(2e8, n), width = 1000),
    sample(c("+", "-"), n, TRUE), log2 = rnorm(n), markers = sample(500L, n, TRUE),
    sample = sample(paste0("sample_", 1:5000), n, TRUE))
"""
# The R package's half of the crossing, as its calls make it.
CROSSING_IN_R = """
inside <- asNamespace("admireBridge")
python <- reticulate::py_run_string(local = TRUE, convert = FALSE, "
def make():
    from admire_bridge.interop import exchange, r_arguments
    held = {}
    def keep(data): held['data'] = data
    def take(node): r_arguments.call_with(keep, {'data': exchange.unpack(node)})
    return take, lambda: exchange.pack(held['data'])
take, give = make()")
best(function() python$take(inside$.pack(million)))
best(function() inside$.asGRanges(inside$.unpack(reticulate::py_to_r(python$give()))))
"""


def best(call, repeats):
    """Seconds on the clock and of CPU."""
    call()
    times = []
    for _ in range(repeats):
        start, cpu = time.perf_counter(), time.process_time()
        call()
        times.append((time.perf_counter() - start, time.process_time() - cpu))
    return tuple(map(min, zip(*times, strict=True)))


def times_in_r(repeats):
    with tempfile.TemporaryDirectory() as library:
        install = ["R", "CMD", "INSTALL", "-l", library, ROOT / "r_wrapper"]
        subprocess.run(install, check=True, capture_output=True)
        script = Path(library, "calls.R")
        script.write_text(BEST_IN_R % repeats + CALLS_IN_R + MILLION + CROSSING_IN_R)
        environment = os.environ | {"R_LIBS": library, "RETICULATE_PYTHON": sys.executable}
        lines = subprocess.check_output(["Rscript", script], env=environment, text=True)
    return [tuple(map(float, line.split())) for line in lines.splitlines()]


def shown(times):
    return "{:.2f} s ({:.2f} s CPU)".format(*times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats

    *from_r, into_python, into_r = times_in_r(repeats)
    luad = pd.read_csv(LUAD, sep="\t")
    matrix = pd.read_csv(ALL / "expression.tsv.gz", sep="\t", index_col=0)
    labels = pd.read_csv(ALL / "samples.tsv", sep="\t")["label"]
    calls = {
        "LUAD": lambda: ab.admire(luad, genome="hg19").to_frame(),
        "ALL": lambda: ab.twilight(matrix, labels).genes,
    }
    for (name, call), r in zip(calls.items(), from_r, strict=True):
        python = best(call, repeats)
        allowed = 0.2 + 1.2 * python[0]
        print(f"{name}: R {shown(r)}, Python {shown(python)}; R may take {allowed:.2f} s")
    print(f"A million ranges, R package: to Python {shown(into_python)}, to R {shown(into_r)}")

    from rpy2 import robjects

    million = robjects.r(f"{MILLION}\nmillion")
    for flavour in filter(find_spec, ("pyranges", "pyranges1")):
        ranges = from_granges(million, flavour)
        there = best(lambda flavour=flavour: from_granges(million, flavour), repeats)
        back = best(lambda ranges=ranges: to_granges(ranges), repeats)
        print(f"A million ranges, rpy2 and {flavour}: to Python {shown(there)}, to R {shown(back)}")


if __name__ == "__main__":
    main()
