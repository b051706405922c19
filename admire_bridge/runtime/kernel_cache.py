"""Load cached kernels without the compiler.

Before it looks in its cache, numba imports and registers all that it could compile, and
scipy.linalg with that. It takes longer than the analysis of a small cohort, and machine code needs
only numba's allocator. A compilation does that registering itself.
"""

from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys


class _DirectCache(FunctionCache):
    def load_overload(self, sig: object, target_context: object) -> object:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        return None


# These are private to numba. In a release without them, its own way of loading stays.
_IS_KNOWN = all(
    hasattr(FunctionCache, name) for name in ("_load_overload", "_guard_against_spurious_io_errors")
)


def loading_directly(kernel: object) -> object:
    if _IS_KNOWN and type(cache := getattr(kernel, "_cache", None)) is FunctionCache:
        cache.__class__ = _DirectCache
    return kernel
