"""Upper tails of t and F, down to the least double. SciPy's stop at about 1e-308."""

from typing import Any

import numpy as np
import scipy


@np.errstate(all="ignore")
def _continued(tail: Any, f: Any, above: Any, below: Any, share: float) -> Any:
    """Take a tail that has run out from the series of the incomplete beta function, in logs."""
    a, b, x = np.divide(below, 2), np.divide(above, 2), below / (below + above * f)
    is_out = (tail < 1e-300) & (x > 0)
    if not np.any(is_out):
        return tail
    series = scipy.special.hyp2f1(a + b, 1, a + 1, np.where(is_out, x, 0))
    log = a * np.log(x) + b * np.log1p(-x) - scipy.special.betaln(a, b) + np.log(share * series / a)
    return np.where(is_out & np.isfinite(log), np.exp(log), tail)


def t_tail(t: Any, df: float) -> Any:
    with np.errstate(over="ignore"):
        return _continued(scipy.stats.t.sf(t, df), np.square(t), 1, df, 0.5)


def f_tail(f: Any, above: Any, below: float) -> Any:
    return _continued(scipy.stats.f.sf(f, above, below), np.asarray(f), above, below, 1)
