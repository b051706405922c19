"""twilight, RUBIC and limma beside admire-bridge."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from benchmarks import calls, inputs, markdown
from benchmarks.bench import Bench
from benchmarks.calls import Call, r_literal, rscript, timed_in_r
from benchmarks.features import NO_PEAKS, SEED, Recipe
from benchmarks.inputs import Absent, Input
from benchmarks.markdown import number
from benchmarks.processes import output_of


@dataclass(frozen=True)
class Stored:
    """CPU seconds of one run on the whole input: R 4.2.2, one thread of an AMD EPYC."""

    version: str
    count: int
    seconds: float
    extrapolated: bool = False


@dataclass(frozen=True, eq=False)
class Peer:
    """`count` fills {count} in the title and the timed code, and is the last argument of `ours`."""

    title: str
    package: str
    recipe: Recipe
    reading: str  # R code that is not timed; {folder} holds the input
    timed: str
    count: int
    ours: Callable[[Input, int], Call]
    stored: Stored | None


READ_STUDY = (
    "x <- " + calls.MATRIX.r.format("file.path({folder}, 'matrix.tsv')") + "; "
    "y <- read.delim(file.path({folder}, 'samples.tsv'))$label"
)
Z = {"score": "z"}  # the same work as twilight's
# It has no shell command, and only Python's wording is used.
FILTER = calls.Function("", "filter_permutations", "filterPermutations")

RUBIC = Peer(
    "Events",
    "RUBIC",
    inputs.gliomas,
    "files <- file.path({folder}, c('segments.seg', 'markers.tsv'))",
    "found <- rubic(0.25, files[1], files[2], min.probes = 1); found$call.events()",
    0,
    lambda data, _: Call(calls.CNV, data.arguments, data.options | NO_PEAKS, warm_from_files=True),
    Stored("1.0.2", 0, 121),
)
PEERS = [
    RUBIC,
    Peer(
        "P-values, {count:,} permutations",
        "twilight",
        inputs.leukaemias,
        READ_STUDY,
        "twilight.pval(x, y, method = 'z', B = {count}, verbose = FALSE)",
        10_000,
        lambda data, n: Call(
            calls.TWILIGHT, data.arguments, data.options | Z | {"permutations": n}
        ),
        Stored("1.83.7", 10_000, 134),
    ),
    Peer(
        "Filtering, {count:,} kept",
        "twilight",
        inputs.leukaemias,
        READ_STUDY,
        "twilight.filtering(x, y, 'z', num.perm = {count}, num.take = 50, verbose = FALSE)",
        200,
        # twilight draws 500 new permutations a round.
        lambda data, n: Call(
            FILTER, data.arguments, data.options | Z | {"permutations": n, "filter_draws": 500}
        ),
        Stored("1.83.7", 1000, 360, extrapolated=True),
    ),
    Peer(
        "SEP, {count:,} bootstrap samples",
        "twilight",
        lambda store: inputs.p_values(store, inputs.leukaemias(store)),
        "p <- read.delim(file.path({folder}, 'p_values.tsv'))$p_value",
        "twilight(p, B = {count}, verbose = FALSE)",
        40,
        lambda data, n: Call(
            calls.SEP, data.arguments, SEED | {"bootstrap": n, "local_fdr": "spline"}
        ),
        Stored("1.83.7", 1000, 1700, extrapolated=True),
    ),
    Peer(
        "The default expression run",
        "limma",
        inputs.leukaemias,
        READ_STUDY,
        "topTable(eBayes(lmFit(x, cbind(1, y)), trend = TRUE), 2, number = Inf)",
        0,
        lambda data, _: Call(calls.TWILIGHT, data.arguments, data.options | SEED),
        None,
    ),
]


class Races:
    def __init__(self, bench: Bench, run_peers: bool) -> None:
        self.bench, self.run_peers = bench, run_peers

    def tables(self) -> Iterator[str]:
        rows = []
        for peer in PEERS:
            with self.bench.attempt(f"{peer.package}, {peer.title.split(',')[0]}"):
                rows.append(self.row(peer))
        header = ["Work", "Input", "Peer", "Peer, s", "Peer, MB", "Ours, s (CPU)", "Times faster"]
        yield markdown.table("Beside the peers", header, rows)

    def row(self, peer: Peer) -> list[str]:
        data = peer.recipe(self.bench.store)
        version = self.run_peers and _installed_version(peer.package)
        stored = None if version else peer.stored
        if not version and not stored:
            raise Absent(f"{peer.package} was not run, and has no stored time")
        count = stored.count if stored else peer.count
        names = peer.title.format(count=count), data.label
        ours = self.bench.run(*names, peer.ours(data, count), "python", least=3)
        assert ours.warm and ours.warm_cpu
        if not stored:
            reading = peer.reading.format(folder=r_literal(data.folder))
            timed = timed_in_r(peer.timed.format(count=count))
            run = self.bench.once(
                rscript(f"library({peer.package}); set.seed(1)", reading, timed), {}
            )
            self.bench.record((*names, peer.package), run)
            assert run.warm
            seconds, cells = run.warm, [number(run.warm), number(run.peak)]
        else:
            seconds, mark = stored.seconds, ", extrapolated" * stored.extrapolated
            cells = [f"{number(seconds)} (stored{mark})", ""]
        # A stored figure is of the whole input, and cannot stand beside a scaled one.
        ratio = seconds / ours.warm if version or self.bench.store.scale == 1 else None
        row = [*names, f"{peer.package} {stored.version if stored else version}", *cells]
        row.append(f"{number(ours.warm)} ({number(ours.warm_cpu)})")
        row.append("" if ratio is None else number(ratio))
        return row


def _installed_version(package: str) -> str:
    """Empty if R does not have it."""
    name = r_literal(package)
    code = f"if (requireNamespace({name}, quietly = TRUE)) cat(format(packageVersion({name})))"
    return output_of(rscript(code), {})
