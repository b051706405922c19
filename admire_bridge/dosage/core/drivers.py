"""Which of a target's genes is its driver, by copy number and expression together."""

import numpy as np
from scipy.special import expit

from admire_bridge.numeric.types import Floats, Ints

# The slopes of responsive genes, in log2 against log2: about in proportion to the copies.
USUAL_SLOPE, SLOPE_SPREAD = 1.0, 0.5
# The shares that respond, of drivers and of any expressed genes.
OF_DRIVERS, OF_ANY = 0.9, 0.5


def chance_of_response(slopes: Floats, errors: Floats) -> Floats:
    """A slope of 0 against a usual one. A gene whose slope is too uncertain keeps its prior."""
    flat = np.maximum(errors**2, np.finfo(float).eps)
    rising = flat + SLOPE_SPREAD**2
    log_factor = (
        slopes**2 / flat - (slopes - USUAL_SLOPE) ** 2 / rising + np.log(flat / rising)
    ) / 2
    # A clearly falling gene is far from both, and nearer to the wider one.
    log_factor = np.where(slopes < 0, np.minimum(log_factor, 0) - slopes**2 / flat / 2, log_factor)
    chances: Floats = expit(log_factor + np.log(OF_ANY / (1 - OF_ANY)))
    return np.where(np.isnan(chances), OF_ANY, chances)


def driver_weights(copy_ranks: Ints, slopes: Floats, errors: Floats) -> Floats:
    """The prior falls with the rank by copy number, and expression gives a likelihood ratio.

    Passengers respond too, often more tightly than the driver. So that a gene responds counts for
    it, but how strongly does not.
    """
    responds = chance_of_response(slopes, errors)
    ratio = responds * OF_DRIVERS / OF_ANY + (1 - responds) * (1 - OF_DRIVERS) / (1 - OF_ANY)
    weights: Floats = ratio / copy_ranks
    return weights
