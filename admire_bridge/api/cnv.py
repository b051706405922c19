"""The public entry to the copy-number analysis."""

from collections.abc import Iterator
from typing import Any

from admire_bridge.api.by.plan import Plan
from admire_bridge.api.by.result import CnvCohorts
from admire_bridge.api.cnv_result import CnvResult
from admire_bridge.api.study import Study, read_cohort, record_of
from admire_bridge.cnv.analysis import analyse
from admire_bridge.cnv.annotate.flags import NormalsReader
from admire_bridge.cnv.annotate.groups import comparable_groups
from admire_bridge.cnv.annotate.reference import reference_for
from admire_bridge.cnv.options import CnvOptions
from admire_bridge.cnv.prepare.sheet import Candidates, sample_groups
from admire_bridge.interop.ranges import flavour_of
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.options import takes


@takes(CnvOptions)
def admire(data: Any, **options: Any) -> CnvResult | CnvCohorts:
    """Find the copy-number gains and losses that recur in a cohort.

    `data` holds segments (files, a folder, a DataFrame or a PyRanges) or an unsegmented
    probes x samples matrix (a file, a DataFrame, or an array with `markers`). With `by`, the
    result is a mapping from the name of each cohort to its result.
    """
    data, settings = _listed(data), CnvOptions.given({n: _listed(o) for n, o in options.items()})
    flavour = flavour_of(data)
    if settings.by is not None:
        plan = Plan(data, settings)
        return CnvCohorts.of(plan.record, dict(plan.results(flavour)))
    reading, audit = settings, Audit()
    if settings.subset:
        data, reading, audit = _narrowed(data, settings)
    cohort = read_cohort(data, reading, audit)
    del data  # what was parsed can be larger than all that follows
    # Whatever else can be wrong with the input shows before the long part.
    reference = reference_for(cohort.markers, settings, audit)
    groups = None
    if settings.group is not None:
        groups = comparable_groups(sample_groups(cohort.samples, reading, audit), cohort, audit)
    normals = NormalsReader(settings).beside(cohort, audit)
    study = Study(settings, record_of(cohort, settings, audit), reference, groups, normals)
    return study.result(cohort, analyse(cohort, settings), flavour)


@takes(CnvOptions)
def plan_cohorts(data: Any, **options: Any) -> Plan:
    """Read and check the cohorts of `by`, for a caller that takes their results one at a time."""
    return Plan(data, CnvOptions.given(options))


def _listed(given: Any) -> Any:
    """A generator can be read only once, and each cohort may read what was given."""
    return list(given) if isinstance(given, Iterator) else given


def _narrowed(data: Any, options: CnvOptions) -> tuple[Any, CnvOptions, Audit]:
    candidates = Candidates.of(data, options)
    samples = candidates.meeting(options.subset or (), Audit())
    return candidates.parsed, *candidates.reading(samples, options)
