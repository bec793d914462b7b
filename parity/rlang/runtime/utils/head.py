"""R's ``head`` and ``tail``."""

from typing import Any

import numpy as np

from parity.rlang.runtime.arguments import count
from parity.rlang.runtime.base.subscripts import rows_or_elements
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import RValue, Unsupported


def _end(x: Any, n: Any, last: bool) -> Any:
    if len(lift(n)) != 1:
        raise Unsupported("head() or tail() with a size for each side")
    if not is_frame(x) and len(lift(x).dim) > 2:
        raise Unsupported("head() or tail() of an array")
    is_grid = getattr(x, "ndim", 0) == 2
    size, wanted = len(x if is_grid else lift(x)), count(n, "n")
    kept = min(wanted, size) if wanted >= 0 else max(size + wanted, 0)
    chosen = np.arange(kept) + (size - kept if last else 0) + 1
    if last and is_grid and not is_frame(x) and (cells := lift(x)).dimnames[0] is None:
        numbers = [f"[{row},]".rjust(len(str(size)) + 3) for row in range(1, size + 1)]
        x = cells.but(dimnames=(numbers, cells.dimnames[1])).python()
    return rows_or_elements(x, chosen)


def head(x: RValue, n: RValue = 6) -> RValue:
    """utils' `head`: the first `n` elements or rows. A negative `n` leaves out so many at
    the end.
    """
    return _end(x, n, last=False)


def tail(x: RValue, n: RValue = 6) -> RValue:
    """utils' `tail`: the last `n` elements or rows. A negative `n` leaves out so many at
    the start.
    """
    return _end(x, n, last=True)
