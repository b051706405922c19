"""The statistical studies behind docs/expression-validation.md.

python validation/expression.py [STUDY...] [--images docs/images]
"""

import argparse
import math
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from expression_designs import SHARED
from expression_errors import designs, hidden, local_fdr, pasilla
from threadpoolctl import threadpool_limits

import admire_bridge as ab
from admire_bridge.expression.core import fdr
from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.permutations import Listed, Shuffler, unique_permutations
from admire_bridge.expression.core.pooled import pool
from admire_bridge.expression.study import Expression, Question, Study
from admire_bridge.report import palette, style

FDR = 0.05
RANKS = 1000
DRAWS_PER_FILTERED_SET = 100


def show(title, rows, by):
    means = pd.DataFrame(rows).groupby(by, sort=False).mean()
    print(f"\n{title}\n{means.round(4).to_string()}", flush=True)


def pooling(arguments):
    """Figure 6.1: induced genes widen the pool, so null genes get too few small p-values."""
    rng = np.random.default_rng(1)
    labels = np.repeat([1, 0], 7)
    values = rng.normal(size=(2500, 14))
    values[:500, :7] += rng.normal(1, 1, (500, 7))
    result = ab.twilight(values, labels, score="fc", permutations=3432, threads=arguments.threads)
    p = result.genes["p_value"][500:]
    signs = np.array([np.isin(range(14), first) * 2 - 1 for first in combinations(range(14), 7)])
    scores = values[:1000] @ signs.T / 7
    print(
        f"\nPooling: permuted scores have SD {scores[:500].std():.3f} in induced genes and "
        f"{scores[500:].std():.3f} in others; {np.mean(p <= 0.05):.1%} of null p-values are <= 0.05"
    )

    figure = style.new_figure(style.PAGE_WIDTH, 2.6)
    left, right = figure.subplots(1, 2)
    style.dress(left, "Log fold change", "Density", "Scores under all 3,432 permutations")
    for part, colour, name in [
        (scores[:500], palette.UP, "Induced"),
        (scores[500:], palette.DOWN, "Null"),
    ]:
        left.stairs(*np.histogram(part, 120, (-3, 3), density=True), color=colour, label=name)
    style.legend(left)
    style.dress(right, "p-value", "Density", "Pooled p-values of the 2,000 null genes")
    right.stairs(*np.histogram(p, 20, (0, 1), density=True), fill=True, color=palette.MUTED)
    style.guide(right, [0, 1], [1, 1])
    return figure


