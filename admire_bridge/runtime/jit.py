"""How every numba kernel is compiled and cached."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import is_jitted

from admire_bridge.runtime.kernel_cache import loading_directly
from admire_bridge.runtime.progress import note

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL so that threads share the work."""
    return cast(Function, _compile(function))


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, which lets the compiler use vector instructions."""
    return cast(Function, _compile(function, fastmath={"reassoc", "contract"}))


def finite_kernel(function: Function) -> Function:
    """A vector kernel for values that are never NaN, whose extremes can be vectorised too."""
    return cast(Function, _compile(function, fastmath={"reassoc", "contract", "nnan", "nsz"}))


def _compile(function: Callable[..., object], **flags: set[str]) -> object:
    njit: Callable[..., object] = partial(
        numba.njit, function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **flags
    )
    # numba renews a cached kernel only when its own file changes: after an upgrade, it would go on
    # running the old code of kernels from other files. The cache file is named after the function.
    name = function.__qualname__
    function.__qualname__ = f"{name}_{_fingerprint(function.__module__)}"
    try:
        return loading_directly(njit(cache=True))
    except RuntimeError:  # neither NUMBA_CACHE_DIR, the package nor the home folder is writable
        return njit()
    finally:
        function.__qualname__ = name


@cache
def _fingerprint(module: str) -> str:
    """Of what a module's kernels take from other files: flags, kernels and constants.

    It is taken once, at the module's first kernel, when the only kernels there are imported ones.
    """
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for value in vars(sys.modules[module]).values():
        if is_jitted(value):
            digest.update(Path(value.py_func.__code__.co_filename).read_bytes())
            digest.update(_fingerprint(value.py_func.__module__).encode())
        elif isinstance(value, int | float | np.number | np.ndarray):
            digest.update(repr(np.asarray(value).tolist()).encode())
    return digest.hexdigest()[:8]


class _FirstCompilation(event.Listener):
    """numba sends this event only for what it did not find in the cache."""

    noted = False

    def on_start(self, event: event.Event) -> None:
        compiled = event.data["dispatcher"]
        if self.noted or not str(compiled.py_func.__module__).startswith("admire_bridge."):
            return
        self.noted = True
        if compiled.stats.cache_path:
            note("Compiling for this machine. That is done once, so later runs are faster.")
        else:
            note("Compiling. To do that only once, set NUMBA_CACHE_DIR to a writable folder.")

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompilation())
