"""Copy number against expression."""

from admire_bridge.api.opening import open_result
from admire_bridge.api.r.objects import accepting_r_objects
from admire_bridge.api.results.dosage import DosageResult
from admire_bridge.dosage.options import DosageOptions
from admire_bridge.dosage.study import study_dosage
from admire_bridge.expression.read.columns import split_own_columns
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.options import takes


@accepting_r_objects
@takes(DosageOptions)
def dosage_test(result: object, matrix: object, **options: object) -> DosageResult:
    """Rank each target's genes, and test which genes of targets and events follow their dosage.

    `result` is a result of `admire` with genes, or its folder. `matrix` holds log expression: a
    genes x samples file or DataFrame, or an AnnData. `block` and `adjust` name columns of
    `sample_sheet` or of the AnnData's `obs`, or are a Series by sample name; `adjust` also takes a
    DataFrame.
    """
    options, own_columns = split_own_columns(options)
    given, audit = DosageOptions.given(options), Audit()
    cnv = open_result(result, audit, "copy-number result")
    found = study_dosage(cnv, matrix, own_columns, given, audit)
    return DosageResult(found.record, found.tables)
