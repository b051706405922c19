"""Write tables of up to billions of rounded numbers as text, a block of rows at a time.

Arrow's CSV writer takes three times as long and writes "-0"; pandas takes twelve times as long.
"""

import math
from collections.abc import Callable
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from admire_bridge.runtime.jit import kernel
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.runtime.scratch import blocks

# Gives a block of a table's rows.
Rows = Callable[[slice], np.ndarray]

_TAB, _NEWLINE, _MINUS, _POINT, _ZERO, _EXPONENT = b"\t\n-.0e"
_LONGEST_CELL = 32
_BLOCKS_AHEAD = 8


def write_rows(
    stream: BinaryIO, labels: pa.Array, rows: Rows, width: int, decimals: int, mapper: Mapper
) -> None:
    """Each line is a label as it is, and `width` numbers without trailing zeros; NaN is empty."""
    if not len(labels):
        return
    _, offsets, text = labels.cast(pa.large_binary()).buffers()
    offsets = np.frombuffer(offsets, np.int64)[labels.offset :]
    text = np.frombuffer(text, np.uint8)

    def lines(block: slice) -> memoryview:
        values, ends = np.ascontiguousarray(rows(block), np.float64), offsets[block.start :]
        out = np.empty(ends[len(values)] - ends[0] + _LONGEST_CELL * values.size, np.uint8)
        return out[: _format(text, ends, values, 10**decimals, out)].data

    waiting = blocks(len(labels), 8 * width)
    for first in range(0, len(waiting), _BLOCKS_AHEAD):
        stream.writelines(mapper(lines, waiting[first : first + _BLOCKS_AHEAD]))


@kernel
def _format(
    labels: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    values: NDArray[np.float64],
    scale: int,
    out: NDArray[np.uint8],
) -> int:
    n = 0
    for row in range(len(values)):
        for place in range(offsets[row], offsets[row + 1]):
            out[n] = labels[place]
            n += 1
        for column in range(values.shape[1]):
            out[n] = _TAB
            n += 1
            value = values[row, column]
            if not math.isfinite(value):
                continue
            size, exponent = abs(value), 0
            while size >= 1e15:
                size, exponent = size / 10, exponent + 1
            whole = int(size)
            fraction = int((size - whole) * scale + 0.5)
            if fraction == scale:
                whole, fraction = whole + 1, 0
            out[n] = _MINUS
            n += value < 0 and whole + fraction > 0
            if whole < 10:
                out[n] = _ZERO + whole
                n += 1
            else:
                n = _digits(whole, out, n)
            if fraction:
                # With a leading 1, which keeps the fraction's zeros and then becomes the point.
                point, n = n, _digits(scale + fraction, out, n)
                out[point] = _POINT
                while out[n - 1] == _ZERO:
                    n -= 1
            if exponent:
                out[n] = _EXPONENT
                n = _digits(exponent, out, n + 1)
        out[n] = _NEWLINE
        n += 1
    return n


@kernel
def _digits(number: int, out: NDArray[np.uint8], start: int) -> int:
    """Write a whole number from `start` on; returns where it ends."""
    stop, power, rest = start + 1, 10, np.uint64(number)
    while power <= number:
        stop, power = stop + 1, power * 10
    for place in range(stop - 1, start - 1, -1):
        out[place], rest = np.uint64(_ZERO) + rest % np.uint64(10), rest // np.uint64(10)
    return stop
