"""The copy-number analysis."""

from collections.abc import Iterator
from typing import overload

from admire_bridge.api.r.objects import accepting_r_objects
from admire_bridge.api.results.cnv import CnvResult
from admire_bridge.api.results.cohorts import CnvCohorts, results_of
from admire_bridge.cnv.by.plan import Plan
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.study import study_alone
from admire_bridge.interop.ranges import flavour_of
from admire_bridge.runtime.options import takes


@overload
def admire(data: object, *, by: None = None, **options: object) -> CnvResult: ...
@overload
def admire(data: object, *, by: str, **options: object) -> CnvCohorts: ...
@accepting_r_objects
@takes(CnvOptions)
def admire(data: object, **options: object) -> CnvResult | CnvCohorts:
    """Find the copy-number gains and losses that recur in a cohort.

    `data` holds segments (files, a folder, a DataFrame or a PyRanges) or an unsegmented
    probes x samples matrix (a file, a DataFrame, or an array with `markers`). With `by`, the
    result is a mapping from the name of each cohort to its result.
    """
    data, settings = _listed(data), CnvOptions.given({n: _listed(o) for n, o in options.items()})
    flavour = flavour_of(data)
    if settings.by is not None:
        plan = Plan(data, settings)
        return CnvCohorts.of(plan.record, dict(results_of(plan.findings(), flavour)))
    return CnvResult.of(study_alone(data, settings), flavour)


@accepting_r_objects
@takes(CnvOptions)
def plan_cohorts(data: object, **options: object) -> Plan:
    """Read and check the cohorts of `by`, for a caller that takes their results one at a time."""
    return Plan(data, CnvOptions.given(options))


def _listed(given: object) -> object:
    """A generator can be read only once, and each cohort may read what was given."""
    return list(given) if isinstance(given, Iterator) else given
