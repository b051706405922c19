"""Pair our targets with GISTIC's peaks, or with the targets of another result."""

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.genes import genes_of
from admire_bridge.gistic.matching import OURS_ONLY, SHARED, overlaps, widths
from admire_bridge.numeric.types import Bools

OTHER_ONLY = "other_only"

_PLACE = {"chrom": object, "start": "int64", "end": "int64", "direction": object, "band": object}
# Of both sides. GISTIC's peaks have no likeliest gene and no frequency.
_FIGURES = {
    "width": "Int64",
    "q_value": "float64",
    "frequency": "float64",
    "gene": object,
    "genes": object,
}
COLUMNS = {
    "status": object,
    **_PLACE,
    "target": object,
    "other": object,
    "overlap": object,
    **{side + name: kind for name, kind in _FIGURES.items() for side in ("", "other_")},
    "shared_genes": object,
}


def match_targets(
    targets: pd.DataFrame, others: pd.DataFrame, narrow: pd.DataFrame | None, match: str
) -> pd.DataFrame:
    """A row for each pair, and for each target or other that has no partner.

    The `others` have a column `name`. `narrow` holds their narrow limits, if they have any.
    """
    in_wide = overlaps(targets, others)
    in_narrow = in_wide if narrow is None else overlaps(targets, narrow)
    # Deletions at two places in one gene are one finding.
    by_gene = _name_a_gene_of(targets, others) | _name_a_gene_of(others, targets).T
    paired = in_narrow if match == "narrow" else in_wide | by_gene
    ours = targets.assign(width=widths(targets)).to_dict("records")
    theirs = [
        {name: other[name] for name in _PLACE}
        | {f"other_{name}": other.get(name) for name in _FIGURES}
        | {"other": other["name"]}
        for other in others.assign(width=widths(others)).to_dict("records")
    ]
    rows = []
    for target, other in zip(*np.nonzero(paired), strict=True):
        listed = set(genes_of(theirs[other]["other_genes"]))
        both = [gene for gene in genes_of(ours[target]["genes"]) if gene in listed]
        overlap = "wide" if in_wide[target, other] else "gene"
        pair = {
            "status": SHARED,
            "overlap": "narrow" if narrow is not None and in_narrow[target, other] else overlap,
            "shared_genes": ",".join(both) or None,
        }
        rows.append(theirs[other] | ours[target] | pair)
    rows += [ours[row] | {"status": OURS_ONLY} for row in np.flatnonzero(~paired.any(axis=1))]
    rows += [theirs[row] | {"status": OTHER_ONLY} for row in np.flatnonzero(~paired.any(axis=0))]
    return pd.DataFrame(
        {
            name: pd.Series([row.get(name, np.nan) for row in rows], dtype=kind)
            for name, kind in COLUMNS.items()
        }
    )


def _name_a_gene_of(naming: pd.DataFrame, listing: pd.DataFrame) -> Bools:
    """Rows x rows: whether the one's likeliest gene is among the other's, in one direction."""
    found = np.zeros((len(naming), len(listing)), bool)
    if "gene" in naming:
        for column, other in enumerate(listing.itertuples()):
            is_listed = naming["gene"].isin(genes_of(other.genes))
            found[:, column] = is_listed & (naming["direction"] == other.direction)
    return found
