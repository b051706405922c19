"""Large arrays cross between R and Python in a temporary file, which the receiver removes.

As bytes in a node they would be copied four times over.
"""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from admire_bridge.runtime import scratch
from admire_bridge.runtime.errors import InputError


def received(name: bytearray, dtype: DTypeLike) -> np.ndarray:
    """The file's numbers as a scratch array."""
    path = Path(os.fsdecode(bytes(name)))
    values = np.asarray(np.memmap(path, dtype, "r+"))
    with suppress(OSError):  # Windows keeps a mapped file, which then goes with R's session
        path.unlink()
    return values


def sent(values: np.ndarray) -> bytearray:
    """The name of a new file that holds the numbers."""
    handle, path = tempfile.mkstemp(prefix="admire-")
    try:
        with os.fdopen(handle, "wb") as stream:
            for block in scratch.blocks(len(values)):
                stream.write(values[block].tobytes())
                scratch.release(values)
    except BaseException as error:
        Path(path).unlink()
        if not isinstance(error, OSError):
            raise
        raise InputError(
            f"Handing the matrix to R needs {values.nbytes / 1e9:.1f} GB in "
            f"{tempfile.gettempdir()}: {error.strerror}. Set TMPDIR to a folder with more room."
        ) from error
    return bytearray(os.fsencode(path))
