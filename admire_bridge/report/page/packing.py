"""A page's data, small and quick to open. assets/unpack.js reads it."""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from admire_bridge.numeric.types import Ints

# Higher levels save a few per cent, in several times as long.
_LEVEL = 1


@dataclass(frozen=True)
class Rising:
    """Whole numbers that mostly rise. Their differences pack smaller."""

    numbers: Ints


def packed(data: Mapping[str, object]) -> str:
    """A line of JSON and then the bytes of the arrays in it: deflated, in base 64."""
    arrays = bytearray()

    def placed(value: object) -> object:
        if isinstance(value, Rising):
            return {"$sums": np.diff(value.numbers, prepend=0).astype(np.float64)}
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"A page cannot hold a {type(value).__name__}.")
        place = {"$array": value.dtype.name, "at": len(arrays), "length": value.size}
        little = np.ascontiguousarray(value, value.dtype.newbyteorder("<")).reshape(-1, 1)
        # All first bytes, then all second ones: those of one rank are alike.
        arrays.extend(little.view(np.uint8).T.tobytes())
        return place

    line = json.dumps(data, default=placed, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(line.encode() + b"\n" + arrays, _LEVEL)).decode()
