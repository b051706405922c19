"""A result beside GISTIC's, or beside another of ours."""

import os
from pathlib import Path

from admire_bridge.api.opening import open_result
from admire_bridge.api.r.objects import accepting_r_objects
from admire_bridge.api.results.cnv import CnvResult
from admire_bridge.api.results.cohorts import CnvCohorts
from admire_bridge.api.results.comparison import GisticComparison
from admire_bridge.folders.format import RECORD
from admire_bridge.gistic.comparison import GisticSource, compare, compare_results
from admire_bridge.gistic.options import ComparisonOptions
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.options import takes


@accepting_r_objects
@takes(ComparisonOptions)
def compare_gistic(
    result: CnvResult | str | os.PathLike[str], gistic: GisticSource | CnvResult, **options: object
) -> GisticComparison:
    """Match GISTIC's peaks with our targets and events of the same direction.

    `result` is a CnvResult or its folder, and `gistic` a GisticResult or GISTIC's output folder.
    If `gistic` is a second CnvResult or its folder, the targets of the two are matched.
    """
    settings, audit = ComparisonOptions.given(options), Audit()
    result = open_result(result, audit, "result")
    if isinstance(gistic, CnvResult | CnvCohorts) or _is_our_folder(gistic):
        found = compare_results(result, open_result(gistic, audit, "other result"), settings, audit)
    else:
        found = compare(result, gistic, settings, audit)
    return GisticComparison(found.record, found.tables, result.flavour)


def _is_our_folder(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and (Path(source).expanduser() / RECORD).exists()
