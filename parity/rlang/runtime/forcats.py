"""forcats: reordering, renaming and merging a factor's levels."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import dots, number, text, words
from parity.rlang.runtime.base.factors import as_coded, relabelled, with_levels
from parity.rlang.runtime.stats.summaries import median
from parity.rlang.values.lifting import lift
from parity.rlang.values.ordering import ordering, sort_numbers
from parity.rlang.values.vectors import RValue, Unsupported, Vec, joined


def _codes(f: Vec) -> NDArray[np.intp]:
    return np.nan_to_num(f.data).astype(np.intp)


def _counts(f: Vec) -> NDArray[np.intp]:
    return np.bincount(_codes(f), minlength=len(f.levels) + 1)[1:]


def _renamed(f: Vec, new: dict[str, str | None], last: str | None = None) -> Any:
    names = [new.get(level, level) for level in f.levels]
    result = relabelled(f.labelled()[0], names, sorted(names, key=lambda name: name == last))
    return f.but(data=result.data, levels=result.levels).python()


def fct_relevel(f: RValue, /, *levels: RValue, after: RValue = 0) -> RValue:
    """forcats' `fct_relevel`: the factor with these levels first, or `after` so many others."""
    x = as_coded(f)
    moved = [level for part in levels for level in words(part) if level in x.levels]
    rest = [level for level in x.levels if level not in moved]
    cut = int(min(number(after), len(rest)))
    return with_levels(x, [*rest[:cut], *moved, *rest[cut:]]).python()


def fct_rev(f: RValue) -> RValue:
    """forcats' `fct_rev`: the factor with its levels in reverse order."""
    x = as_coded(f)
    return with_levels(x, reversed(x.levels)).python()


def fct_inorder(f: RValue) -> RValue:
    """forcats' `fct_inorder`: the factor with its levels as they first appear."""
    x = as_coded(f)
    return with_levels(x, [*(word for word in x.texts() if word is not None), *x.levels]).python()


def as_factor_in_order(x: RValue) -> RValue:
    """forcats' `as_factor`: a factor, for which the levels of text come as they first appear."""
    value = lift(x)
    if value.type == "logical":
        return with_levels(as_coded(x), ["FALSE", "TRUE"]).python()
    return fct_inorder(x) if value.type == "character" else as_coded(x).python()


def fct_infreq(f: RValue) -> RValue:
    """forcats' `fct_infreq`: the factor with its levels from the commonest to the rarest."""
    x = as_coded(f)
    return with_levels(x, (x.levels[at] for at in np.argsort(-_counts(x), kind="stable"))).python()


def fct_reorder(
    f: RValue,
    x: RValue,
    fun: Callable[[Any], Any] = median,
    *,
    _desc: bool = False,
    _na_rm: bool = True,
) -> RValue:
    """forcats' `fct_reorder`: the factor with its levels sorted by a summary of `x`, by default the
    median.
    """
    factor, values = as_coded(f), lift(x).bare()
    codes = np.where(values.missing & _na_rm, 0, _codes(factor))
    groups = [np.flatnonzero(codes == code) for code in range(1, len(factor.levels) + 1)]
    results = [lift(fun(values.take(rows).python()) if len(rows) else np.inf) for rows in groups]
    if any(len(result) != 1 for result in results):
        raise DataError("fct_reorder() needs one value for each level")
    keys = sort_numbers(joined(results))
    return with_levels(
        factor, (factor.levels[at] for at in ordering([-keys if _desc else keys]))
    ).python()


def fct_drop(f: RValue) -> RValue:
    """forcats' `fct_drop`: the factor without the levels that do not occur."""
    x = as_coded(f)
    return with_levels(
        x, (level for level, n in zip(x.levels, _counts(x), strict=True) if n)
    ).python()


def fct_explicit_na(f: RValue, na_level: RValue = "(Missing)", always: bool = False) -> RValue:
    """forcats' `fct_explicit_na` and `fct_na_value_to_level`: the factor with a level for what is
    missing.

    With `always` it has that level even if nothing is.
    """
    x = as_coded(f)
    if not always and not x.missing.any():
        return x.python()
    levels = tuple(dict.fromkeys([*x.levels, text(na_level, "the level")]))
    codes = np.where(x.missing, levels.index(text(na_level)) + 1, x.data)
    return x.but(data=codes, levels=levels).python()


def _new_names(pairs: list[tuple[str, Any]]) -> dict[str, str | None]:
    if not all(name for name, _ in pairs):
        raise Unsupported("new levels without names")
    return {old: None if new == "NULL" else new for new, olds in pairs for old in words(olds)}


def fct_recode(f: RValue, /, *parts: RValue, **named: RValue) -> RValue:
    """forcats' `fct_recode`: the factor with some levels renamed, as in ``new="old"``."""
    return _renamed(as_coded(f), _new_names(dots(parts, named)))


def fct_collapse(
    f: RValue, /, *parts: RValue, other_level: RValue = None, **named: RValue
) -> RValue:
    """forcats' `fct_collapse`: the factor with several levels merged, as in ``new=["old",
    "other"]``.
    """
    x, new = as_coded(f), _new_names(dots(parts, named))
    if other_level is None:
        return _renamed(x, new)
    return _renamed(x, dict.fromkeys(x.levels, text(other_level)) | new, text(other_level))


def _lumped(x: Vec, kept: Iterable[bool], other_level: Any) -> Any:
    lost = [level for level, stays in zip(x.levels, kept, strict=True) if not stays]
    if not lost:
        return x.python()
    return _renamed(x, dict.fromkeys(lost, text(other_level)), text(other_level))


def fct_other(
    f: RValue, keep: RValue = None, drop: RValue = None, other_level: RValue = "Other"
) -> RValue:
    """forcats' `fct_other`: the factor with one level for all but those to `keep`, or for those to
    `drop`.
    """
    x, named = as_coded(f), words(drop if keep is None else keep)
    return _lumped(x, ((level in named) == (drop is None) for level in x.levels), other_level)


def fct_lump_min(f: RValue, min: RValue, *, other_level: RValue = "Other") -> RValue:
    """forcats' `fct_lump_min`: the factor with one level for all that occur fewer than
    `min` times.
    """
    x = as_coded(f)
    return _lumped(x, _counts(x) >= number(min), other_level)


def fct_lump_prop(f: RValue, prop: RValue, *, other_level: RValue = "Other") -> RValue:
    """forcats' `fct_lump_prop`: the factor with one level for all whose share is not
    above `prop`.
    """
    x, limit = as_coded(f), number(prop)
    shares = _counts(x) / max(len(x), 1)
    return _lumped(x, shares > limit if limit >= 0 else shares <= -limit, other_level)


def fct_lump_n(f: RValue, n: RValue, *, other_level: RValue = "Other") -> RValue:
    """forcats' `fct_lump_n`: the factor with one level for all but the `n` commonest."""
    x = as_coded(f)
    keys = _counts(x) if number(n) < 0 else -_counts(x)
    return _lumped(x, np.searchsorted(np.sort(keys), keys) + 1 <= abs(number(n)), other_level)


def fct_lump(
    f: RValue, n: RValue = None, prop: RValue = None, *, other_level: RValue = "Other"
) -> RValue:
    """forcats' `fct_lump`: `fct_lump_n` or `fct_lump_prop`, by the argument that is given."""
    if n is not None and prop is not None:
        raise DataError("fct_lump() takes n or prop, not both")
    if n is not None:
        return fct_lump_n(f, n, other_level=other_level)
    if prop is None:
        raise Unsupported("fct_lump() with neither n nor prop")
    return fct_lump_prop(f, prop, other_level=other_level)
