"""Making and measuring vectors and lists."""

import numpy as np
import pandas as pd

from parity.rlang.runtime.arguments import Named, count, dots
from parity.rlang.runtime.base.subscripts import at
from parity.rlang.values.growth import appended, plain_cells
from parity.rlang.values.lifting import is_data, is_frame, lift
from parity.rlang.values.vectors import (
    Names,
    RValue,
    Unsupported,
    Vec,
    as_list,
    doubles,
    integers,
    joined,
    list_of,
    logicals,
    strings,
)


def named(name: str, value: RValue) -> Named:
    """No function of R's: an argument with a name before one without, which R allows and Python
    does not.
    """
    return Named(name, value)


def _tagged(tag: str, x: Vec) -> Names:
    """Return the names that elements get within a longer vector."""
    own = x.names or [""] * len(x)
    if not tag:
        return own
    numbered = [tag] if len(x) == 1 else [f"{tag}{at + 1}" for at in range(len(x))]
    return [f"{tag}.{name}" if name else other for name, other in zip(own, numbered, strict=True)]


def _concatenated(parts: list[tuple[str, Vec]]) -> Vec:
    result = joined([part for _, part in parts])
    if not any(len(part) and (tag or part.names) for tag, part in parts):
        return result
    return result.with_names(name for tag, part in parts for name in _tagged(tag, part))


def c(*parts: RValue, **named: RValue) -> RValue:
    """R's `c`: the elements in a row, in the most general of their types.

    Examples
    --------
    >>> c(a=1, b=[2, 3]).to_dict()
    {'a': 1.0, 'b1': 2.0, 'b2': 3.0}
    """
    if len(parts) == 2 and not named and (cells := plain_cells(*parts)) is not None:
        return appended(cells, parts[1])
    pairs = dots(parts, named)
    if not all(is_data(part) for _, part in pairs):
        raise Unsupported("c() of models or functions")
    return _concatenated([(tag, lift(part)) for tag, part in pairs]).python()


def list_(*parts: RValue, **named: RValue) -> RValue:
    """R's `list`: a list of the parts, which is a dict if every one has a name of its own."""
    pairs = dots(parts, named)
    names = [name for name, _ in pairs]
    return as_list([part for _, part in pairs], names if any(names) else None)


def _flattened(x: Vec, recursive: bool) -> Vec:
    if x.type != "list":
        return x
    parts = [(name, lift(part)) for name, part in x.parts()]
    return _concatenated([(name, _flattened(v, True) if recursive else v) for name, v in parts])


def unlist(x: RValue, recursive: bool = True, use_names: bool = True) -> RValue:
    """R's `unlist`: the elements of a list's elements, as one vector."""
    result = _flattened(lift(x), recursive)
    return (result if use_names else result.bare()).python()


def append(x: RValue, values: RValue, after: RValue = None) -> RValue:
    """R's `append`: the vector with more values at its end, or `after` so many elements."""
    if after is None or count(after) >= length(x):
        return c(x, values)
    places = np.arange(1, length(x) + 1)
    return c(at(x, places[: count(after)]), values, at(x, places[count(after) :]))


def length(x: RValue) -> np.int64:
    """R's `length`: the number of elements, which for a data frame is that of its columns."""
    if isinstance(x, list | np.ndarray | pd.Series) and getattr(x, "ndim", 1) == 1:
        return np.int64(len(x))
    return np.int64(x.shape[1] if is_frame(x) else len(lift(x)))


def vector(mode: str = "logical", length: RValue = 0) -> RValue:
    """R's `vector`: so many zeros, FALSE, empty texts or None, by the `mode`."""
    blanks = {"list": list_of([None]), "character": strings([""]), "logical": logicals([0])}
    blanks |= {"integer": integers([0]), "numeric": doubles([0]), "double": doubles([0])}
    if mode not in blanks:
        raise Unsupported(f"a vector of mode {mode}")
    return blanks[mode].recycled(count(length, "length")).python()


def numeric_(length: RValue = 0) -> RValue:
    """R's `numeric` and `double`: a vector of so many zeros."""
    return vector("numeric", length)


def integer(length: RValue = 0) -> RValue:
    """R's `integer`: a vector of so many integer zeros."""
    return vector("integer", length)


def logical(length: RValue = 0) -> RValue:
    """R's `logical`: a vector of so many FALSE."""
    return vector("logical", length)


def character(length: RValue = 0) -> RValue:
    """R's `character`: a vector of so many empty texts."""
    return vector("character", length)


def lengths(x: RValue, use_names: bool = True) -> RValue:
    """R's `lengths`: the length of each element of a list."""
    value = lift(x)
    sizes = integers([length(item) for item in value.items()])
    if len(value.dim) > 1:
        return sizes.shaped_like(value).python()
    return sizes.with_names(value.names if use_names else None).python()
