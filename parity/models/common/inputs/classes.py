"""A response's classes in its own type. R's labels for them, which are text, are its levels."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from parity.models.common.inputs.tables import as_table
from parity.rlang.formula.evaluate import column_name, column_names
from parity.rlang.formula.terms import Term
from parity.rlang.syntax.expression import Call
from parity.rlang.text.number_format import as_character
from parity.rlang.values.columns import as_vector
from parity.rlang.values.frames import column_at

#: In `attrs`, marks predicted classes that are no categorical. It maps each level to its class.
CLASSES = "classes"
_FROM_ARROW = "from_arrow"
#: These leave each value the class that it was, unless they are given labels.
_KEEPING = ("(", "I", "factor", "as.factor", "ordered", "as.ordered", "relevel", "droplevels")


def fitting_table(data: Any) -> pd.DataFrame:
    """Return `as_table`, with a note for `response_classes` if it was polars' or Arrow's."""
    table = as_table(data)
    if hasattr(data, "__arrow_c_stream__") and not isinstance(data, pd.DataFrame):
        table.attrs[_FROM_ARROW] = True
    return table


def response_classes(response: Term, data: pd.DataFrame, levels: Sequence[str]) -> pd.Index | None:
    """Return the class that each level of a formula's response stands for."""
    classes = _classes_of(response, data, levels) if levels else None
    if classes is not None and data.attrs.get(_FROM_ARROW) and classes.dtype.kind in "biuf":
        # Unlike NumPy's types, pandas' nullable ones can be compared with a column of polars.
        return pd.Index(pd.array(classes.to_numpy()))
    return classes


def _classes_of(response: Term, data: pd.DataFrame, levels: Sequence[str]) -> pd.Index | None:
    node = response.node
    while isinstance(node, Call) and node.name in _KEEPING:
        named, unnamed = dict(node.arguments), [x for name, x in node.arguments if name is None]
        if "labels" in named or len(unnamed) + len(named.keys() & {"x", "levels"}) > 2:
            return text_classes(levels)
        node = named["x"] if "x" in named else unnamed[0]
    if (name := column_name(node)) and (found := column_names(data).find(name.name)):
        return column_classes(column_at(data, found[0]), levels)
    vector = response.computed_by(node).evaluate(data)
    if vector.coded:
        return text_classes(levels)
    values = pd.Series(vector.values).dropna()
    whole = (values % 1 == 0).all() and (values.abs() < 2**53).all()
    dtype = bool if vector.kind == "logical" else np.int64 if whole else np.float64
    return column_classes(values.astype(dtype), levels)


def text_classes(levels: Sequence[str]) -> pd.Index:
    return pd.CategoricalIndex(list(levels), list(levels))


def column_classes(column: pd.Series, levels: Sequence[str]) -> pd.Index | None:
    """Return the value of a column that each level stands for, in the type to predict it in.

    Examples
    --------
    >>> column_classes(pd.Series([True, False, True]), ["FALSE", "TRUE"])
    Index([False, True], dtype='bool')
    """
    if not levels:
        return None
    dtype = column.dtype
    if dtype == np.int64 and set(levels) <= {*"0123456789"}:  # The usual case, and a quick one.
        return pd.Index(np.array([*map(int, levels)], np.int64))
    declared = isinstance(dtype, pd.CategoricalDtype)
    values = dtype.categories if declared else pd.Index(column.dropna().unique())
    if isinstance(values.dtype, pd.ArrowDtype) or values.dtype == object:
        values = pd.Index(values.tolist())
    if values.inferred_type == "decimal":
        values = values.astype(float)
    if values.inferred_type == "string" and not declared:
        # pandas cannot compare a categorical with text that has pd.NA.
        nullable = getattr(dtype, "na_value", None) is pd.NA
        return pd.Index(levels, "string") if nullable else text_classes(levels)

    # R labels a value in one of two ways: 100000 as an integer, and 1e+05 as a double.
    labelled = as_vector(pd.Series(pd.Categorical(values, values)))
    known = {labelled.levels[code - 1]: x for code, x in zip(labelled.values, values, strict=True)}
    if not declared and not (numbers := as_vector(pd.Series(values))).coded:
        known = dict(zip(map(as_character, numbers.values.tolist()), values, strict=True)) | known
    with suppress(ValueError, TypeError, KeyError, OverflowError):
        classes = [known[level] if level in known else _unused(level, values) for level in levels]
        if declared:
            return pd.CategoricalIndex(classes, values, dtype.ordered)
        plain = values.dtype.kind in "biufmM"
        return pd.Index(classes, values.dtype) if plain else pd.CategoricalIndex(classes, classes)
    return text_classes(levels)


def _unused(level: str, values: pd.Index) -> Any:
    """Return the value of a level that the formula declares and no row has."""
    if values.dtype.kind == "b":
        return {"FALSE": False, "TRUE": True}[level]
    if values.dtype.kind not in "iuf":
        raise ValueError(level)
    return float(level)


def class_series(
    codes: Any, levels: Sequence[str], classes: pd.Index | None, index: Any, name: Any
) -> pd.Series:
    """Return the classes at these positions, of which -1 is missing. Unknown classes are text."""
    if classes is None:
        return pd.Series(pd.Categorical.from_codes(codes, levels), index, name=name)
    values = classes.array
    if isinstance(classes.dtype, np.dtype) and classes.dtype.kind != "f" and (codes < 0).any():
        values = pd.array(classes.to_numpy())  # NumPy has no missing integer or truth value.
    predicted = pd.Series(values.take(codes, allow_fill=True), index, name=name)
    if not isinstance(classes, pd.CategoricalIndex):
        predicted.attrs[CLASSES] = dict(zip(levels, classes.tolist(), strict=True))
    return predicted


def as_factor(values: Any, predicted: Any) -> Any:
    """Return R's factor for values that are all classes of the model behind `predicted`.

    Any others are returned as they are.
    """
    classes = predicted.attrs.get(CLASSES) if isinstance(predicted, pd.Series) else None
    if not isinstance(classes, dict) or np.ndim(values) != 1:
        return values
    series = pd.Series(values)
    codes, distinct = pd.factorize(series)
    position = {value: at for at, value in enumerate(classes.values())}
    if isinstance(series.dtype, pd.CategoricalDtype) or not set(distinct) <= position.keys():
        return values
    factor = pd.Categorical.from_codes(
        np.array([*map(position.get, distinct), -1])[codes], [*classes]
    )
    return pd.Series(factor, series.index, name=series.name) if hasattr(values, "iloc") else factor
