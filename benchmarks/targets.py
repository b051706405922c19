"""The speed that admire-bridge is to have on two cores, and how its cost grows with the input."""

import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial

from benchmarks import calls, inputs, markdown
from benchmarks.bench import Bench
from benchmarks.calls import Call
from benchmarks.features import NO_PEAKS, Recipe
from benchmarks.inputs import Input
from benchmarks.markdown import number
from benchmarks.peers import RUBIC, Races
from benchmarks.processes import Measurement, in_own_process

PROBES, PROBE_SAMPLES, SAMPLES, EVENTS = 3_000_000, 200, 10_000, 200
SMALLEST_KERNEL = 1000
MANY_PROBES = partial(inputs.probe_matrix, probes=PROBES, samples=PROBE_SAMPLES, events=EVENTS)
MANY_SAMPLES = partial(inputs.segments, samples=SAMPLES, events=EVENTS)
# For each, the whole input and the number that is cut to a quarter and a half.
GROWTH = [(MANY_PROBES, "probes"), (MANY_PROBES, "samples"), (MANY_SAMPLES, "samples")]
# The target, what was measured, whether it held, and a remark.
Outcome = tuple[str, str, bool, str]


class Targets:
    def __init__(self, bench: Bench, races: Races) -> None:
        self.bench, self.races = bench, races
        self.whole_command = cache(self._whole_command)

    def tables(self) -> Iterator[str]:
        cases: dict[str, Callable[[str], Outcome]] = {
            "`admire --help`": self._help,
            "First run, less the second": self._first_run,
            "141 gliomas, events only": self._gliomas,
            "The same, warm": self._against_rubic,
            "Probe matrix": partial(self._large, MANY_PROBES, "calibrated", 60),
            "Probe matrix, paper's method": partial(self._large, MANY_PROBES, "paper", 60),
            "Segments": partial(self._large, MANY_SAMPLES, "calibrated", 120),
        }
        rows = []
        for work, case in cases.items():
            with self.bench.attempt(work):
                target, measured, held, remark = case(work)
                verdict = "held" if held else "missed"
                if self.bench.store.scale != 1:
                    verdict = "not judged"
                rows.append([work, target, measured, verdict, remark])
        yield markdown.table("Targets", ["Work", "Target", "Measured", "Verdict", "Remarks"], rows)

    def growth_tables(self) -> Iterator[str]:
        rows = []
        for whole, cut in GROWTH:
            with self.bench.attempt(f"Growth in {cut}"):
                parts = [partial(whole, **{cut: whole.keywords[cut] // by}) for by in (4, 2)]
                runs = [self.whole_command(recipe, "calibrated") for recipe in [*parts, whole]]
                cells = [f"{number(run.cold)} s, {number(run.peak)} MB" for _, run, _ in runs]
                rows.append([runs[-1][0].label, cut, *cells])
        header = ["Input", "Cut in", "A quarter", "A half", "The whole"]
        yield markdown.table("Growth", header, rows)

    def _whole_command(self, recipe: Recipe, method: str) -> tuple[Input, Measurement, str]:
        """With peaks, gene tables and GISTIC's files."""
        data = recipe(self.bench.store)
        options = data.options | {"method": method}
        if "probes" in data.sizes:
            options["min_kernel"] = SMALLEST_KERNEL
        call = Call(calls.CNV, data.arguments, options, ("gistic",))
        run = self.bench.run(f"Whole command, {method}", data.label, call, "shell")
        score = in_own_process("planted", "score", self.bench.output, data.folder / "truth.tsv")
        return data, run, score

    def _large(self, recipe: Recipe, method: str, seconds: float, work: str) -> Outcome:
        data, run, score = self.whole_command(recipe, method)
        floor = self.bench.floor(work, data.label, *data.one_pass)
        return _within(run, seconds, 2000, f"{data.label}. Floor {number(floor)} s. {score}.")

    def _help(self, work: str) -> Outcome:
        run = self.bench.best((work, "", "shell"), [*calls.ADMIRE, "--help"], {}, least=3)
        return "0.3 s", f"{number(run.cold)} s", run.cold <= 0.3, ""

    def _first_run(self, work: str) -> Outcome:
        data = inputs.gliomas(self.bench.store, annotated=True)
        call = Call(calls.CNV, data.arguments, data.options, calls.CNV.extras or ())
        with tempfile.TemporaryDirectory() as empty:
            caches = {"NUMBA_CACHE_DIR": empty, "MPLCONFIGDIR": empty}
            command = calls.in_shell(call, self.bench.output)
            first, second = (self.bench.once(command, caches) for _ in range(2))
        self.bench.record(("First run", data.label, "shell"), first)
        self.bench.record(("Second run", data.label, "shell"), second)
        says_why = "compil" in first.stderr.lower() and "compil" not in second.stderr.lower()
        extra = first.cold - second.cold
        measured = f"{number(extra)} s, and {'says' if says_why else 'does not say'} why"
        remark = f"The gliomas with all files and the report, then in {number(second.cold)} s."
        return "15 s, and says why", measured, extra <= 15 and says_why, remark

    def _gliomas(self, work: str) -> Outcome:
        folder = inputs.real(inputs.GLIOMAS)
        files = {"markers": "markersfile.txt.gz", "exclude": "cnvfile.txt.gz"}
        files["keep"] = "samples_141.txt"
        options = {name: folder / file for name, file in files.items()}
        call = Call(calls.CNV, (folder / "segmentationfile.txt.gz",), options | NO_PEAKS)
        return _within(self.bench.run(work, "Gliomas", call, "shell", least=3), 3, 500, "")

    def _against_rubic(self, work: str) -> Outcome:
        race = self.races.race(RUBIC)
        measured = f"{number(race.seconds)} s"
        if race.ratio:
            measured += f", {number(race.ratio)} times"
        remark = "RUBIC's time is stored." if race.stored else "RUBIC in the same run."
        return "100 times faster than RUBIC", measured, (race.ratio or 0) >= 100, remark


def _within(run: Measurement, seconds: float, megabytes: float, remark: str) -> Outcome:
    held = run.cold <= seconds and run.peak <= megabytes
    measured = f"{number(run.cold)} s, {number(run.peak)} MB"
    return f"{seconds} s, {megabytes:,} MB", measured, held, remark
