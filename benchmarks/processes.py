"""Start a process, and measure its time and memory. The memory is read from Linux's /proc."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
# A script prints the first when its cold work is done, and waits for its input to be closed.
# It prints the second, with seconds on the clock and of CPU, after its warm call.
COLD_DONE, WARM_DONE = "@cold", "@warm"
# rpy2 leaves the first behind, and reticulate would take it for the Python to use. With the second,
# a checkout would be parsed anew in every run, which an installed package never is.
_NOT_INHERITED = ("PYTHON_SESSION_INITIALIZED", "PYTHONDONTWRITEBYTECODE")


class Failure(Exception):
    """A process failed. The text is what it wrote to stderr."""


@dataclass
class Measurement:
    """Seconds, and megabytes of 10^6 bytes. The memory is that of the cold work."""

    cold: float = 0
    warm: float | None = None
    warm_cpu: float | None = None
    peak: float = 0
    stderr: str = ""


def measure(command: Sequence[str], variables: Mapping[str, str]) -> Measurement:
    found = Measurement()
    with tempfile.TemporaryFile("w+") as stderr:
        start, pipe = time.perf_counter(), subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=stderr, env=environment(variables), text=True
        ) as child:
            assert child.stdin and child.stdout
            for line in child.stdout:
                if line.startswith(COLD_DONE):
                    found.cold, found.peak = time.perf_counter() - start, _peak_of(child.pid)
                    child.stdin.close()
                elif line.startswith(WARM_DONE):
                    found.warm, found.warm_cpu = map(float, line.split()[1:])
            _, status, usage = os.wait4(child.pid, 0)
            found.cold = found.cold or time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
        stderr.seek(0)
        found.stderr = stderr.read()
    if child.returncode:
        raise Failure(f"{found.stderr}Exit status {child.returncode}")
    found.peak = found.peak or usage.ru_maxrss * 1024 / 1e6
    return found


def output_of(command: Sequence[str], variables: Mapping[str, str]) -> str:
    done = subprocess.run(command, env=environment(variables), capture_output=True, text=True)
    if done.returncode:
        raise Failure(done.stderr)
    return done.stdout


def in_own_process(module: str, function: str, *arguments: Any, **keywords: Any) -> Any:
    """Call a function of this package elsewhere. Arguments and answer go as JSON, paths as text."""
    script = (
        f"import json, sys; from benchmarks.{module} import {function} as function\n"
        "arguments, keywords = json.loads(sys.argv[1])\n"
        "print(json.dumps(function(*arguments, **keywords)))"
    )
    request = json.dumps([arguments, keywords], default=str)
    return json.loads(output_of([sys.executable, "-c", script, request], {}))


def environment(variables: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    return inherited | {"PYTHONPATH": str(ROOT), "RETICULATE_PYTHON": sys.executable, **variables}


def _peak_of(pid: int) -> float:
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(kilobytes) * 1024 / 1e6
