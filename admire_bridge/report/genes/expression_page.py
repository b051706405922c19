"""The report on differential expression."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from admire_bridge.expression.findings import (
    GENES,
    TABLES,
    VALUE_ROWS,
    VALUE_SAMPLES,
    VALUES,
    TwilightFindings,
)
from admire_bridge.report.genes.expression import (
    FDR,
    LARGEST_FDR_SHOWN,
    effect_name,
    expression_chart,
    question,
)
from admire_bridge.report.genes.points import SCRIPTS, as_bytes
from admire_bridge.report.page.parts import Picture, Report, Section, Table, further_tables

LEADING = ("gene", "log_fold_change", "q_value", "p_value", "local_fdr", "score")
HIDDEN = ("expected", "candidate", "n_samples", "local_fdr_mean")


def twilight_report(result: TwilightFindings) -> Report:
    plots = [
        Picture(name, partial(expression_chart, result, name), _CAPTIONS[name](result))
        for name in result.plots
    ]
    # The overview has the genes, and a volcano of its own.
    sections = [Section("plots", "Plots", [own for own in plots if own.name != "volcano"])]
    if GENES in result.tables:
        genes = Table(GENES, result.genes, hidden=HIDDEN, leading=LEADING, sort_by="p_value")
        sections.append(Section("genes", "", [genes]))
    sections += further_tables(result, TABLES)
    subject = question(result) if "test" in result.record else "P-values from elsewhere"
    data = partial(_data, result)
    return Report(subject, "Differential expression", sections, plots, SCRIPTS, data)


def _data(result: TwilightFindings) -> dict[str, object]:
    return {
        "file": GENES,
        "summary": [_test(result), *_account(result)],
        "effect": {
            "column": "log_fold_change",
            "label": effect_name(result),
            "ways": ["are up", "are down"],
        },
        "fdr": FDR,
        "leaders": [],
        "points": _points(result) if VALUES in result.tables else None,
    }


def _points(result: TwilightFindings) -> dict[str, object]:
    """In the order of the page's table."""
    rows, samples = result.tables[VALUE_ROWS]["row"].to_numpy(), result.tables[VALUE_SAMPLES]
    order = np.argsort(result.genes["p_value"].to_numpy()[rows], kind="stable")
    values = result.tables[VALUES]["value"].to_numpy().reshape(len(rows), -1)[order]
    test, labels = result.record["test"], samples["label"]
    groups = test.get("groups")
    places = pd.Index(groups).get_indexer(labels.astype(str)) if groups else labels
    return {
        "held": len(rows),
        "samples": samples["sample"].tolist(),
        "groups": groups,
        "places": np.asarray(places, float),
        "y": as_bytes(values),
        "labels": [test["variable"], "Expression (log), not adjusted"],
    }


def _test(result: TwilightFindings) -> str:
    if not (test := result.record.get("test")):
        return "False discovery rates for the p-values that were given."
    if result.baseline is not None:
        return (
            f"{result.case} ({test['case_samples']:,} samples) against {result.baseline} "
            f"({test['baseline_samples']:,}), by {test['variable']}: a positive change is higher "
            f"in {result.case}."
        )
    if "groups" in test:
        return f"{test['samples']:,} samples were tested for {question(result)}."
    return (
        f"{test['samples']:,} samples: a change is positive if expression rises with "
        f"{test['variable']}."
    )


def _found(result: TwilightFindings, fdr: float = FDR) -> int:
    return int((result.genes["q_value"] <= fdr).sum())


def _account(result: TwilightFindings) -> list[str]:
    """How the totals of the plots and the table belong together."""
    if result.pi0 is None:
        return ["The permutations were filtered, and no gene was tested. See the plots."]
    tested, found = int(result.genes["p_value"].notna().sum()), _found(result)
    listed = f"Of {tested:,} genes tested, {found:,} have q ≤ {FDR}"
    listed += (
        f": that is the list to report, and about {FDR:.0%} of it may be false." if found else "."
    )
    differing = round(tested * (1 - result.pi0))
    if differing <= found:
        return [listed]
    return [
        f"{listed} In all, about {differing:,} are estimated to differ (π₀ = {result.pi0:.3f}), "
        "the others too weakly to be named."
    ]


def _scores(result: TwilightFindings) -> str:
    return (
        f"{result.genes['candidate'].sum():,} genes score further from chance than the dashed "
        f"lines. That rule sets no false discovery rate, so report the {_found(result):,} with "
        f"q ≤ {FDR}."
    )


def _local_fdr(result: TwilightFindings) -> str:
    likely = (result.genes["local_fdr"] < 0.5).sum()
    return (
        "The chance that a gene with a given p-value is not differential. For "
        f"{likely:,} genes it is below a half. π₀ is the share of all genes that do not differ."
    )


def _effect_sizes(result: TwilightFindings) -> str:
    bins = result.effect_sizes
    return (
        f"The changes of all genes run from {bins['lower'].iloc[0]:.2g} to "
        f"{bins['upper'].iloc[-1]:.2g}. Green is the part that is estimated to differ, whether or "
        "not its genes can be named."
    )


def _gene_lists(result: TwilightFindings) -> str:
    return (
        f"The list has {_found(result, 0.01):,} genes at a false discovery rate of 0.01, "
        f"{_found(result):,} at {FDR} and {_found(result, LARGEST_FDR_SHOWN):,} at "
        f"{LARGEST_FDR_SHOWN}."
    )


def _permutations(result: TwilightFindings) -> str:
    return (
        "A point for each permutation of the labels. Their p-values are typically "
        f"{result.record['test']['median_ks']:.3f} from even (the Kolmogorov-Smirnov distance). "
        "Uneven ones point to a hidden variable."
    )


def _hidden_factors(result: TwilightFindings) -> str:
    tied = result.record["hidden"]["tied"]
    return (
        f"Unrecorded causes that move many genes together, with a point for each sample. Of the "
        f"{len(tied)} found, {sum(tied)} are tied to {result.record['test']['variable']} (red); r "
        "is the correlation with it."
    )


_CAPTIONS: dict[str, Callable[[TwilightFindings], str]] = {
    "scores": _scores,
    "volcano": lambda _: "",
    "local_fdr": _local_fdr,
    "effect_sizes": _effect_sizes,
    "gene_lists": _gene_lists,
    "permutations": _permutations,
    "hidden_factors": _hidden_factors,
}
