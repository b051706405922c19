"""Differential expression."""

from admire_bridge.api.r.objects import accepting_r_objects
from admire_bridge.api.results.expression import TwilightResult
from admire_bridge.expression import analysis
from admire_bridge.expression.options import PermutationOptions, SepOptions, TwilightOptions
from admire_bridge.runtime.options import takes


@accepting_r_objects
@takes(TwilightOptions)
def twilight(matrix: object, labels: object, **options: object) -> TwilightResult:
    """Test each gene for differential expression, by a moderated model and pooled permutations.

    `matrix` holds log expression or read counts: a genes x samples file, DataFrame or array, or an
    AnnData. `labels` gives each sample's group or covariate: the name of a column of `sample_sheet`
    or of the AnnData's `obs`, a Series or dict by sample name, or a list in the matrix's order.
    `block`, `patient` and `interaction` take the same forms, and `adjust` also a DataFrame.
    """
    found = analysis.twilight(matrix, labels, options)
    return TwilightResult(found.record, found.tables)


@accepting_r_objects
@takes(PermutationOptions)
def filter_permutations(matrix: object, labels: object, **options: object) -> TwilightResult:
    """Find permutations whose p-values are nearly uniform. The arguments are those of `twilight`.

    The result's `permutations` start with the observed labelling, and go on from the most uniform.
    The result can be the `permutation_file` of `twilight`.
    """
    found = analysis.filter_permutations(matrix, labels, options)
    return TwilightResult(found.record, found.tables)


@accepting_r_objects
@takes(SepOptions)
def sep(p: object, **options: object) -> TwilightResult:
    """Estimate pi0, q-values and the local FDR from the p-values of all genes.

    `p` is a list, array or Series; a file or DataFrame, such as limma, edgeR or DESeq2 write, whose
    fold changes then give the effect sizes; or a result of `twilight`, to add a bootstrap to it.
    """
    found = analysis.sep(p, options)
    return TwilightResult(found.record, found.tables)
