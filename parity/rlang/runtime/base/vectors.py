"""Making and measuring vectors and lists."""

from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.runtime.arguments import Named, count, dots
from parity.rlang.runtime.base.subscripts import at
from parity.rlang.values.growth import appended, plain_cells
from parity.rlang.values.vectors import (
    Names,
    Unsupported,
    Vec,
    as_list,
    doubles,
    integers,
    is_data,
    is_frame,
    joined,
    lift,
    list_of,
    logicals,
    strings,
)


def named(name: str, value: Any) -> Named:
    """Name an argument that comes before one without a name, as R allows."""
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


def c(*parts: Any, **named: Any) -> Any:
    """Return R's ``c``: the elements in a row, in the most general of their types.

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


def list_(*parts: Any, **named: Any) -> Any:
    """Return R's ``list``: a dict if every element has a name of its own."""
    pairs = dots(parts, named)
    names = [name for name, _ in pairs]
    return as_list([part for _, part in pairs], names if any(names) else None)


def _flattened(x: Vec, recursive: bool) -> Vec:
    if x.type != "list":
        return x
    parts = [_flattened(lift(part), True) if recursive else lift(part) for part in x.data]
    return _concatenated(list(zip((n or "" for n in x.names or [""] * len(x)), parts, strict=True)))


def unlist(x: Any, recursive: bool = True, use_names: bool = True) -> Any:
    result = _flattened(lift(x), recursive)
    return (result if use_names else result.bare()).python()


def append(x: Any, values: Any, after: Any = None) -> Any:
    if after is None or count(after) >= length(x):
        return c(x, values)
    places = np.arange(1, length(x) + 1)
    return c(at(x, places[: count(after)]), values, at(x, places[count(after) :]))


def length(x: Any) -> np.int64:
    """Return the number of elements, which for a data frame is that of its columns."""
    if isinstance(x, list | np.ndarray | pd.Series) and getattr(x, "ndim", 1) == 1:
        return np.int64(len(x))
    return np.int64(x.shape[1] if is_frame(x) else len(lift(x)))


def vector(mode: str = "logical", length: Any = 0) -> Any:
    blanks = {"list": list_of([None]), "character": strings([""]), "logical": logicals([0])}
    blanks |= {"integer": integers([0]), "numeric": doubles([0]), "double": doubles([0])}
    if mode not in blanks:
        raise Unsupported(f"a vector of mode {mode}")
    return blanks[mode].recycled(count(length, "length")).python()


def numeric_(length: Any = 0) -> Any:
    return vector("numeric", length)


def integer(length: Any = 0) -> Any:
    return vector("integer", length)


def logical(length: Any = 0) -> Any:
    return vector("logical", length)


def character(length: Any = 0) -> Any:
    return vector("character", length)


def lengths(x: Any, use_names: bool = True) -> Any:
    value = lift(x)
    sizes = integers([length(item) for item in value.items()])
    if len(value.dim) > 1:
        return sizes.shaped_like(value).python()
    return sizes.with_names(value.names if use_names else None).python()
