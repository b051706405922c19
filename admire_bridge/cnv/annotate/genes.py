"""The bands and the genes of events and peaks, and the genes' values in each sample."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from admire_bridge.cnv.annotate.regions import cohort_profile, loci_of, markers_of_genes
from admire_bridge.cnv.core.cohort import Cohort
from admire_bridge.cnv.core.markers import Markers
from admire_bridge.genome.names import bare_name
from admire_bridge.runtime.parallel import Mapper

# A spreadsheet's cell holds 32,767 characters.
_LONGEST_LIST = 32_000
# Mean log2 ratios that agree to this many decimals are a tie.
_RANK_DECIMALS = 6


def rank_genes(
    events: pd.DataFrame,
    peaks: pd.DataFrame,
    genes: pd.DataFrame,
    cohort: Cohort,
    cap: float,
    mapper: Mapper,
) -> pd.DataFrame:
    """The genes that overlap each event or its peak, the likeliest target first."""
    markers = cohort.markers
    rows, in_peak = [np.zeros(0, np.int64)], [np.zeros(0, bool)]
    if len(genes) and len(events):
        profile = cohort_profile(cohort.profiles, cap, mapper) / len(cohort.samples)
        first, stop = markers_of_genes(genes, markers)
        total = np.append(0, np.cumsum(profile))
        # A gain acts through the whole gene, whereas losing any part of it can disable it.
        lowest = np.minimum.reduceat(np.append(profile, 0), np.column_stack((first, stop)).ravel())
        heights = {"gain": (total[stop] - total[first]) / (stop - first), "loss": -lowest[::2]}
        starts, ends = loci_of(genes, markers)
        peak_of = {peak.event: peak for peak in peaks.itertuples()}
        for event, low, high in zip(events.itertuples(), *loci_of(events, markers), strict=True):
            origin, summit = low - event.start, (low + high) // 2
            inside = np.zeros(len(genes), bool)
            if peak := peak_of.get(event.event):
                inside = (starts <= origin + peak.end) & (ends >= origin + peak.start)
                summit = origin + peak.summit
            own = np.flatnonzero(inside | ((starts <= high) & (ends >= low)))
            distance = np.maximum(np.maximum(starts[own] - summit, summit - ends[own]), 0)
            height = heights[event.direction][own].round(_RANK_DECIMALS)
            rows.append(own[np.lexsort((distance, -height, ~inside[own]))])
            in_peak.append(inside[rows[-1]])
    counts = [len(own) for own in rows[1:]] or 0
    table = genes.iloc[np.concatenate(rows)].reset_index(drop=True)
    table.insert(0, "event", events["event"].repeat(counts).reset_index(drop=True))
    table["in_peak"] = np.concatenate(in_peak)
    table["rank"] = np.concatenate([np.arange(1, len(own) + 1) for own in rows])
    return table


def with_bands_and_genes(
    ranges: pd.DataFrame, ranked: pd.DataFrame, bands: pd.DataFrame, markers: Markers
) -> pd.DataFrame:
    """Events or peaks, with the columns band, n_genes and genes."""
    names = ranked.groupby("event", sort=False)["gene"].agg(list).to_dict()
    lists = [names.get(event, []) for event in ranges["event"]]
    return ranges.assign(
        band=text_column(band_spans(ranges, bands, markers)),
        n_genes=np.array([len(own) for own in lists], np.int64),
        genes=text_column([gene_list(own) for own in lists]),
    )


def text_column(cells: list[str]) -> pd.Series:
    """With NaN for an empty cell, as a saved table reads back."""
    return pd.Series([cell or np.nan for cell in cells], dtype=str)


def with_flags(flags: pd.Series, more: Iterable[str | float]) -> pd.Series:
    """Each row's flags and one more, separated by commas."""
    pairs = zip(flags, more, strict=True)
    return text_column([",".join(f for f in pair if isinstance(f, str) and f) for pair in pairs])


def band_spans(ranges: pd.DataFrame, bands: pd.DataFrame, markers: Markers) -> list[str]:
    """Like 9p21.3, or 7p22.3-q36.3."""
    starts, ends = loci_of(bands, markers)
    low, high = loci_of(ranges, markers)
    names = bands["band"].tolist()
    spans = []
    for chrom, first, stop in zip(
        ranges["chrom"], ends.searchsorted(low), starts.searchsorted(high, "right"), strict=True
    ):
        span = names[first] if stop > first else ""
        if span and names[stop - 1] != span:
            span += "-" + names[stop - 1].removeprefix(bare_name(chrom))
        spans.append(span)
    return spans


def gene_list(names: list[str]) -> str:
    text = ",".join(names)
    return text if len(text) <= _LONGEST_LIST else text[:_LONGEST_LIST].rpartition(",")[0] + ",..."


def genes_of(listed: object) -> list[str]:
    """The names in a cell of a column `genes`, which ends in ... if it was cut short."""
    return [name for name in listed.split(",") if name != "..."] if isinstance(listed, str) else []
