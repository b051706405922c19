"""The dosage test on TCGA's adrenocortical carcinomas, as they are and with the names shuffled.

python validation/dosage_acc.py MATRIX SAMPLE_SHEET

MATRIX is the assay RNASeq2GeneNorm of miniACC, from Bioconductor's MultiAssayExperiment, and
SAMPLE_SHEET its colData with the column purity. The segments are read from ADMIRE_SHARED.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import admire_bridge as ab

SHARED = Path(os.environ.get("ADMIRE_SHARED", Path(__file__).parents[2] / "shared"))
SHUFFLES = 200


def main(matrix_file, sheet):
    events = ab.admire(SHARED / "data/cohorts/acc_hg19/segments.seg.gz", genome="hg19")
    options = {"transform": "log2", "sample_sheet": sheet, "adjust": "purity", "threads": 1}
    result = ab.dosage_test(events, matrix_file, **options)
    print(result.summary())
    print(result.genes.query("in_peak").iloc[:, :10].to_string())

    matrix, rng = pd.read_csv(matrix_file, sep="\t", index_col=0), np.random.default_rng(1)
    p, any_called = [], []
    for seed in range(SHUFFLES):
        shuffled = matrix.set_axis(rng.permutation(matrix.columns), axis=1)
        genes = ab.dosage_test(events, shuffled, seed=seed, **options).genes
        p += list(genes["p_value"])
        any_called.append(genes["responsive"].any())
    print(f"{sum(any_called)} of {SHUFFLES} shuffles call a gene")
    for level in (0.05, 0.01, 0.001):
        print(f"p <= {level}: {np.mean(np.array(p) <= level):.4f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
