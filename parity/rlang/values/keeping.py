"""What keeps a lab safe to extend: results keep their rows' labels, and are their own."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import pandas as pd

from parity.rlang.values.python_forms import R_CLASS
from parity.rlang.values.row_labels import is_default, renumbered

P = ParamSpec("P")
T = TypeVar("T")


def unshared(value: T) -> T:
    """Return a table as a new object, so that a change under one name shows under no other.

    A data.table is shared in R too. Under pandas' copy-on-write the cells need no copy.
    """
    if isinstance(value, pd.DataFrame) and value.attrs.get(R_CLASS) != "data.table":
        return value.copy(deep=False)
    return value


def labelled_like(result: T, *sources: Any) -> T:
    """Give a result without names the labels of the first source that has as many rows."""
    if not isinstance(result, pd.Series | pd.DataFrame) or not is_default(result.index):
        return result
    tables = (x for x in sources if isinstance(x, pd.Series | pd.DataFrame))
    index = next((x.index for x in tables if len(x) == len(result)), None)
    if index is None or is_default(index) or index.nlevels > 1:
        return result
    if isinstance(result, pd.DataFrame):
        is_free = result.attrs.get(R_CLASS) in (None, "tibble")
        return result.set_axis(renumbered(index)) if is_free else result
    # A Series with a name is a column, whose labels R does not see.
    return result if result.attrs else result.set_axis(index).rename(result.name or "")


def row_by_row(*parameters: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Mark a function whose result has an element or a row for each of these arguments'."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        signature = inspect.signature(function)
        assert signature.parameters.keys() >= {*parameters}

        @wraps(function)
        def keeping(*arguments: P.args, **options: P.kwargs) -> T:
            result = function(*arguments, **options)
            if not isinstance(result, pd.Series | pd.DataFrame):
                return result
            given = signature.bind(*arguments, **options).arguments
            return labelled_like(result, *_flat(tuple(map(given.get, parameters))))

        return keeping

    return decorate


def _flat(value: Any) -> list[Any]:
    parts = value.values() if isinstance(value, dict) else value
    return (
        [x for part in parts for x in _flat(part)] if isinstance(value, tuple | dict) else [value]
    )
