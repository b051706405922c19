"""The loci of all events, packed small for the browser to draw."""

import base64
import json
import zlib
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from admire_bridge.report import cnv_style, style
from admire_bridge.report.cnv_locus import Loci
from admire_bridge.report.cnv_tracks import evenly

# Samples and columns of a locus. The first size is used at which all loci fit in MOST_BYTES.
SIZES = [(160, 400), (120, 240), (80, 160), (48, 100), (24, 60), (12, 30)]
MOST_BYTES = 2_500_000
LOCI_TRIED = 12

# A log2 ratio takes one signed byte, in these steps.
STEP = 0.05
GAP = -128
PEAK_GENES_LISTED = 100


def packed_loci(loci: Loci) -> dict[str, Any]:
    names = loci.tracks.events.index.to_numpy()
    tried = evenly(names, LOCI_TRIED)
    for size in SIZES:
        if np.mean([len(_packed(loci, name, *size)) for name in tried]) * len(names) <= MOST_BYTES:
            break
    levels = cnv_style.LOG2_SCALE(np.arange(GAP, -GAP) * STEP)
    return {
        "packed": {name: _packed(loci, name, *size) for name in names},
        "first": loci.tracks.strongest_first().index[0],
        "samples": loci.tracks.cohort.samples,
        "step": STEP,
        "palette": [cnv_style.NOT_MEASURED, *map(to_hex, cnv_style.LOG2_COLOURS(levels[1:]))],
        "fullColour": cnv_style.FULL_COLOUR_LOG2,
        "colours": cnv_style.COLOURS | {"peak": style.HIGHLIGHT},
    }


def _packed(loci: Loci, name: str, n_rows: int, n_columns: int) -> str:
    """A line of JSON and then the bytes of the samples' values: deflated, in base 64."""
    locus = loci.of(name, n_rows, n_columns)
    described = vars(locus) | {
        "profile": np.nan_to_num(locus.profile).round(3).tolist(),
        "measured": locus.measured.astype(int).tolist(),
        "blocks": [(block.label, block.samples.tolist()) for block in locus.blocks],
        "peak_genes": loci.peak_genes.get(name, [])[:PEAK_GENES_LISTED],
        "n_peak_genes": len(loci.peak_genes.get(name, [])),
    }
    values = np.concatenate([block.values for block in locus.blocks])
    steps = np.nan_to_num((values / STEP).round().clip(GAP + 1, -GAP - 1), nan=GAP)
    line = json.dumps(described, separators=(",", ":"), allow_nan=False) + "\n"
    return base64.b64encode(zlib.compress(line.encode() + steps.astype(np.int8).tobytes())).decode()
