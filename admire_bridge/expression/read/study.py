"""Match what is known of the samples to the matrix, and make the design of the test."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.scores import CORRELATIONS
from admire_bridge.expression.options import PermutationOptions
from admire_bridge.expression.read.columns import Column, ColumnFinder
from admire_bridge.expression.read.covariates import nuisance_of, without_kind
from admire_bridge.expression.read.matrix import has_names, on_log_scale, read_expression
from admire_bridge.expression.study import Study
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule, first_few


def read_study(
    matrix: object,
    labels: object,
    own_columns: Mapping[str, object],
    given: PermutationOptions,
    audit: Audit,
) -> Study:
    expression, obs = read_expression(matrix, audit)
    adjust = given.adjust or []
    wanted = [
        given.block,
        *(name if name in own_columns else without_kind(name) for name in adjust),
    ]
    source = obs if given.sample_sheet is None else given.sample_sheet
    finder = ColumnFinder(expression, has_names(matrix), source, [labels, *wanted], audit)
    label = finder.column(labels, str(getattr(labels, "name", None) or "labels"), "labels")
    arguments = ["block", *["adjust"] * len(adjust)]
    block, *covariates = (
        None if name is None else finder.column(own_columns.get(name, name), str(name), argument)
        for name, argument in zip(wanted, arguments, strict=True)
    )
    nuisance = [covariate for covariate in covariates if covariate]
    samples = np.array(expression.samples, object)
    unseen = sorted(set(label.sheet.samples) - set(expression.samples))
    audit.count("samples_not_in_matrix", len(unseen), "samples are not in the matrix", unseen)

    used = label.text != ""
    audit.count("unlabelled", (~used).sum(), "samples left out for lack of a label", samples[~used])
    variable, groups = _variable(label, used, given)
    other = used & np.isnan(variable)
    audit.count("other_groups", other.sum(), "samples of other groups left out", samples[other])
    used &= ~other
    blocks = _blocks(block, label, variable, given, audit)
    for column in nuisance + ([block] if block else []):
        lacking = used & (column.text == "")
        what = "samples left out for lack of a covariate or block"
        audit.count("no_covariate", lacking.sum(), what, samples[lacking])
        used &= ~lacking
    if given.paired:
        used &= _whole_pairs(blocks, variable, used, samples, audit)
    if used.sum() < 3:
        changes = "".join(f" {line}." for line in audit.lines())
        raise InputError(f"A test takes at least 3 samples, and {used.sum()} are left.{changes}")

    design = Design(
        variable[used],
        pd.factorize(blocks[used])[0],
        nuisance_of(zip(adjust, nuisance, strict=True), used, audit),
    )
    _refuse_untestable(design, label.name)
    expression = on_log_scale(expression.of_samples(used), given.transform)
    return Study(expression, design, label.name, groups, math.ceil(given.min_present * used.sum()))


def _variable(
    label: Column, used: np.ndarray, given: PermutationOptions
) -> tuple[np.ndarray, tuple[str, str] | None]:
    """The covariate; or 0 for the baseline, 1 for the case and NaN for others, with their names."""
    picked = given.baseline is not None or given.case is not None
    if given.score in CORRELATIONS and not (picked or given.paired):
        if (numbers := label.numbers) is not None:
            return numbers, None
        if len(levels := set(label.text[used])) > 2:
            raise InputError(
                f"{given.score} takes numbers, but {label.name} holds {first_few(sorted(levels))}."
            )
    text = label.text
    groups = _two_groups(label, _levels(label, set(text[used])), given)
    return np.select([text == groups[0], text == groups[1]], [0.0, 1.0], np.nan), groups


def _levels(label: Column, present: set[str]) -> list[str]:
    """In the order of the categories, or else of the numbers, or else of the alphabet."""
    place = {_level_key(name): i for i, name in enumerate(label.categories or [])}
    return sorted(
        present, key=lambda name: (place.get(_level_key(name), 0), _level_key(name), name)
    )


def _level_key(name: str) -> tuple[float, str]:
    """What 1 and 1.0, or AML and aml, have in common."""
    try:
        number = float(name)
    except ValueError:
        number = math.inf
    return (number, "") if math.isfinite(number) else (math.inf, name.strip().casefold())


def _two_groups(label: Column, levels: list[str], given: PermutationOptions) -> tuple[str, str]:
    counts = Counter(label.text)
    listing = ", ".join(f"{level} ({counts[level]})" for level in levels[:12])
    listing += ", ..." * (len(levels) > 12)

    def level(name: str | None) -> str | None:
        if name is None or name in levels:
            return name
        for known in levels:
            if _level_key(known) == _level_key(name):
                return known
        raise InputError(f"{label.name} has no group {name!r}. It has {listing}.")

    baseline, case = level(given.baseline), level(given.case)
    rest = [name for name in levels if name not in (baseline, case)]
    if baseline is not None and baseline == case:
        raise InputError(f"baseline and case are both {case}. Name two groups.")
    if len(levels) < 2:
        raise InputError(f"{label.name} must hold two groups, but has {listing or 'none'}.")
    if len(levels) > 2 and (baseline is None or case is None):
        raise InputError(
            f"{label.name} holds {len(levels):,} groups: {listing}. Choose two with baseline and "
            "case, or use the score pearson or spearman for a covariate."
        )
    groups = baseline or rest.pop(0), case or rest.pop(0)
    keys = set(map(_level_key, groups))
    if len(keys) == 2 and (twins := [name for name in rest if _level_key(name) in keys]):
        rule = f"{label.name} must spell each group in one way"
        raise InputError(broken_rule(rule, twins, f"It has {listing}.", "spelling"))
    return groups


def _blocks(
    block: Column | None,
    label: Column,
    variable: np.ndarray,
    given: PermutationOptions,
    audit: Audit,
) -> np.ndarray:
    if block:
        audit.understood["pairs" if given.paired else "blocks"] = f"by {block.name}"
        return block.text
    blocks = np.zeros(len(variable), int)
    if given.paired:
        groups = [np.flatnonzero(variable == group) for group in (0, 1)]
        listed = [np.argsort([label.sheet.rows[label.samples[j]] for j in g]) for g in groups]
        unmatched = len(label.sheet.rows) != len(variable) or (label.text == "").any()
        if unmatched or not np.array_equal(listed[0], listed[1]):
            raise InputError(
                "The pairs are not clear: the groups differ in size, or the matrix and the labels "
                "differ in their samples or order. Name the column of patients with block."
            )
        _refuse_other_pairs(label, groups)
        for members in groups:
            blocks[members] = np.arange(len(members))
        pairs = [
            f"{label.samples[a]} with {label.samples[b]}" for a, b in zip(*groups, strict=True)
        ]
        audit.understood["pairs"] = f"by order: {first_few(pairs)}"
    return blocks


def _refuse_other_pairs(label: Column, groups: list[np.ndarray]) -> None:
    """Pairing by order is wrong if a column of the sheet pairs the samples differently."""
    table = label.sheet.table
    rows = [[label.sheet.rows[label.samples[j]] for j in group] for group in groups]
    for column in range(table.width):
        first, second = (list(table.text(column)[group]) for group in rows)
        if first != second and set(first) == set(second) and len(set(first)) == len(first):
            raise InputError(
                f"The order of the samples and the column {table.title(column)} give different "
                "pairs. Name the column of patients with block."
            )


def _whole_pairs(
    blocks: np.ndarray, variable: np.ndarray, used: np.ndarray, samples: np.ndarray, audit: Audit
) -> np.ndarray:
    seats = Counter(zip(blocks[used], variable[used], strict=True))
    if crowded := sorted({pair for (pair, _), count in seats.items() if count > 1}):
        rule = "A pair must have one sample of each group"
        fix = "Average the replicates, or leave out paired to use them as blocks."
        raise InputError(broken_rule(rule, crowded, fix, "pair"))
    whole = np.array([(pair, 0) in seats and (pair, 1) in seats for pair in blocks])
    single = used & ~whole
    audit.count("unpaired", single.sum(), "samples left out for lack of a partner", samples[single])
    return whole


def _refuse_untestable(design: Design, name: str) -> None:
    if np.ptp(design.variable) == 0:
        raise InputError(f"{name} is the same in all {len(design.variable)} samples that are left.")
    if design.confounded:
        raise InputError(
            f"{name} cannot be told from the blocks and covariates: they determine it. Leave out "
            "the one that does. If each patient has several samples in one group, average them."
        )
    if design.degrees_of_freedom < 1:
        raise InputError(
            f"{len(design.variable)} samples are too few for these blocks and covariates: nothing "
            "is left to estimate the variance from. Adjust for less."
        )
