"""Time `admire cnv` on the real cohorts, start-up included, beside its own floor.

The floor is starting Python and importing pandas, pyarrow and numba.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHARED = Path(os.environ.get("ADMIRE_SHARED", Path(__file__).parents[2] / "shared"))
COHORTS, GENES = SHARED / "data/cohorts", SHARED / "data/genes"
GLIOMA = [
    COHORTS / "glioma_hg16/segmentationfile.txt.gz",
    *("--markers", COHORTS / "glioma_hg16/markersfile.txt.gz"),
    *("--exclude", COHORTS / "glioma_hg16/cnvfile.txt.gz"),
    *("--keep", COHORTS / "glioma_hg16/samples_141.txt"),
]
HG16 = ["--annotation", GENES / "hg16.genes.bed.gz", "--bands", GENES / "hg16.cytobands.bed.gz"]
LUAD, CRC = COHORTS / "luad_hg19/segments.seg.gz", COHORTS / "crc_panel_hg19/segments.seg.gz"
EVENTS_ONLY = ["--resamples", "0", "--no-report", "--no-gistic"]
CASES = {
    "141 gliomas, events only": [*GLIOMA, *EVENTS_ONLY],
    "141 gliomas, paper method, events only": [*GLIOMA, "--method", "paper", *EVENTS_ONLY],
    "141 gliomas, everything": [*GLIOMA, *HG16],
    "LUAD, events only": [LUAD, *EVENTS_ONLY],
    "LUAD, everything": [LUAD, "--genome", "hg19"],
    "CRC panel, events only": [CRC, *EVENTS_ONLY],
}


def measured(*arguments, **environment):
    """Seconds and peak megabytes of one Python process."""
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | environment)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def best_of_three(*arguments):
    return min(measured(*arguments) for _ in range(3))


def main():
    floor, _ = best_of_three("-c", "import pandas, pyarrow.csv, numba")

    def report(case, seconds, megabytes):
        print(f"{case:42}{seconds:6.2f} s{megabytes:6.0f} MB{seconds / floor:6.1f} x floor")

    report("--help", *best_of_three("-m", "admire_bridge", "--help"))
    with tempfile.TemporaryDirectory() as scratch:
        command = ["-m", "admire_bridge", "cnv", "-o", Path(scratch, "result")]
        for case, arguments in CASES.items():
            report(case, *best_of_three(*command, *arguments))
        cold = measured(*command, *GLIOMA, *HG16, NUMBA_CACHE_DIR=str(Path(scratch, "cache")))
        report("141 gliomas, everything, first run", *cold)


if __name__ == "__main__":
    main()
