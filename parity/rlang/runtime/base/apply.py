"""Calling a function for each element, row or group."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import count, dots
from parity.rlang.runtime.base.factors import as_coded, crossed
from parity.rlang.runtime.base.functions import Function, argument_pairs, called
from parity.rlang.runtime.base.matrices import as_grid
from parity.rlang.runtime.base.printing import Overview
from parity.rlang.runtime.base.subscripts import at
from parity.rlang.runtime.base.tables import margin_axes
from parity.rlang.runtime.base.vectors import unlist
from parity.rlang.values.frames import take_rows
from parity.rlang.values.lifting import is_data, is_frame, lift
from parity.rlang.values.vectors import (
    Names,
    RValue,
    Unsupported,
    Vec,
    as_list,
    joined,
    list_of,
    matrix_of,
)


def lapply(x: RValue, fun: Function) -> RValue:
    """R's `lapply`: a list of the function's results, one for each element."""
    value = lift(x)
    return as_list([fun(item) for item in value.items()], value.names)


def _size(result: Any) -> int:
    """Return -1 for a model, or for text that stands for one of R's tables."""
    return len(lift(result)) if is_data(result) and not isinstance(result, Overview) else -1


def simplified(results: list[Any], names: Names | None) -> Any:
    """Return results of one length as a vector or a matrix, and any others as a list."""
    sizes = set(map(_size, results))
    if len(sizes) != 1 or min(sizes) < 1:
        if -1 in sizes:
            raise Unsupported("models simplified to a matrix; use lapply()")
        return as_list(results, names)
    if sizes == {1}:
        return unlist(list_of(results, names), recursive=False)
    parts = [lift(result) for result in results]
    return matrix_of(joined(parts), sizes.pop(), len(parts), parts[0].names, names).python()


def sapply(x: RValue, fun: Function, *, simplify: bool = True, use_names: bool = True) -> RValue:
    """R's `sapply`: `lapply`, as a vector or a matrix if the results have one length."""
    value = lift(x)
    names = value.names
    if names is None and use_names and value.type == "character":
        names = value.texts()
    results = [fun(item) for item in value.items()]
    return simplified(results, names) if simplify else as_list(results, names)


def replicate(n: RValue, expr: Callable[[], Any], simplify: bool = True) -> RValue:
    """R's `replicate`: the results of `n` calls of `expr`, which is a function of nothing."""
    return sapply(range(count(n, "n")), lambda _: expr(), simplify=simplify)


def _over_slices(x: Vec, axes: list[int], fun: Function) -> Any:
    dim, sides = tuple(x.dim[axis] for axis in axes), tuple(x.dimnames[axis] for axis in axes)
    results = []
    for places in np.ndindex(dim[::-1]):
        chosen = {axis: place + 1 for axis, place in zip(axes, places[::-1], strict=True)}
        subscripts = (chosen.get(axis, ...) for axis in range(len(x.dim)))
        results.append(lift(fun(at(x.but(is_table=False), *subscripts))))
    if any(len(result) != 1 or result.type in ("list", "factor") for result in results):
        raise Unsupported("apply() over an array, with several results for each part")
    if len(axes) == 1:
        return joined(results).with_names(sides[0]).python()
    titles = x.titles and tuple(x.titles[axis] for axis in axes)
    return joined(results).but(dim=dim, dimnames=sides, titles=titles).python()


def apply(x: RValue, margin: RValue, fun: Function) -> RValue:
    """R's `apply`: a function's result for each row (1), column (2) or other side of an array."""
    value = lift(x) if len(lift(x).dim) > 2 else as_grid(x)
    axis, *others = margin_axes(value, margin)
    if others or len(value.dim) > 2:
        return _over_slices(value, [axis, *others], fun)
    lines = value.grid().T if axis else value.grid()
    results = [fun(Vec(value.type, v).with_names(value.dimnames[1 - axis]).python()) for v in lines]
    if not all(_size(result) == 1 for result in results):
        found = simplified(results, value.dimnames[axis])
        if len(lift(found).dim) < 2 or not value.titles:
            return found
        is_kept = lift(found).dimnames[0] == value.dimnames[1 - axis]
        titles = value.titles[1 - axis] if is_kept else "", value.titles[axis]
        return lift(found).but(titles=titles).python()
    return joined([lift(result) for result in results]).with_names(value.dimnames[axis]).python()


