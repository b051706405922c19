"""A look at a cohort before it is analysed."""

from admire_bridge.api.r.objects import accepting_r_objects
from admire_bridge.cnv.quality import CohortCheck, check_cohort
from admire_bridge.cnv.read.options import InputOptions
from admire_bridge.runtime.options import takes


@accepting_r_objects
@takes(InputOptions)
def check(data: object, **options: object) -> CohortCheck:
    """Read a cohort as `admire` would, and show what was understood: `.summary()`, `.samples`."""
    return check_cohort(data, InputOptions.given(options))
