"""The plots of a copy-number result."""

from functools import cached_property
from typing import Any

from matplotlib.figure import Figure

from admire_bridge.api.cnv_result import CnvResult
from admire_bridge.report.cnv_genome import genome_figure, heatmap_figure
from admire_bridge.report.cnv_locus import Loci
from admire_bridge.report.cnv_locus_figure import locus_figure
from admire_bridge.report.cnv_tracks import Tracks
from admire_bridge.runtime.errors import InputError, first_few

LOCUS_ROWS = 400
LOCUS_COLUMNS = 900


def plots_of(result: CnvResult) -> list[str]:
    """The names of the plots that a result can draw. Without an event there is no locus."""
    return ["genome", "locus", "heatmap"] if len(result.to_frame()) else ["genome", "heatmap"]


def draw(result: CnvResult, name: str, **details: Any) -> Figure:
    """One of `plots_of(result)`. A locus takes `event`, by default the strongest focal one."""
    if name not in (plots := plots_of(result)):
        raise InputError(f"This result has the plots {', '.join(plots)}, not {name!r}.")
    details = {key: value for key, value in details.items() if value is not None}
    if unknown := set(details) - ({"event"} if name == "locus" else set()):
        raise InputError(f"The {name} plot does not take {first_few(sorted(unknown))}.")
    figure: Figure = getattr(Pictures(result), name)(**details)
    return figure


class Pictures:
    """Draws several plots of one result, and prepares the cohort only once."""

    def __init__(self, result: CnvResult) -> None:
        self.tracks = Tracks(result)

    @cached_property
    def loci(self) -> Loci:
        return Loci(self.tracks)

    def genome(self) -> Figure:
        return genome_figure(self.tracks)

    def heatmap(self) -> Figure:
        return heatmap_figure(self.tracks)

    def locus(self, event: str | None = None) -> Figure:
        names = self.tracks.strongest_first()["event"].tolist()
        if event is not None and event not in names:
            raise InputError(f"This result has no event {event!r}. It has {first_few(names)}.")
        locus = self.loci.of(event or names[0], LOCUS_ROWS, LOCUS_COLUMNS)
        return locus_figure(locus, self.tracks.cohort.samples)
