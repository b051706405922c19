import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from admire_bridge.interop.r_session import own_library_path

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def r(need):
    """Evaluates R code through rpy2, with Bioconductor's containers attached."""
    need(shutil.which("R") and find_spec("rpy2"), "needs R and rpy2")
    with own_library_path():
        from rpy2 import robjects

    robjects.r("suppressPackageStartupMessages(library(SummarizedExperiment))")

    def evaluate(code, **values):
        return robjects.r(f"(function({', '.join(values)}) {{\n{code}\n}})")(**values)

    return evaluate


@pytest.fixture(scope="session")
def rscript(need, tmp_path_factory):
    """Runs R code in a process of its own, with admireBridge attached; gives what it prints."""
    need(shutil.which("R"), "needs R")
    library = tmp_path_factory.mktemp("library")
    install = ["R", "CMD", "INSTALL", "--no-docs", "--no-test-load", "-l", library]
    subprocess.run([*install, ROOT / "r_wrapper"], check=True, capture_output=True)

    def run(code, folder, **variables):
        script = folder / "script.R"
        script.write_text(f"library(admireBridge)\n{code}")
        own = {"R_LIBS": str(library), "RETICULATE_PYTHON": sys.executable} | variables
        # rpy2 leaves this behind, and reticulate would take it for the Python to use.
        inherited = {k: v for k, v in os.environ.items() if k != "PYTHON_SESSION_INITIALIZED"}
        done = subprocess.run(
            ["Rscript", script], cwd=folder, env=inherited | own, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
