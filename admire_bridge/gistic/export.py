"""A result in GISTIC2's files, for maftools and for scripts that were written for GISTIC."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from admire_bridge.cnv.annotate.matrices import BySample, calls_by_gene, values_by_gene
from admire_bridge.cnv.findings import GENES, CnvFindings, threads_of
from admire_bridge.folders.format import Writer
from admire_bridge.folders.number_rows import write_rows
from admire_bridge.folders.saved_tables import write_table
from admire_bridge.gistic import scores
from admire_bridge.gistic.lesions import Lesion, bands_at, lesions_of
from admire_bridge.gistic.vocabulary import (
    ARMS_FILE,
    GENE_ROWS,
    GISTIC_FOLDER,
    LESION_COLUMNS,
    SCORE_COLUMNS,
    SCORES_FILE,
    SIDES,
    as_cell,
    copy_change,
)
from admire_bridge.numeric.types import Floats

_DECIMALS = 3


def gistic_files(result: CnvFindings) -> dict[str, Writer]:
    """A writer for each file, by its path in the result folder."""
    lesions = lesions_of(result)
    # maftools takes only a whole number.
    conf = f"conf_{int(round(100 * result.record['options']['confidence'], 6))}"
    writers: dict[str, Callable[[CnvFindings, Path], None]] = {SCORES_FILE: _write_scores}
    if len(result.tables[GENES]):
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
    return {f"{GISTIC_FOLDER}/{name}": write for name, write in files.items()}


def _write_lesions(lesions: Sequence[Lesion], samples: Sequence[str], path: Path) -> None:
    def label(lesion: Lesion, suffix: str, key: str) -> str:
        limits = [own.with_probes() for own in (lesion.wide, lesion.narrow, lesion.region)]
        q = f"{lesion.q_value:.5g}"
        return "\t".join([lesion.name + suffix, as_cell(lesion.band), *limits, q, q, "", key])

    labels = [label(own, "", own.side.key) for own in lesions]
    labels += [label(own, " - CN values", "Actual Copy Change Given") for own in lesions]
    values = [*(own.calls for own in lesions), *(own.copy_changes for own in lesions)]

    def rows(block: slice) -> Floats:
        # GISTIC's lines end with an empty cell.
        return np.pad(values[block], ((0, 0), (0, 1)), constant_values=np.nan)

    with path.open("wb") as stream:
        stream.write(_line([*LESION_COLUMNS, *map(as_cell, samples), ""]))
        write_rows(stream, pa.array(labels, pa.string()), rows, len(samples) + 1, 5, map)


def _write_genes(lesions: Sequence[Lesion], path: Path) -> None:
    columns = [
        [as_cell(own.band), *[f"{own.q_value:.5g}"] * 2, str(own.wide), *map(as_cell, own.genes)]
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
    rows = [(lesion.name, lesion.event, lesion.target) for lesion in lesions]
    write_table(pd.DataFrame(rows, columns=[LESION_COLUMNS[0], "event", "target"]), path)


def _write_scores(result: CnvFindings, path: Path) -> None:
    genome = result.record["understood"].get("genome")
    columns = ["chrom", "start", "end", "direction", "q_value"]
    found = pd.concat([result.to_frame(table)[columns] for table in ("events", "targets")])
    with path.open("wb") as stream, threads_of(result.record) as mapper:
        stream.write(_line(SCORE_COLUMNS))
        for labels, rows in scores.score_rows(result.cohort, found, genome, mapper):
            write_rows(stream, labels, rows, len(SCORE_COLUMNS) - 2, scores.DECIMALS, mapper)


def _write_gene_values(result: CnvFindings, path: Path) -> None:
    values = _as_copy_change(values_by_gene(result.tables[GENES], result.cohort))
    _write_matrix(result, _gene_labels(result, "Gene ID"), values, path)


def _write_gene_calls(result: CnvFindings, path: Path) -> None:
    calls = calls_by_gene(result.tables[GENES], result.cohort, result.arm_values.to_numpy())
    _write_matrix(result, _gene_labels(result, "Locus ID"), calls, path)


def _gene_labels(result: CnvFindings, id_title: str) -> pd.DataFrame:
    genes = result.genes
    middles = ((genes["start"] + genes["end"]) // 2).to_numpy()
    bands = bands_at(result.bands, genes["chrom"].to_numpy(), middles)
    return pd.DataFrame(
        {"Gene Symbol": genes["gene"], id_title: genes["entrez"], "Cytoband": bands}
    )


def _write_arm_values(result: CnvFindings, path: Path) -> None:
    values = _as_copy_change(BySample.of(result.arm_values))
    _write_matrix(result, pd.DataFrame({"Chromosome Arm": values.names}), values, path)


def _write_arms(result: CnvFindings, path: Path) -> None:
    arms = result.arms
    numbers = {"# Genes": arms["n_genes"].astype(str) if len(result.tables[GENES]) else ""}
    for (direction, side), opposite in zip(SIDES.items(), reversed(SIDES), strict=True):
        frequency, expected = arms[f"{direction}_frequency"], arms[f"{direction}_expected"]
        error = np.sqrt(expected * (1 - expected) / arms["n_patients"])
        figures = {
            "frequency": frequency,
            "frequency score": frequency / (1 - arms[f"{opposite}_frequency"]),
            "z-score": (frequency - expected) / error,
            "q-value": arms[f"{direction}_q_value"],
        }
        for name, figure in figures.items():
            numbers[f"{side.short} {name}"] = figure.map("{:.4g}".format, na_action="ignore")
    table = pd.DataFrame({"Arm": arms["arm"].map(as_cell), **numbers}, dtype=object)
    _write_rows([table.columns, *table.where(table.notna(), "").to_numpy()], path)


def _as_copy_change(log2: BySample) -> BySample:
    def rows(block: slice) -> Floats:
        return copy_change(log2.rows(block).astype(np.float32)).round(_DECIMALS)

    return log2._replace(rows=rows)


def _write_matrix(result: CnvFindings, labels: pd.DataFrame, matrix: BySample, path: Path) -> None:
    """Columns of text, then a number for each sample, where a missing one is an empty cell."""
    columns = [map(as_cell, column.fillna("").tolist()) for _, column in labels.items()]
    joined = pa.array(map("\t".join, zip(*columns, strict=True)), pa.string())
    with path.open("wb") as stream, threads_of(result.record) as mapper:
        stream.write(_line(map(as_cell, [*labels.columns, *matrix.samples])))
        write_rows(stream, joined, matrix.rows, len(matrix.samples), _DECIMALS, mapper)


def _write_rows(rows: Iterable[Iterable[str]], path: Path, end: str = "\n") -> None:
    with path.open("wb") as stream:
        stream.writelines(_line(row, end) for row in rows)


def _line(cells: Iterable[str], end: str = "\n") -> bytes:
    return ("\t".join(cells) + end).encode()
