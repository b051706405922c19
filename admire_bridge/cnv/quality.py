"""What was understood of a cohort, without analysing it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.prepare.pipeline import prepare
from admire_bridge.cnv.read.options import InputOptions
from admire_bridge.numeric.arrays import how_many, medians_in_place
from admire_bridge.numeric.spread import STEP_TO_DEVIATION
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.parallel import thread_map
from admire_bridge.runtime.scratch import rows_in_turn

ALTERED = 0.1
# GISTIC2 leaves out a sample with more segments than this. We keep it, and point it out.
MANY_SEGMENTS = 2500


@dataclass(frozen=True, repr=False)
class CohortCheck:
    # A row of quality figures for each sample.
    samples: pd.DataFrame
    n_markers: int
    chromosomes: tuple[str, ...]
    audit: Audit

    def summary(self) -> str:
        """What was read, how it was understood, and what was dropped or repaired."""
        span = " to ".join(dict.fromkeys((self.chromosomes[0], self.chromosomes[-1])))
        head = (
            f"{len(self.samples):,} samples, {self.n_markers:,} markers, "
            f"{len(self.chromosomes):,} chromosomes ({span})"
        )
        return "\n  ".join([head, *self.audit.lines()])

    def __repr__(self) -> str:
        return self.summary()


def check_cohort(data: object, settings: InputOptions) -> CohortCheck:
    audit = Audit()
    with thread_map(None) as mapper:
        prepared = prepare(data, settings, audit, join_by_default=True, mapper=mapper)
    cohort = prepared.cohort
    stated = list(map(prepared.annotations.described.of, cohort.samples))
    samples = pd.DataFrame(
        {
            "sample": cohort.samples,
            "patient": [cohort.patient_names[patient] for patient in cohort.patients],
            "sex": prepared.sexes.tolist(),
            "purity": [own.purity for own in stated],
            "ploidy": [own.ploidy for own in stated],
            "segments": pd.array(prepared.n_segments, "Int64"),
            "center": prepared.centres,
            "x_level": prepared.x_levels,
            **quality_figures(cohort),
        }
    )
    samples["note"] = _notes(samples)
    return CohortCheck(samples, len(cohort.markers), cohort.markers.chromosomes, audit)


def quality_figures(cohort: Cohort) -> dict[str, NDArray[np.float64]]:
    profiles = cohort.profiles
    noise = np.full(profiles.n_samples, np.nan)
    if cohort.segmented:
        markers = np.diff(profiles.stops, prepend=0)
        firsts = profiles.offsets[:-1]
        markers[firsts] = profiles.stops[firsts]
        counts = [np.add.reduceat(markers * runs, firsts) for runs in _states(profiles.values)]
    else:
        counts = list(np.zeros((3, profiles.n_samples), np.int64))
        for sample, row in enumerate(rows_in_turn(profiles.rows)):
            for count, mask in zip(counts, _states(row), strict=True):
                count[sample] = how_many(mask)
            if counts[0][sample] > 1:
                steps = np.abs(np.diff(row[~np.isnan(row)]))
                noise[sample] = medians_in_place(steps[None])[0] * STEP_TO_DEVIATION
    covered, gained, lost = counts
    return {
        "covered": covered / len(cohort.markers),
        "gained": gained / covered,
        "lost": lost / covered,
        "noise": noise,
    }


def _states(values: Floats) -> tuple[NDArray[np.bool_], ...]:
    """Where the values are measured, gained and lost."""
    return ~np.isnan(values), values > ALTERED, values < -ALTERED


def _notes(samples: pd.DataFrame) -> list[str]:
    doubts = {
        "many segments": samples["segments"].fillna(0) > MANY_SEGMENTS,
        "low coverage": samples["covered"] < samples["covered"].median() / 2,
        "noisy": samples["noise"] > 2 * samples["noise"].fillna(0).median(),
        "far off center": samples["center"].abs() > 0.5,
    }
    return [
        ", ".join(doubt for doubt, holds in zip(doubts, row, strict=True) if holds)
        for row in zip(*doubts.values(), strict=True)
    ]
