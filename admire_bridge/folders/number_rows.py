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
    labels = labels.cast(pa.large_binary())
    _, offsets, text = labels.buffers()
    offsets = np.frombuffer(offsets, np.int64)[labels.offset :]
    text = np.frombuffer(text, np.uint8).copy()  # writable, or `_copy` would compile twice

    def lines(block: slice) -> memoryview:
        values, ends = np.ascontiguousarray(rows(block), np.float64), offsets[block.start :]
        out = np.empty(ends[len(values)] - ends[0] + _LONGEST_CELL * values.size, np.uint8)
        return out[: _format(text, ends, values, 10**decimals, out, 0)].data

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
    n: int,
) -> int:
    """Write the lines from `n` on; returns where they end.

    Neighbouring genes mostly have the same values, whose text is copied from the line above.
    """
    above, width = n, values.shape[1]
    # The length of each cell of the latest line, with its tab.
    lengths = np.zeros(width, np.uint8)
    for row in range(len(values)):
        n = _copy(labels, offsets[row], offsets[row + 1], out, n)
        own, earlier, start, same = values[row], values[row - 1], n, above
        for column in range(width):
            value, before = own[column], earlier[column]
            if row and (value == before or (math.isnan(value) and math.isnan(before))):
                above += lengths[column]
                continue
            n = _copy(out, same, above, out, n)
            same = above = above + lengths[column]
            stop = _cell(value, scale, out, n)
            n, lengths[column] = stop, stop - n
        n = _copy(out, same, above, out, n)
        out[n] = _NEWLINE
        n, above = n + 1, start
    return n


@kernel
def _copy(text: NDArray[np.uint8], start: int, stop: int, out: NDArray[np.uint8], n: int) -> int:
    # Unsigned indices need no check for wrapping around, so the loop is vectorised.
    for place in range(stop - start):
        out[np.uint64(n + place)] = text[np.uint64(start + place)]
    return n + stop - start


@kernel
def _cell(value: float, scale: int, out: NDArray[np.uint8], n: int) -> int:
    """Write a tab and a number from `n` on; returns where they end."""
    out[n] = _TAB
    n += 1
    if not math.isfinite(value):
        return n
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
