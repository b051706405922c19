"""What the user is told when the input is wrong or doubtful."""

from collections.abc import Collection
from itertools import islice

EXAMPLES_SHOWN = 3


class InputError(ValueError):
    """The input or an option breaks a rule. The message says which, and what to do."""


class AdmireWarning(UserWarning):
    """The run went on, but its result needs a second look."""


def first_few(items: Collection[object]) -> str:
    """The first items of a list, for a message."""
    shown = ", ".join(str(item) for item in islice(items, EXAMPLES_SHOWN))
    return shown + (", ..." if len(items) > EXAMPLES_SHOWN else "")


def broken_rule(rule: str, offenders: Collection[object], fix: str, unit: str = "row") -> str:
    """One fault of the input: the rule, how many break it, the first of them, and the fix."""
    count = f"1 {unit} breaks" if len(offenders) == 1 else f"{len(offenders):,} {unit}s break"
    return f"{rule}: {count} this ({first_few(offenders)}). {fix}"


def counted(n: int, thing: str) -> str:
    """Like 1 target, or 1,200 targets."""
    return f"{n:,} {thing}{'s' * (n != 1)}"
