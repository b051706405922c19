"""Write the inputs. Each maker fills a new folder, and returns the sizes that label it."""

from pathlib import Path

import pandas as pd

import admire_bridge as ab
from benchmarks import every_gene
from validation import large_cohorts

Sizes = dict[str, int]
SEG_COLUMNS = ["ID", "chrom", "loc.start", "loc.end", "num.mark", "seg.mean"]
_CHANGED_LOG2 = 0.2


def simulated_segments(folder: str, samples: int, events: int) -> Sizes:
    large_cohorts.write_segments(Path(folder), samples=samples, events=events, seed=1)
    return {"samples": samples, "segments": len(_read(Path(folder, "segments.seg")))}


def simulated_probes(folder: str, probes: int, samples: int, events: int) -> Sizes:
    large_cohorts.write_probes(Path(folder), probes=probes, samples=samples, events=events, seed=1)
    return {"probes": probes, "samples": samples}


def real_segments(folder: str, source: str, samples: int) -> Sizes:
    return _write_first_samples(_read(Path(source)), samples, folder)


def gliomas(folder: str, source: str, samples: int) -> Sizes:
    """With headers and without the other arrays, which RUBIC reads as well as we do."""
    markers = _read(Path(source, "markersfile.txt.gz"), ["name", "chrom", "pos"])
    _write(markers, folder, "markers.tsv")
    segments = _read(Path(source, "segmentationfile.txt.gz"), SEG_COLUMNS)
    tumours = Path(source, "samples_141.txt").read_text().split()
    return _write_first_samples(segments[segments["ID"].isin(tumours)], samples, folder)


def two_groups(folder: str, segments: str) -> Sizes:
    sheet = pd.DataFrame({"sample": _read(Path(segments)).iloc[:, 0].unique()})
    _write(sheet.assign(group=["ab"[row % 2] for row in sheet.index]), folder, "samples.tsv")
    return {}


def alleles(folder: str, segments: str) -> Sizes:
    """Simulated segments as ASCAT would give them, if each loss took an allele."""
    table = _read(Path(segments)).set_axis(["sample", "chr", "startpos", "endpos", "log2"], axis=1)
    log2 = table.pop("log2")
    major, minor = 1 + (log2 > _CHANGED_LOG2), 1 - (log2 < -_CHANGED_LOG2)
    _write(table.assign(nMajor=major, nMinor=minor), folder, "segments.seg")
    return {}


def analysed(folder: str, segments: str, options: dict[str, str]) -> Sizes:
    ab.admire(segments, **options).save(Path(folder, "result"), gistic=True)
    return {}


def simulated_expression(folder: str, genes: int, samples: int) -> Sizes:
    study = ab.simulate_expression(genes=genes, samples=samples, effect=4 / samples**0.5)
    sheet = study.samples.assign(label=(study.samples["group"] == "treated").astype(int))
    return _write_study(study.matrix.round(5).reset_index(), sheet.reset_index(), folder)


def real_expression(folder: str, source: str, genes: int) -> Sizes:
    sheet = pd.read_csv(Path(source, "samples.tsv"), sep="\t", dtype=str)
    return _write_study(_read(Path(source, "expression.tsv.gz")).head(genes), sheet, folder)


def p_values(folder: str, matrix: str, sheet: str) -> Sizes:
    genes = ab.twilight(matrix, "label", sample_sheet=sheet).genes
    _write(genes[["gene", "p_value"]], folder, "p_values.tsv")
    return {"genes": len(genes)}


def dosage(folder: str, genes: int, samples: int) -> Sizes:
    data = ab.simulate_dosage(genes=genes, samples=samples)
    _write(data.segments, folder, "segments.tsv")
    _write(data.annotation, folder, "genes.tsv")
    every_gene.save(Path(folder), Path(folder, "result"))
    return _write_study(data.matrix.round(3).reset_index(), data.samples.reset_index(), folder)


def _write_first_samples(segments: pd.DataFrame, samples: int, folder: str) -> Sizes:
    names = segments.iloc[:, 0]
    chosen = names.unique()[:samples]
    _write(kept := segments[names.isin(chosen)], folder, "segments.seg")
    return {"samples": len(chosen), "segments": len(kept)}


def _write_study(matrix: pd.DataFrame, sheet: pd.DataFrame, folder: str) -> Sizes:
    _write(matrix, folder, "matrix.tsv")
    _write(sheet, folder, "samples.tsv")
    return {"genes": len(matrix), "samples": len(sheet)}


def _read(path: Path, names: list[str] | None = None) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", names=names)


def _write(table: pd.DataFrame, folder: str, name: str) -> None:
    table.to_csv(Path(folder, name), sep="\t", index=False)
