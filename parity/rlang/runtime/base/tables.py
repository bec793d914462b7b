"""Tables of counts."""

import math
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.engine import extended
from parity.rlang.runtime.arguments import choice, count, vectors_among, words
from parity.rlang.runtime.base.factors import as_coded, crossed, factor
from parity.rlang.runtime.base.operators import divide
from parity.rlang.runtime.base.subscripts import positions
from parity.rlang.values.frames import cells_of
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, Vec, integers, strings


def as_table(x: RValue) -> RValue:
    """R's `as.table`: a vector or a matrix as a table. A side without names gets letters."""
    value = lift(x)
    value = value if value.dim else value.bare().but(dim=(len(value),), dimnames=(value.names,))
    if value.type in ("list", "factor", "date") or (
        not all(value.dimnames) and max(value.dim) > 26
    ):
        raise Unsupported("as.table() of this value")
    pairs = zip(value.dimnames, value.dim, strict=True)
    sides = tuple(side or [chr(ord("A") + at) for at in range(size)] for side, size in pairs)
    return value.but(
        dimnames=sides, titles=value.titles or ("",) * len(sides), is_table=True
    ).python()


def table(
    *columns: RValue,
    names: RValue = None,
    use_na: str | None = None,
    exclude: RValue = ...,
    **named: RValue,
) -> RValue:
    """R's `table`: the counts of some vectors, paired by position, with their unused levels.

    `names` is ``dnn``.

    Examples
    --------
    >>> table(factor(["a", "a"], ["a", "b"])).to_dict()
    {'a': 2, 'b': 0}
    """
    pairs = vectors_among(columns, named)
    # table() leaves NaN out as it does NA, although factor() makes a level of it.
    factors = [as_coded(_without_nan(x)) for _, x in pairs]
    if exclude is not ...:
        use_na = use_na or ("no" if lift(exclude).missing.any() else "ifany")
        kept = ~np.any([np.isin(words(x), words(exclude)) & ~x.missing for x in factors], axis=0)
        factors = [_without(x.take(np.flatnonzero(kept)), exclude) for x in factors]
    cells, sides = crossed(factors, choice(use_na or "no", "no", "ifany", "always"))
    counts = integers(np.bincount(cells[cells >= 0], minlength=math.prod(map(len, sides))))
    titles = [title for title, _ in pairs] if names is None else words(names)
    shape = {"dim": tuple(map(len, sides)), "dimnames": tuple(sides), "titles": tuple(titles)}
    return counts.but(**shape, is_table=True).python()


def _without(x: Vec, exclude: Any) -> Vec:
    return lift(factor(x, strings(name for name in x.levels if name not in lift(exclude).texts())))


def _without_nan(x: Vec) -> Vec:
    return x.but(data=np.where(x.undefined, np.nan, x.data)) if x.type == "double" else x


def margin_axes(x: Vec, margin: Any) -> list[int]:
    """Return the sides, from 0, that a margin gives by their numbers or their titles."""
    given = lift(margin)
    found = positions(given, len(x.dim), lambda: x.titles).tolist()
    if not set(found) <= set(range(len(x.dim))):
        raise DataError(f"the table has no side {', '.join(words(given))}")
    return found


def _totals(x: Vec, axes: list[int]) -> Vec:
    x.numbers()
    dim = tuple(x.dim[axis] for axis in axes)
    lines = np.moveaxis(x.grid(), axes, range(len(axes)))
    rest = math.prod(lines.shape[len(axes) :])
    return x.but(
        data=extended.row_totals(lines.reshape(math.prod(dim), rest, order="F")),
        dim=dim,
        dimnames=tuple(x.dimnames[axis] for axis in axes),
        titles=x.titles and tuple(x.titles[axis] for axis in axes),
    )


def prop_table(x: RValue, margin: RValue = None) -> RValue:
    """R's `prop.table` and `proportions`: the shares of the whole, or of each row (1), column (2)
    or other side.
    """
    value = cells_of(x)
    if margin is None:
        return divide(x, extended.total(value.numbers()))
    axes = sorted(margin_axes(value, margin))
    shape = [size if axis in axes else 1 for axis, size in enumerate(value.dim)]
    totals = _totals(value, axes).data.reshape(shape, order="F")
    return divide(value, np.broadcast_to(totals, value.dim).ravel(order="F"))


def margin_table(x: RValue, margin: RValue = None) -> RValue:
    """R's `margin.table`: the total of the whole, or of each row (1), column (2) or other side."""
    value = lift(x)
    if margin is None:
        return Vec(value.type, np.array([extended.total(value.numbers())])).python()
    return _totals(value, margin_axes(value, margin)).python()


def tabulate(bin: RValue, nbins: RValue = None) -> RValue:
    """R's `tabulate`: how often each whole number from 1 to `nbins` occurs."""
    values = lift(bin).to("integer").data
    whole = values[values >= 1].astype(int)
    size = whole.max(initial=1) if nbins is None else count(nbins, "nbins")
    return integers(np.bincount(whole, minlength=size + 1)[1 : size + 1]).python()
