"""Options are declared once, as dataclass fields; Python, the shell, R and the docs read them."""

import inspect
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self, TypeVar

from admire_bridge.runtime.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Spec:
    """What an option takes.

    `kind` is bool, int, float or str; `list` for several names; or `Path` for data, which is a
    file in the shell and a file or an object in Python and R. A `private` option tells of the
    user's machines, not of the analysis: it is passed on as it is, and kept out of the result.
    """

    default: Any
    help: str
    kind: type
    choices: tuple[str, ...] = ()
    within: tuple[float, float] = (-math.inf, math.inf)
    private: bool = False

    def checked(self, name: str, value: Any) -> Any:
        """The value as a plain Python one, or an error that says what the option takes."""
        if self.kind is Path or self.private or (value is None and self.default is None):
            return value
        if self.kind is list:
            return [value] if isinstance(value, str) else list(value)
        if self.kind in (int, float):
            return self._number(name, value)
        if self.choices and value not in self.choices:
            raise InputError(f"{name} must be one of {', '.join(self.choices)}, not {value!r}.")
        if self.kind is bool and value not in (True, False):
            raise InputError(f"{name} must be true or false, not {value!r}.")
        return self.kind(value)

    def _number(self, name: str, value: Any) -> float:
        low, high = self.within
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if not (is_number and low <= value <= high and math.isfinite(value)):
            span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
            raise InputError(f"{name} must be a number {span}, not {value!r}.")
        if self.kind is int and not isinstance(value, Integral) and value != int(value):
            raise InputError(f"{name} must be a whole number, not {value!r}.")
        return int(value) if self.kind is int else float(value)


def option(default: Any, help: str, kind: type | None = None, **limits: Any) -> Any:
    """Declare a field of an `Options` class. `kind` is needed where the default is None."""
    spec = Spec(default, help, kind or type(default), **limits)
    return field(default=default, metadata={"spec": spec})


@dataclass(frozen=True, kw_only=True)
class Options:
    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.checked(name, getattr(self, name)))

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return {declared.name: declared.metadata["spec"] for declared in fields(cls)}

    @classmethod
    def shared(cls, name: str) -> Any:
        """Declare one of these options, as it is, in another class."""
        spec = cls.specs()[name]
        return field(default=spec.default, metadata={"spec": spec})

    @classmethod
    def given(cls, keywords: Mapping[str, Any]) -> Self:
        """The options that a caller passed, with a hint for a misspelt one."""
        for name in sorted(keywords.keys() - cls.specs().keys()):
            hint = "".join(
                f" Did you mean {near}?" for near in get_close_matches(name, cls.specs(), 1)
            )
            raise InputError(f"There is no option {name}.{hint}")
        return cls(**keywords)

    def record(self) -> dict[str, Any]:
        """The options for run.json; data stands there by its file name or its type."""
        record = {}
        for name, spec in self.specs().items():
            value = getattr(self, name)
            if spec.kind is Path and value is not None:
                is_file = isinstance(value, str | os.PathLike)
                value = Path(value).name if is_file else f"<{type(value).__name__}>"
            if not spec.private:
                record[name] = value
        return record


@dataclass(frozen=True, kw_only=True)
class RunOptions(Options):
    threads: int | None = option(
        None,
        "Threads to use; by default every core. The result is the same.",
        int,
        within=(1, 1024),
    )
    seed: int = option(1, "Seed of every random choice.", within=(0, 2**32 - 1))


@dataclass(frozen=True, kw_only=True)
class AnalysisOptions(RunOptions):
    scheduler: object = option(
        None,
        "Run on a Dask cluster: its scheduler's address, such as tcp://host:8786, or its scheduler "
        "file. The result is the same.",
        str,
        private=True,
    )


def takes(options: type[Options]) -> Callable[[Function], Function]:
    """Spell out a function's `**options` in its signature and help."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        named = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        specs = {n: s for n, s in options.specs().items() if n not in signature.parameters}
        named += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=spec.default)
            for name, spec in specs.items()
        ]
        vars(function).update(__signature__=signature.replace(parameters=named), options=options)
        listing = "".join(f"\n    {name}: {spec.help}" for name, spec in specs.items())
        function.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:{listing}"
        return function

    return decorate
