"""Cohorts that wait for their analysis: in memory while they fit, and otherwise on disk."""

import pickle
import tempfile
from collections.abc import Iterator
from pathlib import Path

from admire_bridge import scratch
from admire_bridge.cnv.cohort import Cohort
from admire_bridge.errors import InputError


def size_of(cohort: Cohort) -> int:
    """About the bytes that a cohort takes, which also stand for the work of analysing it."""
    return cohort.profiles.values.nbytes + cohort.markers.positions.nbytes


class CohortQueue:
    def __init__(self) -> None:
        self._waiting: dict[str, Cohort | Path] = {}
        self._sizes: dict[str, int] = {}
        self._in_memory = 0
        self._folder: tempfile.TemporaryDirectory[str] | None = None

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
            if self._folder is not None:
                self._folder.cleanup()

    def _written(self, cohort: Cohort) -> Path:
        try:
            self._folder = self._folder or tempfile.TemporaryDirectory(prefix="admire-")
            path = Path(self._folder.name, str(len(self._waiting)))
            with path.open("wb") as file:
                pickle.dump(cohort, file, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            raise InputError(
                f"The cohorts wait for their turn in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with more room."
            ) from error
        return path

    def _taken(self, name: str) -> Cohort:
        waiting = self._waiting.pop(name)
        if not isinstance(waiting, Path):
            return waiting
        with waiting.open("rb") as file:
            cohort: Cohort = pickle.load(file)
        waiting.unlink()
        return cohort
