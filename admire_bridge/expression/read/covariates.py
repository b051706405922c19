"""Covariates as regressors. Their numbers can be amounts, such as ages, or codes of categories."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from admire_bridge.expression.read.columns import Column
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few

NUMBER, CATEGORY = ":number", ":category"
MOST_COUNTED_CODES = 12
MOST_CODES = 30
CODE_WORDS = (
    *("batch", "batches", "plate", "run", "lane", "flowcell", "chip", "slide", "pool", "site"),
    *("center", "centre", "lab", "cohort", "study", "group", "cluster", "class", "type"),
    *("subtype", "patient", "donor", "subject"),
)
AMOUNT_WORDS = {
    *("age", "years", "months", "weeks", "days", "hours", "purity", "cellularity", "percent"),
    *("pct", "bmi", "weight", "height", "size", "dose", "rin", "depth", "reads"),
}
_FILLERS = frozenset({"id", "no", "nr", "num", "number", "code"})


def without_kind(name: str) -> str:
    return name.removesuffix(kind_of(name))


def kind_of(name: str) -> str:
    """The ending by which the user said how to read a covariate, if any."""
    return next((kind for kind in (NUMBER, CATEGORY) if name.endswith(kind)), "")


def nuisance_of(
    covariates: Iterable[tuple[str, Column]], used: np.ndarray, audit: Audit
) -> np.ndarray:
    """Used samples x regressors, from each covariate's name in `adjust` and its column."""
    regressors = [_regressors(column, kind_of(name), used, audit) for name, column in covariates]
    return np.hstack([np.empty((used.sum(), 0)), *regressors])


def _regressors(covariate: Column, kind: str, used: np.ndarray, audit: Audit) -> np.ndarray:
    """A covariate's numbers, or an indicator for each of its categories."""
    name = without_kind(covariate.name)
    topic = f"adjusted for {name}"
    codes, categories = pd.factorize(covariate.text[used])
    numbers = (replace(covariate, categories=None) if kind == NUMBER else covariate).numbers
    if numbers is None:
        if kind == NUMBER:
            raise InputError(f"{name} is to be a number, but holds text: {first_few(categories)}.")
    elif kind == NUMBER or (kind != CATEGORY and not are_codes(name, numbers[used], "adjust")):
        audit.understood[topic] = "as a number"
        return numbers[used, np.newaxis]
    audit.understood[topic] = f"as {len(categories)} categories"
    return np.eye(len(categories))[codes, 1:]


def are_codes(name: str, numbers: np.ndarray, argument: str) -> bool:
    """Go by the name, then by the values. Few whole numbers alone do not tell: ages can be few."""
    levels = np.unique(numbers)
    if (levels % 1 != 0).any():
        return False
    if len(levels) <= 2:  # both readings give one fit
        return True
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    words = [word for word in words if word not in _FILLERS]
    if words and words[-1] in CODE_WORDS:  # the last word tells age_group from patient_age
        return True
    if AMOUNT_WORDS.intersection(words) or len(levels) > len(numbers) / 2:
        return False
    counted = levels[0] in (0, 1) and (np.diff(levels) == 1).all()
    if counted and len(levels) <= MOST_COUNTED_CODES:
        return True
    if not counted and len(levels) > MOST_CODES:
        return False
    raise InputError(
        f"{name} has {len(levels)} different whole numbers, from {levels[0]:.0f} to "
        f"{levels[-1]:.0f}, in {len(numbers):,} samples. They could be amounts, such as ages, or "
        f"codes, such as batches. Say which: in {argument}, name it '{name}{NUMBER}' or "
        f"'{name}{CATEGORY}'. If you pass the values, that is their name"
        + (f": adjust={{'{name}{NUMBER}': values}}." if argument == "adjust" else " as a Series.")
    )
