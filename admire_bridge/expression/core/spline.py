"""A cubic smoothing spline with given degrees of freedom, which SciPy does not offer."""

import numpy as np

from admire_bridge.numeric.types import Floats


def smoothing_spline(
    x: Floats, y: Floats, weights: Floats, freedom: float, points: Floats
) -> Floats:
    """The fitted values at `points`. All of x and the points are at least 0.

    The spline is a line plus kernel functions (Wahba, 1990). Unlike a B-spline basis, this form
    stays well conditioned when the x crowd towards 0, as small p-values do.
    """
    root = np.sqrt(weights)
    line = np.column_stack([root, root * x])
    beyond_line = np.linalg.qr(line, mode="complete")[0][:, 2:]
    kernel = root[:, np.newaxis] * _kernel(x, x) * root
    spread, axes = np.linalg.eigh(beyond_line.T @ kernel @ beyond_line)
    spread, axes = np.maximum(spread, 0), beyond_line @ axes

    smoothings = spread[-1] * np.logspace(-14, 2, 200)
    freedoms = 2 + (spread / (spread + smoothings[:, np.newaxis])).sum(axis=1)
    smoothing = np.exp(np.interp(-freedom, -freedoms, np.log(smoothings)))

    bends = axes @ (axes.T @ (root * y) / (spread + smoothing))
    intercept, slope = np.linalg.lstsq(line, root * y - kernel @ bends)[0]
    fitted: Floats = intercept + slope * points + _kernel(points, x) @ (root * bends)
    return fitted


def _kernel(s: Floats, t: Floats) -> Floats:
    low, high = np.minimum.outer(s, t), np.maximum.outer(s, t)
    kernel: Floats = low * low * (high / 2 - low / 6)
    return kernel
