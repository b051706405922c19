"""Every public feature, declared once, on a small input, a usual one and one ten times that."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from benchmarks import calls, inputs, markdown
from benchmarks.bench import Bench
from benchmarks.calls import Call, Function
from benchmarks.inputs import Input, Store
from benchmarks.markdown import number

SIZES = {"small": "Small inputs", "usual": "Usual inputs", "large": "Ten times the usual"}
FRONT_END_NAMES = {"shell": "Shell", "python": "Python", "r": "R"}
Recipe = Callable[[Store], Input]
Inputs = list[tuple[str, Recipe]]


def by_size(*recipes: Recipe) -> Inputs:
    return list(zip(SIZES, recipes, strict=True))


def each(extend: Callable[[Store, Input], Input], plain: Inputs) -> Inputs:
    def extended(recipe: Recipe, store: Store) -> Input:
        return extend(store, recipe(store))

    return [(size, partial(extended, recipe)) for size, recipe in plain]


SMALL_COHORT = partial(inputs.segments, samples=20, events=20)
LARGE_COHORT = partial(inputs.segments, samples=1410, events=100)
ANNOTATED_GLIOMAS = partial(inputs.gliomas, annotated=True)
COHORTS = by_size(SMALL_COHORT, inputs.gliomas, LARGE_COHORT)
WITH_GENES = by_size(SMALL_COHORT, ANNOTATED_GLIOMAS, LARGE_COHORT)
OTHER_COHORTS: Inputs = [
    ("usual", partial(inputs.cohort, name=name, file=f"cohorts/{own}/segments.seg.gz", samples=n))
    for name, own, n in [("LUAD", "luad_hg19", 518), ("CRC", "crc_panel_hg19", 1134)]
]
SIMULATED = by_size(SMALL_COHORT, partial(inputs.segments, samples=141, events=20), LARGE_COHORT)
PROBES = by_size(
    *(
        partial(inputs.probe_matrix, probes=n, samples=100, events=20)
        for n in (2500, 25_000, 250_000)
    )
)
RESULTS = by_size(
    lambda store: inputs.beside_gistic(store, SMALL_COHORT(store)),
    lambda store: inputs.beside_gistic(
        store, ANNOTATED_GLIOMAS(store), inputs.real(f"{inputs.GLIOMAS}/gistic")
    ),
    lambda store: inputs.beside_gistic(store, LARGE_COHORT(store)),
)
SMALL_STUDY = partial(inputs.expression, genes=2500, samples=20)
STUDIES = by_size(
    SMALL_STUDY, inputs.leukaemias, partial(inputs.expression, genes=25_000, samples=400)
)
P_VALUES = by_size(
    lambda store: inputs.p_values(store, SMALL_STUDY(store)),
    lambda store: inputs.p_values(store, inputs.leukaemias(store)),
    lambda store: inputs.p_values(store, inputs.expression(store, genes=126_250, samples=20)),
)
TUMOURS = by_size(
    partial(inputs.dosage, genes=2000, samples=50),
    partial(inputs.dosage, genes=20_000, samples=100),
    partial(inputs.dosage, genes=20_000, samples=1000),
)
# R draws a seed unless it gets one.
SEED = {"seed": 1}
NO_PEAKS = SEED | {"resamples": 0}


@dataclass(frozen=True)
class Feature:
    title: str
    function: Function
    inputs: Inputs
    options: dict[str, Any] = field(default_factory=dict)
    writes: tuple[str, ...] = ()
    warm_from_files: bool = False
    # The floor is the matrix product for this many permutations, or else one pass over the input.
    scored: int = 0

    def call(self, data: Input) -> Call:
        options = data.options | self.options
        return Call(self.function, data.arguments, options, self.writes, self.warm_from_files)

    def floor(self, data: Input) -> tuple[Any, ...]:
        if self.scored:
            return "product", data.sizes["genes"], data.sizes["samples"], self.scored
        return data.one_pass


FEATURES = {
    "reading": Feature("Reading", calls.CHECK, COHORTS, warm_from_files=True),
    "calibrated": Feature("Events", calls.CNV, COHORTS + OTHER_COHORTS + PROBES, NO_PEAKS),
    "paper": Feature("Paper's method", calls.CNV, COHORTS, NO_PEAKS | {"method": "paper"}),
    "targets": Feature("Targets", calls.CNV, WITH_GENES, SEED),
    "groups": Feature(
        "Groups and co-occurrence", calls.CNV, each(inputs.in_two_groups, WITH_GENES), SEED
    ),
    "loh": Feature(
        "Loss of heterozygosity",
        calls.CNV,
        each(inputs.with_alleles, SIMULATED),
        SEED | {"signal": "loh"},
        warm_from_files=True,
    ),
    "validate": Feature("Validation", calls.VALIDATE, each(inputs.beside_its_result, WITH_GENES)),
    "export": Feature("GISTIC export", calls.CNV, WITH_GENES, NO_PEAKS, ("gistic",)),
    "report": Feature("Report", calls.CNV, WITH_GENES, SEED, ("report",)),
    "compare": Feature("Compare", calls.COMPARE, RESULTS),
    "expression": Feature("Expression", calls.TWILIGHT, STUDIES, SEED, scored=1000),
    "hidden": Feature(
        "Hidden factors", calls.TWILIGHT, STUDIES, SEED | {"hidden": True}, scored=1000
    ),
    "p-values": Feature(
        "P-values", calls.TWILIGHT, STUDIES, SEED | {"permutations": 10_000}, scored=10_000
    ),
    # 20 rounds of 1,000 draws.
    "filtering": Feature(
        "Filtering", calls.TWILIGHT, STUDIES, SEED | {"filter": True}, scored=20_000
    ),
    "sep": Feature("SEP", calls.SEP, P_VALUES, SEED | {"bootstrap": 200}),
    "expression-report": Feature("Expression report", calls.TWILIGHT, STUDIES, SEED, ("report",)),
    "dosage": Feature("Dosage", calls.DOSAGE, TUMOURS, SEED, scored=1000),
}


def tables(
    bench: Bench, names: Sequence[str], sizes: Sequence[str], front_ends: Sequence[str]
) -> Iterator[str]:
    header = ["Feature", "Input"]
    for front_end in front_ends:
        header.append(f"{FRONT_END_NAMES[front_end]}, s" + " (warm)" * (front_end != "shell"))
    header.append("MB")
    for size in sizes:
        rows, with_floor = [], size == "large"
        for feature in (FEATURES[name] for name in names):
            for recipe in (recipe for own_size, recipe in feature.inputs if own_size == size):
                with bench.attempt(f"{feature.title}, {size}"):
                    rows.append(_row(bench, feature, recipe(bench.store), front_ends, with_floor))
        yield markdown.table(SIZES[size], header + ["Floor, s"] * with_floor, rows)


def _row(
    bench: Bench, feature: Feature, data: Input, front_ends: Sequence[str], with_floor: bool
) -> list[str]:
    names = feature.title, data.label
    runs = [bench.run(*names, feature.call(data), front_end) for front_end in front_ends]
    row = list(names)
    for run in runs:
        row.append(number(run.cold) + ("" if run.warm is None else f" ({number(run.warm)})"))
    row.append(" / ".join(number(run.peak) for run in runs))
    if with_floor:
        row.append(number(bench.floor(*names, *feature.floor(data))))
    return row
