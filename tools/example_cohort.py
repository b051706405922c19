"""Write cohort.seg and samples.csv, the simulated tumours of the manual, to the current folder.

With --docs, redraw the manual's pictures and the README's table from them instead.
"""

import re
from itertools import pairwise
from pathlib import Path

import click
import numpy as np
import pandas as pd

import admire_bridge as ab

ROOT = Path(__file__).parents[1]
N_TUMOURS, N_BROAD_PASSENGERS, N_FOCAL_PASSENGERS = 120, 20, 15
BIN_BASES = 50_000
# The autosomes of hg38, in whole megabases.
LENGTHS = (
    248, 242, 198, 190, 181, 170, 159, 145, 138, 133, 135,
    133, 114, 107, 101, 90, 83, 80, 58, 64, 46, 50,
)  # fmt: skip
# Chromosome, start and end in Mb, log2 ratio, and share of the tumours.
BROAD = [
    (1, 125, 248, 0.4, 0.4), (3, 0, 198, -0.4, 0.35), (7, 0, 159, 0.4, 0.5),
    (8, 45, 145, 0.4, 0.35), (10, 0, 133, -0.4, 0.5), (13, 0, 114, -0.4, 0.3),
    (20, 0, 64, 0.4, 0.3),
]  # fmt: skip
# The same, with one position that each tumour's change reaches past by a distance of its own.
FOCAL = [
    (4, 54.26, 1.0, 0.15), (7, 55.1, 1.2, 0.3), (8, 127.74, 0.8, 0.25),
    (9, 21.98, -1.0, 0.35), (10, 87.92, -0.8, 0.2), (11, 69.65, 1.0, 0.2),
    (12, 68.83, 1.0, 0.12), (13, 48.34, -0.8, 0.15), (18, 51.06, -0.8, 0.1),
]  # fmt: skip
TABLE_ROWS = 6


def changes_of_a_tumour(rng):
    """Chromosome, start and end in Mb, and log2 ratio."""
    changes = [change for *change, share in BROAD if rng.random() < share]
    for chrom, at, ratio, share in FOCAL:
        if rng.random() < share:
            left, right = 0.04 + rng.exponential(0.6, 2)
            changes.append((chrom, at - left, at + right, ratio * rng.uniform(0.4, 1.3)))
    for reach in [30] * N_BROAD_PASSENGERS + [1] * N_FOCAL_PASSENGERS:
        chrom = rng.choice(len(LENGTHS), p=np.divide(LENGTHS, sum(LENGTHS)))
        at, half = rng.uniform(0, LENGTHS[chrom]), rng.exponential(reach)
        changes.append((chrom + 1, at - half, at + half, rng.choice([-0.4, 0.4])))
    return changes


def segments_of(sample, rng):
    changes = changes_of_a_tumour(rng)
    for chrom, length in enumerate(LENGTHS, 1):
        middles = (np.arange(length * 10**6 // BIN_BASES) + 0.5) * BIN_BASES / 1e6
        values = np.zeros(len(middles))
        for _, start, end, ratio in (change for change in changes if change[0] == chrom):
            values[slice(*middles.searchsorted([start, end]))] += ratio
        edges = [0, *np.flatnonzero(np.diff(values)) + 1, len(values)]
        for first, stop in pairwise(edges):
            value = round(values[first] + rng.normal(0, 0.02), 3)
            yield sample, f"chr{chrom}", first * BIN_BASES + 1, stop * BIN_BASES, value


def simulate():
    rng = np.random.default_rng(1)
    samples = [f"tumour_{number}" for number in range(1, N_TUMOURS + 1)]
    rows = [row for sample in samples for row in segments_of(sample, rng)]
    sheet = {
        "sample": samples,
        "subtype": rng.choice(["classical", "mesenchymal", "proneural"], N_TUMOURS),
        "age": rng.normal(60, 11, N_TUMOURS).round().astype(int),
    }
    segments = pd.DataFrame(rows, columns=["sample", "chrom", "start", "end", "log2"])
    return segments, pd.DataFrame(sheet)


def table_of(targets):
    lines = [
        "| Gene | Band | Direction | q-value | Patients | Focally | Other candidates |",
        "|---|---|---|---|---|---|---|",
    ]
    for row in targets.head(TABLE_ROWS).itertuples():
        figures = [f"{row.q_value:.0e}", f"{row.frequency:.0%}", f"{row.focal_frequency:.0%}"]
        others = ", ".join(row.genes.split(",")[1:])
        lines.append(f"| {' | '.join([row.gene, row.band, row.direction, *figures, others])} |")
    return "\n".join(lines) + "\n"


def redraw(segments, sheet):
    result = ab.admire(segments, genome="hg38", sample_sheet=sheet, fdr=0.05)
    plots = {
        "genome": {},
        "locus": {"target": "CDKN2A"},
        "oncoprint": {"tracks": "subtype,age"},
        "heatmap": {},
    }
    for name, options in plots.items():
        result.save_plot(name, ROOT / f"docs/images/{name}.png", **options)
    readme, table = ROOT / "README.md", table_of(result.to_frame("targets"))
    readme.write_text(re.sub(r"(?m)^\| Gene \|.*\n(\|.*\n)+", table, readme.read_text()))


@click.command(help=__doc__)
@click.option("--docs", is_flag=True)
def main(docs):
    segments, sheet = simulate()
    if docs:
        redraw(segments, sheet)
        return
    for name in ("cohort.seg", "samples.csv"):
        if Path(name).exists():
            raise click.ClickException(f"{name} is here already. Run this in another folder.")
    segments.to_csv("cohort.seg", sep="\t", index=False)
    sheet.to_csv("samples.csv", index=False)


if __name__ == "__main__":
    main()
