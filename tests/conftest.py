import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("ADMIRE_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session")
def need():
    """Call with a condition and a reason: skips without it, but fails under .ci/run."""

    def need(present, reason):
        if not present:
            (pytest.fail if os.environ.get("ADMIRE_REQUIRE_ALL") else pytest.skip)(reason)

    return need


@pytest.fixture(scope="session")
def shared(need):
    """The folder of real cohorts and reference outputs, which is not part of the repository."""
    need((SHARED / "data").is_dir(), f"no real data in {SHARED}; set ADMIRE_SHARED")
    return SHARED
