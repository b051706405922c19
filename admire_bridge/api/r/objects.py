"""Lets the public functions take R's objects and .rds files. Cheap unless they are given one."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import cast

from admire_bridge.interop.r_objects import is_r_object, is_rds
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.options import Function


def accepting_r_objects(function: Function) -> Function:
    @wraps(function)
    def accept(*positional: object, **keywords: object) -> object:
        if not any(map(_is_from_r, (*positional, *keywords.values()))):
            return function(*positional, **keywords)
        named = signature(function).bind_partial(*positional).arguments
        return _call_converted(function, dict(**named, **keywords))

    return cast(Function, accept)


def _is_from_r(value: object) -> bool:
    items = value if isinstance(value, list | tuple) else [value]
    # A list of numbers can be long, and holds no files.
    return any(is_rds(item) or is_r_object(item) for item in items if type(item) is not float)


def _call_converted(function: Callable[..., object], arguments: dict[str, object]) -> object:
    from admire_bridge.api.r.arguments import call_with, records_of
    from admire_bridge.interop.r_session import read_r

    audit = Audit()
    for name, value in arguments.items():
        if _is_from_r(value):
            arguments[name] = read_r(value, name, audit)
    result = call_with(function, arguments)
    for record in records_of(result):
        record.setdefault("inputs", []).extend(audit.inputs)
    return result
