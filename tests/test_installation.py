"""The package installs from a git URL, and runs away from the checkout, read-only and upgraded."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]


def finished(*command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stderr
    return done


def run(*command, **settings):
    return finished(*command, **settings).stdout


def test_a_wheel_from_a_git_url_runs_the_demo(need, tmp_path):
    need(shutil.which("git") and (ROOT / ".git").exists(), "needs git and a clone")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    run(*pip, "wheel", "--no-deps", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    run(*pip, "--python", python, "install", "--no-deps", next(tmp_path.glob("*.whl")))
    # The dependencies are borrowed. Unlike a site folder, this does not bring the checkout along.
    site = run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip()
    Path(site, "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    away = {"cwd": tmp_path, "env": {"PATH": str(python.parent), "HOME": str(tmp_path)}}
    assert site in run(python, "-c", "import admire_bridge as ab; print(ab.__file__)", **away)
    run("admire", "demo", "-o", "demo", **away)
    assert (tmp_path / "demo/report.html").exists()
    run("admire", "cnv", "demo/simulated/data.tsv", "--genome", "hg19", "-o", "genes", **away)
    assert pd.read_csv(tmp_path / "genes/events.tsv", sep="\t")["n_genes"].max() > 10


@pytest.fixture
def read_only(need, tmp_path):
    """Runs SEP from a read-only copy of the package, with tmp_path/home for a home."""
    as_user = []
    if os.geteuid() == 0:  # root ignores permissions, unless it gives up that power
        need(shutil.which("setpriv"), "needs setpriv, or a user other than root")
        as_user = [shutil.which("setpriv"), "--bounding-set=-all", "--inh-caps=-all"]
    site = tmp_path / "site"
    unwanted = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "admire_bridge", site / "admire_bridge", ignore=unwanted)
    for folder in ("home", "tmp"):
        (tmp_path / folder).mkdir()
    p_values = pd.DataFrame({"p_value": np.random.default_rng(1).random(300) ** 2})
    p_values.rename("gene_{}".format).to_csv(tmp_path / "p.tsv", sep="\t", index_label="gene")
    folders = {"HOME": tmp_path / "home", "TMPDIR": tmp_path / "tmp", "PYTHONPATH": site}

    def sep(*flags):
        command = "-m", "admire_bridge", "twilight", "--p-values", "p.tsv", "-o", "out", *flags
        return finished(*as_user, sys.executable, *command, cwd=tmp_path, env=folders).stderr

    run("chmod", "-R", "a-w", site)
    yield sep
    run("chmod", "-R", "u+w", tmp_path)
    assert not list(site.rglob("__pycache__"))


def test_a_read_only_installation_compiles_once_and_says_so(read_only, tmp_path):
    (line,) = read_only("--no-report").splitlines()
    assert line.startswith("Compiling") and "done once" in line
    assert list((tmp_path / "home").rglob("*.nbi"))
    assert read_only("--no-report") == ""


def test_a_read_only_installation_runs_without_a_writable_home(read_only, tmp_path):
    (tmp_path / "home").chmod(0o555)
    assert read_only().count("set NUMBA_CACHE_DIR") == 1
    assert (tmp_path / "out/report.html").exists()
    assert not [*(tmp_path / "home").iterdir(), *(tmp_path / "tmp").iterdir()]


def test_a_cached_kernel_follows_changes_in_other_files(tmp_path):
    def write(name, imports, value):
        head = f"from admire_bridge.runtime.jit import kernel\n{imports}\n"
        (tmp_path / f"{name}.py").write_text(f"{head}@kernel\ndef {name}(): return {value}\n")

    def value_and_cache_hits():
        code = "from outer import outer; print(outer(), len(outer.stats.cache_hits))"
        return run(sys.executable, "-B", "-c", code, cwd=tmp_path).split()

    (tmp_path / "constants.py").write_text("TEN = 10")
    write("inner", "", 1)
    write("middle", "from inner import inner", "inner()")
    write("outer", "from middle import middle; from constants import TEN", "middle() + TEN")
    assert value_and_cache_hits() == ["11", "0"]
    assert value_and_cache_hits() == ["11", "1"]
    write("inner", "", 2)
    assert value_and_cache_hits() == ["12", "0"]
    (tmp_path / "constants.py").write_text("TEN = 20")
    assert value_and_cache_hits() == ["22", "0"]
