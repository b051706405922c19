"""Names for the kinds of array that the statistics take and return."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Of any width: a kernel is compiled for each one that it meets.
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
