"""The numbers in a sample sheet can be amounts, such as ages, or codes of categories."""

import re
from collections.abc import Collection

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
    """The ending by which the user said how to read a column, if any."""
    return next((kind for kind in (NUMBER, CATEGORY) if name.endswith(kind)), "")


def likely_kind(name: str, numbers: Collection[float]) -> str:
    """By the name, then by the values; "" if neither tells. Ages too can be few whole numbers."""
    levels = sorted(set(numbers))
    if any(level % 1 for level in levels):
        return NUMBER
    if len(levels) <= 2:  # both readings give one fit
        return CATEGORY
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    words = [word for word in words if word not in _FILLERS]
    if words and words[-1] in CODE_WORDS:  # the last word tells age_group from patient_age
        return CATEGORY
    if AMOUNT_WORDS.intersection(words) or len(levels) > len(numbers) / 2:
        return NUMBER
    if levels[0] in (0, 1) and levels[-1] - levels[0] == len(levels) - 1:
        return CATEGORY if len(levels) <= MOST_COUNTED_CODES else ""
    return NUMBER if len(levels) > MOST_CODES else ""
