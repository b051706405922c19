"""Covariates as regressors. Their numbers can be amounts, such as ages, or codes of categories."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from admire_bridge.expression.read.columns import Column
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, first_few
from admire_bridge.tables.amounts import CATEGORY, NUMBER, kind_of, likely_kind, without_kind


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
    """Where neither the name nor the values tell, the user must."""
    if kind := likely_kind(name, numbers):
        return kind == CATEGORY
    levels = np.unique(numbers)
    raise InputError(
        f"{name} has {len(levels)} different whole numbers, from {levels[0]:.0f} to "
        f"{levels[-1]:.0f}, in {len(numbers):,} samples. They could be amounts, such as ages, or "
        f"codes, such as batches. Say which: in {argument}, name it '{name}{NUMBER}' or "
        f"'{name}{CATEGORY}'. If you pass the values, that is their name"
        + (f": adjust={{'{name}{NUMBER}': values}}." if argument == "adjust" else " as a Series.")
    )
