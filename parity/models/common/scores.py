"""Polynomial scores, whose last bits come from BLAS and so differ between processors."""

from collections.abc import Iterable

import numpy as np

from parity.models.common.inputs.remembered import Inputs
from parity.models.common.parts import Fault, Floats

ROUNDED_SCORES = Fault(
    "rounded-scores",
    "R's polynomial scores are not ours in their last bits, which depend on the processor and can "
    "move a cut or the rows that lie on it",
    "tree",
)
#: Scores are at most 1, so a larger gap is no rounding.
_ROUNDING = 1e-9


def differ_by_rounding(pairs: Iterable[tuple[Floats, Floats]]) -> bool:
    """Tell whether some of our scores are not R's, and all are but for rounding."""
    gaps = [np.abs(a.ravel("F") - b).max() if a.size == b.size else np.inf for a, b in pairs]
    return 0 < max(gaps, default=0) < _ROUNDING


def polynomial_terms(inputs: Inputs) -> list[str]:
    """Return the terms that learned orthogonal polynomials from the training rows, as written."""
    return [term for term, learned in inputs.learned if "norm2 = " in learned]
