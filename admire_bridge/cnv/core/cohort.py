"""A cohort that has been read, checked and centred: what the analysis starts from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.profiles import Profiles


@dataclass(frozen=True)
class Cohort:
    markers: Markers
    samples: tuple[str, ...]
    # Centred log2 ratios, finite or NaN. Some sample has a value at every marker.
    profiles: Profiles
    segmented: bool
    # The patient of each sample, numbered from 0. Near-identical profiles share a number.
    patients: NDArray[np.int64]
    # A name for each patient number.
    patient_names: tuple[str, ...]
