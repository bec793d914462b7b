"""Arrays of any number of dimensions: ``array``, ``dim<-``, ``outer`` and ``sweep``."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import count
from parity.rlang.runtime.base.dimensions import dim
from parity.rlang.runtime.base.names import set_dimnames
from parity.rlang.runtime.base.operators import multiply, subtract
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, Vec, matrix_of


def shaped(x: Any, sizes: Any) -> Vec:
    value, shape = lift(x).bare(), tuple(int(size) for size in lift(sizes).numbers())
    if value.type in ("list", "factor", "date"):
        raise Unsupported(f"an array of the type {value.type}")
    if shape and math.prod(shape) != len(value):
        raise DataError(f"{len(value)} values do not fill {math.prod(shape)} cells")
    return value.but(dim=shape, dimnames=(None,) * len(shape))


def set_dim(x: RValue, value: RValue) -> RValue:
    """R's `dim<-`: the same elements as an array of these sizes."""
    return shaped(x, value).python()


def array(data: RValue = pd.NA, dim: RValue = None, dimnames: RValue = None) -> RValue:
    """R's `array`: an array of these sizes, filled with the first side changing fastest."""
    cells = lift(data)
    sizes = [len(cells)] if dim is None else dim
    places = np.arange(int(lift(sizes).numbers().prod())) % max(len(cells), 1)
    return set_dimnames(shaped(cells.take(places), sizes), dimnames)


def outer(x: RValue, y: RValue, fun: Callable[[Any, Any], Any] | None = None) -> RValue:
    """R's `outer` and `%o%`: the array of a function, by default the product, of each element with
    each.
    """
    a, b = lift(x), lift(y)
    theirs, ours = np.divmod(np.arange(len(a) * len(b)), max(len(a), 1))
    left = a.bare().take(ours) if fun else a.bare().take(ours).to("double")
    cells = lift((fun or multiply)(left.python(), b.bare().take(theirs).python()))
    sides = tuple(side for v in (a, b) for side in (v.dimnames or (v.names,)))
    titles = tuple(title for v in (a, b) for title in (v.titles or [""] * max(len(v.dim), 1)))
    shape = [size for v in (a, b) for size in (v.dim or (len(v),))]
    return shaped(cells, shape).but(dimnames=sides, titles=titles).python()


def sweep(
    x: RValue, margin: RValue, stats: RValue, fun: Callable[[Any, Any], Any] = subtract
) -> RValue:
    """R's `sweep`: a matrix less a number for each row (1) or column (2), or combined so
    by `fun`.
    """
    shape = tuple(int(size) for size in lift(dim(x)).data)
    if len(shape) != 2 or lift(margin).data.tolist() not in ([1], [2]):
        raise Unsupported("sweep() but over the rows or the columns of a matrix")
    places = np.arange(math.prod(shape)).reshape(shape, order="F" if count(margin) == 1 else "C")
    given = lift(stats).bare()
    return fun(x, matrix_of(given.take(places.ravel(order="F") % len(given)), *shape).python())