def filtering(arguments):
    """The simulation of section 6.4 and Figure 6.10, beside adjusting for the hidden batch."""
    ways = {"random": {}, "filtered": {"filter": True}, "adjusted": {"adjust": "batch"}}
    rows, curves = [], []
    for confounding in (4, 2):
        for seed in range(arguments.repeats // 2):
            matrix, sheet, truth = ab.simulate_expression(confounding=confounding, seed=seed)
            real = truth["differential"].to_numpy()
            for way, options in ways.items():
                common = {"sample_sheet": sheet, "seed": seed, "threads": arguments.threads}
                genes = ab.twilight(
                    matrix, "group", score="z", patient="none", **common, **options
                ).genes
                called = genes["q_value"].to_numpy() <= FDR
                rows.append(
                    {
                        "confounding": confounding,
                        "permutations": way,
                        "true positives": called[real].sum(),
                        "specificity": 1 - called[~real].mean(),
                        "realised FDR": called[~real].sum() / max(called.sum(), 1),
                    }
                )
                if confounding == 4 and way != "adjusted":
                    top = np.argsort(genes["p_value"].to_numpy())[:RANKS]
                    true = np.cumsum(~real[top]) / np.arange(1, RANKS + 1)
                    curves.append([true, genes["q_value"].to_numpy()[top]])
    show(f"Filtering, {arguments.repeats // 2} repeats", rows, ["confounding", "permutations"])

    (true, random), (_, filtered) = np.reshape(curves, (-1, 2, 2, RANKS)).mean(axis=0)
    figure = style.new_figure()
    axes = style.dress(figure.subplots(), "Rank", "False discovery rate", "Strong confounding")
    for curve, colour, width, name in [
        (true, palette.INK, 2, "True"),
        (random, palette.DOWN, 1, "Estimated, random"),
        (filtered, palette.UP, 1, "Estimated, filtered"),
    ]:
        axes.plot(np.arange(1, RANKS + 1), curve, color=colour, linewidth=width, label=name)
    style.legend(axes, "upper left")
    return figure


def alarms(arguments):
    """Real data under random labels, where every reported gene is a false one.

    The same 999 filtered permutations suit any labelling with these group sizes, so a set is
    reused for 100 draws. SEP runs only where its lowest possible pi0 would report a gene.
    """
    rows = []
    for name in ("golub", "all_bcrabl"):
        folder = SHARED / "data" / "expression" / name
        values = pd.read_csv(folder / "expression.tsv.gz", sep="\t", index_col=0).to_numpy()
        real_labels = pd.read_csv(folder / "samples.tsv", sep="\t")["label"].to_numpy(float)
        n = len(real_labels)
        expression = Expression(np.arange(len(values)), [""] * n, values, np.arange(n))
        for draw in range(arguments.draws):
            labels = np.random.default_rng(draw).permutation(real_labels)
            if draw % DRAWS_PER_FILTERED_SET == 0:
                found = ab.filter_permutations(
                    values, labels, score="z", seed=draw, threads=arguments.threads
                )
                ranks = np.argsort(np.argsort(found.permutations.to_numpy()[1:]))
            design = Design(labels, np.zeros(n, int), np.empty((n, 0)))
            scorer = Study(expression, design, Question("label"), np.arange(n), 0).scorer("z")
            scorer = scorer.with_s0(None)
            sets = {
                "random": unique_permutations(Shuffler(design), 1000, draw),
                "filtered": Listed(np.vstack([np.arange(n), np.argsort(labels)[ranks]])),
            }
            for way, permutations in sets.items():
                p = pool(scorer, permutations, scorer.observed(), map).p_values
                smallest, pi0 = fdr.q_values(p, 1).min(), 1
                if smallest * 0.99 * fdr.lowest_pi0(np.sort(p)) <= FDR:
                    pi0 = fdr.fit_mixture(p, None, draw, map).pi0
                alarm = {"q-value": smallest * pi0 <= FDR, "Benjamini-Hochberg": smallest <= FDR}
                rows.append({"data": name, "permutations": way, **alarm})
    title = f"Share of {arguments.draws} random labellings with a gene at {FDR}"
    show(title, rows, ["data", "permutations"])


def pi0(arguments):
    """3,000 two-sided p-values of normal scores, shifted by 2 or 3 in the differential genes."""
    rows = []
    for shift in (3, 2):
        for truth in (0.3, 0.5, 0.7, 0.9, 1.0):
            for seed in range(arguments.repeats // 10):
                z = np.random.default_rng(seed).normal(shift * (np.arange(3000) >= truth * 3000))
                p = [math.erfc(abs(score) / math.sqrt(2)) for score in z]
                estimate = ab.sep(p, seed=seed, threads=arguments.threads).pi0
                rows.append({"shift": shift, "pi0": truth, "estimate": estimate})
    show(f"SEP, {arguments.repeats // 10} repeats", rows, ["shift", "pi0"])


def short_lists(arguments):
    """As `pi0` with a shift of 3, in lists where sampling error matters."""
    rows = []
    for m in (100, 300, 1000):
        for truth in (0.5, 0.7, 0.9, 1.0):
            for seed in range(arguments.repeats // 2):
                z = np.random.default_rng(seed).normal(3 * (np.arange(m) >= truth * m))
                p = np.array([math.erfc(abs(score) / math.sqrt(2)) for score in z])
                mixture = fdr.fit_mixture(p, None, seed, map)
                rows.append((m, truth, mixture.pi0, mixture.local_fdr.min() < 0.5))
    table = pd.DataFrame(rows, columns=["p-values", "pi0", "estimate", "local FDR < 0.5"])
    figures = {"estimate": ["mean", "min", "size"], "local FDR < 0.5": "mean"}
    print(f"\nSEP on short lists\n{table.groupby(['p-values', 'pi0']).agg(figures).round(3)}")


def adjustment(arguments):
    """Purity differs between the groups and drives half of the genes; a tenth are differential."""
    rows = []
    for seed in range(arguments.repeats // 4):
        rng = np.random.default_rng(seed)
        group = np.repeat([0, 1], 15)
        purity = rng.normal(group)
        real = np.arange(2000) < 200
        values = rng.standard_t(5, (2000, 30)) + 2.5 * np.outer(real, group)
        values[::2] += np.outer(rng.normal(size=1000), purity)
        gapped = np.where(rng.random(values.shape) < 0.1, np.nan, values)
        for way, matrix, adjust in [
            ("not adjusted", values, None),
            ("adjusted", values, purity),
            ("adjusted, 10% missing", gapped, purity),
        ]:
            common = {"permutations": 200, "seed": seed, "threads": arguments.threads}
            called = (
                ab.twilight(matrix, group, score="z", adjust=adjust, **common).genes["q_value"]
                <= FDR
            )
            false = called[~real].sum() / max(called.sum(), 1)
            rows.append({"test": way, "realised FDR": false, "power": called[real].mean()})
    show(f"Adjustment, {arguments.repeats // 4} repeats", rows, "test")


def gallery(arguments):
    """Not a study: the pictures of docs/expression.md."""
    if arguments.images:
        matrix, sheet, _ = ab.simulate_expression(confounding=4)
        plain = ab.twilight(matrix, sheet["group"], adjust=sheet["batch"], bootstrap=200)
        filtered = ab.twilight(matrix, sheet["group"], score="z", filter=True)
        results = dict.fromkeys(plain.plots, plain)
        for name, result in (
            results | {"permutations": filtered, "hidden_factors": filtered}
        ).items():
            figure = result.plot(name)
            style.save_figure(figure, arguments.images / f"expression-{name}.png", dpi=110)


def main():
    every = (
        designs,
        hidden,
        pasilla,
        local_fdr,
        pooling,
        filtering,
        alarms,
        pi0,
        short_lists,
        adjustment,
        gallery,
    )
    studies = {study.__name__: study for study in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"any of {', '.join(studies)}; by default all")
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--images", type=Path, help="folder for the figures")
    arguments = parser.parse_args()
    threadpool_limits(1)
    for name in arguments.studies or studies:
        if (figure := studies[name](arguments)) and arguments.images:
            style.save_figure(figure, arguments.images / f"expression-{name}.png", dpi=120)


if __name__ == "__main__":
    main()
