"""The columns of a probe matrix that are not samples, told by their names or their values."""

import re
import warnings

import numpy as np
from numpy.typing import NDArray

from admire_bridge.cnv.read.measurements import Probes
from admire_bridge.runtime.errors import InputError, broken_rule
from admire_bridge.runtime.scratch import columns_of
from admire_bridge.tables.layout import column_key
from admire_bridge.tables.reader import Table

_ANNOTATION = re.compile(
    r"(percent|pct)?gc(content|percent|pct|frac|fraction|bias)?|map|mapp?ability(score)?"
    r"|(n|num)?bases|blacklist|residual|use|valid|ideal|rmask|weight|spread|depth|reptime"
    r"|replicationtiming|(bin)?size|bin|index|mid|midpoint|kb|mb|cm|(cyto)?band|arm|address"
    r"|gentrainscore|frac[acgt]|pfb"
)
# What an array measures in each sample beside its log ratio: "S1.B Allele Freq", "BAF_S1".
_OTHER = r"(b[\W_]?allele[\W_]?freq(uency)?|m?baf|gtype|genotype|p[\W_]?val(ue)?)"
_OTHER_MEASURE = re.compile(rf"(?i)(.*[\W_])?{_OTHER}|{_OTHER}[\W_].*")
_LOG_RATIO = re.compile(r"(?i)(.+)\.(log[\W_]?r[\W_]?ratio|lrr)")

# No sample has eight times, or an eighth of, the reference's DNA at most of its probes.
_FARTHEST_LEVEL = 3
_LOWEST_SHARE = 0.25
_FEWEST_SHARES = 100
_NEAR_TWO = 0.25
_PROBES_JUDGED = 1000


def annotation_columns(table: Table) -> set[int]:
    names = table.header or []
    # GenomeStudio writes any number of SAMPLE.FIELD beside SAMPLE.Log R Ratio.
    samples = {found[1] for found in map(_LOG_RATIO.fullmatch, names) if found}
    return {
        column
        for column, name in enumerate(names)
        if _ANNOTATION.fullmatch(column_key(name))
        or (
            not _LOG_RATIO.fullmatch(name)
            and (_OTHER_MEASURE.fullmatch(name) or name.rpartition(".")[0] in samples)
        )
    }


def refuse_other_levels(probes: Probes, autosomal: NDArray[np.bool_], is_stated: bool) -> None:
    """Refuse columns that cannot be log2 ratios. On a stated scale, all may share an offset."""
    rows = np.flatnonzero(autosomal if autosomal.any() else ~autosomal)
    values = columns_of(probes.values, rows[:: max(1, len(rows) // _PROBES_JUDGED)])
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        levels = np.nanmedian(values, axis=1)
        offsets = levels - (np.nanmedian(levels) if is_stated else 0)
    # Half of the samples may lack a sex chromosome.
    is_far = np.minimum(np.abs(levels), np.abs(offsets)) > _FARTHEST_LEVEL
    is_far &= (levels > 0) | autosomal.any()
    are_shares = (levels >= _LOWEST_SHARE) & ~((values < 0) | (values > 1)).any(axis=1)
    are_shares &= np.isfinite(values).sum(axis=1) >= _FEWEST_SHARES
    are_whole = ~(values > np.floor(values)).any(axis=1) & (levels >= 1)
    are_copies = (are_whole | (np.abs(levels - 2) < _NEAR_TWO)) & ~(values < 0).any(axis=1)
    are_copies &= (np.isfinite(values).sum(axis=1) >= _FEWEST_SHARES) & autosomal.any()
    remove = "Remove columns that are not samples"
    for odd, rule, fix in [
        (is_far, f"have a median within {_FARTHEST_LEVEL} of 0", f"{remove}, and centre the rest."),
        (
            are_shares & (not is_stated),
            "lie around 0, not between 0 and 1 like a share",
            f"{remove}, or give --value-scale log2 if they are.",
        ),
        (
            are_copies & (not is_stated),
            "lie around 0, not around 2 like copies",
            "Convert them, or give --value-scale log2 if they are.",
        ),
    ]:
        if names := [f"{probes.samples[s]} (median {levels[s]:.3g})" for s in np.flatnonzero(odd)]:
            raise InputError(
                broken_rule(f"A sample's log2 ratios must {rule}", names, fix, "column")
            )
