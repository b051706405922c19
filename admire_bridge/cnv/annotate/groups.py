"""Which targets and events differ in frequency between groups of patients, or follow a number."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from admire_bridge.cnv.analysis import LEAST_E_VALUE
from admire_bridge.cnv.annotate.calls import as_called, thresholds_of
from admire_bridge.cnv.annotate.states import States
from admire_bridge.cnv.core.associations.burden import Burden
from admire_bridge.cnv.core.associations.logistic import beyond, design_of, effect_of
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.profiles import GAIN, LOSS
from admire_bridge.genome.names import natural_key
from admire_bridge.numeric.multiple_testing import q_values
from admire_bridge.numeric.types import Bools, Floats
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import AdmireWarning, InputError, first_few

MOST_GROUPS = 100
MOST_ADJUSTED = 60
_PLACE = {"chrom": str, "start": np.int64, "end": np.int64, "direction": str}
_FIGURES = {
    "group": str,
    "n_patients": np.int64,
    "n_carriers": np.int64,
    "frequency": np.float64,
    "other_frequency": np.float64,
    "odds_ratio": np.float64,
    "p_value": np.float64,
    "q_value": np.float64,
    "adjusted_odds_ratio": np.float64,
    "unadjusted_p_value": np.float64,
}
OF_EVENTS = {"event": str, **_PLACE, **_FIGURES}
OF_TARGETS = {"target": str, "gene": str, **_PLACE, **_FIGURES}


class NoGroups(InputError):
    pass


@dataclass(frozen=True)
class Groups:
    # For each sample: its group or number, or NaN if it is left out.
    of_samples: pd.Series
    # The rest is by the numbers of the patients who are compared.
    of_patients: pd.Series
    adjusted_for: Floats

    @property
    def is_trend(self) -> bool:
        return bool(self.of_patients.dtype.kind == "f")

    @property
    def variables(self) -> dict[str, Floats]:
        """The number under its column's name, or for each group whether a patient is in it."""
        values = self.of_patients
        if self.is_trend:
            return {str(values.name): values.to_numpy()}
        return {n: (values == n).to_numpy(float) for n in sorted(values.unique(), key=natural_key)}


def comparable_groups(
    named: pd.Series, adjust: list[pd.Series], cohort: Cohort, audit: Audit
) -> Groups:
    """From each sample's group or number, and its values to adjust for."""
    samples, is_trend = np.array(cohort.samples, object), named.dtype.kind == "f"
    what = "samples without a group left out of the comparison"
    audit.count("no_group", named.isna().sum(), what, samples[named.isna()])
    for column in adjust:
        what = f"samples without a value of {column.name} left out of the comparison"
        audit.warn(f"no_{column.name}", what, samples[named.notna() & column.isna()].tolist())
        named = named.mask(column.isna())
    is_split = (named.groupby(cohort.patients).transform("nunique") > 1) & (not is_trend)
    split = list(dict.fromkeys(cohort.patient_names[p] for p in cohort.patients[is_split]))
    what = "patients with samples in several groups left out of the comparison"
    audit.count("several_groups", len(split), what, split)
    named = named.mask(is_split)
    used = named.notna().to_numpy()
    by_patient = named[used].groupby(cohort.patients[used])
    of_patients = by_patient.mean() if is_trend else by_patient.first()
    levels = of_patients.unique()
    if len(levels) < 2 or (len(levels) > MOST_GROUPS and not is_trend):
        raise NoGroups(
            f"--group needs 2 to {MOST_GROUPS} groups of different patients, or numbers, and the "
            f"column has {len(levels):,} ({first_few(levels) or 'none'})"
            + f" without {len(split):,} {what.partition(' left')[0]}" * bool(split)
            + ". Name another column."
        )
    if split:
        warnings.warn(f"{len(split):,} {what}: {first_few(split)}.", AdmireWarning, stacklevel=2)
    regressors = _regressors([column[used] for column in adjust], named.index[used])
    groups = Groups(
        named, of_patients, regressors.groupby(cohort.patients[used]).mean().to_numpy(float)
    )
    _refuse_confounded(groups, adjust)
    adjusted = ", ".join(["each tumour's amount of change", *map(_as_read, adjust)])
    audit.understood["groups"] = f"{_as_read(named)}, adjusted for {adjusted}"
    return groups


