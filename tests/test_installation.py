"""The package installs from a git URL, as a wheel, and runs away from the checkout and from R."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]


def run(*command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout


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
