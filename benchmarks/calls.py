"""One call of admire-bridge, and its wording in the shell, Python and R."""

import json
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.processes import COLD_DONE, WARM_DONE

# With -P, PYTHONPATH chooses the checkout, and not the current folder.
ADMIRE = [sys.executable, "-P", "-m", "admire_bridge"]


class Function(NamedTuple):
    shell: str  # {} takes an argument
    python: str
    r: str
    # The optional files of its result; None if it saves nothing.
    extras: tuple[str, ...] | None = ("report",)


CHECK = Function("check {}", "check", "checkCohort", None)
CNV = Function("cnv {}", "admire", "admire", ("report", "gistic"))
VALIDATE = Function("validate {} {}", "validate", "validateTargets", ())
COMPARE = Function("compare {} {}", "compare_gistic", "compareGistic")
TWILIGHT = Function("twilight {} --group {}", "twilight", "twilightTest")
SEP = Function("twilight --p-values {}", "sep", "sepEstimate")
DOSAGE = Function("dosage {} {}", "dosage_test", "dosageTest")


class Reader(NamedTuple):
    """Code that reads the file {} into what a user of that language would hold."""

    python: str
    r: str


SEGMENTS = Reader("pd.read_csv({}, sep='\\t')", "importSegments({})")
MATRIX = Reader(
    "pd.read_csv({}, sep='\\t', index_col=0)",
    "as.matrix(read.delim({}, row.names = 1, check.names = FALSE))",
)
TABLE = Reader("pd.read_csv({}, sep='\\t')", "read.delim({})")
RESULT = Reader("ab.load({})", "loadResult({})")


class Held(NamedTuple):
    """An argument that is a file in the cold call, and in memory in the warm one."""

    path: Path
    reader: Reader


@dataclass(frozen=True)
class Call:
    function: Function
    arguments: tuple[Any, ...]
    options: Mapping[str, Any] = field(default_factory=dict)
    # The extras that are written. If there are any, the warm call is the saving alone.
    writes: tuple[str, ...] = ()
    warm_from_files: bool = False

    @property
    def extras(self) -> dict[str, bool]:
        return {name: name in self.writes for name in self.function.extras or ()}

    @property
    def files(self) -> list[Any]:
        return [given.path if isinstance(given, Held) else given for given in self.arguments]


def in_shell(call: Call, output: Path) -> list[str]:
    files = iter(call.files)
    words = [next(files) if word == "{}" else word for word in call.function.shell.split()]
    for name, value in {**call.options, **call.extras}.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}", value]
    if call.function.extras is not None:
        words += ["-o", output]
    return [*ADMIRE, *map(str, words)]


def in_python(call: Call, output: Path) -> list[str]:
    def invoke(function: str, arguments: list[str], options: Mapping[str, Any]) -> str:
        keywords = [f"{name}={literal(value)}" for name, value in options.items()]
        return f"{function}({', '.join(arguments + keywords)})"

    def literal(value: Any) -> str:
        return repr(str(value) if isinstance(value, Path) else value)

    cold, reading, warm = _steps(
        call,
        output,
        literal,
        read=lambda reader: reader.python,
        analyse=lambda arguments: invoke(f"ab.{call.function.python}", arguments, call.options),
        save=lambda folder: invoke("result.save", [folder], call.extras),
    )
    lines = [
        "import sys, time, admire_bridge as ab",
        *cold,
        f"print('{COLD_DONE}', flush=True); sys.stdin.read()",
        "import pandas as pd",
        *reading,
        "start, cpu = time.perf_counter(), time.process_time()",
        warm,
        f"print('{WARM_DONE}', time.perf_counter() - start, time.process_time() - cpu)",
    ]
    return [sys.executable, "-c", "\n".join(lines)]


def in_r(call: Call, output: Path) -> list[str]:
    def invoke(function: str, arguments: list[str], options: Mapping[str, Any]) -> str:
        keywords = [f"{camel_case(name)} = {r_literal(value)}" for name, value in options.items()]
        return f"{function}({', '.join(arguments + keywords)})"

    def camel_case(name: str) -> str:
        return re.sub("_(.)", lambda letter: letter[1].upper(), name)

    cold, reading, warm = _steps(
        call,
        output,
        r_literal,
        read=lambda reader: reader.r,
        analyse=lambda arguments: invoke(call.function.r, arguments, call.options),
        save=lambda folder: invoke("saveResult", ["result", folder], call.extras),
    )
    pause = f"cat('{COLD_DONE}\\n'); flush(stdout()); invisible(readLines('stdin'))"
    return rscript("library(admireBridge)", *cold, pause, *reading, timed_in_r(warm))


FRONT_ENDS = {"shell": in_shell, "python": in_python, "r": in_r}


def rscript(*lines: str) -> list[str]:
    return ["Rscript", *(word for line in lines for word in ("-e", line))]


def timed_in_r(code: str) -> str:
    return f"used <- system.time({{{code}}}); cat('{WARM_DONE}', used[3], sum(used[1:2]), '\\n')"


def r_literal(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return json.dumps(value, default=str, ensure_ascii=False)


def _steps(
    call: Call,
    output: Path,
    literal: Callable[[Any], str],
    read: Callable[[Reader], str],
    analyse: Callable[[list[str]], str],
    save: Callable[[str], str],
) -> tuple[list[str], list[str], str]:
    """The cold work, what is read before the warm call, and that call. Both languages assign so."""
    arguments = list(map(literal, call.files))
    cold = [f"result = {analyse(arguments)}"]
    if call.function.extras is not None:
        cold.append(save(literal(output)))
    if call.writes:
        return cold, [], save(literal(output / "again"))
    reading = []
    for place, given in enumerate(call.arguments):
        if isinstance(given, Held) and not call.warm_from_files:
            reading.append(f"held{place} = {read(given.reader).format(arguments[place])}")
            arguments[place] = f"held{place}"
    return cold, reading, analyse(arguments)
