"""The R that rpy2 runs inside Python. The R package never comes here."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from admire_bridge.interop.exchange import unpack
from admire_bridge.interop.r_objects import is_r_object, is_rds
from admire_bridge.interop.r_vectors import Node
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError

# A value in R, as rpy2 holds it. rpy2 is optional, so its classes are not named.
RObject: TypeAlias = Any

# R's errors come back as values, since rpy2 prints those that it raises.
_ATTEMPT = """function(name, x) tryCatch(
    list(value = suppressPackageStartupMessages(get(name)(x))),
    error = function(e) list(error = conditionMessage(e))
)"""


@contextmanager
def own_library_path() -> Iterator[None]:
    """Starting R puts the system's libpython in front of that of every later child process."""
    name = "LD_LIBRARY_PATH"
    before = os.environ.get(name)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Environment variable .* redefined by R")
            yield
    finally:
        os.environ[name] = before or ""
        if before is None:
            del os.environ[name]


@cache
def _r() -> tuple[ModuleType, RObject]:
    """rpy2's low-level interface, and an R function that calls those of exchange.R."""
    try:
        with own_library_path():
            from rpy2 import rinterface

            rinterface.initr()
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        raise InputError(
            f"R's objects and .rds files need R and the package rpy2 ({error}). Install R, and "
            "then admire-bridge with its extra [r]; or save the data as a text table."
        ) from error
    source = files(__package__).joinpath("exchange.R").read_text(encoding="utf-8")
    return rinterface, rinterface.evalr(f"local({{\n{source}\n{_ATTEMPT}\n}})")


def _call(name: str, argument: object, context: str = "") -> RObject:
    answer = _r()[1](name, argument)
    if answer.names[0] == "error":
        raise InputError(f"{context}{answer[0][0]}")
    return answer[0]


def from_r(value: RObject) -> object:
    return unpack(_node_of(_call(".pack", value)))


def to_r(node: Node) -> RObject:
    return _call(".unpack", _list_of(node))


def read_r(value: RObject, role: str, audit: Audit) -> object:
    """An R object or an .rds file, or a list with some, as Python values."""
    if type(value) in (list, tuple):
        items = [read_r(item, role, audit) for item in value]
        return items[0] if len(items) == 1 else items
    if is_rds(value):
        path = Path(value).expanduser()
        if not path.is_file():
            raise InputError(f"There is no file {path}.")
        value = _call("readRDS", str(path), f"{path.name} is not a file that saveRDS wrote: ")
        audit.read(role.replace("_", " "), path)
    if not is_r_object(value):
        return value
    return from_r(_call(".asCohort" if role in ("data", "normals") else ".asOther", value))


def _node_of(value: RObject) -> Any:
    r = _r()[0]
    if value.typeof == r.RTYPES.RAWSXP:
        return bytearray(np.asarray(value).data) if len(value) else bytearray()
    if value.typeof == r.RTYPES.STRSXP:
        return value[0]
    items = [_node_of(item) for item in value]
    return items if value.names is r.NULL else dict(zip(value.names, items, strict=True))


def _list_of(node: Node | list[Node] | bytearray | str) -> RObject:
    r = _r()[0]
    if isinstance(node, bytearray):
        return r.ByteSexpVector.from_memoryview(memoryview(node)) if node else r.ByteSexpVector([])
    if isinstance(node, str):
        return r.StrSexpVector([node])
    if isinstance(node, list):
        return r.ListSexpVector([_list_of(item) for item in node])
    listed = _list_of(list(node.values()))
    listed.names = r.StrSexpVector(list(node))
    return listed
