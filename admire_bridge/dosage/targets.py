"""Each target's genes, ranked on copy number and expression together."""

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.genes import genes_of
from admire_bridge.cnv.findings import CnvFindings
from admire_bridge.dosage.core.drivers import driver_weights
from admire_bridge.dosage.findings import TARGET_COLUMNS


def candidates_of(cnv: CnvFindings) -> pd.DataFrame:
    """A row for each target and gene of its confidence set, with its rank by copy number."""
    targets = cnv.to_frame("targets")
    rows = [
        (target.target, target.direction, gene, rank)
        for target in targets.itertuples()
        for rank, gene in enumerate(genes_of(target.genes), 1)
    ]
    table = pd.DataFrame(rows, columns=["target", "direction", "gene", "copy_rank"])
    return table[table["gene"].isin(cnv.genes["gene"])].astype({"copy_rank": np.int64})


def ranked_candidates(
    candidates: pd.DataFrame, tested: pd.DataFrame, unexpressed: list[str]
) -> pd.DataFrame:
    """The strongest target first. A gene that could not be tested keeps its place by copies."""
    table = candidates[~candidates["gene"].isin(unexpressed)].merge(tested, "left", on="gene")
    slopes, errors = (table[name].to_numpy(float) for name in ("slope", "slope_error"))
    table["weight"] = driver_weights(table["copy_rank"].to_numpy(), slopes, errors)
    table["weight"] /= table.groupby("target")["weight"].transform("sum")
    order = np.lexsort((-table["weight"], pd.factorize(table["target"])[0]))
    table = table.iloc[order].reset_index(drop=True)
    table["rank"] = table.groupby("target").cumcount() + 1
    table["responsive"] = table["responsive"].eq(True)
    return table[list(TARGET_COLUMNS)].astype(TARGET_COLUMNS).round({"weight": 4})
