"""The plots of a copy-number result, by name."""

from admire_bridge.cnv.annotate.genes import genes_of
from admire_bridge.cnv.findings import CnvFindings
from admire_bridge.report.charts.chart import Chart
from admire_bridge.report.cnv.genome import genome_chart, heatmap_chart
from admire_bridge.report.cnv.locus import Focus, event_focus, locus_chart, target_focus
from admire_bridge.report.cnv.oncoprint import oncoprint_chart
from admire_bridge.report.cnv.tracks import Tracks
from admire_bridge.runtime.errors import InputError, first_few

DETAILS = {"locus": {"target", "event"}, "oncoprint": {"tracks"}}


def cnv_chart(result: CnvFindings, name: str, **details: str | None) -> Chart:
    """One of the result's `plots`."""
    if name not in result.plots:
        raise InputError(f"This result has the plots {', '.join(result.plots)}, not {name!r}.")
    given = {key: value for key, value in details.items() if value is not None}
    if unknown := set(given) - DETAILS.get(name, set()):
        raise InputError(f"The {name} plot does not take {first_few(sorted(unknown))}.")
    tracks = Tracks(result)
    if name == "locus":
        return locus_chart(tracks, chosen_focus(tracks, **given))
    if name == "oncoprint":
        columns = given.get("tracks")
        listed = None if columns is None else [own.strip() for own in columns.split(",") if own]
        return oncoprint_chart(tracks, listed)
    return genome_chart(tracks) if name == "genome" else heatmap_chart(tracks)


def chosen_focus(tracks: Tracks, target: str | None = None, event: str | None = None) -> Focus:
    """By default the strongest target, and without one the strongest event."""
    if target is not None and event is not None:
        raise InputError("The locus plot takes a target or an event, not both.")
    if target is not None:
        return target_focus(tracks, _target_named(tracks, target))
    if event is None and len(tracks.targets):
        return target_focus(tracks, tracks.targets.index[0])
    names = tracks.events.sort_values("e_value", kind="stable")["event"].tolist()
    if event is not None and event not in names:
        raise InputError(
            f"This result has no event {event!r}. It has {first_few(names) or 'none'}."
        )
    return event_focus(tracks, event or names[0])


def _target_named(tracks: Tracks, name: str) -> str:
    """By its own name, by its gene, or else by any gene of its set."""
    targets = tracks.targets
    in_set = [name in genes_of(genes) for genes in targets["genes"]]
    for matches in targets["target"] == name, targets["gene"].isin([name]), in_set:
        if any(matches):
            return str(targets.loc[matches, "target"].iloc[0])
    known = first_few(targets["label"].tolist()) or "none"
    raise InputError(f"This result has no target {name!r}, by name or by gene. It has {known}.")
