"""The plots of a copy-number result."""

from functools import cached_property

from matplotlib.figure import Figure

from admire_bridge.cnv.findings import CnvFindings
from admire_bridge.report.cnv_genome import genome_figure, heatmap_figure
from admire_bridge.report.cnv_locus import Loci
from admire_bridge.report.cnv_locus_figure import locus_figure
from admire_bridge.report.cnv_tracks import Tracks
from admire_bridge.runtime.errors import InputError, first_few

LOCUS_ROWS = 400
LOCUS_COLUMNS = 900


def draw(result: CnvFindings, name: str, **details: str | None) -> Figure:
    """One of the result's `plots`. A locus takes `event`, by default the strongest focal one."""
    if name not in result.plots:
        raise InputError(f"This result has the plots {', '.join(result.plots)}, not {name!r}.")
    details = {key: value for key, value in details.items() if value is not None}
    if unknown := set(details) - ({"event"} if name == "locus" else set()):
        raise InputError(f"The {name} plot does not take {first_few(sorted(unknown))}.")
    figure: Figure = getattr(Pictures(result), name)(**details)
    return figure


class Pictures:
    """Draws several plots of one result, and prepares the cohort only once."""

    def __init__(self, result: CnvFindings) -> None:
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
