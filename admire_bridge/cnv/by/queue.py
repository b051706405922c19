"""Cohorts that wait for their analysis: in memory while they fit, and otherwise on disk.

Each may be too small for a scratch array, while together they are as large as a mapped input.
"""

import pickle
import tempfile
from collections.abc import Iterator
from typing import IO

from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.runtime import scratch
from admire_bridge.runtime.errors import InputError


def size_of(cohort: Cohort) -> int:
    """About the bytes that a cohort takes, which also stand for the work of analysing it."""
    return cohort.profiles.values.nbytes + cohort.markers.positions.nbytes


class CohortQueue:
    def __init__(self) -> None:
        # A cohort, or its place in the file.
        self._waiting: dict[str, Cohort | int] = {}
        self._sizes: dict[str, int] = {}
        self._in_memory = 0
        self._file: IO[bytes] | None = None

    def add(self, name: str, cohort: Cohort) -> None:
        self._sizes[name] = size = size_of(cohort)
        if scratch.is_mapped(cohort.profiles.values):
            self._waiting[name] = cohort
        elif self._in_memory + size <= scratch.MOST_BYTES_IN_MEMORY:
            self._waiting[name] = cohort
            self._in_memory += size
        else:
            self._waiting[name] = self._written(cohort)

    def batches(self) -> Iterator[dict[str, Cohort]]:
        """As many at a time as fit in memory. The largest come first, so that none ends late."""
        batch: dict[str, Cohort] = {}
        held = 0
        try:
            for name in sorted(self._sizes, key=lambda name: -self._sizes[name]):
                if batch and held + self._sizes[name] > scratch.MOST_BYTES_IN_MEMORY:
                    yield batch
                    batch, held = {}, 0
                batch[name] = self._taken(name)
                held += self._sizes[name]
            yield batch
        finally:
            if self._file is not None:
                self._file.close()

    def _written(self, cohort: Cohort) -> int:
        try:
            # Without a name, so that no patient's data outlives a run that is killed.
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            place = self._file.tell()
            pickle.dump(cohort, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"The cohorts wait for their turn in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with more room."
            ) from error
        return place

    def _taken(self, name: str) -> Cohort:
        waiting = self._waiting.pop(name)
        if isinstance(waiting, Cohort):
            return waiting
        assert self._file is not None
        self._file.seek(waiting)
        cohort: Cohort = pickle.load(self._file)
        return cohort
