"""Factors: categoricals whose categories are text, in R's order."""

import math
from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import count, number, words
from parity.rlang.text.collate import sort_key
from parity.rlang.values.frames import columns_of, frame_of
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import NA, Names, RValue, Unsupported, Vec, coded, strings


def with_levels(x: Vec, levels: Iterable[str]) -> Vec:
    """Return a factor with these levels, each once. An element that is none of them is NA."""
    new = tuple(dict.fromkeys(levels))
    return x.but(type="factor", data=coded(x, new), levels=new)


def relabelled(positions: Any, names: Names, levels: Iterable[str | None] | None = None) -> Vec:
    """Return the factor of ``names[positions]``, in which -1 is NA and equal names are merged."""
    new = tuple(dict.fromkeys(name for name in levels or names if name is not None))
    return Vec("factor", np.append(coded(strings(names), new), NA)[positions], new)


def labels_for(labels: Any, levels: int) -> Names:
    names = lift(labels).texts()
    if len(names) != levels:
        raise DataError(f"there are {len(names)} labels for {levels} levels")
    if None in names:
        raise DataError("a label cannot be NA")
    return names


def as_coded(x: Any) -> Vec:
    """Return a factor as it is, and anything else as a factor of its values."""
    value = lift(x)
    return value if value.type == "factor" else lift(factor(value))


def factor(
    x: RValue = (),
    levels: RValue = None,
    labels: RValue = None,
    *,
    ordered: RValue = None,
    nmax: RValue = None,
) -> RValue:
    """R's `factor`: a categorical, whose levels are by default the sorted values as text.

    With `nmax` the `levels` are all there can be, so another is refused.

    Examples
    --------
    >>> factor([10, 2, 10]).cat.categories.tolist()
    ['2', '10']
    """
    value = lift(x)
    positions, own = value.labelled()
    used = [own[at] for at in np.flatnonzero(np.bincount(positions + 1, minlength=1)[1:])]
    if levels is None:
        names = sorted(used, key=sort_key) if value.data.dtype == object else [*dict.fromkeys(used)]
    else:
        names = [name for name in lift(levels).texts() if name is not None]
    if labels is None and len(set(names)) < len(names):
        raise DataError("a level is listed twice")
    if nmax is not None and (unknown := set(used).difference(names)):
        raise DataError(f"the level {min(unknown)!r} was not there when the model was fitted")
    result = Vec("factor", np.append(coded(strings(own), names), NA)[positions], tuple(names))
    if labels is not None:
        if len(lift(labels)) == 1 != len(names):
            stem = labels_for(labels, 1)[0]
            labels = [f"{stem}{at + 1}" for at in range(max(len(names), 1))]
        result = relabelled(
            result.labelled()[0], labels_for(labels, len(names) or len(lift(labels)))
        )
    result = result.but(ordered=value.ordered if ordered is None else bool(number(ordered)))
    return result.named_like(value).series()


def as_factor(x: RValue) -> RValue:
    """R's `as.factor`: a factor as it is, and anything else as a factor of its values."""
    return x if lift(x).type == "factor" else factor(x)


def ordered(x: RValue, levels: RValue = None, labels: RValue = None) -> RValue:
    """R's `ordered`: a `factor` whose levels can be compared."""
    return factor(x, levels, labels, ordered=True)


def as_ordered(x: RValue) -> RValue:
    """R's `as.ordered`: an ordered factor as it is, and anything else as one of its values."""
    return x if lift(x).ordered else ordered(x)


def levels(x: RValue) -> RValue:
    """R's `levels`: a factor's levels, and None for anything else."""
    value = lift(x)
    return strings(value.levels).python() if value.type == "factor" else None


def nlevels(x: RValue) -> np.int64:
    """R's `nlevels`: the number of a factor's levels, and 0 for anything else."""
    return np.int64(len(lift(x).levels))


def set_levels(x: RValue, value: RValue) -> RValue:
    """R's `levels<-`: the factor with new names for its levels. Those of one name are merged."""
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
    new = relabelled(old.labelled()[0], names, order)
    return old.but(data=new.data, levels=new.levels).python()


def droplevels(x: RValue) -> RValue:
    """R's `droplevels`: a factor, or a table's factors, without the levels that do not occur."""
    if not is_frame(x):
        return factor(x)
    columns = ((n, lift(factor(c)) if c.type == "factor" else c) for n, c in columns_of(x))
    return frame_of(columns, x.index, x)


@row_by_row("parts")
def interaction(*parts: RValue, drop: bool = False, sep: str = ".") -> RValue:
    """R's `interaction`: the factor of all combinations, in which the first changes fastest."""
    given = lift(parts[0]).data if len(parts) == 1 and lift(parts[0]).type == "list" else parts
    factors = [as_coded(part).bare() for part in given]
    size = max(map(len, factors))
    cells, sides = crossed([x.recycled(size) for x in factors])
    levels = tuple(sep.join(map(str, names[::-1])) for names in product(*sides[::-1]))
    if len(set(levels)) < len(levels):
        raise Unsupported("interaction() with two combinations of one name")
    result = Vec("factor", np.where(cells < 0, NA, cells + 1), levels)
    return factor(result) if drop else result.python()


def gl(
    n: RValue, k: RValue, length: RValue = None, labels: RValue = None, ordered: bool = False
) -> RValue:
    """R's `gl`: a factor of `n` levels, each `k` times in a row."""
    levels, run = count(n, "n"), count(k, "k")
    codes = np.arange(levels * run if length is None else count(length)) // run % levels + 1.0
    names = words(np.arange(1, levels + 1) if labels is None else labels)
    return Vec("factor", codes, tuple(names), ordered).python()


def crossed(factors: list[Vec], use_na: str = "no") -> tuple[Any, list[Names]]:
    """Return each row's cell, or -1, in the table of some factors, and the table's labels."""
    if len({len(x) for x in factors}) != 1:
        raise DataError("the vectors to be crossed have different lengths")
    cells, sides = np.zeros(len(factors[0])), list[Names]()
    for x in factors:
        with_na = use_na == "always" or (use_na == "ifany" and x.missing.any())
        codes = np.nan_to_num(x.data, nan=len(x.levels) + 1) if with_na else x.data
        cells = cells + (codes - 1) * math.prod(map(len, sides))
        sides.append([*x.levels, None] if with_na else [*x.levels])
    return np.nan_to_num(cells, nan=-1).astype(np.intp), sides
