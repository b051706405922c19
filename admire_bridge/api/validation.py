"""Targets in a second cohort."""

import os
from pathlib import Path

from admire_bridge.api.opening import open_result
from admire_bridge.api.r.objects import accepting_r_objects
from admire_bridge.api.results.validation import ValidationResult
from admire_bridge.cnv.validate.candidates import of_regions, of_result
from admire_bridge.cnv.validate.options import ValidationOptions
from admire_bridge.cnv.validate.study import study_validation
from admire_bridge.folders.findings import Findings
from admire_bridge.interop.ranges import flavour_of
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.options import takes


@accepting_r_objects
@takes(ValidationOptions)
def validate(result: object, data: object, **options: object) -> ValidationResult:
    """Test targets at their fixed places in a new cohort, against each sample's own background.

    `result` is a result of `admire` or its folder; or regions that say gain or loss, as a BED file,
    a DataFrame or a PyRanges. `data` is the new cohort, in any form that `admire` takes.
    """
    settings, audit = ValidationOptions.given(options), Audit()
    is_folder = isinstance(result, str | os.PathLike) and Path(result).expanduser().is_dir()
    if is_folder or isinstance(result, Findings):
        candidates = of_result(open_result(result, audit, "result"), settings.target_genome)
    else:
        candidates = of_regions(result, settings.target_genome, audit)
    found = study_validation(candidates, data, settings, audit)
    return ValidationResult(found.record, found.tables, flavour_of(data))
