"""Time of the dosage test when all of 20,000 genes lie in events, in 500 samples.

python benchmarks/dosage.py [--genes N] [--samples N] [--threads N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import admire_bridge as ab
from admire_bridge.dosage.simulation import simulate_dosage


def with_every_gene_in_an_event(events):
    """The worst case: a real cohort's events hold a part of the genes."""
    members = events.genes.assign(event=events.to_frame()["event"][0], in_peak=False, rank=1)
    return replace(events, tables=events.tables | {"event_genes.tsv": members})


def timed(name, call, *arguments, **options):
    cpu, start = sum(os.times()[:4]), time.perf_counter()
    call(*arguments, **options)
    seconds, cpu = time.perf_counter() - start, sum(os.times()[:4]) - cpu
    print(f"{name:28} {seconds:6.2f} s, {cpu:6.2f} s CPU", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=20_000)
    parser.add_argument("--samples", type=int, default=500)
    parser.add_argument("--threads", type=int, default=2)
    given = parser.parse_args()
    data = simulate_dosage(genes=given.genes, samples=given.samples)
    found = ab.admire(data.segments, annotation=data.annotation, resamples=0)
    events = with_every_gene_in_an_event(found)
    ab.dosage_test(found, data.matrix, permutations=10)  # loads the compiled kernels

    for name, adjust in {"Python": None, "Python, with purity": data.samples["purity"]}.items():
        timed(name, ab.dosage_test, events, data.matrix, adjust=adjust, threads=given.threads)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        events.save(folder / "cnv")
        data.matrix.round(3).to_csv(folder / "matrix.tsv", sep="\t")
        data.samples.to_csv(folder / "samples.tsv", sep="\t")
        command = [
            sys.executable,
            "-m",
            "admire_bridge",
            "dosage",
            "cnv",
            "matrix.tsv",
            "-o",
            "out",
        ]
        command += ["--no-report", "--threads", str(given.threads)]
        purity = ["--sample-sheet", "samples.tsv", "--adjust", "purity"]
        for name, flags in {"shell": [], "shell, with purity": purity}.items():
            timed(
                name, subprocess.run, command + flags, cwd=folder, check=True, capture_output=True
            )


if __name__ == "__main__":
    main()
