"""Making, ordering and comparing vectors and lists."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.rlang.runtime import arithmetic
from parity.rlang.runtime.base.subscripts import at, rows
from parity.rlang.runtime.coercion import numeric
from parity.rlang.runtime.data.arguments import Named, count, dots, number
from parity.rlang.runtime.data.growth import appended, plain_cells
from parity.rlang.runtime.data.ordering import (
    first_matches,
    firsts,
    identities,
    ordering,
    shared_identities,
    sort_numbers,
)
from parity.rlang.runtime.data.tables import columns_of
from parity.rlang.runtime.data.vectors import (
    NA,
    Names,
    Unsupported,
    Vec,
    as_list,
    doubles,
    from_kernel,
    integers,
    is_data,
    is_frame,
    joined,
    lift,
    lift_whole,
    list_of,
    logicals,
    strings,
    unclassed,
)

__all__ = [
    "any_duplicated", "append", "c", "character", "diff", "duplicated", "ifelse", "integer",
    "intersect", "length", "list_", "logical", "match", "named", "numeric_", "order", "rep",
    "rep_len", "rev", "seq", "seq_along", "seq_len", "setdiff", "setequal", "sort", "union",
    "unique", "unlist", "vector",
]  # fmt: skip

#: R's seq() keeps a last step that rounding has pushed this far past the end.
_SEQ_FUZZ = 1e-10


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


def seq_len(length_out: Any) -> NDArray[np.int64]:
    return np.arange(1, count(length_out, "the length") + 1)


def seq_along(along_with: Any) -> NDArray[np.int64]:
    return seq_len(length(along_with))


def seq(
    start: Any = None,
    stop: Any = None,
    by: Any = None,
    length_out: Any = None,
    along_with: Any = None,
) -> NDArray[Any]:
    """Return R's ``seq`` or ``start:stop``, which include `stop`.

    Examples
    --------
    >>> seq(0.5, 2, 0.5).tolist(), seq(3, 1).tolist()
    ([0.5, 1.0, 1.5, 2.0], [3, 2, 1])
    """
    if any(lift(end).type in ("date", "factor") for end in (start, stop)):
        raise Unsupported("a sequence of dates or factors")
    if along_with is not None:
        length_out = length(along_with)
    if length_out is not None:
        return _of_length(start, stop, by, math.ceil(number(length_out, "length_out")))
    if stop is None and by is None and start is not None:
        return seq(1, start) if length(start) == 1 and lift(start).is_number else seq_along(start)
    first, last = (1.0 if end is None else number(end, "each end") for end in (start, stop))
    if by is None:
        return from_kernel(arithmetic.sequence(numeric([first]), numeric([last]))).array()
    step = number(by, "by")
    is_whole = lift_whole(start).type == lift_whole(by).type == "integer"
    if first == last:
        return np.array([first], np.int64 if is_whole else float)
    if step == 0 or (last - first) / step < 0:
        raise DataError("the step of a sequence has the wrong sign")
    values = first + np.arange(int((last - first) / step + _SEQ_FUZZ) + 1) * step
    values = np.minimum(values, last) if step > 0 else np.maximum(values, last)
    return values.astype(np.int64) if is_whole else values


def _of_length(start: Any, stop: Any, by: Any, size: int) -> NDArray[Any]:
    steps = np.arange(size, dtype=float)
    if start is None and stop is None and by is None:
        return seq_len(size)
    if start is None or stop is None:
        step = 1.0 if by is None else number(by, "by")
        if stop is None:
            return (1.0 if start is None else number(start)) + steps * step
        return number(stop) - steps[::-1] * step
    if by is not None:
        raise DataError("seq() was given too many arguments")
    first, last = number(start), number(stop)
    values = first + steps * ((last - first) / max(size - 1, 1))
    values[1:][-1:] = last
    return values


def rep(x: Any, times: Any = 1, length_out: Any = None, each: Any = 1) -> Any:
    value = lift(x)
    places, repeats = np.repeat(np.arange(len(value)), count(each, "each")), lift(times).numbers()
    if length_out is not None:
        size = count(length_out, "length_out")
        places = np.resize(places, size) if len(places) else np.full(size, -1)
    elif len(repeats) == 1:
        places = np.tile(places, count(times, "times"))
    else:
        places = np.repeat(places, repeats.astype(int))
    return value.take(places).python()


def rep_len(x: Any, length_out: Any) -> Any:
    return rep(x, length_out=length_out)


def rev(x: Any) -> Any:
    return at(x, seq_along(x)[::-1])


def diff(x: Any, lag: int = 1) -> Any:
    value = lift(x)
    if len(value.dim) > 1:
        raise Unsupported("diff() of a matrix")
    later = value.take(np.arange(int(lag), len(value)))
    type = "double" if value.type == "double" else "integer"
    return later.but(type=type, data=later.numbers() - value.data[: len(later)]).python()


def order(*keys: Any, decreasing: Any = False, na_last: Any = True) -> NDArray[np.int64]:
    """Return R's ``order``: the positions, from 1, that sort by each key in turn.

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
    if not na_last:
        numbers = [part for key in numbers for part in (~np.isnan(key) + 0.0, key)]
    return ordering(numbers) + 1


