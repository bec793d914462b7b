"""R's ``combn``."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from parity.rlang.runtime.arguments import count
from parity.rlang.runtime.base.apply import simplified
from parity.rlang.runtime.base.sequences import seq_len
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, as_list, matrix_of


def combn(
    x: RValue, m: RValue, fun: Callable[[Any], Any] | None = None, simplify: bool = True
) -> RValue:
    """utils' `combn`: each choice of `m` elements as a column, or a function's result for each."""
    value = lift(x)
    value = lift(seq_len(x)) if value.is_number and len(value) == 1 else value.bare()
    chosen = combinations(range(len(value)), count(m, "m"))
    parts = [value.take(np.array(places, np.intp)).python() for places in chosen]
    results = parts if fun is None else [fun(part) for part in parts]
    if not simplify:
        return as_list(results, None)
    if value.type == "factor" or any(lift(result).dim for result in results):
        raise Unsupported("combn() of a factor, or with matrices as results")
    cells = lift(simplified([lift(result).bare().python() for result in results], None))
    return (matrix_of(cells, count(m), len(parts)) if fun is None else cells).python()
