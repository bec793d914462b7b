"""Factors: categoricals whose categories are text, in R's order."""

from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime import factors
from parity.rlang.runtime.coercion import Value
from parity.rlang.runtime.data.arguments import text, words
from parity.rlang.runtime.data.tables import columns_of, frame_of
from parity.rlang.runtime.data.vectors import (
    NA,
    Unsupported,
    Vec,
    coded,
    doubles,
    from_kernel,
    is_frame,
    lift,
    matrix_of,
    strings,
)

__all__ = [
    "as_factor", "as_ordered", "contrasts", "cut", "droplevels", "factor", "levels", "nlevels",
    "ordered", "relevel", "set_levels",
]  # fmt: skip


def _kernel(x: Any) -> Value | None:
    if x is None:
        return None
    value = lift(x)
    return (value.to("character") if value.type in ("date", "list") else value).kernel()


def as_coded(x: Any) -> Vec:
    """Return a factor as it is, and anything else as a factor of its values."""
    value = lift(x)
    return value if value.type == "factor" else lift(factor(value))


def factor(x: Any = (), levels: Any = None, labels: Any = None, ordered: Any = None) -> Any:
    """Return R's ``factor``.

    Examples
    --------
    >>> factor([10, 2, 10]).cat.categories.tolist()
    ['2', '10']
    """
    value = lift(x)
    given = _kernel(value)
    assert given is not None
    made = factors.factor(given, _kernel(levels), _kernel(labels), ordered=_kernel(ordered))
    result = from_kernel(made)
    return (result.with_names(value.names) if value.dim else result.shaped_like(value)).series()


def as_factor(x: Any) -> Any:
    return x if lift(x).type == "factor" else factor(x)


def ordered(x: Any, levels: Any = None, labels: Any = None) -> Any:
    return factor(x, levels, labels, ordered=True)


def as_ordered(x: Any) -> Any:
    return x if lift(x).ordered else ordered(x)


def cut(
    x: Any,
    breaks: Any,
    labels: Any = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Any:
    """Return R's ``cut``, with its labels.

    Examples
    --------
    >>> cut([3, 50], [0, 6.5, 90]).tolist()
    ['(0,6.5]', '(6.5,90]']
    """
    value = lift(x)
    if value.type == "date":
        raise Unsupported("cut() of dates")
    options = map(_kernel, (labels, include_lowest, right, dig_lab, ordered_result))
    result = from_kernel(factors.cut(value.kernel(), lift(breaks).kernel(), *options))
    return result.shaped_like(value.unnamed()).series()


def levels(x: Any) -> Any:
    value = lift(x)
    return strings(value.levels).python() if value.type == "factor" else None


def nlevels(x: Any) -> np.int64:
    return np.int64(len(lift(x).levels))


def set_levels(x: Any, value: Any) -> Any:
    """``levels(x) <- value``. Levels that get the same name are merged."""
    old, given = lift(x), lift(value)
    if old.type != "factor":
        raise Unsupported("levels on what is not a factor")
    if given.type == "list":
        groups = zip(given.names or [], given.data, strict=True)
        renamed = {level: name for name, group in groups for level in words(group)}
        names, order = [renamed.get(level) for level in old.levels], given.names or []
    else:
        names = order = given.texts()
    if len(names) < len(old.levels):
        raise DataError(f"there are {len(names)} names for {len(old.levels)} levels")
    new = tuple(dict.fromkeys(name for name in order if name is not None))
    codes = np.concatenate([[NA], coded(strings(names), new)])
    return old.but(data=codes[np.nan_to_num(old.data).astype(int)], levels=new).python()


def relevel(x: Any, ref: Any) -> Any:
    value = lift(x)
    first = value.levels[int(ref) - 1] if lift(ref).is_number else text(ref)
    if first not in value.levels:
        raise DataError(f"{first!r} is not a level")
    new = tuple(dict.fromkeys([first, *value.levels]))
    return value.but(data=coded(value, new), levels=new).python()


def contrasts(x: Any) -> Any:
    """Return the columns that stand for a factor in a model: one for each level but the first."""
    value = lift(x)
    if value.type != "factor" or value.ordered:
        raise Unsupported("contrasts() of what is not an unordered factor")
    size = len(value.levels)
    cells = doubles(np.eye(size)[1:])
    return matrix_of(cells, size, size - 1, [*value.levels], [*value.levels[1:]]).python()


def droplevels(x: Any) -> Any:
    if not is_frame(x):
        return factor(x)
    columns = ((n, lift(factor(c)) if c.type == "factor" else c) for n, c in columns_of(x))
    return frame_of(columns, x.index, x)
