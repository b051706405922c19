"""The inputs: made once, kept in a folder, and described as the arguments of a call."""

import json
import os
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from benchmarks.calls import MATRIX, RESULT, SEGMENTS, TABLE, Held
from benchmarks.processes import ROOT, in_own_process

SHARED = Path(os.environ.get("ADMIRE_SHARED", ROOT.parent / "shared")).absolute() / "data"
GLIOMAS, TCGA = "cohorts/glioma_hg16", "cohorts/tcga_hg19"
# Scaling stops here, so that every analysis still has something to work on.
FEWEST = {"samples": 20, "genes": 500, "probes": 2000, "events": 10}


class Absent(Exception):
    """Real data that a case needs is not there."""


@dataclass(frozen=True)
class Input:
    name: str
    folder: Path
    sizes: dict[str, int]
    arguments: tuple[Any, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    # The function of `floors` that makes one pass over it, and its argument.
    one_pass: tuple[Any, ...] = ()

    @property
    def label(self) -> str:
        sizes = ", ".join(f"{count:,} {what}" for what, count in self.sizes.items())
        return f"{self.name}: {sizes}" if self.name else sizes


@dataclass(frozen=True)
class Store:
    folder: Path
    scale: float

    def scaled(self, **counts: int) -> dict[str, int]:
        return {what: max(round(n * self.scale), FEWEST[what]) for what, n in counts.items()}

    def made(self, maker: str, name: str, counts: dict[str, int], **sources: Any) -> Input:
        """The folder gets its name when it is whole, so an interrupted run leaves no half input."""
        words = [maker, name, *(f"{count}_{what}" for what, count in counts.items())]
        folder = self.folder / "-".join(filter(None, words))
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                (new := Path(scratch, "new")).mkdir()
                sizes = in_own_process("makers", maker, new, **counts, **sources)
                (new / "sizes.json").write_text(json.dumps(sizes))
                new.rename(folder)
        return Input(name, folder, json.loads((folder / "sizes.json").read_text()))


def real(path: str) -> Path:
    if not (SHARED / path).exists():
        raise Absent(f"no real data in {SHARED.parent}; set ADMIRE_SHARED")
    return SHARED / path


def segments(store: Store, samples: int, events: int = 200) -> Input:
    counts = store.scaled(samples=samples) | {"events": events}
    return _cohort(store.made("simulated_segments", "", counts), genome="hg19")


def cohort(store: Store, name: str, file: str, samples: int) -> Input:
    made = store.made("real_segments", name, store.scaled(samples=samples), source=real(file))
    return _cohort(made, genome="hg19")


def gliomas(store: Store, annotated: bool = False) -> Input:
    made = store.made("gliomas", "Gliomas", store.scaled(samples=141), source=real(GLIOMAS))
    options = {"markers": made.folder / "markers.tsv"}
    if annotated:
        options["annotation"] = real("genes/hg16.genes.bed.gz")
        options["bands"] = real("genes/hg16.cytobands.bed.gz")
    return _cohort(made, **options)


def in_two_groups(store: Store, cohort: Input) -> Input:
    made = store.made("two_groups", cohort.folder.name, {}, segments=cohort.arguments[0].path)
    sheet = {"sample_sheet": made.folder / "samples.tsv", "group": "group"}
    return replace(cohort, options=cohort.options | sheet)


def with_alleles(store: Store, cohort: Input) -> Input:
    made = store.made("alleles", cohort.folder.name, {}, segments=cohort.arguments[0].path)
    return _cohort(replace(cohort, folder=made.folder), **cohort.options)


def probe_matrix(store: Store, probes: int, samples: int, events: int) -> Input:
    counts = store.scaled(probes=probes, events=events) | {"samples": samples}
    made = store.made("simulated_probes", "", counts)
    matrix, options = made.folder / "matrix.npy", {"markers": made.folder / "markers.tsv"}
    return replace(made, arguments=(matrix,), options=options, one_pass=("add_up", matrix))


def beside_gistic(store: Store, cohort: Input, gistic: Path | None = None) -> Input:
    """A saved result, and a real GISTIC2 folder or else its own export."""
    result = _analysed(store, cohort)
    arguments = Held(result, RESULT), gistic or result / "gistic"
    return replace(cohort, arguments=arguments, options={}, one_pass=("read", result))


def beside_its_result(store: Store, cohort: Input) -> Input:
    """A result, and its own cohort again as the second one, which is as much work as a new one."""
    options = {n: cohort.options[n] for n in ("genome", "markers") if n in cohort.options}
    arguments = Held(_analysed(store, cohort), RESULT), *cohort.arguments
    return replace(cohort, arguments=arguments, options=options)


def expression(store: Store, genes: int, samples: int) -> Input:
    counts = store.scaled(genes=genes) | {"samples": samples}
    return _study(store.made("simulated_expression", "", counts))


def leukaemias(store: Store) -> Input:
    source = real("expression/all_bcrabl")
    return _study(store.made("real_expression", "ALL", store.scaled(genes=12_625), source=source))


def p_values(store: Store, study: Input) -> Input:
    sources = {"matrix": study.arguments[0].path, "sheet": study.options["sample_sheet"]}
    made = store.made("p_values", study.folder.name, {}, **sources)
    path = made.folder / "p_values.tsv"
    return replace(made, name=study.name, arguments=(Held(path, TABLE),), one_pass=("parse", path))


def dosage(store: Store, genes: int, samples: int) -> Input:
    made = store.made("dosage", "", store.scaled(genes=genes) | {"samples": samples})
    arguments = Held(made.folder / "result", RESULT), Held(made.folder / "matrix.tsv", MATRIX)
    return replace(made, arguments=arguments)


def _analysed(store: Store, cohort: Input) -> Path:
    sources = {"segments": cohort.arguments[0].path, "options": cohort.options}
    return store.made("analysed", cohort.folder.name, {}, **sources).folder / "result"


def _cohort(made: Input, **options: Any) -> Input:
    path = made.folder / "segments.seg"
    arguments = (Held(path, SEGMENTS),)
    return replace(made, arguments=arguments, options=options, one_pass=("parse", path))


def _study(made: Input) -> Input:
    path, options = made.folder / "matrix.tsv", {"sample_sheet": made.folder / "samples.tsv"}
    arguments = Held(path, MATRIX), "label"
    return replace(made, arguments=arguments, options=options, one_pass=("parse", path))
