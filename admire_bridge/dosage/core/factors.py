"""Hidden causes, such as purity and subtype, that go with both copy number and expression."""

import numpy as np

from admire_bridge.expression.core.design import Design
from admire_bridge.expression.core.hidden import hidden_factors
from admire_bridge.numeric.types import Floats


def factors_beside_dosage(
    copies: Floats, expression: Floats, design: Design, count: int | None
) -> Floats:
    """Samples x factors, from two genes x samples arrays with the same gaps.

    Each gene's own dosage is taken out first. Otherwise a recurrent arm would be a factor itself,
    and adjusting for it would hide the response of its genes.
    """
    present = ~np.isnan(expression)
    x, y = (design.adjusted(design.centred(own, present)) for own in (copies, expression))
    slopes = (x * y).sum(axis=1) / np.maximum((x * x).sum(axis=1), np.finfo(float).eps)
    return hidden_factors(expression - slopes[:, np.newaxis] * x, design, count).values
