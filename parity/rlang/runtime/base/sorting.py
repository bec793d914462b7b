"""Sorting, ordering and ranking."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.rlang.rng import shared_stream
from parity.rlang.runtime.arguments import choice
from parity.rlang.runtime.base.sequences import seq_along
from parity.rlang.runtime.base.subscripts import at
from parity.rlang.values.lifting import lift
from parity.rlang.values.ordering import mean_ranks, missing_first, ordering, sort_numbers
from parity.rlang.values.vectors import NA, RValue, Unsupported, doubles, integers


def rev(x: RValue) -> RValue:
    """R's `rev`: the elements in reverse order, with their names."""
    return at(x, seq_along(x)[::-1])


def order(*keys: RValue, decreasing: RValue = False, na_last: RValue = True) -> NDArray[np.int64]:
    """R's `order`: the positions, from 1, that sort by each key in turn.

    Examples
    --------
    >>> order(["b", "a", "a"], [1, 3, 2]).tolist()
    [3, 2, 1]
    """
    signs = 1 - 2 * lift(decreasing).recycled(len(keys)).numbers()
    numbers = [sign * sort_numbers(lift(key)) for sign, key in zip(signs, keys, strict=True)]
    if pd.isna(na_last):
        places = ordering(numbers)
        return places[~np.isnan(np.array(numbers)[:, places]).any(axis=0)] + 1
    return ordering(numbers if na_last else missing_first(numbers)) + 1


def sort(x: RValue, decreasing: bool = False, na_last: RValue = pd.NA) -> pd.Series:
    """R's `sort`: the elements in order: text in R's order, ties as they came, and nothing missing.

    Examples
    --------
    >>> sort(["b", "C", "a"]).tolist()
    ['a', 'b', 'C']
    """
    places = order(x, decreasing=decreasing, na_last=na_last)
    if isinstance(x, pd.Series) and not lift(x).dim:
        return x.iloc[places - 1]
    return lift(at(x, places)).series()


def rank(x: RValue, na_last: RValue = True, ties_method: str = "average") -> RValue:
    """R's `rank`: each element's place, from 1. Missing ones come last, or stay missing
    by "keep".
    """
    value = lift(x)
    method = choice(ties_method, "average", "first", "last", "random", "max", "min")
    if na_last is not True and lift(na_last).texts() != ["keep"]:
        raise Unsupported("rank() with missing values first or dropped")
    keys = sort_numbers(value)[~value.missing]
    counted = np.arange(len(keys), dtype=float)
    found: Any
    if method == "average":
        found = mean_ranks(keys)
    elif method in ("min", "max"):
        is_min = method == "min"
        found = np.searchsorted(np.sort(keys), keys, "left" if is_min else "right") + float(is_min)
    else:
        ties = shared_stream().runif(len(keys)) if method == "random" else counted
        found = np.argsort(ordering([keys, -ties if method == "last" else ties])) + 1.0
    ranks = np.full(len(value), NA)
    ranks[~value.missing] = found
    if na_last is True:
        ranks[value.missing] = np.arange(len(keys), len(value)) + 1
    result = doubles(ranks) if method == "average" else integers(ranks)
    return result.named_like(value).python()
