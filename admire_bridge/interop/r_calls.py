"""What the R package calls. Values, warnings and errors all go back as one node."""

import re
import time
import traceback
import warnings
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from inspect import signature
from typing import Any

import pandas as pd

import admire_bridge
from admire_bridge.errors import AdmireWarning, InputError
from admire_bridge.interop.exchange import pack, unpack
from admire_bridge.interop.r_arguments import call_with
from admire_bridge.interop.r_vectors import Node, pack_matrix
from admire_bridge.progress import QUIET_SECONDS, listener

Progress = Callable[[str, float], object]

_SECONDS_BETWEEN_REPORTS = 0.2


def call(request: Node, progress: Progress | None) -> Node:
    """Answer a request: the `name` of a public function or of a part of `of`, and `arguments`."""
    answer: Node = {}
    token = listener.set(_throttled(progress))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", AdmireWarning)
        try:
            answer["value"] = _evaluate(**unpack(request))
        except InputError as error:
            answer["refusal"] = pack(str(error))
        except Exception as error:
            answer["failure"] = pack(f"{type(error).__name__}: {error}")
            answer["traceback"] = pack(traceback.format_exc())
        finally:
            listener.reset(token)
    return answer | {"warnings": pack([str(warning.message) for warning in caught])}


def _evaluate(name: str, arguments: Any, of: Any, matrices: bool) -> Node:
    value = _part(of or admire_bridge, name)
    if callable(value):
        given = {_snake_case(key): item for key, item in dict(arguments).items()}
        if "x" in given:  # R's name for the first argument
            given[next(iter(signature(value).parameters))] = given.pop("x")
        value = call_with(value, given)
    return _pack_answer(value, matrices)


def _part(owner: Any, name: str) -> Any:
    try:
        return getattr(owner, name)
    except AttributeError as error:
        raise InputError(str(error)) from error


def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def _pack_answer(value: Any, matrices: bool) -> Node:
    """With `matrices`, a table of numbers with named rows goes as a matrix."""
    if isinstance(value, pd.DataFrame):
        if matrices and _is_matrix(value):
            return pack_matrix(value)
        if "audit" in value.attrs:
            seqinfo = pd.DataFrame(value.attrs.get("seqinfo"))
            return pack({"table": value, "audit": value.attrs["audit"], "seqinfo": seqinfo})
    if hasattr(value, "_asdict"):
        parts = value._asdict()
    elif is_dataclass(value) and not hasattr(value, "tables"):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        parts = {name: part for name, part in parts.items() if isinstance(part, pd.DataFrame)}
        parts |= {"summary": value.summary()} if hasattr(value, "summary") else {}
    else:
        return pack(value)
    items = [_pack_answer(part, matrices) for part in parts.values()]
    return {"type": "list", "items": items, "names": pack(list(parts))}


def _is_matrix(table: pd.DataFrame) -> bool:
    return all(kind.kind in "iuf" for kind in set(table.dtypes))


def _throttled(progress: Progress | None) -> Callable[[str, int, int], None]:
    due = time.monotonic() + QUIET_SECONDS

    def report(step: str, done: int, total: int) -> None:
        nonlocal due
        if progress and time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            progress(step, done / total)

    return report
