"""Asking for a value's type, and changing it."""

from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.runtime.arguments import text, words
from parity.rlang.values.frames import (
    FROM_READR,
    GROUPS,
    ROWWISE,
    cellwise,
    is_data_table,
    is_tibble,
)
from parity.rlang.values.vectors import (
    Type,
    Unsupported,
    Vec,
    is_data,
    is_frame,
    lift,
    logicals,
    unclassed,
)

_CLASSES = {"double": "numeric", "date": "Date"}
_MODES: dict[str, Type] = {
    "numeric": "double",
    "double": "double",
    "integer": "integer",
    "logical": "logical",
    "character": "character",
}


def inherits(x: Any, what: Any) -> bool:
    return bool(set(words(class_(x))) & set(words(what)))


def _as(x: Any, type: Type) -> Any:
    return lift(x).unnamed().to(type).python()


def as_is(x: Any) -> Any:
    """R's ``I``, inside which a formula's operators have their ordinary meaning."""
    return x


def as_numeric(x: Any) -> Any:
    """Return numbers: a factor's codes, or those that text spells."""
    return _as(x, "double")


def as_integer(x: Any) -> Any:
    return _as(x, "integer")


def as_logical(x: Any) -> Any:
    return _as(x, "logical")


def as_character(x: Any) -> Any:
    """Return R's ``as.character``: up to 15 digits, TRUE and FALSE.

    Examples
    --------
    >>> as_character([1.0, 1 / 3]).tolist()
    ['1', '0.333333333333333']
    """
    return _as(x, "character")


def as_vector(x: Any) -> Any:
    value = lift(x)
    if value.type == "list":
        return value.python()
    return _as(value, {"factor": "character", "date": "double"}.get(value.type, value.type))  # type: ignore[arg-type]


def set_mode(x: Any, value: Any) -> Any:
    """``mode(x) <- value``, and the same for a `class_` that is a basic type."""
    cells, wanted = lift(x), text(value)
    if wanted not in _MODES or cells.type not in _MODES.values():
        raise Unsupported(f"a {cells.type} value that gets the class {wanted}")
    return x if wanted == "numeric" and cells.is_number else cells.to(_MODES[wanted]).python()


def unclass(x: Any) -> Any:
    """Return a factor's codes, a date's days, a table's counts or a data frame's columns."""
    return unclassed(lift(x)).but(is_table=False).python()


def as_list(x: Any) -> Any:
    value = lift(x)
    return value.bare().to("list").with_names(value.names).python()


@singledispatch
def class_(x: Any) -> Any:
    """Return R's ``class``. A model class registers its own."""
    if callable(x):
        return "function"
    if not is_data(x):
        raise Unsupported(f"the class of a {type(x).__name__}")
    if is_frame(x) and x.attrs.keys() & {FROM_READR, ROWWISE}:
        raise Unsupported("the class of a table from readr or from rowwise()")
    if is_data_table(x):
        return pd.Series(["data.table", "data.frame"])
    if is_tibble(x):
        return pd.Series(
            [*(["grouped_df"] if GROUPS in x.attrs else []), "tbl_df", "tbl", "data.frame"]
        )
    if is_frame(x):
        return "data.frame"
    value = lift(x)
    if value.is_table or len(value.dim) == 1:
        return "table" if value.is_table else "array"
    if value.dim or value.ordered:
        return pd.Series(["matrix", "array"] if value.dim else ["ordered", "factor"])
    return _CLASSES.get(value.type, value.type)


def _has_type(x: Any, *types: Type) -> bool:
    return is_data(x) and lift(x).type in types


def is_numeric(x: Any) -> bool:
    return _has_type(x, "integer", "double")


def typeof(x: Any) -> str:
    if type(x) is int or not is_data(x):  # The counter of a loop is an int too.
        raise Unsupported("the type of a model, or of a number as the lab writes it")
    kind = lift(x).type
    return {"factor": "integer", "date": "double"}.get(kind, kind)


def mode(x: Any) -> str:
    return "numeric" if _has_type(x, "integer", "double", "factor", "date") else typeof(x)


def is_integer(x: Any) -> bool:
    return is_numeric(x) and typeof(x) == "integer"


def is_double(x: Any) -> bool:
    return typeof(x) == "double"


def is_ordered(x: Any) -> bool:
    return is_factor(x) and lift(x).ordered


def is_character(x: Any) -> bool:
    return _has_type(x, "character")


def is_factor(x: Any) -> bool:
    return _has_type(x, "factor")


def is_logical(x: Any) -> bool:
    return _has_type(x, "logical")


def is_list(x: Any) -> bool:
    return lift(x).type == "list" if is_data(x) else not callable(x)


def is_vector(x: Any) -> bool:
    return _has_type(x, "list", *_MODES.values()) and not is_frame(x) and not lift(x).dim


def is_function(x: Any) -> bool:
    return callable(x)


def is_null(x: Any) -> bool:
    return x is None


def is_data_frame(x: Any) -> bool:
    return is_frame(x)


def is_matrix(x: Any) -> bool:
    return getattr(x, "ndim", 0) == 2 and not is_frame(x)


def is_na(x: Any) -> Any:
    return cellwise(lambda value: logicals(value.missing), x, as_matrix=True)


def is_nan(x: Any) -> Any:
    return cellwise(lambda value: logicals(value.undefined), x)


def _tested(test: np.ufunc, x: Vec) -> Vec:
    return logicals(np.zeros(len(x)) if x.type == "character" else test(x.data))


def is_finite(x: Any) -> Any:
    return cellwise(lambda value: _tested(np.isfinite, value), x)


def is_infinite(x: Any) -> Any:
    return cellwise(lambda value: _tested(np.isinf, value), x)


def any_na(x: Any) -> bool:
    return bool(lift(is_na(x)).data.any())
