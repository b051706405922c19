"""A cohort that has been read, checked and centred: what the analysis starts from."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.core.calling import Calling
from admire_bridge.cnv.core.copies import Copies
from admire_bridge.cnv.core.intervals import Intervals
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.cnv.core.profiles import GAIN, LOSS, Profiles
from admire_bridge.numeric.types import Floats

# By the reason: markers at which no change can be believed.
BlindSpots = dict[str, Intervals]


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
    copies: Copies | None = None
    # None if every sample is called from its plain ratios.
    calling: Calling | None = None
    # The rest serves the search and the handling of artefacts, and is not saved.
    directions: tuple[int, ...] = (GAIN, LOSS)
    # For each run of a segmented cohort: the caller's count of its probes, or 0.
    probes: Floats | None = None
    blind_spots: BlindSpots = field(default_factory=dict)
    # As large as the error of taking shared noise out of a matrix, to be shifted with the patients.
    leftover_noise: tuple[Profiles, ...] = ()
    # The same for segments: how much of the patients' sum at each marker may be left of that noise.
    doubt: Floats | None = None

    @property
    def has_alleles(self) -> bool:
        return self.copies is not None and not np.isnan(self.copies.minor.values).all()

    @property
    def has_known_genome(self) -> bool:
        """Whether the markers lie on a real genome, with bands, and not on a simulated one."""
        return bool(self.blind_spots)
