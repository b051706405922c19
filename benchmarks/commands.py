"""Whole commands as users type them, beside an earlier checkout if one is given."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import calls, inputs, markdown
from benchmarks.bench import Bench
from benchmarks.calls import Call, Function
from benchmarks.features import Recipe
from benchmarks.inputs import Input
from benchmarks.markdown import number
from benchmarks.processes import ROOT, Measurement, output_of

MANY_PROBES = partial(inputs.probe_matrix, probes=3_000_000, samples=200, events=200)
MANY_SAMPLES = partial(inputs.segments, samples=10_000)
_FEW_TUMOURS = partial(inputs.cohort, name="DLBC", file=f"{inputs.TCGA}/dlbc.seg.gz", samples=48)
_MANY_TUMOURS = partial(inputs.cohort, name="HNSC", file=f"{inputs.TCGA}/hnsc.seg.gz", samples=524)
# A long command is compiled on this share of its input, and is then run once.
_REHEARSED_SHARE = 0.01
_RUNS_OF_A_SHORT_ONE = 2


@dataclass(frozen=True)
class Command:
    title: str
    function: Function
    recipe: Recipe
    options: dict[str, Any] = field(default_factory=dict)
    report: bool = True
    is_long: bool = False

    def call(self, data: Input) -> Call:
        writes = tuple(n for n in self.function.extras or () if self.report or n != "report")
        return Call(self.function, data.arguments, data.options | self.options, writes)


FIRST_RUN = "first-run"
COMMANDS = {
    FIRST_RUN: Command("The first `admire cnv`, less the second", calls.CNV, _FEW_TUMOURS),
    "small": Command("`admire cnv`", calls.CNV, _FEW_TUMOURS),
    "usual": Command("`admire cnv`", calls.CNV, _MANY_TUMOURS),
    "twilight": Command("`admire twilight`", calls.TWILIGHT, inputs.leukaemias),
    "dosage": Command(
        "`admire dosage`",
        calls.DOSAGE,
        partial(inputs.dosage, genes=20_000, samples=1000),
        is_long=True,
    ),
    "samples": Command(
        "`admire cnv --no-report`", calls.CNV, MANY_SAMPLES, report=False, is_long=True
    ),
    "probes": Command(
        "`admire cnv --no-report --min-kernel 1000`",
        calls.CNV,
        MANY_PROBES,
        {"min_kernel": 1000},
        report=False,
        is_long=True,
    ),
}


@dataclass(frozen=True)
class Checkout:
    """A copy of the code. Its caches of numba and matplotlib start empty."""

    name: str
    root: Path
    bench: Bench

    def measure(self, name: str, data: Input) -> Measurement:
        command, bench = COMMANDS[name], self.bench
        words, names = self._words(command, data), (command.title, data.label, self.name)
        if name == FIRST_RUN:
            first, second = (bench.once(words, self._variables) for _ in range(2))
            bench.record(("First run", *names[1:]), first)
            bench.record(("Second run", *names[1:]), second)
            return replace(first, cold=first.cold - second.cold)
        if not command.is_long:
            return bench.best(names, words, self._variables, _RUNS_OF_A_SHORT_ONE)
        share = replace(bench.store, scale=bench.store.scale * _REHEARSED_SHARE)
        bench.once(self._words(command, command.recipe(share)), self._variables)
        return bench.best(names, words, self._variables)

    @property
    def _variables(self) -> dict[str, str]:
        caches = str(self.bench.scratch / self.name)
        return {"PYTHONPATH": str(self.root), "NUMBA_CACHE_DIR": caches, "MPLCONFIGDIR": caches}

    def _words(self, command: Command, data: Input) -> list[str]:
        if command.function is calls.DOSAGE and self.root != ROOT:  # which cannot open our results
            result = self.bench.scratch / f"{self.name}-{data.folder.name}"
            script = [sys.executable, "-P", ROOT / "benchmarks/every_gene.py", data.folder, result]
            output_of(list(map(str, script)), self._variables)
            data = replace(data, arguments=(result, *data.arguments[1:]))
        return calls.in_shell(command.call(data), self.bench.output)


def tables(bench: Bench, names: Sequence[str], baseline: Path | None) -> Iterator[str]:
    checkouts, header = [Checkout("ours", ROOT, bench)], ["Command", "Input", "Seconds", "MB"]
    if baseline:
        checkouts.append(Checkout("baseline", baseline, bench))
        header += ["Baseline, s", "Baseline, MB", "Times as fast"]
    rows = []
    for name in filter(names.__contains__, COMMANDS):  # the first run comes first
        with bench.attempt(f"Command {name}"):
            data = COMMANDS[name].recipe(bench.store)
            runs = [checkout.measure(name, data) for checkout in checkouts]
            figures = [figure for run in runs for figure in (run.cold, run.peak)]
            figures += [theirs.cold / runs[0].cold for theirs in runs[1:]]
            rows.append([COMMANDS[name].title, data.label, *map(number, figures)])
    yield markdown.table("Whole commands", header, rows)
