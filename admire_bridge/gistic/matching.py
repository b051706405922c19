"""Pair events with GISTIC's peaks. Both tables name their chromosomes alike."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

SHARED, OURS_ONLY, GISTIC_ONLY, BROAD = "shared", "ours_only", "gistic_only", "broad"

COLUMNS = {
    "status": object,
    "chrom": object,
    "start": "int64",
    "end": "int64",
    "direction": object,
    "band": object,
    "event": object,
    "gistic_peak": object,
    "overlap": object,
    "broad_event": object,
    "width": "Int64",
    "peak_width": "Int64",
    "gistic_width": "Int64",
    "gistic_narrow_width": "Int64",
    "q_value": "float64",
    "gistic_q_value": "float64",
    "gistic_residual_q_value": "float64",
    "shared_genes": object,
    "genes": object,
    "gistic_genes": object,
}


def widths(ranges: pd.DataFrame) -> NDArray[np.int64]:
    return np.asarray(ranges["end"] - ranges["start"] + 1, np.int64)


def overlaps(events: pd.DataFrame, peaks: pd.DataFrame) -> NDArray[np.bool_]:
    """Events x peaks: whether the two share a base and their direction."""

    def compare(how: np.ufunc, ours: str, theirs: str) -> NDArray[np.bool_]:
        return how.outer(events[ours].to_numpy(), peaks[theirs].to_numpy()).astype(bool)

    return (
        compare(np.equal, "chrom", "chrom")
        & compare(np.equal, "direction", "direction")
        & compare(np.less_equal, "start", "end")
        & compare(np.greater_equal, "end", "start")
    )


def match_table(
    events: pd.DataFrame,
    intervals: pd.DataFrame,
    wide: pd.DataFrame,
    narrow: pd.DataFrame,
    genes: Mapping[str, list[str]],
    max_width: float,
    match: str,
) -> pd.DataFrame:
    """A row for each pair of an event and a peak, and for each that has no partner.

    `intervals` are our own peaks, and `genes` those of each event and each GISTIC peak, by name.
    """
    in_narrow = overlaps(events, narrow)
    touching = in_narrow if match == "narrow" else overlaps(events, wide)
    event_widths = widths(events)
    is_broad = event_widths > max_width
    paired = touching & ~is_broad[:, None]
    interval_widths = dict(zip(intervals["event"], widths(intervals), strict=True))
    ours = [
        {
            **event,
            "width": width,
            "peak_width": interval_widths.get(event["event"]),
            "genes": _listed(genes.get(event["event"], [])),
        }
        for event, width in zip(events.to_dict("records"), event_widths, strict=True)
    ]
    theirs = [
        {name: peak[name] for name in ("chrom", "start", "end", "direction", "band")}
        | {
            f"gistic_{name}": peak[name]
            for name in ("peak", "q_value", "residual_q_value", "genes")
        }
        | {"gistic_width": width, "gistic_narrow_width": narrow_width}
        for peak, width, narrow_width in zip(
            wide.to_dict("records"), widths(wide), widths(narrow), strict=True
        )
    ]

    rows = []
    for event, peak in zip(*np.nonzero(paired), strict=True):
        listed = set(genes.get(theirs[peak]["gistic_peak"], []))
        both = [gene for gene in genes.get(ours[event]["event"], []) if gene in listed]
        pair = {
            "status": SHARED,
            "band": theirs[peak]["band"],
            "overlap": "narrow" if in_narrow[event, peak] else "wide",
            "shared_genes": _listed(both),
        }
        rows.append(theirs[peak] | ours[event] | pair)
    for event in np.flatnonzero(~paired.any(axis=1)):
        # A broad event's thousands of genes would overflow a spreadsheet's cell.
        alone = {"status": BROAD, "genes": None} if is_broad[event] else {"status": OURS_ONLY}
        rows.append(ours[event] | alone)
    for peak in np.flatnonzero(~paired.any(axis=0)):
        around = [ours[event] for event in np.flatnonzero(touching[:, peak])]
        narrowest = min(around, key=lambda event: event["width"], default={})
        rows.append(theirs[peak] | {"status": GISTIC_ONLY, "broad_event": narrowest.get("event")})
    return pd.DataFrame(
        {
            name: pd.Series([row.get(name, np.nan) for row in rows], dtype=kind)
            for name, kind in COLUMNS.items()
        }
    )


def _listed(genes: list[str]) -> str | None:
    return ",".join(genes) or None
