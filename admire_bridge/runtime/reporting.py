"""Progress of the steps that are spread over workers."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from admire_bridge.runtime.parallel import Mapper
from admire_bridge.runtime.progress import tracked

Item = TypeVar("Item")
Result = TypeVar("Result")


def reporting(mapper: Mapper, step: str) -> Mapper:
    """The same map, which reports each finished task."""

    def reported(function: Callable[[Item], Result], tasks: Iterable[Item]) -> Iterator[Result]:
        listed = list(tasks)
        return tracked(mapper(function, listed), step, len(listed))

    return reported
