"""What the copy-number studies share: running repeats on every core, and printing tables."""

import argparse
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
from tqdm import tqdm

import admire_bridge as ab

OUTPUT = Path(__file__).parent / "output"


def arguments(description, repeats, parts):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--repeats", type=int, default=repeats)
    parser.add_argument("--processes", type=int)
    parser.add_argument("--output", type=Path, default=OUTPUT)
    given = parser.parse_args()
    given.parts = given.parts or list(parts)
    given.output.mkdir(parents=True, exist_ok=True)
    return given


def quietly(function, *arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ab.AdmireWarning)
        return function(*arguments, threads=1, **options)


def result_of(data, **options):
    return quietly(ab.admire, data, **options)


def events_of(data, **options):
    return result_of(data, resamples=0, **options).to_frame()


def repeated(trial, name, given):
    """The rows of `trial(seed)` for each seed, which are also saved."""
    with ProcessPoolExecutor(given.processes) as pool:
        runs = tqdm(pool.map(trial, range(given.repeats)), name, given.repeats, disable=None)
        table = pd.DataFrame([row for rows in runs for row in rows])
    table.to_csv(given.output / f"{name}.tsv", sep="\t", index=False)
    return table


def show(title, table):
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)