def _as_read(column: pd.Series) -> str:
    how = "a number" if column.dtype.kind == "f" else f"{column.nunique()} categories"
    return f"{column.name} as {how}"


def _regressors(adjust: list[pd.Series], samples: pd.Index) -> pd.DataFrame:
    """The numbers, and an indicator for each category."""
    sizes = [1 if own.dtype.kind == "f" else own.nunique() - 1 for own in adjust]
    if sum(sizes) > MOST_ADJUSTED:
        raise InputError(
            f"--adjust takes up to {MOST_ADJUSTED} numbers and categories, and has "
            f"{', '.join(map(_as_read, adjust))}. Merge the rare ones, or drop a column."
        )
    columns = [own if own.dtype.kind == "f" else pd.get_dummies(own) for own in adjust]
    return pd.concat([pd.DataFrame(index=samples), *columns], axis=1).astype(float)


def _refuse_confounded(groups: Groups, adjust: list[pd.Series]) -> None:
    design = design_of(groups.adjusted_for)
    if all(beyond(design, own).std() < 1e-6 * own.std() for own in groups.variables.values()):
        raise NoGroups(
            f"{groups.of_patients.name} follows wholly from "
            f"{', '.join(str(column.name) for column in adjust)}, so nothing is left of it to "
            "test. Drop a column from --adjust."
        )


def burden_of(cohort: Cohort) -> Burden:
    """Called as the carriers are, or what sets the two apart would pass for an association."""
    thresholds = thresholds_of(cohort, np.zeros((0, len(cohort.samples))))
    return Burden.of(as_called(cohort), thresholds.towards(GAIN)[0], thresholds.towards(LOSS)[0])


def compare_groups(
    loci: pd.DataFrame, states: States, groups: Groups, burden: Burden
) -> pd.DataFrame:
    """A row for each target or event and each group, against the others. `states` are patients'."""
    patients = groups.of_patients.index.to_numpy()
    carries, measured = states.changed[:, patients], states.measured[:, patients]
    adjusted = design_of(np.column_stack((burden.covariates()[patients], groups.adjusted_for)))
    parts = []
    for name, variable in groups.variables.items():
        log_odds, p = effect_of(variable, adjusted, carries, measured)
        plain_log_odds, plain_p = effect_of(variable, adjusted[:, :1], carries, measured)
        with np.errstate(all="ignore"):
            figures = _counts(carries, measured, (variable > 0) | groups.is_trend) | {
                "p_value": p.clip(LEAST_E_VALUE),
                "adjusted_odds_ratio": np.exp(log_odds),
                "unadjusted_p_value": plain_p.clip(LEAST_E_VALUE),
            }
            if groups.is_trend:
                figures["odds_ratio"] = np.exp(plain_log_odds)
        parts.append(loci.assign(group=name, **figures))
    table = pd.concat(parts).sort_index(kind="stable", ignore_index=True)
    # Two groups give each p-value twice, which leaves these q-values as they are.
    table["q_value"] = q_values(table["p_value"].to_numpy() * len(table))
    columns = OF_TARGETS if "target" in loci else OF_EVENTS
    return table[list(columns)].astype({n: kind for n, kind in columns.items() if n != "gene"})


def _counts(carries: Bools, measured: Bools, inside: Bools) -> dict[str, Floats]:
    a, b, c, d = (
        own[:, patients].sum(axis=1)
        for patients in (inside, ~inside)
        for own in (carries, measured & ~carries)
    )
    return {
        "n_patients": a + b,
        "n_carriers": a,
        "frequency": a / (a + b),
        "other_frequency": c / (c + d),
        "odds_ratio": a * d / (b * c),
    }
