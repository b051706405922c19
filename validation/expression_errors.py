"""Realised error rates of the default test, beside limma, edgeR and sva."""

import hashlib
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from expression_designs import DESIGNS, SHARED, draw, groups
from scipy.special import ndtr

import admire_bridge as ab

HERE = Path(__file__).parent
PEERS_SCRIPT = HERE / "expression_peers.R"
OUTPUT = HERE / "output" / "expression"
FDR = 0.05
PERMUTATIONS = 256
COLUMNS = ["method", "false", "true", "real"]


def as_bytes(study):
    other = next(iter(study.columns.values()), study.group)
    parts = study.values.shape, study.values.ravel(), study.real, study.group, other
    return np.concatenate(parts, dtype=float).tobytes()


def peers_on(design, repeats):
    """One R process for all repeats. Its results are kept until the studies or peers change."""
    peers = DESIGNS[design][1]
    inputs = as_bytes(draw(design, 0)) + PEERS_SCRIPT.read_bytes() + repr((peers, repeats)).encode()
    kept = OUTPUT / f"peers-{hashlib.sha256(inputs).hexdigest()[:12]}.tsv"
    if not kept.exists():
        OUTPUT.mkdir(parents=True, exist_ok=True)
        unfinished = kept.with_suffix(".part")
        command = ["Rscript", PEERS_SCRIPT, unfinished, *peers]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as r:
            for repeat in range(repeats):
                r.stdin.write(as_bytes(draw(design, repeat)))
        if r.returncode:
            raise SystemExit(f"The peers failed on {design!r}. They need limma, edgeR and sva.")
        unfinished.rename(kept)
    return pd.read_csv(kept, sep="\t", names=COLUMNS)


def our_result(study, seed, **options):
    options |= {"permutations": PERMUTATIONS, "seed": seed, "threads": 1}
    return ab.twilight(study.values, study.group, **study.columns, **options)


def ours_on(design, repeats):
    ways = {"default": {}} | ({"--hidden": {"hidden": True}} if "sva" in DESIGNS[design][1] else {})
    rows = []
    for repeat in range(repeats):
        study = draw(design, repeat)
        for way, options in ways.items():
            called = our_result(study, repeat, **options).genes["q_value"].to_numpy() <= FDR
            rows.append(
                (way, called[~study.real].sum(), called[study.real].sum(), study.real.sum())
            )
    return pd.DataFrame(rows, columns=COLUMNS)


def designs(arguments):
    """The table of realised FDR and power, in Markdown."""
    print("\n| Design | Method | FDR, % | Power, % |\n|---|---|---|---|")
    for design in DESIGNS:
        runs = pd.concat([ours_on(design, arguments.repeats), peers_on(design, arguments.repeats)])
        title = design
        for method, rows in runs.groupby("method", sort=False):
            false = 100 * rows["false"] / np.maximum(rows["false"] + rows["true"], 1)
            power = (
                f"{100 * (rows['true'] / rows['real']).mean():.0f}" if rows["real"].any() else ""
            )
            print(f"| {title} | {method} | {false.mean():.1f} ± {false.sem():.1f} | {power} |")
            title = ""


def hidden(arguments):
    """False alarms after adjusting, and how often the default run speaks of a tied factor."""
    alarms, said = [], {"Batch tied to the groups": [], "10 against 10": []}
    for repeat in range(arguments.repeats):
        study = groups(np.random.default_rng(repeat), repeat, (10, 10), effect=0)
        alarms.append((our_result(study, repeat, hidden=True).genes["q_value"] <= FDR).any())
        for design, runs in said.items():
            result = our_result(draw(design, repeat), repeat, penalty=0.02)
            runs.append(any(result.record["hidden"]["tied"]))
    print(f"\nRuns with a gene under --hidden, 10 against 10, nothing true: {np.mean(alarms):.1%}")
    for design, runs in said.items():
        print(f"Runs that report a tied factor, {design}: {np.mean(runs):.1%}")


def pasilla(arguments):
    """The three treated samples against each choice of three untreated ones."""
    folder = SHARED / "data" / "expression" / "pasilla"
    sheet = pd.read_csv(folder / "samples.tsv", sep="\t")
    print("\nPasilla, 3 against 3: genes at q <= 0.05")
    for left_out in sheet.query("condition == 'untreated'")["sample"]:
        used = sheet[sheet["sample"] != left_out]
        genes = ab.twilight(folder / "counts.tsv.gz", "condition", sample_sheet=used).genes
        print(f"without {left_out}: {(genes['q_value'] <= FDR).sum()}")


def local_fdr(arguments):
    """The share of nulls among the genes whose local FDR is near a level, over all repeats."""
    bands = {0.05: (0.025, 0.075), 0.2: (0.15, 0.25), 0.5: (0.45, 0.55)}
    print("\n| Input | pi0 | Near 0.05 | Near 0.2 | Near 0.5 |\n|---|---|---|---|---|")
    for name, one_study in {"p-values": _from_p_values, "real noise": _from_real_noise}.items():
        for pi0 in (0.5, 0.9, 0.99, 0.999):
            # Few true genes give few genes in a band, and so take more repeats.
            repeats = arguments.repeats // (1 if pi0 > 0.95 else 4)
            studies = [one_study(pi0, repeat) for repeat in range(repeats)]
            rates, real = map(np.concatenate, zip(*studies, strict=True))
            near = [~real[(rates >= low) & (rates <= high)] for low, high in bands.values()]
            cells = " | ".join(f"{null.mean():.3f} ({len(null):,})" for null in near)
            print(f"| {name} | {pi0} | {cells} |")


def _from_p_values(pi0, repeat, genes=20_000):
    rng = np.random.default_rng(repeat)
    real = np.arange(genes) >= pi0 * genes
    p = 2 * ndtr(-np.abs(rng.normal(real * rng.uniform(2, 6, genes))))
    return ab.sep(p, seed=repeat, threads=1).genes["local_fdr"].to_numpy(), real


def _from_real_noise(pi0, repeat):
    rng = np.random.default_rng(repeat)
    study = groups(rng, repeat, (10, 10), effect=2, share=1 - pi0, genes=5000)
    return our_result(study, repeat).genes["local_fdr"].to_numpy(), study.real
