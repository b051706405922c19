"""Arrays that may be larger than memory: mapped from a temporary file, and used block by block."""

import math
import mmap
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

import numpy as np
from numpy.typing import DTypeLike

from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.parallel import Mapper

Outcome = TypeVar("Outcome")

MOST_BYTES_IN_MEMORY = 2**28
BLOCK_VALUES = 2**22
_PAGE_VALUES = 2**19


def empty(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Like np.empty. A large array lies in a file without a name, which goes when it does."""
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    if n_bytes <= MOST_BYTES_IN_MEMORY:
        return np.empty(shape, dtype)
    try:
        with tempfile.TemporaryFile() as file:
            if hasattr(os, "posix_fallocate"):
                # A disk that fills up under a mapping would kill the process.
                os.posix_fallocate(file.fileno(), 0, n_bytes)
            array = np.asarray(np.memmap(file, dtype, "w+", shape=shape))
    except OSError as error:
        raise InputError(
            f"A working copy of the matrix needs {n_bytes / 1e9:.1f} GB in "
            f"{tempfile.gettempdir()}: {error.strerror}. Set TMPDIR to a folder with more room."
        ) from error
    with suppress(OSError):  # large pages halve the cost of the mapping, where there are any
        _advise(array, "MADV_HUGEPAGE")
    return array


def blocks(n: int, size_of_each: int = 1) -> list[slice]:
    """Cut n things, such as rows, into blocks of a few million values."""
    step = max(1, BLOCK_VALUES // max(size_of_each, 1))
    return [slice(first, min(first + step, n)) for first in range(0, n, step)]


def by_rows(
    work: Callable[[slice], Outcome], matrix: np.ndarray, mapper: Mapper = map
) -> list[Outcome]:
    """Call `work` on each block of a matrix's rows. The mapper must stay in this process."""

    def work_and_release(rows: slice) -> Outcome:
        outcome = work(rows)
        release(matrix)
        return outcome

    return list(mapper(work_and_release, blocks(*matrix.shape)))


def few_at_a_time(array: np.ndarray, n_rows: int, span: int) -> Iterator[slice]:
    """For a look at `span` values of each row: all rows at once, but a few of a mapped array.

    The system maps the surroundings of whatever is read, so they are released in between.
    """
    step = max(1, 4 * BLOCK_VALUES // (span + _PAGE_VALUES) if is_mapped(array) else n_rows)
    for first in range(0, n_rows, step):
        yield slice(first, min(first + step, n_rows))
        release(array)


def rows_in_turn(matrix: np.ndarray, rows: Iterable[int] | None = None) -> Iterator[np.ndarray]:
    """Views of some rows, or of all, each released when the next is asked for."""
    for row in range(len(matrix)) if rows is None else rows:
        yield matrix[row]
        release(matrix)


def columns_of(matrix: np.ndarray, columns: np.ndarray | slice) -> np.ndarray:
    """A few columns, in memory."""
    return np.concatenate(by_rows(lambda rows: matrix[rows, columns].copy(), matrix))


def taken(matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray, mapper: Mapper) -> np.ndarray:
    """A new matrix of some rows, by number, and some columns, by number or by mask."""
    new = empty((len(rows), len(np.arange(matrix.shape[1])[columns])), matrix.dtype)

    def copy(block: slice) -> None:
        for into, row in zip(new[block], rows[block], strict=True):
            into[:] = matrix[row][columns]
        release(matrix)

    by_rows(copy, new, mapper)
    return new


def is_mapped(array: object) -> bool:
    return _mapping_of(array) is not None


def release(array: object) -> None:
    """Hand the pages of a mapped array's file back to the system's cache. Nothing is lost.

    They would otherwise count as the process's memory, for which a batch system ends a job.
    """
    _advise(array, "MADV_DONTNEED")


def _advise(array: object, advice: str) -> None:
    if (mapping := _mapping_of(array)) is not None and hasattr(mmap, advice):
        mapping.madvise(getattr(mmap, advice))


def _mapping_of(array: object) -> mmap.mmap | None:
    while isinstance(array, np.ndarray):
        if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap):
            # The changes to a copy-on-write mapping are in its pages alone.
            return None if array.mode == "c" else array.base
        array = array.base
    return None
