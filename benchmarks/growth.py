"""How the cost of the largest commands grows with their input, and what they find there."""

from collections.abc import Iterator
from functools import cache, partial

from benchmarks import markdown
from benchmarks.bench import Bench
from benchmarks.commands import COMMANDS, MANY_PROBES, MANY_SAMPLES
from benchmarks.features import Recipe
from benchmarks.inputs import Input
from benchmarks.markdown import number
from benchmarks.processes import in_own_process

# For each, the command, its whole input and the number that is cut to a quarter and a half.
GROWTH = [
    ("probes", MANY_PROBES, "probes"),
    ("probes", MANY_PROBES, "samples"),
    ("samples", MANY_SAMPLES, "samples"),
]


def tables(bench: Bench) -> Iterator[str]:
    @cache
    def measured(name: str, recipe: Recipe) -> tuple[Input, str, str]:
        data, command = recipe(bench.store), COMMANDS[name]
        run = bench.run(command.title, data.label, command.call(data), "shell")
        score = in_own_process("planted", "score", bench.output, data.folder / "truth.tsv")
        return data, f"{number(run.cold)} s, {number(run.peak)} MB", score

    rows = []
    for name, whole, cut in GROWTH:
        with bench.attempt(f"Growth in {cut}"):
            parts = [partial(whole, **{cut: whole.keywords[cut] // by}) for by in (4, 2)]
            costs = [measured(name, part)[1] for part in parts]
            data, cost, score = measured(name, whole)
            floor = bench.floor("Growth", data.label, *data.one_pass)
            rows.append([data.label, cut, *costs, cost, number(floor), score])
    header = ["Input", "Cut in", "A quarter", "A half", "The whole", "Floor, s", "Planted events"]
    yield markdown.table("Growth", header, rows)
