"""Vectors as R makes them: its labels, its missing values and its last bits."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.porting.translate.values import as_series, is_empty, is_scalar, kind_of
from parity.rlang.runtime import factors
from parity.rlang.runtime.coercion import Value, as_text, from_column, numeric
from parity.rlang.text import number_format as numbers
from parity.rlang.text.collate import sort_key

#: R's seq() keeps a last step that rounding has pushed this far past the end.
_SEQ_FUZZ = 1e-10


def _value(x: Any) -> Value | None:
    return None if x is None else from_column(as_series(x))


def _series(value: Value, like: Any) -> pd.Series:
    like = as_series(like)
    values: Any = value.values
    if value.coded:
        levels = pd.Index(value.levels, dtype="str")
        values = pd.Categorical.from_codes(values - 1, levels, value.kind == "ordered")
    return pd.Series(values, like.index, name=like.name)


def factor(
    x: Any, levels: Any = None, labels: Any = None, ordered: bool | None = None
) -> pd.Series:
    """Return R's ``factor``: a categorical whose categories are text, in R's order.

    Examples
    --------
    >>> factor([10, 2, 10]).cat.categories.tolist()
    ['2', '10']
    """
    given = from_column(as_series(x))
    return _series(
        factors.factor(given, _value(levels), _value(labels), ordered=_value(ordered)), x
    )


def cut(
    x: Any,
    breaks: Any,
    labels: Any = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> pd.Series:
    """Return R's ``cut``, with its labels.

    Examples
    --------
    >>> cut([3, 50], [0, 6.5, 90]).tolist()
    ['(0,6.5]', '(6.5,90]']
    """
    options = map(_value, (labels, include_lowest, right, dig_lab, ordered_result))
    return _series(factors.cut(from_column(as_series(x)), numeric(np.ravel(breaks)), *options), x)


def as_character(x: Any) -> Any:
    """Return R's ``as.character``: up to 15 digits, TRUE and FALSE.

    Examples
    --------
    >>> as_character([1.0, 1 / 3]).tolist()
    ['1', '0.333333333333333']
    """
    texts = _series(as_text(from_column(as_series(x))), x).astype("str")
    return texts.iloc[0] if is_scalar(x) else texts


def paste(*parts: Any, sep: str = " ", collapse: str | None = None) -> Any:
    """Return R's ``paste``: one text if all parts are single or with `collapse`, else an array.

    Examples
    --------
    >>> paste("x", [1, 2], sep="", collapse=" + ")
    'x1 + x2'
    """
    columns = [as_character(as_series(p)).fillna("NA").tolist() for p in parts if not is_empty(p)]
    size = max(map(len, columns), default=0)
    texts = [sep.join(column[at % len(column)] for column in columns) for at in range(size)]
    if collapse is not None:
        return collapse.join(texts)
    return texts[0] if size == 1 else np.array(texts, object)


def ifelse(test: Any, yes: Any, no: Any) -> pd.Series:
    """Return R's ``ifelse``, which is missing where `test` is.

    Examples
    --------
    >>> ifelse(pd.Series([1, None], dtype="Float64") > 0, "up", "down").tolist()
    ['up', nan]
    """
    truth = as_series(test).astype("boolean")
    sides = [as_series(side) for side in (yes, no)]
    sides = [s.cat.codes.where(s.notna()) + 1 if kind_of(s) == "factor" else s for s in sides]
    if "text" in map(kind_of, sides):
        sides = [as_character(side) for side in sides]
    first, second = (np.resize(side.to_numpy(object), len(truth)) for side in sides)
    chosen = np.where(truth.fillna(False), first, second)
    chosen[truth.isna().to_numpy()] = np.nan
    result = pd.Series(chosen, truth.index).infer_objects()
    return (
        result.astype("boolean")
        if result.dtype == object and kind_of(result) == "logical"
        else result
    )


def seq(start: float, stop: float, by: float = 1) -> NDArray[Any]:
    """Return R's ``seq(start, stop, by)``, which includes `stop`.

    Examples
    --------
    >>> seq(0.5, 2, 0.5).tolist()
    [0.5, 1.0, 1.5, 2.0]
    """
    values = start + np.arange(math.floor((stop - start) / by + _SEQ_FUZZ) + 1) * by
    return np.minimum(values, stop) if by > 0 else np.maximum(values, stop)


def put(x: Any, position: int, value: Any) -> Any:
    """Return `x` with `value` at a position from 0, made longer if need be, as R's vectors are.

    Examples
    --------
    >>> put([], 1, 0.5).tolist()
    [nan, 0.5]
    """
    items = [] if x is None else list(x)
    items += [np.nan if is_scalar(value) else None] * (position + 1 - len(items))
    items[position] = value
    if not all(map(is_scalar, items)):
        return items
    return np.array(items, object if any(isinstance(item, str) for item in items) else None)


def sort(x: Any, decreasing: bool = False) -> pd.Series:
    """Return R's ``sort``: text in R's order, ties as they came, and nothing missing.

    Examples
    --------
    >>> sort(["b", "C", "a"]).tolist()
    ['a', 'b', 'C']
    """
    values = as_series(x).dropna()
    key = (lambda texts: texts.map(sort_key)) if kind_of(values) == "text" else None
    return values.sort_values(ascending=not decreasing, kind="stable", key=key)


def each(function: Callable[[float], float], x: Any) -> Any:
    """Apply a function of `math` to each number. NumPy's own can differ from R's in the last bit.

    Examples
    --------
    >>> each(math.log, [1.0]).tolist()
    [0.0]
    """
    if isinstance(x, pd.Series | pd.DataFrame):
        return x.map(function)
    return function(x) if is_scalar(x) else np.vectorize(function, [float])(x)


def round(x: Any, digits: int = 0) -> Any:
    """Return R's ``round``, which differs from NumPy's next to a half.

    Examples
    --------
    >>> round(0.15, 1)
    0.1
    """
    return each(lambda number: numbers.round_to(float(number), int(digits)), x)


def _long(x: Any, skipna: bool) -> NDArray[np.longdouble]:
    values = as_series(x).astype(float)
    return (values.dropna() if skipna else values).to_numpy().astype(np.longdouble)


def mean(x: Any, skipna: bool = False) -> float:
    """Return R's ``mean`` to the last bit, which matters if a tree is then grown on it.

    Examples
    --------
    >>> mean([0.1, 0.2, 0.3])
    0.2
    """
    values = _long(x, skipna)
    if not len(values):
        return math.nan
    first = values.cumsum()[-1] / len(values)
    if kind_of(x) != "double" or not np.isfinite(first):
        return float(first)
    return float(first + (values - first).cumsum()[-1] / len(values))


def sd(x: Any, skipna: bool = False) -> float:
    """Return R's ``sd``, summed in extended precision as there.

    Examples
    --------
    >>> sd([1, 2, 3])
    1.0
    """
    values = _long(x, skipna)
    if len(values) < 2:
        return math.nan
    squares = (values - mean(values.astype(float))) ** 2
    return math.sqrt(squares.cumsum()[-1] / (len(values) - 1))


def signif(x: Any, digits: int = 6) -> Any:
    """Return R's ``signif``.

    Examples
    --------
    >>> signif(0.12345, 2)
    0.12
    """
    return each(lambda number: numbers.signif(float(number), int(digits)), x)


def format(x: float, digits: int = 7, nsmall: int = 0) -> str:
    """Return R's ``format`` of one number.

    Examples
    --------
    >>> format(0.5, nsmall=2)
    '0.50'
    """
    return numbers.format_numbers([float(x)], digits, nsmall)[0]


def order(*keys: Any, decreasing: bool = False) -> NDArray[np.int64]:
    """Return R's ``order``: the positions, from 1, that sort by each key in turn.

    Examples
    --------
    >>> order(["b", "a", "a"], [1, 3, 2]).tolist()
    [3, 2, 1]
    """
    columns = [as_series(factor(k) if kind_of(k) == "text" else k).array for k in keys]
    table = pd.DataFrame(dict(enumerate(columns)))
    return (
        table.sort_values(list(table), ascending=not decreasing, kind="stable").index.to_numpy() + 1
    )
