"""dplyr's functions that choose a value for each element."""

from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import dots, number
from parity.rlang.runtime.base.factors import factor, set_levels
from parity.rlang.runtime.base.operators import both, eq, ge, le, negate
from parity.rlang.runtime.base.sets import is_in
from parity.rlang.runtime.dplyr.groups import as_cells, blank, common, gaps, of_one_size
from parity.rlang.values.frames import cellwise
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import lift
from parity.rlang.values.ordering import sort_numbers
from parity.rlang.values.vectors import RValue, Unsupported, Vec, logicals, strings

#: dplyr's near() allows the square root of a double's precision.
_NEAR = 2.0**-26


@row_by_row("cases")
def case_when(*cases: tuple[Any, Any], _default: RValue = None) -> RValue:
    """dplyr's `case_when`: for each element, the value of the first (condition, value)
    that holds.
    """
    pairs = [(as_cells(test), as_cells(value)) for test, value in cases]
    pairs.append((logicals([1]), logicals([0], True) if _default is None else as_cells(_default)))
    if any(test.type != "logical" for test, _ in pairs):
        raise DataError("a condition must be TRUE and FALSE")
    parts = of_one_size((x for pair in pairs for x in pair), "the conditions and the values")
    first = np.argmax([test.data == 1 for test in parts[::2]], axis=0)
    return common(parts[1::2]).take(first * len(first) + np.arange(len(first))).python()


def case_match(x: RValue, *cases: tuple[Any, Any], _default: RValue = None) -> RValue:
    """dplyr's `case_match`: for each element, the new value of the first (old values, new)
    with it.
    """
    return case_when(*((is_in(x, old), new) for old, new in cases), _default=_default)


@row_by_row("condition")
def if_else(condition: RValue, true: RValue, false: RValue, missing: RValue = None) -> RValue:
    """dplyr's `if_else`, and data.table's `fifelse`: like `ifelse`, but factors and dates keep
    their type.
    """
    result = lift(case_when((condition, true), (negate(condition), false), _default=missing))
    return result.with_names(lift(condition).names).python()


@row_by_row("parts")
def coalesce(*parts: RValue) -> RValue:
    """dplyr's `coalesce`: at each position, the first of the vectors' values that is
    not missing.
    """
    return case_when(*((~gaps(as_cells(part)), part) for part in parts))


@row_by_row("x")
def na_if(x: RValue, y: RValue) -> RValue:
    """dplyr's `na_if`: the vector, with missing values where it equals `y`."""
    value = as_cells(x)
    places = np.where(lift(eq(value, y)).data == 1, -1, np.arange(len(value)))
    return value.take(places).with_names(lift(x).names).python()


@row_by_row("x")
def between(x: RValue, left: RValue, right: RValue) -> RValue:
    """dplyr's `between`: whether each element is from `left` to `right`, both inclusive."""
    parts = [as_cells(part) for part in (x, left, right)]
    if parts[0].type in ("character", "factor") and not all(part.ordered for part in parts):
        if parts[0].ordered:
            raise Unsupported("between() of an ordered factor and text")
        keys = sort_numbers(common(parts), by_code_point=True)
        x, left, right = np.split(keys, np.cumsum([len(part) for part in parts[:2]]))
    return both(ge(x, left), le(x, right))


def near(x: RValue, y: RValue, tol: RValue = _NEAR) -> RValue:
    """dplyr's `near`: whether each two numbers differ by less than `tol`."""

    def close(a: Vec, b: Vec) -> Vec:
        gap = np.abs(a.numbers() - b.numbers())
        return logicals(gap < number(tol), np.isnan(gap))

    return cellwise(close, x, y)


@row_by_row("x")
def recode(
    x: RValue, /, *parts: RValue, _default: RValue = None, _missing: RValue = None, **named: RValue
) -> RValue:
    """dplyr's `recode`: new values for old.

    The names are old values, or else numbers count the new ones.
    """
    value, pairs = as_cells(x), dots(parts, named)
    if value.type == "factor":
        new = lift(recode(strings(value.levels), *parts, _default=_default, **named))
        if new.type == "character":
            return set_levels(value, new)
        return new.take(np.nan_to_num(value.data).astype(np.intp) - 1).python()
    if not pairs or any(len(lift(new)) != 1 for _, new in pairs):
        raise Unsupported("recode() with other than one new value for each old one")
    cases = [
        (eq(value, float(old or place) if value.is_number else old), new)
        for place, (old, new) in enumerate(pairs, 1)
    ]
    if _default is None:
        model = common([lift(new) for _, new in pairs])
        _default = value if model.type == value.type else blank(model, 1)
    return case_when(*cases, (~value.missing, _default), _default=_missing)


@row_by_row("x")
def recode_factor(
    x: RValue,
    /,
    *parts: RValue,
    _default: RValue = None,
    _missing: RValue = None,
    _ordered: bool = False,
    **named: RValue,
) -> RValue:
    """dplyr's `recode_factor`: `recode` as a factor, with levels in the order of the new values."""
    result = lift(recode(x, *parts, _default=_default, _missing=_missing, **named))
    given = [*(new for _, new in dots(parts, named)), _default, _missing]
    found = result.levels if result.type == "factor" else result.texts()
    order = dict.fromkeys([*(word for new in given for word in lift(new).texts()), *found])
    return factor(result, strings(w for w in order if w in found and w), ordered=_ordered)
