"""R's values in the forms that a ported lab holds them in, and questions about those forms."""

import re
from typing import Any

import numpy as np
import pandas as pd

from parity.bridge.results import python_value
from parity.rlang.values.from_r import NoPythonFormError
from parity.rlang.values.python_forms import RList
from parity.rlang.values.robject import RObject

_ROW_NUMBER = re.compile(r"[1-9][0-9]{0,9}")


def python_form(value: RObject) -> Any:
    """Return the bridge's form of a value, with NaN for a missing number, as pandas has it.

    Raises
    ------
    NoPythonFormError
        For a function, a model other than a tree, and the like.
    """
    if "port_opaque" in value.classes:
        raise NoPythonFormError(value.data[0])
    if value.type == "complex":
        raise NoPythonFormError("complex")
    if "port_digest" in value.classes:
        raise NoPythonFormError("lm")
    if value.type == "list" and not value.classes:
        items = [python_form(item) for item in value.data]
        names = value.names
        named = names and all(names) and len(set(names)) == len(names)
        return dict(zip(names, items, strict=True)) if named else items
    form = python_value(value)
    if isinstance(form, pd.DataFrame):
        for at in range(form.shape[1]):
            form.isetitem(at, plain_column(form.iloc[:, at]))
        if form.index.dtype.kind == "i" and len(form) and form.index.min() > 0:
            form.index -= 1  # In a lab, a subset has the row numbers that pandas would give it.
    elif isinstance(form, pd.Series):
        form = plain_column(form)
    elif isinstance(form, np.ma.MaskedArray):
        return np.ma.filled(form.astype(float), np.nan)
    elif isinstance(form, pd.api.extensions.ExtensionArray):
        return plain_column(pd.Series(form))
    else:
        return np.nan if form is pd.NA else list(form) if isinstance(form, RList) else form
    if (
        "table" in value.classes
        or len(value.attr("dim").data if "dim" in value.attributes else ()) == 1
    ):
        return form.rename_axis(form.index.name or "")
    if "data.frame" not in value.classes and _are_row_numbers(form.index):
        form.index = form.index.astype(np.int64) - 1
    return form


def _are_row_numbers(index: pd.Index) -> bool:
    return len(index) > 0 and all(isinstance(n, str) and _ROW_NUMBER.fullmatch(n) for n in index)


def plain_column(column: pd.Series) -> pd.Series:
    """Return numbers with NaN where they are missing, and text as pandas' own ``str``."""
    if isinstance(column.dtype, pd.Int64Dtype | pd.Float64Dtype):
        return column.astype(float)
    if isinstance(column.dtype, pd.StringDtype) and column.dtype.na_value is pd.NA:
        return column.astype("str")
    return column


def is_scalar(value: Any) -> bool:
    return value is not None and pd.api.types.is_scalar(value)


def is_vector(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(is_scalar, value))
    return isinstance(value, range | pd.Categorical) or getattr(value, "ndim", 0) == 1


def is_grid(value: Any) -> bool:
    return getattr(value, "ndim", 0) == 2


def is_empty(value: Any) -> bool:
    return value is None or (hasattr(value, "__len__") and not is_scalar(value) and not len(value))


def as_series(value: Any) -> pd.Series:
    """Return a scalar, a vector or the cells of a matrix as a Series."""
    if isinstance(value, pd.Series):
        return value
    if is_grid(value):
        return pd.Series(np.asarray(value).ravel(order="F"))
    return pd.Series([value] if is_scalar(value) else value)


def kind_of(value: Any) -> str:
    """Return "logical", "integer", "double", "text", "factor" or "other" for a value's cells."""
    if not (is_scalar(value) or is_vector(value) or is_grid(value)):
        return "other"
    series = as_series(value)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return "factor"
    found = pd.api.types.infer_dtype(series)
    kinds = {"boolean": "logical", "integer": "integer", "string": "text"}
    return (
        "double"
        if found in ("floating", "mixed-integer-float", "empty")
        else kinds.get(found, "other")
    )


def has_missing(value: Any) -> bool:
    return bool(np.any(np.asarray(pd.isna(value))))


def has_labels(value: Any) -> bool:
    """Tell names, such as a table's, from an index that only numbers the rows."""
    index = getattr(value, "index", None)
    return isinstance(index, pd.Index) and (index.name is not None or index.dtype.kind not in "iu")
