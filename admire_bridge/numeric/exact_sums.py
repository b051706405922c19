"""The exact upper tail of a sum of independent whole numbers."""

import math

import numpy as np

from admire_bridge.numeric.types import Floats

# The largest tilt is enough for chances of one in a million.
_BISECTIONS, _LARGEST_TILT = 16, 16.0


def upper_tail(masses: Floats, total: int) -> float:
    """The chance of at least `total`. Row i holds the chances that term i is 0, 1, 2, ...

    A Fourier transform is precise only near the mean. So each term is first tilted until the mean
    of the sum is the total, and the tilt is taken out afterwards.
    """
    if total <= 0:
        return 1.0
    values = np.arange(masses.shape[1])
    low, high = 0.0, _LARGEST_TILT
    for _ in range(_BISECTIONS):
        tilt = (low + high) / 2
        tilted = masses * np.exp(tilt * values)
        norms = tilted.sum(axis=1)
        low, high = (tilt, high) if (tilted @ values / norms).sum() < total else (low, tilt)
    tail = _convolved(tilted / norms[:, None])[total:].clip(0)
    untilted = tail @ np.exp(-tilt * np.arange(len(tail)))
    return min(float(untilted) * math.exp(np.log(norms).sum() - tilt * total), 1)


def _convolved(rows: Floats) -> Floats:
    """In pairs, then pairs of pairs."""
    while len(rows) > 1:
        if len(rows) % 2:
            rows = np.vstack((rows, np.eye(1, rows.shape[1])))
        length = 2 * rows.shape[1] - 1
        size = 1 << (length - 1).bit_length()
        spectra = np.fft.rfft(rows, size)
        rows = np.fft.irfft(spectra[::2] * spectra[1::2], size)[:, :length]
    total: Floats = rows[0]
    return total
