"""Save the result that is dosage's worst case, in which every gene lies in an event.

This is a script, so that an earlier checkout can make a result of its own format.
"""

import sys
from dataclasses import replace
from pathlib import Path

import admire_bridge as ab


def save(inputs: Path, folder: Path) -> None:
    found = ab.admire(inputs / "segments.tsv", annotation=inputs / "genes.tsv", resamples=0)
    members = found.genes.assign(event=found.to_frame()["event"][0], in_peak=False, rank=1)
    replace(found, tables=found.tables | {"event_genes.tsv": members}).save(folder)


if __name__ == "__main__":
    save(*map(Path, sys.argv[1:]))
