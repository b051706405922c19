"""What the R package calls. Values, warnings and errors all go back as one node."""

import re
import time
import traceback
import warnings
from collections.abc import Callable, Mapping
from inspect import signature

import pandas as pd

import admire_bridge
from admire_bridge.api.r.arguments import call_with, restored
from admire_bridge.interop.exchange import list_node, pack, unpack
from admire_bridge.interop.r_vectors import Node, pack_matrix
from admire_bridge.interop.seqinfo import seqinfo_for
from admire_bridge.runtime.errors import AdmireWarning, InputError
from admire_bridge.runtime.progress import QUIET_SECONDS, listener

Progress = Callable[[str, float], object]

_SECONDS_BETWEEN_REPORTS = 0.2
# What reticulate 1.28 makes of a Ctrl-C that lands in R code, such as its own signal handler.
_INTERRUPTED_IN_R = "(Unknown exception occurred)"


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
            outcome = "interrupt" if str(error) == _INTERRUPTED_IN_R else "failure"
            answer[outcome] = pack(f"{type(error).__name__}: {error}")
            answer["traceback"] = pack(traceback.format_exc())
        finally:
            listener.reset(token)
    return answer | {"warnings": pack([str(warning.message) for warning in caught])}


def _evaluate(name: str | list[str], arguments: Mapping[str, object], of: object) -> Node:
    of = restored(of)
    if isinstance(name, list):  # several parts at once, which share what the result computes
        return list_node({part: _pack_answer(_part(of, part)) for part in name})
    value = _part(of or admire_bridge, name)
    if callable(value):
        given = {_snake_case(key): item for key, item in dict(arguments).items()}
        if "x" in given:  # R's name for the first argument
            given[next(iter(signature(value).parameters))] = given.pop("x")
        value = call_with(value, given)
    return _pack_answer(value)


def _part(owner: object, name: str) -> object:
    try:
        return getattr(owner, name)
    except AttributeError as error:
        raise InputError(str(error)) from error


def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def _pack_answer(value: object) -> Node:
    if isinstance(value, pd.DataFrame) and "audit" in value.attrs:  # read_segments
        seqinfo = seqinfo_for([value], value.attrs)
        return pack({"table": value, "audit": value.attrs["audit"], "seqinfo": seqinfo})
    if isinstance(value, pd.DataFrame) and all(kind.kind in "iuf" for kind in set(value.dtypes)):
        return pack_matrix(value)
    if hasattr(value, "_asdict"):  # a simulation
        return list_node({name: _pack_answer(part) for name, part in value._asdict().items()})
    if hasattr(value, "summary") and hasattr(value, "audit") and hasattr(value, "samples"):  # check
        return pack({"samples": value.samples, "summary": value.summary()})
    return pack(value)


def _throttled(progress: Progress | None) -> Callable[[str, int, int], None]:
    due = time.monotonic() + QUIET_SECONDS

    def report(step: str, done: int, total: int) -> None:
        nonlocal due
        if progress and time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            progress(step, done / total)

    return report
