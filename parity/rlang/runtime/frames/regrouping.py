"""Working on the groups of a table, and giving its columns another form."""

import math
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.runtime.base.applying import aggregate_by_first, tapply
from parity.rlang.runtime.base.categories import as_coded, factor
from parity.rlang.runtime.base.counting import crossed, table
from parity.rlang.runtime.base.frames import as_data_frame
from parity.rlang.runtime.base.replacement import replaced
from parity.rlang.runtime.base.summaries import mean, sum_
from parity.rlang.runtime.data.arguments import count, dots, words
from parity.rlang.runtime.data.ordering import grouped_positions
from parity.rlang.runtime.data.tables import (
    column_names,
    columns_of,
    frame_of,
    own_row_names,
    take_rows,
    with_column,
)
from parity.rlang.runtime.data.vectors import (
    NA,
    Unsupported,
    Vec,
    is_frame,
    joined,
    lift,
    matrix_of,
    strings,
)

__all__ = [
    "aggregate_others", "as_wide_frame", "ave", "by", "data_matrix", "ftable", "gl", "interaction",
    "stack", "within", "xtabs",
]  # fmt: skip

Function = Callable[[Any], Any]


def within(data: pd.DataFrame, /, *steps: Any, **named: Function) -> pd.DataFrame:
    """Return R's ``within``. Each step sees the earlier ones, and new columns come in reverse."""
    values, old = dict(data.items()), column_names(data)
    for name, compute in dots(steps, named):
        values[name] = compute(values) if callable(compute) else compute
    assigned = {name for name, _ in dots(steps, named)}
    for name in [*old, *(name for name in reversed(values) if name not in old)]:
        data = with_column(data, name, values[name]) if name in assigned else data
    return data


def interaction(*parts: Any, drop: bool = False, sep: str = ".") -> Any:
    """Return the factor of all combinations, in which the first changes fastest."""
    given = lift(parts[0]).data if len(parts) == 1 and lift(parts[0]).type == "list" else parts
    factors = [as_coded(part).bare() for part in given]
    size = max(map(len, factors))
    cells, sides = crossed([x.recycled(size) for x in factors])
    levels = tuple(sep.join(map(str, names[::-1])) for names in product(*sides[::-1]))
    if len(set(levels)) < len(levels):
        raise Unsupported("interaction() with two combinations of one name")
    result = Vec("factor", np.where(cells < 0, NA, cells + 1), levels)
    return factor(result) if drop else result.python()


def ave(x: Any, *groups: Any, fun: Function = mean) -> Any:
    """Return `x` with each group's elements replaced by a function of them."""
    value = result = lift(x)
    codes = lift(interaction(*groups)).data if groups else np.zeros(len(value))
    for rows in grouped_positions([np.resize(codes, len(value))]):
        if not np.isnan(codes[rows[0] % len(codes)]):
            result = replaced(result, rows, lift(fun(value.take(rows).python())))
    return result.python()


def by(data: Any, indices: Any, fun: Function) -> Any:
    """Return `tapply` for the rows of a table."""
    if not is_frame(data):
        if len(lift(data).dim) > 1:
            raise Unsupported("by() of a matrix")
        return tapply(data, indices, fun)

    def of_rows(rows: Any) -> Any:
        return fun(take_rows(data, lift(rows).data.astype(np.intp)))

    return tapply(np.arange(len(data)), indices, of_rows)


def aggregate_others(
    data: pd.DataFrame, columns: dict[str, Any], fun: Function, *, as_keys: bool
) -> pd.DataFrame:
    """Return ``aggregate`` with a formula of which one side is `columns`, and the other a dot."""
    others = {name: column for name, column in columns_of(data) if name not in columns}
    if as_keys:
        return aggregate_by_first(others | columns, len(others), fun)
    # R binds the measured columns into a matrix, in which a factor is its codes.
    cells = joined([x.to("integer") if x.type == "factor" else x for x in others.values()])
    parts = np.split(cells.data, len(others))
    measured = {name: Vec(cells.type, part) for name, part in zip(others, parts, strict=True)}
    return aggregate_by_first(columns | measured, len(columns), fun)


def xtabs(weights: Any, keys: Any) -> Any:
    """Return the table of the sums of some weights, as ``xtabs`` with a left side does."""
    if len(lift(weights).dim) > 1:
        raise Unsupported("xtabs() of a matrix")
    counts = lift(table(keys))
    sums = lift(tapply(weights, keys, sum_))
    return counts.but(type=sums.type, data=np.where(counts.data == 0, 0, sums.data)).python()


def ftable(*parts: Any, **named: Any) -> Any:
    """Return a flat table: a column for each level of the last factor, a row for the others'."""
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


def stack(x: Any) -> pd.DataFrame:
    """Return the vectors of a list or a table as one column, with their names as a factor."""
    given = lift(x)
    pairs = zip(given.names or [], map(lift, given.items()), strict=True)
    parts = [(name, part) for name, part in pairs if part.type not in ("factor", "date")]
    names = strings(name for name, part in parts for _ in range(len(part)))
    levels = list(dict.fromkeys(name for name, _ in parts))
    values = joined([part for _, part in parts])
    return frame_of([("values", values), ("ind", lift(factor(names, strings(levels))))])


def as_wide_frame(x: Any) -> pd.DataFrame:
    """R's ``as.data.frame.matrix``, which leaves a table of counts its columns."""
    return as_data_frame(lift(x).but(is_table=False))


def data_matrix(frame: Any) -> Any:
    """Return a table as a matrix of numbers, in which text and factors are their codes."""
    if not is_frame(frame):
        raise Unsupported("data.matrix() of what is not a data frame")
    columns = [as_coded(x) if x.type == "character" else x for _, x in columns_of(frame)]
    cells = joined([x.to("integer") if x.type in ("factor", "logical") else x for x in columns])
    return matrix_of(cells, *frame.shape, own_row_names(frame), [*column_names(frame)]).python()


def gl(n: Any, k: Any, length: Any = None, labels: Any = None, ordered: bool = False) -> Any:
    levels, run = count(n, "n"), count(k, "k")
    codes = np.arange(levels * run if length is None else count(length)) // run % levels + 1.0
    names = words(np.arange(1, levels + 1) if labels is None else labels)
    return Vec("factor", codes, tuple(names), ordered).python()
