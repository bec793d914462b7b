"""purrr: applying a function to each element of a vector or a list."""

from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.base.functions import Function, fold
from parity.rlang.runtime.base.names import set_names
from parity.rlang.runtime.base.operators import truth
from parity.rlang.runtime.base.subscripts import at, item
from parity.rlang.runtime.dplyr.joins import bind_rows
from parity.rlang.values.keeping import unshared
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import NULL, RValue, Type, Vec, joined, list_of


def _collected(results: list[Any], source: Vec, type: Type) -> Any:
    names = source.names if len(source) == len(results) else None
    if type == "list":
        return list_of(results, names).python()
    parts = [lift(result).bare() for result in results]
    if any(len(part) != 1 for part in parts):
        raise DataError("each result must have one element")
    return joined([NULL, *(part.to(type) for part in parts)]).to(type).with_names(names).python()


def map_(x: RValue, f: Function, *, type: Type = "list") -> RValue:
    """purrr's `map`, `map_dbl`, `map_int`, `map_chr` and `map_lgl`, and plyr's `llply`: the
    function's result for each element, as a list or as a vector of a `type`.
    """
    source = lift(x)
    return _collected([f(element) for element in source.items()], source, type)


def map2(x: RValue, y: RValue, f: Function, *, type: Type = "list") -> RValue:
    """purrr's `map2`, `map2_dbl`, `map2_int`, `map2_chr` and `map2_lgl`: the function's result for
    each pair of elements, as a list or as a vector of a `type`.
    """
    first, second = lift(x), lift(y)
    size = len(second) if len(first) == 1 else len(first)
    pairs = zip(first.recycled(size).items(), second.recycled(size).items(), strict=True)
    return _collected([f(a, b) for a, b in pairs], first, type)


def imap(x: RValue, f: Function, *, type: Type = "list") -> RValue:
    """purrr's `imap`, `imap_dbl`, `imap_int`, `imap_chr` and `imap_lgl`: `map2` of the elements and
    their names, or else their positions from 1.
    """
    return map2(x, lift(x).names or np.arange(len(lift(x))) + 1, f, type=type)


def map_dfr(x: RValue, f: Function, *, _id: RValue = None) -> pd.DataFrame:
    """purrr's `map_df` and `map_dfr`: the function's results for each element, as the rows of one
    table.
    """
    return bind_rows(map_(x, f), _id=_id)


def walk(x: RValue, f: Function) -> RValue:
    """purrr's `walk`: call the function with each element, and return `x`."""
    map_(x, f)
    return x


def keep(x: RValue, p: Function) -> RValue:
    """purrr's `keep`: the elements for which the function is true."""
    return at(x, np.array([truth(p(element)) for element in lift(x).items()], bool))


def discard(x: RValue, p: Function) -> RValue:
    """purrr's `discard`: the elements for which the function is false."""
    return keep(x, lambda element: not truth(p(element)))


def reduce(x: RValue, f: Function, *, _init: RValue = ...) -> RValue:
    """purrr's `reduce`: the elements combined two at a time, from the left."""
    if _init is ... and not len(lift(x)):
        raise DataError("reduce() needs at least one element")
    return fold(f, x, _init)


def pluck(x: RValue, *places: RValue) -> RValue:
    """purrr's `pluck`: the element at these names or positions from 1, one inside the other, or
    else None.
    """
    for place in places:
        value, key = lift(x), lift(place)
        if key.is_number and key.data[0] < 0:
            place = len(value) + 1 + key.data[0]
        found = 1 <= place <= len(value) if key.is_number else place in (value.names or [])
        if not found:
            return None
        x = item(x, place)
    return unshared(x)


def name_by(x: RValue, nm: RValue = ...) -> RValue:
    """purrr's `set_names`: the value with new names. By default the elements are their
    own names.
    """
    return set_names(x, x if nm is ... else nm)
