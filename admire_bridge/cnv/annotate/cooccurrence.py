"""The table of targets that occur together, or exclude each other."""

import numpy as np
import pandas as pd

from admire_bridge.cnv.analysis import LEAST_E_VALUE
from admire_bridge.cnv.annotate.groups import burden_of
from admire_bridge.cnv.annotate.reference import chromosome_numbers
from admire_bridge.cnv.annotate.states import States
from admire_bridge.cnv.core.associations.pairs import excess_of_pairs
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.numeric.multiple_testing import q_values
from admire_bridge.runtime.parallel import Mapper

# The pairs of weaker targets would cost the others their power.
MOST_TARGETS = 100


def cooccurrence_table(
    targets: pd.DataFrame, states: States, cohort: Cohort, mapper: Mapper = map
) -> pd.DataFrame:
    """A row for each pair on different chromosomes, the most significant first."""
    targets, patients = targets.head(MOST_TARGETS), states.of_patients(cohort)
    carries, measured = patients.changed[:MOST_TARGETS], patients.measured[:MOST_TARGETS]
    chromosomes = chromosome_numbers(targets["chrom"], cohort.markers)
    pairs = one, other = np.nonzero(np.triu(chromosomes[:, None] != chromosomes))
    excess, p = (
        own[pairs]
        for own in excess_of_pairs(carries, measured, chromosomes, burden_of(cohort), mapper)
    )
    p = p.clip(LEAST_E_VALUE).astype(np.float64)
    n_both = (carries.astype(np.int64) @ carries.T)[pairs]
    carriers = carries.astype(np.int64) @ measured.T
    table = pd.DataFrame(
        {
            **{
                prefix + name: targets[name].array[rows]
                for prefix, rows in (("", one), ("other_", other))
                for name in ("target", "gene", "direction")
            },
            "relation": np.where(excess > 0, "together", "exclusive"),
            "n_patients": (measured.astype(np.int64) @ measured.T)[pairs],
            "n_carriers": carriers[one, other],
            "n_other_carriers": carriers[other, one],
            "n_both": n_both,
            "expected_both": (n_both - excess).clip(0).round(2),
            "p_value": p,
            "q_value": q_values(p * len(p)),
        }
    )
    return table.sort_values("p_value", kind="stable", ignore_index=True)