def sort(x: Any, decreasing: bool = False, na_last: Any = pd.NA) -> pd.Series:
    """Return R's ``sort``: text in R's order, ties as they came, and nothing missing.

    Examples
    --------
    >>> sort(["b", "C", "a"]).tolist()
    ['a', 'b', 'C']
    """
    places = order(x, decreasing=decreasing, na_last=na_last)
    if isinstance(x, pd.Series) and not lift(x).dim:
        return x.iloc[places - 1]
    return lift(at(x, places)).series()


def _parts(x: Any) -> list[Vec]:
    """Return the columns by which rows are told apart, or else the vector alone."""
    if is_frame(x):
        return [column for _, column in columns_of(x)]
    value = lift(x)
    if len(value.dim) == 2:
        return [Vec(value.type, column) for column in value.grid().T]
    return [value]


def duplicated(x: Any, from_last: bool = False) -> Any:
    step = -1 if from_last else 1
    return logicals(~firsts(identities(_parts(x))[::step])[::step]).python()


def any_duplicated(x: Any) -> np.int64:
    """Return the position, from 1, of the first repeat, or 0."""
    return np.int64(next(iter(np.flatnonzero(lift(duplicated(x)).data) + 1), 0))


def unique(x: Any) -> Any:
    kept = firsts(identities(_parts(x)))
    if getattr(x, "ndim", 0) == 2:
        return rows(x, kept, drop=False)
    return lift(x).bare().take(np.flatnonzero(kept)).python()


def match(x: Any, table: Any, nomatch: Any = NA) -> Any:
    """Return where each element first occurs in the table, from 1."""
    found = first_matches(lift(x), lift(table))
    return integers(np.where(found < 0, lift(nomatch).to("double").data, found + 1)).python()


def _among(x: Any, y: Any, wanted: bool) -> Any:
    if is_frame(x):
        ours, theirs = shared_identities(_parts(x), _parts(y[list(x.columns)]))
        kept = x[firsts(ours) & (np.isin(ours, theirs) == wanted)]
        return (
            kept.reset_index(drop=kept.index.dtype.kind in "iu")
            if kept.index.dtype.kind in "iu"
            else kept
        )
    value, other = lift(x).bare(), lift(y)
    if value.type == "factor" and other.type != "factor":
        value = value.to("character")
    return unique(value.take(np.flatnonzero((first_matches(value, other) >= 0) == wanted)))


def setdiff(x: Any, y: Any) -> Any:
    """Return the distinct elements of `x`, or as in dplyr its rows, that `y` lacks."""
    return _among(x, y, False)


def intersect(x: Any, y: Any) -> Any:
    if x is None or y is None:
        return None
    shared = _among(x, y, True)
    if is_frame(x) or lift(shared).type != "factor":
        return shared
    return joined([lift(shared), lift(y).take(np.arange(0))]).python()


def setequal(x: Any, y: Any) -> bool:
    if is_frame(x) or is_frame(y):
        raise Unsupported("setequal() of data frames")
    return not any(len(lift(setdiff(a, b))) for a, b in ((x, y), (y, x)))


def union(x: Any, y: Any) -> Any:
    parts = [lift(x), lift(y)]
    if parts[0].type != parts[1].type:
        parts = [part.to("character") if part.type == "factor" else part for part in parts]
    return unique(joined(parts))


def ifelse(test: Any, yes: Any, no: Any) -> Any:
    """Return R's ``ifelse``, which is missing where `test` is.

    A branch may be a function of nothing, which is called only if an element takes it.

    Examples
    --------
    >>> ifelse([True, pd.NA, False], "up", "down").fillna("?").tolist()
    ['up', '?', 'down']
    """
    truth = lift(test).to("logical")
    parts, source = [logicals([0], True)], np.zeros(len(truth), np.intp)
    # Only a branch that some element takes counts for the type of the result.
    for outcome, branch in ((1, yes), (0, no)):
        if len(places := np.flatnonzero(truth.data == outcome)):
            value = unclassed(lift_whole(branch() if callable(branch) else branch))
            source[places] = sum(map(len, parts)) + places % max(len(value), 1)
            parts.append(value if len(value) else value.take(np.array([-1])))
    result = joined(parts).take(source)
    if result.type == "integer" and result.missing.any() and int in (type(yes), type(no)):
        result = result.to("double")
    return result.shaped_like(truth).python()
