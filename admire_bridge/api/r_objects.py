"""Lets the public functions take R's objects and .rds files. Cheap unless they are given one."""

import os
from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def is_rds(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and str(value).lower().endswith(".rds")


def is_r_object(value: object) -> bool:
    return any(kind.__module__.startswith("rpy2.") for kind in type(value).__mro__)


def records_of(result: Any) -> list[dict[str, Any]]:
    """A result's record, and those of its cohorts; none for what is no result."""
    own = [result.record] if hasattr(result, "record") else []
    return [*own, *getattr(result, "cohort_records", ())]


def accepting_r_objects(function: Function) -> Function:
    @wraps(function)
    def accept(*positional: Any, **keywords: Any) -> Any:
        if not any(map(_is_from_r, (*positional, *keywords.values()))):
            return function(*positional, **keywords)
        named = signature(function).bind_partial(*positional).arguments
        return _call_converted(function, dict(**named, **keywords))

    return cast(Function, accept)


def _is_from_r(value: Any) -> bool:
    items = value if type(value) in (list, tuple) else [value]
    # A list of numbers can be long, and holds no files.
    return any(is_rds(item) or is_r_object(item) for item in items if type(item) is not float)


def _call_converted(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    from admire_bridge.api.r_arguments import call_with
    from admire_bridge.interop.r_session import read_r
    from admire_bridge.runtime.audit import Audit

    audit = Audit()
    for name, value in arguments.items():
        if _is_from_r(value):
            arguments[name] = read_r(value, name, audit)
    result = call_with(function, arguments)
    for record in records_of(result):
        record.setdefault("inputs", []).extend(audit.inputs)
    return result
