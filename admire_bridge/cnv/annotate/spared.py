"""Events that are only a stretch which an event of the other direction leaves alone."""

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.regions import markers_within
from admire_bridge.cnv.core.calling import CARRIER_LOG2
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.restriction import sample_means
from admire_bridge.numeric.types import Bools, Floats

SPARED = "spared"


def are_spared(events: pd.DataFrame, amplitudes: Floats, cohort: Cohort) -> Bools:
    """Judged by where its carriers end up: a deep loss on a gained arm is a real loss.

    `amplitudes` is events x samples, against each event's background.
    """
    within: dict[object, set[str]] = {}
    for event in events.sort_values("level").itertuples():
        within[event.event] = within.get(event.parent, set()) | {event.direction}
    spared = np.array([len(within[name]) > 1 for name in events["event"]], bool)
    sign = np.where(events["direction"][spared] == "gain", 1, -1)[:, None]
    levels = sign * sample_means(cohort.profiles, *markers_within(events[spared], cohort.markers))
    # A sample counts by how far it stands out, so that noise in many does not outvote a few.
    standing_out = np.nan_to_num(sign * amplitudes[spared] - CARRIER_LOG2).clip(0)
    spared[spared] = (standing_out * np.where(levels > CARRIER_LOG2, 1, -1)).sum(axis=1) < 0
    return spared
