"""What the results that have plots share."""

import os
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Drawn(ABC):
    @abstractmethod
    def plot(self, *name: Any, **details: Any) -> "Figure":
        """One of `plots`, as a matplotlib Figure."""

    def save_plot(self, name: str, path: str | os.PathLike[str], **details: str | None) -> None:
        """Write one of `plots` to a .pdf, .svg or .png file."""
        from admire_bridge.report.style import save_figure

        save_figure(self.plot(name, **details), path)
