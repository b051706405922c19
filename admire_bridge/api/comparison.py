"""Our events beside GISTIC's peaks."""

import os

from admire_bridge.api.opening import open_result
from admire_bridge.api.r.objects import accepting_r_objects
from admire_bridge.api.results.cnv import CnvResult
from admire_bridge.api.results.comparison import GisticComparison
from admire_bridge.gistic.comparison import GisticSource, compare
from admire_bridge.gistic.options import ComparisonOptions
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.options import takes


@accepting_r_objects
@takes(ComparisonOptions)
def compare_gistic(
    result: CnvResult | str | os.PathLike[str], gistic: GisticSource, **options: object
) -> GisticComparison:
    """Match GISTIC's peaks with our events of the same direction.

    `result` is a CnvResult or its folder, and `gistic` a GisticResult or GISTIC's output folder.
    """
    settings, audit = ComparisonOptions.given(options), Audit()
    result = open_result(result, audit, "result")
    found = compare(result, gistic, settings, audit)
    return GisticComparison(found.record, found.tables, result.flavour)
