"""What is to be tested: two groups, several, a contrast, an interaction or a covariate."""

import math
from collections import Counter

import numpy as np

from admire_bridge.expression.core.scores import CORRELATIONS
from admire_bridge.expression.options import PermutationOptions
from admire_bridge.expression.read.columns import Column
from admire_bridge.expression.read.contrasts import contrast_weights
from admire_bridge.expression.read.covariates import are_codes
from admire_bridge.expression.study import Question
from admire_bridge.numeric.types import Bools, Floats
from admire_bridge.runtime.errors import InputError, broken_rule, first_few
from admire_bridge.tables.amounts import CATEGORY, NUMBER

MOST_GROUPS = 100


def read_question(
    label: Column, kind: str, second: Column | None, used: Bools, given: PermutationOptions
) -> tuple[Question, Floats]:
    """The question, and each sample's covariate or the number of its group; NaN for others.

    `kind` is the ending of the label's name, and `second` the other factor of an interaction.
    """
    if (numbers := _covariate(label, kind, used, given)) is not None:
        return Question(label.name), numbers
    groups = _chosen_groups(label, _levels(label, set(label.text[used])), given)
    codes = _codes(label, groups)
    if second is not None:
        return _interaction(label.name, groups, codes, second, used)
    if given.contrast is not None:
        weights = contrast_weights(given.contrast, groups, label.name)
        term = weights[:, np.newaxis] / (weights @ weights)
        rest = np.linalg.svd([weights, np.ones(len(groups))])[2][2:].T  # every other difference
        return Question(label.name, groups, term, rest, (given.contrast,), "contrast"), codes
    question = "two groups" if len(groups) == 2 else "several groups"
    terms, nothing = np.eye(len(groups))[:, 1:], np.empty((len(groups), 0))
    return Question(label.name, groups, terms, nothing, groups[1:], question), codes


def _covariate(label: Column, kind: str, used: Bools, given: PermutationOptions) -> Floats | None:
    of_groups = given.baseline, given.case, given.contrast, given.interaction
    if given.paired or kind == CATEGORY or any(option is not None for option in of_groups):
        return None
    levels, numbers = set(label.text[used]), label.numbers
    if numbers is None:
        if kind == NUMBER or (given.score in CORRELATIONS and len(levels) > 2):
            taker = f"{label.name}{NUMBER}" if kind else given.score
            raise InputError(
                f"{taker} takes numbers, but {label.name} holds {first_few(sorted(levels))}."
            )
        return None
    if kind == NUMBER or given.score in CORRELATIONS:
        return numbers
    if given.score != "moderated" or len(levels) <= 2:
        return None
    return None if are_codes(label.name, numbers[used], "group (labels)") else numbers


def _levels(label: Column, present: set[str]) -> list[str]:
    """In the order of the categories, or else of the numbers, or else of the alphabet."""
    place = {_level_key(name): i for i, name in enumerate(label.categories or [])}
    return sorted(
        present, key=lambda name: (place.get(_level_key(name), 0), _level_key(name), name)
    )


def _level_key(name: str) -> tuple[float, str]:
    """What 1 and 1.0, or AML and aml, have in common."""
    try:
        number = float(name)
    except ValueError:
        number = math.inf
    return (number, "") if math.isfinite(number) else (math.inf, name.strip().casefold())


def _codes(column: Column, levels: tuple[str, ...]) -> Floats:
    place = {level: number for number, level in enumerate(levels)}
    return np.array([place.get(cell, np.nan) for cell in column.text], float)


def _chosen_groups(label: Column, levels: list[str], given: PermutationOptions) -> tuple[str, ...]:
    """The groups in the test, the baseline first."""
    counts = Counter(label.text)
    listing = ", ".join(f"{level} ({counts[level]})" for level in levels[:12])
    listing += ", ..." * (len(levels) > 12)

    def level(name: str | None) -> list[str]:
        if name is None or name in levels:
            return [name] if name else []
        for known in levels:
            if _level_key(known) == _level_key(name):
                return [known]
        raise InputError(f"{label.name} has no group {name!r}. It has {listing}.")

    baseline, case = level(given.baseline), level(given.case)
    if baseline and baseline == case:
        raise InputError(f"baseline and case are both {case[0]}. Name two groups.")
    if len(levels) < 2:
        raise InputError(f"{label.name} must hold two groups, but has {listing or 'none'}.")
    rest = [name for name in levels if name not in baseline + case]
    groups = baseline + case if baseline and case else baseline + rest + case
    if len(groups) > 2 and (case or given.paired or given.score != "moderated"):
        raise InputError(
            f"{label.name} holds {len(levels):,} groups: {listing}. Choose two with baseline and "
            "case. To compare them all, leave out case, paired and score."
        )
    if len(groups) > max(min(MOST_GROUPS, 0.75 * sum(counts[name] for name in groups)), 2):
        raise InputError(
            f"{label.name} holds {len(levels):,} groups, too many for its samples: {listing}. "
            "Name another column, or choose two groups with baseline and case."
        )
    _refuse_other_spellings(label.name, levels, groups, listing)
    return tuple(groups)


def _refuse_other_spellings(name: str, levels: list[str], groups: list[str], listing: str) -> None:
    if len(groups) == 2 and _level_key(groups[0]) == _level_key(groups[1]):
        return  # two names that differ only in letter case are all there is to compare
    first = {_level_key(group): group for group in reversed(groups)}
    if twins := [level for level in levels if first.get(_level_key(level), level) != level]:
        rule = f"{name} must spell each group in one way"
        raise InputError(broken_rule(rule, twins, f"It has {listing}.", "spelling"))


def _interaction(
    name: str, groups: tuple[str, ...], codes: Floats, second: Column, used: Bools
) -> tuple[Question, Floats]:
    """Each combination of the two factors is a group. Both main effects are adjusted for."""
    used = used & ~np.isnan(codes)
    levels = _levels(second, set(second.text[used]))
    if len(levels) < 2:
        raise InputError(f"{second.name} must hold two groups, but has {first_few(levels)}.")
    _refuse_other_spellings(second.name, levels, levels, first_few(levels))
    cells = codes * len(levels) + _codes(second, tuple(levels))
    names = tuple(f"{group}:{level}" for group in groups for level in levels)
    if empty := np.delete(names, np.unique(cells[used]).astype(int)).tolist():
        rule = f"An interaction takes samples in every combination of {name} and {second.name}"
        raise InputError(broken_rule(rule, empty, "Merge or leave out groups.", "combination"))
    first, other = np.eye(len(groups))[:, 1:], np.eye(len(levels))[:, 1:]
    main_effects = np.hstack([first.repeat(len(levels), axis=0), np.tile(other, (len(groups), 1))])
    effects = tuple(
        f"({group} - {groups[0]}) in {level} less in {levels[0]}"
        for group in groups[1:]
        for level in levels[1:]
    )
    both = f"{name} x {second.name}"
    return Question(both, names, np.kron(first, other), main_effects, effects, "interaction"), cells
