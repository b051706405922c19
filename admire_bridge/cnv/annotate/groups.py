"""Which events differ in frequency between groups of patients."""

import warnings
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from admire_bridge.cnv.core.carriers import CARRIER_LOG2
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.genome.names import natural_key
from admire_bridge.numeric.multiple_testing import q_values
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import AdmireWarning, InputError, first_few

MOST_GROUPS = 100
COLUMNS = {
    "event": str,
    "chrom": str,
    "start": np.int64,
    "end": np.int64,
    "direction": str,
    "group": str,
    "n_patients": np.int64,
    "n_carriers": np.int64,
    "frequency": np.float64,
    "other_frequency": np.float64,
    "odds_ratio": np.float64,
    "p_value": np.float64,
    "q_value": np.float64,
}


def comparable_groups(groups: Sequence[str | None], cohort: Cohort, audit: Audit) -> pd.Series:
    """Each sample's group; NaN for one without, or whose patient is in several."""
    named = pd.Series(groups, dtype=object)
    samples = np.array(cohort.samples, object)
    what = "samples without a group left out of the comparison"
    audit.count("no_group", named.isna().sum(), what, samples[named.isna()])
    is_split = named.groupby(cohort.patients).transform("nunique") > 1
    split = list(dict.fromkeys(cohort.patient_names[p] for p in cohort.patients[is_split]))
    what = "patients with samples in several groups left out of the comparison"
    audit.count("several_groups", len(split), what, split)
    named = named.mask(is_split)
    levels = named.dropna().unique()
    if not 2 <= len(levels) <= MOST_GROUPS:
        raise InputError(
            f"--group needs 2 to {MOST_GROUPS} groups of different patients, and the column has "
            f"{len(levels):,} ({first_few(levels) or 'none'})"
            + f" without {len(split):,} {what.partition(' left')[0]}" * bool(split)
            + ". Name another column."
        )
    if split:
        warnings.warn(f"{len(split):,} {what}: {first_few(split)}.", AdmireWarning, stacklevel=2)
    return named


def compare_groups(
    events: pd.DataFrame, amplitudes: Floats, groups: pd.Series, cohort: Cohort
) -> pd.DataFrame:
    """Fisher's exact test of each group against the others, with a row for each event and group.

    A patient carries an event if the mean of their samples does, so that more samples are no more
    chances.
    """
    from scipy.stats import fisher_exact

    @cache
    def p_value(a: int, b: int, c: int, d: int) -> float:
        return float(fisher_exact([[a, b], [c, d]]).pvalue)

    grouped = groups.notna().to_numpy()
    patients = cohort.patients[grouped]
    signed = amplitudes.T[grouped] * np.where(events["direction"] == "gain", 1, -1)
    levels = pd.DataFrame(signed).groupby(patients).mean()
    group_of = groups[grouped].groupby(patients).first()
    names = sorted(group_of.unique(), key=natural_key)
    carriers, measured = (
        counted.groupby(group_of).sum().loc[names].to_numpy(np.int64).T
        for counted in (levels > CARRIER_LOG2, levels.notna())
    )
    spared = measured - carriers
    a, b = carriers.ravel(), spared.ravel()
    c, d = ((own.sum(axis=1, keepdims=True) - own).ravel() for own in (carriers, spared))
    p = np.array([p_value(*counts) for counts in zip(a, b, c, d, strict=True)])
    table = events.loc[events.index.repeat(len(names))].reset_index(drop=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        table = table.assign(
            group=names * len(events),
            n_patients=a + b,
            n_carriers=a,
            frequency=a / (a + b),
            other_frequency=c / (c + d),
            odds_ratio=a * d / (b * c),
            p_value=p,
            # Two groups give each p-value twice, which leaves these q-values as they are.
            q_value=q_values(p * len(p)),
        )
    return table[list(COLUMNS)].astype(COLUMNS)
