"""The state of each sample at some loci: the one definition of a carrier of a target."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.calls import as_called, thresholds_of
from admire_bridge.cnv.annotate.regions import DECIMALS, patient_means
from admire_bridge.cnv.core.calling import CARRIER_LOG2
from admire_bridge.cnv.core.carriers import levels_around
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.profiles import GAIN, LOSS
from admire_bridge.cnv.core.restriction import sample_means
from admire_bridge.numeric.types import Bools, Floats, Ints


class States(NamedTuple):
    """Loci x samples, in log2 and counted in each locus's direction; NaN where not measured."""

    level: Floats
    # The sample's median over the surroundings.
    around: Floats
    # What the level must pass to be a change at high level, and to be one at all.
    high_from: Floats
    changed_from: Floats

    @classmethod
    def at(
        cls, first: Ints, stop: Ints, sign: Ints, cohort: Cohort, arm_values: Floats
    ) -> "States":
        called, thresholds = as_called(cohort), thresholds_of(cohort, arm_values)
        level = sample_means(called.profiles, first, stop)
        around = levels_around(first, stop, called)
        changed_from, high_from = (
            np.where(sign[:, None] > 0, up, down)
            for up, down in zip(thresholds.towards(GAIN), thresholds.towards(LOSS), strict=True)
        )
        level, around = ((own * sign[:, None]).round(DECIMALS) + 0.0 for own in (level, around))
        return cls(level, around, high_from, changed_from)

    @classmethod
    def from_table(cls, table: pd.DataFrame, n_samples: int) -> "States":
        if "changed_from" not in table:  # saved before samples had thresholds of their own
            table = table.assign(changed_from=CARRIER_LOG2)
        return cls._make(table[name].to_numpy(float).reshape(-1, n_samples) for name in cls._fields)

    def to_table(self) -> pd.DataFrame:
        return pd.DataFrame({name: own.ravel() for name, own in self._asdict().items()})

    def of_patients(self, cohort: Cohort) -> "States":
        """A patient is the mean of their samples, so that more samples are no more chances."""
        return States._make(patient_means(own, cohort) for own in self)

    @property
    def measured(self) -> Bools:
        return ~np.isnan(self.level)

    @property
    def changed(self) -> Bools:
        return self.level > self.changed_from

    @property
    def focal(self) -> Bools:
        return self.changed & ((self.level - self.around).round(DECIMALS) > CARRIER_LOG2)

    @property
    def high(self) -> Bools:
        return self.level > self.high_from

    @property
    def calls(self) -> Floats:
        """1 for a change, and 2 for one at high level."""
        return np.where(self.measured, self.changed.astype(float) + self.high, np.nan)

    def frequencies(self) -> dict[str, Floats | Ints]:
        """Among the columns that are measured."""
        measured = np.maximum(self.measured.sum(axis=1), 1)
        kinds = {
            "frequency": self.changed,
            "focal_frequency": self.focal,
            "high_frequency": self.high,
        }
        shares = {name: (own.sum(axis=1) / measured).round(4) for name, own in kinds.items()}
        return {"n_patients": self.changed.sum(axis=1), **shares}
