"""The R package from outside: its answers beside the shell's and Python's, and its installer."""

import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pandas as pd

import admire_bridge as ab

ROOT = Path(__file__).parents[2]
# Hexadecimal, which is exact, and written by R alone.
WRITE = """
write <- function(table) {
    real <- vapply(table, is.double, NA)
    table[real] <- lapply(table[real], sprintf, fmt = "%a")
    write.csv(table, "seen.csv", row.names = FALSE)
}
"""


def assert_same_everywhere(folder, name, table, command):
    shell = [sys.executable, "-m", "admire_bridge", *command, "--no-report", "-o", "shell"]
    subprocess.run(shell, cwd=folder, check=True)
    saved = {(folder / where / name).read_bytes() for where in ("shell", "python", "r")}
    assert len(saved) == 1
    exact = dict.fromkeys(table.select_dtypes(float), float.fromhex)
    seen = pd.read_csv(folder / "seen.csv", converters=exact)
    pd.testing.assert_frame_equal(seen.fillna(""), table.fillna(""), False, check_exact=True)


def test_laml_gives_the_same_events(shared, rscript, tmp_path):
    path = shared / "data/cohorts/laml_hg19/LAML_CBS_segments.tsv.gz"
    result = ab.admire(pd.read_csv(path, sep="\t"), genome="hg19")
    result.save(tmp_path / "python")
    code = f"""
        x <- with(read.delim("{path}"), GenomicRanges::GRanges(
            Chromosome, IRanges::IRanges(Start.bp, End.bp), Sample = Sample,
            Num.Markers = Num.Markers, Seg.CN = Seg.CN))
        result <- admire(x, genome = "hg19", seed = 1)
        write(as.data.frame(result))
        saveResult(result, "r")"""
    rscript(WRITE + code, tmp_path)
    assert len(result.to_frame()) > 10
    command = ["cnv", path, "--genome", "hg19"]
    assert_same_everywhere(tmp_path, "events.tsv", result.to_frame(), command)


def test_golub_gives_the_same_genes(shared, rscript, tmp_path):
    path, sheet = (
        shared / "data/expression/golub" / n for n in ("expression.tsv.gz", "samples.tsv")
    )
    matrix = pd.read_csv(path, sep="\t", index_col=0, float_precision="round_trip")
    result = ab.twilight(matrix, "class", sample_sheet=sheet)
    result.save(tmp_path / "python")
    code = f"""
        x <- Biobase::ExpressionSet(
            as.matrix(read.delim("{path}", row.names = 1)),
            Biobase::AnnotatedDataFrame(read.delim("{sheet}", row.names = 1)))
        result <- twilightTest(x, "class", seed = 1)
        write(as.data.frame(result))
        saveResult(result, "r")"""
    rscript(WRITE + code, tmp_path)
    command = ["twilight", path, "--sample-sheet", sheet, "--group", "class"]
    assert_same_everywhere(tmp_path, "genes.tsv", result.genes, command)


def test_the_engine_installs_and_is_found_from_then_on(rscript, tmp_path):
    (tmp_path / "empty").mkdir()
    code = f"""
        Sys.unsetenv("RETICULATE_PYTHON")
        cat(installEngine("{ROOT}", "{sys.executable}"))
        stopifnot(inherits(try(installEngine("empty", "{sys.executable}")), "try-error"))"""
    # The libraries are borrowed, to save the time of installing them.
    variables = {"R_USER_DATA_DIR": str(tmp_path), "PYTHONPATH": sysconfig.get_path("purelib")}
    python = rscript(code, tmp_path, **variables)
    (environment,) = tmp_path.glob("R/*/engine-*")
    (conversion,) = environment.glob("lib/*/site-packages/admire_bridge/interop/exchange.R")
    assert ".pack <- " in conversion.read_text()
    code = """
        Sys.unsetenv("RETICULATE_PYTHON")
        cat(engineInfo()$python, twilightPi0(sepEstimate(1:500 / 500, seed = 1)) > 0.9)"""
    assert rscript(code, tmp_path, **variables) == f"{python} TRUE"
    assert Path(python).is_relative_to(environment)


def test_no_export_masks_one_of_bioconductor(rscript, tmp_path):
    code = """
        suppressPackageStartupMessages(library(SummarizedExperiment))
        cat(conflicts(detail = TRUE)[["package:admireBridge"]])"""
    assert set(rscript(code, tmp_path).split()) <= {"show"}


def blocks(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))


def test_the_r_examples_of_the_docs_run(rscript, tmp_path):
    assert "GRanges object" in rscript(blocks(ROOT / "docs/r.md", "r"), tmp_path)


def test_the_rpy2_examples_of_the_docs_run(r, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks(ROOT / "docs/r.md", "py"), {})
    assert (tmp_path / "segments.rds").exists()


def test_the_pyranges_vignette_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks(ROOT / "vignettes/pyranges.md", "python"), names)
    assert len(names["real"]) >= 0.8 * len(names["events"]) > 0
