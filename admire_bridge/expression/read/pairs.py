"""Blocks that the user named, and pairs."""

from collections import Counter

import numpy as np

from admire_bridge.expression.read.columns import Column
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import InputError, broken_rule, first_few


def blocks_of(
    block: Column | None,
    label: Column,
    variable: np.ndarray,
    paired: bool,
    audit: Audit,
) -> np.ndarray:
    if block:
        audit.understood["pairs" if paired else "blocks"] = f"by {block.name}"
        return block.text
    blocks = np.zeros(len(variable), int)
    if paired:
        groups = [np.flatnonzero(variable == group) for group in (0, 1)]
        listed = [np.argsort([label.sheet.rows[label.listed[j]] for j in g]) for g in groups]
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
    rows = [[label.sheet.rows[label.listed[j]] for j in group] for group in groups]
    for column in range(table.width):
        first, second = (list(table.text(column)[group]) for group in rows)
        if first != second and set(first) == set(second) and len(set(first)) == len(first):
            raise InputError(
                f"The order of the samples and the column {table.title(column)} give different "
                "pairs. Name the column of patients with block."
            )


def whole_pairs(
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
