"""A result in GISTIC2's files, for maftools and for scripts that were written for GISTIC."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from admire_bridge.gistic.lesions import Lesion, bands_at, lesions_of
from admire_bridge.gistic.scores import score_table
from admire_bridge.gistic.vocabulary import (
    ARMS_FILE,
    GENE_ROWS,
    LESION_COLUMNS,
    SCORE_COLUMNS,
    SCORES_FILE,
    SIDES,
    copy_change,
)
from admire_bridge.io.folder import NEEDS_APOSTROPHE, Writer, write_table

if TYPE_CHECKING:
    from admire_bridge.cnv.result import CnvResult

FOLDER = "gistic"

_RELATIVE = " (against the event's background)"
# GISTIC's files know no quoting.
_UNQUOTED = str.maketrans({"\t": " ", "\n": " ", "\r": " ", '"': "'"})
_formula_start = re.compile(NEEDS_APOSTROPHE)


def gistic_files(result: "CnvResult") -> dict[str, Writer]:
    """A writer for each file, by its path in the result folder."""
    lesions = lesions_of(result)
    # maftools takes only a whole number.
    conf = f"conf_{int(round(100 * result.record['options']['confidence'], 6))}"
    writers: dict[str, Callable[[CnvResult, Path], None]] = {SCORES_FILE: _write_scores}
    if len(result.genes):
        writers["all_data_by_genes.txt"] = _write_gene_values
        writers["all_thresholded.by_genes.txt"] = _write_gene_calls
    if len(result.arms):
        writers["broad_values_by_arm.txt"] = _write_arm_values
        writers[ARMS_FILE] = _write_arms

    files: dict[str, Writer] = {name: partial(write, result) for name, write in writers.items()}
    files[f"all_lesions.{conf}.txt"] = partial(_write_lesions, lesions, result.cohort.samples)
    files[f"regions_track.{conf}.bed"] = partial(_write_track, lesions, f"ADMIRE.{conf}")
    files["peak_events.txt"] = partial(_write_peak_events, lesions)
    for side in SIDES.values():
        if own := [lesion for lesion in lesions if lesion.side == side]:  # or maftools fails
            files[f"{side.short.lower()}_genes.{conf}.txt"] = partial(_write_genes, own)
    return {f"{FOLDER}/{name}": write for name, write in files.items()}


def _write_lesions(lesions: Sequence[Lesion], samples: Sequence[str], path: Path) -> None:
    def row(lesion: Lesion, suffix: str, key: str, values: np.ndarray, decimals: int) -> list[str]:
        limits = [own.with_probes() for own in (lesion.wide, lesion.narrow, lesion.region)]
        q = f"{lesion.q_value:.5g}"
        cells = [
            "" if np.isnan(value) else f"{value + 0:.{decimals}f}" for value in values.tolist()
        ]
        key += _RELATIVE * lesion.is_relative
        return [lesion.name + suffix, _safe(lesion.band), *limits, q, q, "", key, *cells]

    rows = [[*LESION_COLUMNS, *map(_safe, samples)]]
    rows += [row(own, "", own.side.key, own.calls, 0) for own in lesions]
    rows += [
        row(own, " - CN values", "Actual Copy Change Given", own.copy_changes, 5) for own in lesions
    ]
    _write_rows(rows, path, end="\t\n")


def _write_genes(lesions: Sequence[Lesion], path: Path) -> None:
    columns = [
        [_safe(own.band), *[f"{own.q_value:.5g}"] * 2, str(own.wide), *map(_safe, own.genes)]
        for own in sorted(lesions, key=lambda lesion: lesion.q_value)
    ]
    _write_rows(zip_longest(GENE_ROWS, *columns, fillvalue=""), path, end="\t\n")


def _write_track(lesions: Sequence[Lesion], name: str, path: Path) -> None:
    rows = [[f"track name={name} color=0,0,255"]]
    for own in lesions:
        limits = [own.wide.chrom, str(own.wide.start - 1), str(own.wide.end)]
        rows.append([*limits, f"Any-{own.side.word[0]}P{own.number}"])
    _write_rows(rows, path)


def _write_peak_events(lesions: Sequence[Lesion], path: Path) -> None:
    pairs = [(lesion.name, event) for lesion in lesions for event in lesion.events]
    write_table(pd.DataFrame(pairs, columns=[LESION_COLUMNS[0], "event"]), path)


def _write_scores(result: "CnvResult", path: Path) -> None:
    genome = result.record["understood"].get("genome")
    table = score_table(result.cohort, result.to_frame(), genome)
    _write_numbers(table.iloc[:, :2], table.iloc[:, 2:], path)


def _write_gene_values(result: "CnvResult", path: Path) -> None:
    values = result.gene_values
    _write_numbers(_gene_labels(result, values.index, "Gene ID"), _as_copy_change(values), path)


def _write_gene_calls(result: "CnvResult", path: Path) -> None:
    calls = result.gene_calls
    _write_numbers(_gene_labels(result, calls.index, "Locus ID"), calls, path)


def _gene_labels(result: "CnvResult", names: pd.Index, id_title: str) -> pd.DataFrame:
    genes = result.genes.set_index("gene").loc[names]
    middles = ((genes["start"] + genes["end"]) // 2).to_numpy()
    bands = bands_at(result.bands, genes["chrom"].to_numpy(), middles)
    return pd.DataFrame({"Gene Symbol": names, id_title: genes["entrez"].array, "Cytoband": bands})


def _write_arm_values(result: "CnvResult", path: Path) -> None:
    values = result.arm_values
    _write_numbers(pd.DataFrame({"Chromosome Arm": values.index}), _as_copy_change(values), path)


def _write_arms(result: "CnvResult", path: Path) -> None:
    arms = result.arms
    numbers = {"# Genes": arms["n_genes"] if len(result.genes) else arms["n_genes"] * np.nan}
    for (direction, side), opposite in zip(SIDES.items(), reversed(SIDES), strict=True):
        frequency, expected = arms[f"{direction}_frequency"], arms[f"{direction}_expected"]
        error = np.sqrt(expected * (1 - expected) / arms["n_patients"])
        figures = {
            "frequency": frequency,
            "frequency score": frequency / (1 - arms[f"{opposite}_frequency"]),
            "z-score": (frequency - expected) / error,
            "q-value": arms[f"{direction}_q_value"],
        }
        numbers |= {
            f"{side.short} {n}": v.map("{:.4g}".format).astype(float) for n, v in figures.items()
        }
    _write_numbers(arms[["arm"]].set_axis(["Arm"], axis=1), pd.DataFrame(numbers), path)


def _as_copy_change(log2: pd.DataFrame) -> pd.DataFrame:
    changes = copy_change(log2.to_numpy(np.float32, na_value=np.nan)).round(3)
    return pd.DataFrame(changes + 0, columns=log2.columns)  # adding 0 turns -0 into 0


def _write_numbers(labels: pd.DataFrame, numbers: pd.DataFrame, path: Path) -> None:
    """Columns of text, then columns of numbers, in which a missing one is an empty cell."""
    columns = [pa.array(map(_safe, text.fillna("")), pa.string()) for _, text in labels.items()]
    columns += [pa.array(values, from_pandas=True) for _, values in numbers.items()]
    table = pa.Table.from_arrays(columns, [str(place) for place in range(len(columns))])
    titles = [t if t in SCORE_COLUMNS else _safe(t) for t in [*labels.columns, *numbers.columns]]
    with path.open("wb") as stream:
        stream.write(("\t".join(titles) + "\n").encode())
        options = arrow_csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
        arrow_csv.write_csv(table, stream, options)


def _write_rows(rows: Iterable[Sequence[str]], path: Path, end: str = "\n") -> None:
    path.write_bytes("".join("\t".join(row) + end for row in rows).encode())


def _safe(text: str) -> str:
    """Users' text as one cell that a spreadsheet will not run."""
    return _formula_start.sub("'", text.translate(_UNQUOTED))