def grouping(index: Any) -> tuple[Any, list[Names], Names]:
    given = lift(index)
    factors = [as_coded(x) for x in (given.data if given.type == "list" else [given])]
    return *crossed(factors), (given.type == "list" and given.names) or [""] * len(factors)


def tapply(x: RValue, index: RValue, fun: Function) -> RValue:
    """R's `tapply`: a function's result for each group, in an array with a side for each factor."""
    value = lift(x)
    cells, sides, titles = grouping(index)
    if len(cells) != len(value):
        raise DataError("the values and their groups have different lengths")
    filled = np.unique(cells[cells >= 0])
    results = [fun(value.take(np.flatnonzero(cells == cell)).python()) for cell in filled]
    places = np.full(math.prod(map(len, sides)), -1)
    places[filled] = np.arange(len(filled))
    single = all(_size(result) == 1 for result in results)
    found = joined([lift(result) for result in results]) if single else list_of(results)
    shape = {"dim": tuple(map(len, sides)), "dimnames": tuple(sides), "titles": tuple(titles)}
    return found.take(places).but(**shape).python()


def mapply(
    fun: Function,
    *parts: RValue,
    more_args: RValue = None,
    simplify: bool = True,
    use_names: bool = True,
    **named: RValue,
) -> RValue:
    """R's `mapply` and `Map`: the results for several vectors' first elements, then their second,
    and so on.

    ``Map`` is ``simplify=False``.
    """
    vectors = [(name, lift(part)) for name, part in dots(parts, named)]
    columns = [(name, x.items()) for name, x in vectors]
    size = max(len(x) for _, x in vectors) if all(len(x) for _, x in vectors) else 0
    results = [
        called(
            fun,
            [
                *((name, cells[row % len(cells)]) for name, cells in columns),
                *argument_pairs(more_args),
            ],
        )
        for row in range(size)
    ]
    first = vectors[0][1]
    names = first.names or (first.texts() if first.type == "character" else None)
    names = [*names, *[None] * size][:size] if names and use_names else None
    return simplified(results, names) if simplify else as_list(results, names)


def vapply(x: RValue, fun: Function, fun_value: RValue, *, use_names: bool = True) -> RValue:
    """R's `vapply`: `sapply` whose results must be as long as `fun_value`, and get its type."""
    model = lift(fun_value)
    if not len(lift(x)):
        return model.bare().take(np.arange(0)).python()
    result = lift(sapply(x, lambda item: _plain(fun(item), len(model)))).to(model.type)
    if len(model) == 1:
        return (result if use_names else result.bare()).python()
    sides = (model.names or result.dimnames[0], result.dimnames[1]) if use_names else (None, None)
    return result.but(dimnames=sides).python()


def _plain(result: Any, size: int) -> Any:
    value = lift(result)
    if len(value) != size:
        raise DataError(f"vapply() needs results of length {size}, and got one of {len(value)}")
    return value.bare().python() if size == 1 else result


def by(data: RValue, indices: RValue, fun: Function) -> RValue:
    """R's `by`: `tapply` for the rows of a table."""
    if not is_frame(data):
        if len(lift(data).dim) > 1:
            raise Unsupported("by() of a matrix")
        return tapply(data, indices, fun)

    def of_rows(rows: Any) -> Any:
        return fun(take_rows(data, lift(rows).data.astype(np.intp)))

    return tapply(np.arange(len(data)), indices, of_rows)
