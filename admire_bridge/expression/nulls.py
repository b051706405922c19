"""Which permutations a test uses, and whether they are enough for its p-values."""

import math
import warnings
from collections import deque
from dataclasses import replace

import numpy as np

from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.filtering import filter_rounds
from admire_bridge.expression.core.permutations import (
    BalancedShuffler,
    Listed,
    Permutations,
    Shuffler,
    unique_permutations,
)
from admire_bridge.expression.core.pooled import among_others
from admire_bridge.expression.core.scores import Scorer
from admire_bridge.expression.findings import TwilightFindings
from admire_bridge.expression.options import ENOUGH_LABELLINGS, PermutationOptions, TwilightOptions
from admire_bridge.expression.read.lists import read_permutations
from admire_bridge.expression.scoring import Scored
from admire_bridge.expression.study import Study
from admire_bridge.numeric.types import Floats
from admire_bridge.runtime.audit import Audit
from admire_bridge.runtime.errors import AdmireWarning, InputError
from admire_bridge.runtime.parallel import Mapper
from admire_bridge.runtime.progress import tracked

MOST_FILTERED = 20_000
FEWEST_TO_CHECK = 50  # among fewer labellings, one that matches a batch would rule the tail


def sources_named(given: TwilightOptions) -> list[str]:
    """The options in use that decide on the permutations."""
    sources = {
        "filter": given.filter,
        "balanced": given.balanced,
        "permutation_file": given.permutation_file is not None,
    }
    return [name for name, on in sources.items() if on]


def refuse_conflicts(given: TwilightOptions) -> None:
    if len(chosen := sources_named(given)) > 1:
        raise InputError(f"{' and '.join(chosen)} each decide on the permutations. Use one.")
    if given.null == "theory" and (chosen or given.score != "moderated"):
        other = chosen[0] if chosen else f"the score {given.score}"
        raise InputError(f"With {other}, the p-values come from permutations. Leave out null.")


def labellings(design: Design) -> int:
    """The number of ways to give out the labels. Moving covariates as well adds no resolution."""
    return Shuffler(replace(design, nuisance=design.nuisance[:, :0])).possible


def p_values(
    design: Design, scored: Scored, pooled: Floats, permutations: int, given: TwilightOptions
) -> tuple[str, Floats]:
    """The name of the null, and the p-values. `pooled` are those from the permutations."""
    theory = scored.theoretical_p
    count = math.inf if sources_named(given) else labellings(design)
    if theory is None or given.null == "permutations":
        return "permutations", pooled
    if given.null == "theory" or count < FEWEST_TO_CHECK:
        return "theory", theory
    others = among_others(pooled, scored.scores, permutations)
    if count < ENOUGH_LABELLINGS:
        # Too few to resolve small p-values, but enough to show a longer tail than theory's.
        return "theory", np.maximum(theory, others)
    # Beyond every permuted score, only theory can tell a strong gene from an overwhelming one.
    return "permutations", np.where(others > 0, pooled, np.minimum(theory, pooled))


def chosen_permutations(
    study: Study, scorer: Scorer, given: TwilightOptions, audit: Audit, mapper: Mapper
) -> tuple[str, Permutations]:
    """The name of the scheme, and its permutations."""
    if (source := given.permutation_file) is not None:
        rows = source.permutations if isinstance(source, TwilightFindings) else source
        return "given", Listed(read_permutations(rows, study, audit))
    if given.filter:
        return filtered_permutations(study.design, scorer, given, mapper)
    if given.balanced:
        _refuse_unbalanceable(study)
    shuffler = (BalancedShuffler if given.balanced else Shuffler)(study.design)
    scheme = "complete" if shuffler.possible <= given.permutations else "random"
    permutations = unique_permutations(shuffler, given.permutations, given.seed)
    return "balanced" if given.balanced else scheme, permutations


def _refuse_unbalanceable(study: Study) -> None:
    design = study.design
    plain = study.question.kind == "two groups" and not design.nuisance.size
    pairs = all(sorted(design.variable[members]) == [0, 1] for members in design.members)
    if not (plain and (pairs or len(design.members) == 1)):
        raise InputError(
            "Balanced permutations are for two groups or for pairs, without covariates or other "
            "blocks. Leave out balanced."
        )


def filtered_permutations(
    design: Design, scorer: Scorer, given: PermutationOptions, mapper: Mapper
) -> tuple[str, Listed]:
    shuffler = Shuffler(design)
    if min(given.permutations, shuffler.possible) > MOST_FILTERED:
        raise InputError(f"Filtering keeps at most {MOST_FILTERED:,} permutations. Ask for fewer.")
    if given.filter_draws < given.filter_step:
        raise InputError("filter_draws must be at least filter_step.")
    if too_few := shuffler.possible <= given.permutations:
        warnings.warn(
            f"There are only {shuffler.possible:,} permutations, so none was filtered out: all are "
            "used, ranked by how uniform their p-values are. To filter, ask for fewer.",
            AdmireWarning,
            stacklevel=4,
        )
    sizes = given.permutations, given.filter_step, given.filter_draws
    rounds = filter_rounds(scorer, shuffler, *sizes, given.seed, mapper)
    total = 1 if too_few else math.ceil((given.permutations - 1) / given.filter_step)
    (orders,) = deque(tracked(rounds, "Filtering", total), maxlen=1)
    return "complete" if too_few else "filtered", Listed(orders)
