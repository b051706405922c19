"""GISTIC's words and units, for the reader and the writer alike."""

import math
import re
from typing import NamedTuple

import numpy as np

from admire_bridge.folders.saved_tables import NEEDS_APOSTROPHE, PLAIN_NAME
from admire_bridge.numeric.types import Floats

# GISTIC's noise threshold, in copy change.
NOISE = 0.1


class Side(NamedTuple):
    """Gains or losses."""

    sign: int
    word: str
    # What the calls mean.
    key: str

    @property
    def short(self) -> str:
        return self.word[:3]


SIDES = {
    "gain": Side(1, "Amplification", "0: no gain; 1: gain; 2: high-level gain"),
    "loss": Side(-1, "Deletion", "0: no loss; 1: loss; 2: deep loss"),
}

LESION_COLUMNS = (
    "Unique Name",
    "Descriptor",
    "Wide Peak Limits",
    "Peak Limits",
    "Region Limits",
    "q values",
    "Residual q values after removing segments shared with higher peaks",
    "Broad or Focal",
    "Amplitude Threshold",
)
GENE_ROWS = (
    "cytoband",
    "q value",
    "residual q value",
    "wide peak boundaries",
    "genes in wide peak",
)
SCORE_COLUMNS = (
    "Type",
    "Chromosome",
    "Start",
    "End",
    "-log10(q-value)",
    "G-score",
    "average amplitude",
    "frequency",
)
# Within a result folder.
GISTIC_FOLDER = "gistic"
SCORES_FILE = "scores.gistic"
ARMS_FILE = "broad_significance_results.txt"


def copy_change(log2: Floats) -> Floats:
    """Copies gained or lost by a diploid cell."""
    # exp2 is four times slower on most processors.
    copies: Floats = 2 * np.exp(log2 * math.log(2)) - 2
    return copies


# GISTIC's files know no quoting.
_UNQUOTED = str.maketrans({"\t": " ", "\n": " ", "\r": " ", '"': "'"})
_formula_start = re.compile(NEEDS_APOSTROPHE)
_is_plain = re.compile(PLAIN_NAME).fullmatch


def as_cell(text: str) -> str:
    """Users' text as one cell that a spreadsheet will not run."""
    if _is_plain(text):
        return text
    return _formula_start.sub("'", text.translate(_UNQUOTED))
