"""The dosage test on TCGA's adrenocortical carcinomas, as they are and with the names shuffled.

python validation/dosage_acc.py
"""

import numpy as np
import pandas as pd
from cnv_cohorts import DATA, SEGMENT_FILES

import admire_bridge as ab

SHUFFLES = 40


def main():
    events = ab.admire(SEGMENT_FILES["acc"], genome="hg19")
    matrix = pd.read_csv(DATA / "expression/acc_rnaseq/rsem.tsv.gz", sep="\t", index_col=0)
    options = {"transform": "log2", "threads": 1}
    result = ab.dosage_test(events, matrix, **options)
    print(result.summary())
    print(result.targets.query("rank == 1").to_string())

    rng, p, any_called = np.random.default_rng(1), [], []
    for seed in range(SHUFFLES):
        shuffled = matrix.set_axis(rng.permutation(matrix.columns), axis=1)
        genes = ab.dosage_test(events, shuffled, seed=seed, **options).genes
        p += list(genes["p_value"])
        any_called.append(genes["responsive"].any())
    print(f"{sum(any_called)} of {SHUFFLES} shuffles call a gene")
    for level in (0.05, 0.01, 0.001):
        print(f"p <= {level}: {np.mean(np.array(p) <= level):.4f}")


if __name__ == "__main__":
    main()
