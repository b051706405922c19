"""Time admire-bridge, and print the Markdown tables of docs/speed.md."""

import argparse
import os
import platform
import re
import shutil
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path

from benchmarks import commands, features, growth
from benchmarks.bench import Bench
from benchmarks.calls import FRONT_ENDS, rscript
from benchmarks.inputs import Store
from benchmarks.peers import Races
from benchmarks.processes import output_of

GROUPS = ["commands", "growth", "peers", "features"]


def checkout(name: str) -> Path:
    """Without the package there, Python would fall back on the installed one."""
    if not Path(name, "admire_bridge", "__main__.py").is_file():
        raise argparse.ArgumentTypeError(f"{name} is no checkout of admire-bridge")
    return Path(name).resolve()


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)

    def any_of(flag: str, choices: Collection[str]) -> None:
        text = f"any of {', '.join(choices)}; by default all"
        parser.add_argument(
            flag, nargs="+", choices=choices, default=list(choices), metavar="NAME", help=text
        )

    any_of("--groups", GROUPS)
    any_of("--commands", commands.COMMANDS)
    any_of("--features", features.FEATURES)
    any_of("--sizes", features.SIZES)
    any_of("--front-ends", FRONT_ENDS)
    add = parser.add_argument
    add("--baseline", type=checkout, help="an earlier checkout, whose commands are timed too")
    add("--scale", type=float, default=1, help="share of each input to use, for a trial")
    add("--repeats", type=int, default=1, help="runs of each case, of which the fastest counts")
    add("--stored-peers", action="store_true", help="run no peer, even if R has it")
    add("--inputs", type=Path, help="folder that keeps the inputs for the next run")
    add("--tsv", type=Path, default="benchmarks.tsv", help="every run; by default %(default)s")
    return parser.parse_args()


def machine(with_r: bool) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    text = f"Measured on {len(os.sched_getaffinity(0))} cores of "
    text += f"{model[1] if model else platform.machine()}, with Python {platform.python_version()}"
    if with_r:
        text += f" and R {output_of(rscript('cat(format(getRversion()))'), {})}"
    return f"{text}."


def main() -> None:
    given, has_r = arguments(), bool(shutil.which("Rscript"))
    print(machine(has_r))
    if given.scale != 1:
        print(f"\nThis is a trial: the inputs are scaled by {given.scale:g}.")
    with tempfile.TemporaryDirectory() as scratch, given.tsv.open("w") as raw:
        store = Store((given.inputs or Path(scratch, "inputs")).absolute(), given.scale)
        store.folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(store, Path(scratch), raw, given.repeats)
        if "r" in given.front_ends and not has_r:
            given.front_ends.remove("r")
            bench.skipped.append("R (no Rscript on the PATH)")
        races = Races(bench, run_peers=has_r and not given.stored_peers)
        tables = {
            "commands": commands.tables(bench, given.commands, given.baseline),
            "growth": growth.tables(bench),
            "peers": races.tables(),
            "features": features.tables(bench, given.features, given.sizes, given.front_ends),
        }
        for group in given.groups:
            for table in filter(None, tables[group]):
                print(f"\n{table}", flush=True)
    for word, cases in {"Skipped": bench.skipped, "Failed": bench.failed}.items():
        if cases:
            print(f"\n{word}: {'; '.join(dict.fromkeys(cases))}.")
    sys.exit(bool(bench.failed))


if __name__ == "__main__":
    main()
