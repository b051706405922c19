"""What the groups of cases share: the inputs, repeated runs, and the table of raw rows."""

import csv
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

from benchmarks.calls import FRONT_ENDS, Call
from benchmarks.inputs import Absent, Store
from benchmarks.processes import ROOT, Failure, Measurement, in_own_process, measure, output_of

RAW_COLUMNS = [
    "work",
    "input",
    "front_end",
    "cold_s",
    "warm_s",
    "warm_cpu_s",
    "peak_mb",
]


@dataclass
class Bench:
    store: Store
    scratch: Path
    raw: TextIO
    repeats: int
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._write(RAW_COLUMNS)

    @property
    def output(self) -> Path:
        """The result folder of the latest run."""
        return self.scratch / "result"

    def run(self, work: str, data: str, call: Call, front_end: str, least: int = 1) -> Measurement:
        variables = self._r_variables if front_end == "r" else {}
        command = FRONT_ENDS[front_end](call, self.output)
        return self.best((work, data, front_end), command, variables, least)

    def best(
        self, names: Sequence[str], command: list[str], variables: Mapping[str, str], least: int = 1
    ) -> Measurement:
        """The shortest times and the highest memory of the repeats, or of `least` runs."""
        runs = []
        for _ in range(max(self.repeats, least)):
            before, run = self._compiled(variables), self.once(command, variables)
            # A run that had to compile is a first run, and not a cold one.
            compiled = self._compiled(variables) != before
            runs.append(self.once(command, variables) if compiled else run)
            self.record(names, runs[-1])
        warmest = min(runs, key=lambda run: run.warm or 0)
        peak = max(run.peak for run in runs)
        return Measurement(min(run.cold for run in runs), warmest.warm, warmest.warm_cpu, peak)

    def once(self, command: list[str], variables: Mapping[str, str]) -> Measurement:
        shutil.rmtree(self.output, ignore_errors=True)
        return measure(command, {"NUMBA_CACHE_DIR": str(self._cache), **variables})

    def floor(self, work: str, data: str, function: str, *arguments: Any) -> float:
        seconds: float = in_own_process("floors", function, *arguments)
        self._write([work, data, f"floor: {function}", "", f"{seconds:.4g}", "", ""])
        return seconds

    def record(self, names: Sequence[str], run: Measurement) -> None:
        figures = run.cold, run.warm, run.warm_cpu, run.peak
        self._write([*names, *("" if value is None else round(value, 3) for value in figures)])
        print(f"{'; '.join(filter(None, names))}: {run.cold:.1f} s", file=sys.stderr)

    @contextmanager
    def attempt(self, work: str) -> Iterator[None]:
        """A case that fails, or lacks its data, does not cost the run its other figures."""
        try:
            yield
        except Absent as reason:
            self.skipped.append(f"{work} ({reason})")
        except Failure as reason:
            self.failed.append(work)
            print(f"{work} failed:\n{reason}", file=sys.stderr)

    @property
    def _cache(self) -> Path:
        return self.store.folder / "numba"

    def _compiled(self, variables: Mapping[str, str]) -> dict[Path, int]:
        cache = Path(variables.get("NUMBA_CACHE_DIR", self._cache))
        return {path: path.stat().st_mtime_ns for path in cache.rglob("*.nbi")}

    @cached_property
    def _r_variables(self) -> dict[str, str]:
        (library := self.scratch / "library").mkdir(exist_ok=True)
        install = ["R", "CMD", "INSTALL", "--no-docs", "--no-test-load", "-l", str(library)]
        output_of([*install, str(ROOT / "r_wrapper")], {})
        return {"R_LIBS": os.pathsep.join(filter(None, [str(library), os.getenv("R_LIBS")]))}

    def _write(self, row: Sequence[Any]) -> None:
        csv.writer(self.raw, delimiter="\t", lineterminator="\n").writerow(row)
        self.raw.flush()
