"""How every numba kernel is compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


_compile: Any = partial(numba.njit, cache=True, nogil=True, error_model="numpy")


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL so that threads share the work."""
    return cast(Function, _compile(function))


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, which lets the compiler use vector instructions."""
    return cast(Function, _compile(function, fastmath={"reassoc", "contract"}))
