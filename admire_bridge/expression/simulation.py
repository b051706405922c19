"""Expression data with a known truth, after the simulation of Scheid and Spang."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from admire_bridge.expression.options import SimulationOptions
from admire_bridge.runtime.options import takes


class SimulatedExpression(NamedTuple):
    matrix: pd.DataFrame
    samples: pd.DataFrame
    truth: pd.DataFrame


@takes(SimulationOptions)
def simulate_expression(**options: object) -> SimulatedExpression:
    """Simulate log expression in two groups, with a batch that holds half of each.

    Returns three DataFrames. `matrix` is genes x samples. `samples` has the columns `group`
    (control or treated), `batch`, `patient` (who gave one sample to each group) and `response` (a
    number that is higher when treated). `truth` says which genes are `differential`, the first
    ones, and which `confounded` by the batch, the next ones.
    """
    given = SimulationOptions.given(options)
    rng = np.random.default_rng(given.seed)
    patients = (given.samples + 1) // 2
    treated, patient = np.divmod(np.arange(given.samples), patients)
    second_batch = patient >= patients // 2
    first = round(given.differential * given.genes)
    last = first + round(given.confounded * given.genes) * (given.confounding != 0)

    means = rng.lognormal(2, 0.3, (given.genes, 1))
    values = rng.normal(means, 1, (given.genes, given.samples))
    values[:first] += given.effect * treated
    values[first:last] += given.confounding * second_batch

    number = np.arange(given.genes)
    genes = pd.Index([f"gene_{i + 1}" for i in number], name="gene")
    names = pd.Index([f"sample_{i + 1}" for i in range(given.samples)], name="sample")
    samples = {
        "group": np.where(treated, "treated", "control"),
        "batch": np.where(second_batch, "B", "A"),
        "patient": [f"patient_{i + 1}" for i in patient],
        "response": rng.normal(treated, 0.3).round(3),
    }
    truth = {"differential": number < first, "confounded": (number >= first) & (number < last)}
    return SimulatedExpression(
        pd.DataFrame(values, genes, names, copy=False),
        pd.DataFrame(samples, names),
        pd.DataFrame(truth, genes),
    )
