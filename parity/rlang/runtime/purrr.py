"""purrr: applying a function to each element of a vector or a list."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.base.names import set_names
from parity.rlang.runtime.base.operators import truth
from parity.rlang.runtime.base.subscripts import at, item
from parity.rlang.runtime.dplyr.joins import bind_rows
from parity.rlang.values.vectors import NULL, Type, Vec, joined, lift, list_of

Function = Callable[..., Any]


def _collected(results: list[Any], source: Vec, type: Type) -> Any:
    names = source.names if len(source) == len(results) else None
    if type == "list":
        return list_of(results, names).python()
    parts = [lift(result).bare() for result in results]
    if any(len(part) != 1 for part in parts):
        raise DataError("each result must have one element")
    return joined([NULL, *(part.to(type) for part in parts)]).to(type).with_names(names).python()


def map_(x: Any, f: Function, *, type: Type = "list") -> Any:
    """Return the function's result for each element: as a list, or as a vector of a type."""
    source = lift(x)
    return _collected([f(element) for element in source.items()], source, type)


def map2(x: Any, y: Any, f: Function, *, type: Type = "list") -> Any:
    first, second = lift(x), lift(y)
    size = len(second) if len(first) == 1 else len(first)
    pairs = zip(first.recycled(size).items(), second.recycled(size).items(), strict=True)
    return _collected([f(a, b) for a, b in pairs], first, type)


def imap(x: Any, f: Function, *, type: Type = "list") -> Any:
    return map2(x, lift(x).names or np.arange(len(lift(x))) + 1, f, type=type)


def map_dfr(x: Any, f: Function, *, _id: Any = None) -> pd.DataFrame:
    return bind_rows(map_(x, f), _id=_id)


def walk(x: Any, f: Function) -> Any:
    map_(x, f)
    return x


def keep(x: Any, p: Function) -> Any:
    return at(x, np.array([truth(p(element)) for element in lift(x).items()], bool))


def discard(x: Any, p: Function) -> Any:
    return keep(x, lambda element: not truth(p(element)))


def reduce(x: Any, f: Function, *, _init: Any = ...) -> Any:
    elements = lift(x).items() if _init is ... else [_init, *lift(x).items()]
    if not elements:
        raise DataError("reduce() needs at least one element")
    return functools.reduce(f, elements)


def pluck(x: Any, *places: Any) -> Any:
    """Return the element at these names or positions, one inside the other, or else None."""
    for place in places:
        value, key = lift(x), lift(place)
        if key.is_number and key.data[0] < 0:
            place = len(value) + 1 + key.data[0]
        found = 1 <= place <= len(value) if key.is_number else place in (value.names or [])
        if not found:
            return None
        x = item(x, place)
    return x


def name_by(x: Any, nm: Any = ...) -> Any:
    """Return purrr's ``set_names``, for which the elements are their own names by default."""
    return set_names(x, x if nm is ... else nm)
