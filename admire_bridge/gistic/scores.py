"""The table behind scores.gistic: how often and how far each stretch is gained or lost."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.aggregate import aggregate
from admire_bridge.cnv.cohort import Cohort
from admire_bridge.cnv.describe.regions import markers_within
from admire_bridge.cnv.markers import Markers
from admire_bridge.genome.builds import numbered_sex_chromosomes
from admire_bridge.genome.names import bare_name
from admire_bridge.gistic.vocabulary import NOISE, SCORE_COLUMNS, SIDES, copy_change

# GISTIC's default. Without a cap a single amplicon would dwarf the rest of the plot.
_CAP = 1.5


def score_table(cohort: Cohort, events: pd.DataFrame, genome: str | None) -> pd.DataFrame:
    """A row for each run of markers with the same figures; gains, then losses."""
    markers, profiles = cohort.markers, cohort.profiles
    number_of = {name: n for n, name in numbered_sex_chromosomes(genome or "").items()}
    chromosomes = np.array([number_of.get(c, c) for c in map(bare_name, markers.chromosomes)])

    def total(values: NDArray) -> NDArray[np.float64]:
        return aggregate(profiles._replace(values=values))

    changes = copy_change(np.clip(profiles.values, -_CAP, _CAP))
    measured = np.maximum(total(~np.isnan(changes)), 1)
    halves = []
    for direction, side in SIDES.items():
        is_altered = side.sign * changes > NOISE
        altered = total(is_altered)
        size = np.where(altered > 0, total(np.where(is_altered, np.abs(changes), 0)), 0)
        log_q = _log_q(markers, events[events["direction"] == direction])
        figures = np.array(
            [log_q, size / measured, size / np.maximum(altered, 1), altered / measured]
        )
        is_first = np.append(True, (figures[:, 1:] != figures[:, :-1]).any(axis=0))
        is_first[markers.bounds[:-1]] = True
        first = np.flatnonzero(is_first)
        last = np.append(first[1:], len(markers)) - 1
        columns = [
            side.short,
            chromosomes[markers.bounds.searchsorted(first, side="right") - 1],
            markers.positions[first],
            markers.positions[last],
            *figures[:, first].round(6),
        ]
        halves.append(pd.DataFrame(dict(zip(SCORE_COLUMNS, columns, strict=True))))
    return pd.concat(halves, ignore_index=True)


def _log_q(markers: Markers, events: pd.DataFrame) -> NDArray[np.float64]:
    """At each marker, -log10 of the least q-value of the events there; 0 outside them."""
    log_q = np.zeros(len(markers))
    for first, stop, q in zip(*markers_within(events, markers), events["q_value"], strict=True):
        log_q[first:stop] = np.maximum(log_q[first:stop], abs(np.log10(q)))
    return log_q
