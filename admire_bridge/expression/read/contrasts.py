"""A contrast as people write it: drug - (placebo + none) / 2."""

import ast
import re
from collections.abc import Sequence

import numpy as np

from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.errors import InputError, first_few

LONGEST = 2000


def contrast_weights(text: str, groups: Sequence[str], column: str) -> Floats:
    """Each group's weight. A group whose name is a number stands in quotes."""
    example = " - ".join(f"'{name}'" if _is_number(name) else name for name in groups[1::-1])
    advice = (
        f"Write it with the groups of {column} ({first_few(groups)}), numbers, + - * / and "
        f"brackets, as in {example}."
    )
    try:
        formula = ast.parse(_with_placeholders(text[:LONGEST], groups).strip(), mode="eval")
        *weights, constant = _evaluated(formula.body, len(groups))
    except (SyntaxError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"The contrast {text[:LONGEST]!r} cannot be read. {advice}") from error
    size = np.abs(weights).sum()
    if len(text) > LONGEST or constant or not 0 < size < np.inf or abs(sum(weights)) > 1e-9 * size:
        raise InputError(
            f"The contrast {text[:LONGEST]!r} must be a difference, whose weights add up to 0. "
            f"{advice}"
        )
    return np.array(weights)


def _is_number(name: str) -> bool:
    return re.fullmatch(r"[\d.]+", name) is not None


def _with_placeholders(text: str, groups: Sequence[str]) -> str:
    """Names such as BCR/ABL or ER+ hold operators, so the longest name that fits is taken."""
    forms = {
        f"{quote}{name}{quote}".casefold(): f" group_{number} "
        for number, name in enumerate(groups)
        for quote in ("'", '"', "`", *[""] * (not _is_number(name)))
    }
    names = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{names})(?!\w)", lambda found: forms[found[0]], text.casefold())


def _evaluated(node: ast.expr, groups: int) -> Floats:
    """The weight of each group, followed by a constant."""
    places = np.arange(groups + 1)
    match node:
        case ast.Name(id=name) if name in (known := [f"group_{n}" for n in range(groups)]):
            return np.where(places == known.index(name), 1.0, 0.0)
        case ast.Constant(value=int() | float() as number):
            return np.where(places == groups, float(number), 0.0)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return _evaluated(operand, groups) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left=one, op=operator, right=other):
            left, right = _evaluated(one, groups), _evaluated(other, groups)
            match operator:
                case ast.Add():
                    return left + right
                case ast.Sub():
                    return left - right
                case ast.Mult() if not left[:-1].any():
                    return float(left[-1]) * right
                case ast.Mult() if not right[:-1].any():
                    return left * float(right[-1])
                case ast.Div() if right[-1] and not right[:-1].any():
                    return left / float(right[-1])
    raise ValueError("not a weighted sum of groups")
