"""A kernel from the cache runs without numba's compiler, which a later compilation still finds."""

import os
import subprocess
import sys

MODULE = """
import numpy as np
from admire_bridge.runtime.jit import kernel

@kernel
def doubled(values):
    out = np.empty(len(values))
    for place in range(len(values)):
        out[place] = 2 * values[place]
    return out
"""
SCRIPT = """
import sys, numpy as np
from doubling import doubled
print(doubled(np.arange(3.0)).sum(), "numba.np.linalg" in sys.modules)
if sys.argv[1:]:
    print(doubled(np.arange(4)).sum())
"""


def test_a_cached_kernel_needs_no_compiler(tmp_path):
    (tmp_path / "doubling.py").write_text(MODULE)
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run(*arguments):
        command = [sys.executable, "-c", SCRIPT, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=variables, text=True).split()

    assert run() == ["6.0", "True"]
    assert run("with integers too") == ["6.0", "False", "12.0"]
