"""Tables of counts beyond ``table``: ``xtabs``, ``ftable`` and ``addmargins``."""

import math
from itertools import product

import numpy as np
import pandas as pd

from parity.engine import extended
from parity.rlang.runtime.arguments import words
from parity.rlang.runtime.base.apply import tapply
from parity.rlang.runtime.base.data_frames import as_data_frame
from parity.rlang.runtime.base.summaries import sum_
from parity.rlang.runtime.base.tables import margin_axes, table
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, Vec, doubles, matrix_of, strings


def add_margins(counts: RValue, margin: RValue = None) -> RValue:
    """stats' `addmargins`: a table of counts with its totals, named "Sum".

    Examples
    --------
    >>> add_margins(table(["a", "b"], ["x", "x"])).loc["Sum"].tolist()
    [2.0, 2.0]
    """
    value = lift(counts.rename(None) if isinstance(counts, pd.Series) else counts)
    if not value.dim:
        raise Unsupported("addmargins() of what is not a table")
    grid, sides = value.grid(), list(value.dimnames)
    for axis in range(grid.ndim) if margin is None else margin_axes(value, margin):
        totals = np.apply_along_axis(extended.total, axis, grid)
        grid = np.concatenate([grid, np.expand_dims(totals, axis)], axis)
        sides[axis] = [*(sides[axis] or [""] * value.dim[axis]), "Sum"]
    cells = doubles(grid.ravel(order="F")).shaped_like(value)
    return cells.but(dim=grid.shape, dimnames=tuple(sides)).python()


def xtabs(weights: RValue, keys: RValue) -> RValue:
    """stats' `xtabs`: the table of the sums of some weights, which are the left side of R's
    formula.
    """
    if len(lift(weights).dim) > 1:
        raise Unsupported("xtabs() of a matrix")
    counts = lift(table(keys))
    sums = lift(tapply(weights, keys, sum_))
    return counts.but(type=sums.type, data=np.where(counts.data == 0, 0, sums.data)).python()


def ftable(*parts: RValue, **named: RValue) -> RValue:
    """stats' `ftable`: a flat table: a column for each level of the last factor, a row for the
    others'.
    """
    is_counted = len(parts) == 1 and not named and lift(parts[0]).is_table
    x = lift(parts[0] if is_counted else table(*parts, **named))
    if len(x.dim) < 2 or not all(x.dim):
        raise Unsupported("ftable() of one factor, or of nothing")
    rows = [
        "_".join(names) for names in product(*(words(strings(s or [])) for s in x.dimnames[:-1]))
    ]
    cells = Vec(x.type, x.grid().reshape(math.prod(x.dim[:-1]), -1).ravel(order="F"))
    flat = matrix_of(cells, len(rows), x.dim[-1], [*rows], x.dimnames[-1])
    return flat.but(titles=("_".join(x.titles[:-1]), x.titles[-1])).python()


def as_wide_frame(x: RValue) -> pd.DataFrame:
    """R's `as.data.frame.matrix`: a table of counts as a data frame with the same columns."""
    return as_data_frame(lift(x).but(is_table=False))
