"""R's comparisons and three-valued logic."""

import datetime

import numpy as np
import pandas as pd

from parity.rlang.runtime.arithmetic import meaningless
from parity.rlang.text.collate import sort_key
from parity.rlang.values.coercion import (
    Floats,
    Refusal,
    Value,
    aligned,
    as_logical,
    as_numeric,
    as_text,
    by_level,
    combine,
    from_column,
    logical,
    numbers,
    numeric,
    recycled,
    take,
    warn,
)
from parity.rlang.values.robject import NA_REAL, doubles

COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
}


def compare(operator: str, left: Value, right: Value) -> Value:
    left, right = aligned(_as_dates(left, right), _as_dates(right, left))
    equality = operator in ("==", "!=")
    if left.is_factor and right.is_factor:
        _check_comparable(left, right, equality)
    if not (left.coded or right.coded):
        x, y = left.values, right.values
    elif equality:
        x, y = _places(left, right, [*as_text(left).levels, *as_text(right).levels])
    elif "factor" in (left.kind, right.kind):
        return meaningless(operator, len(left))
    elif left.is_factor or right.is_factor:
        x, y = _places(left, right, list((left if left.is_factor else right).levels))
    else:
        if not (left.coded and right.coded):
            warn(f"{operator} compares a number with text alphabetically, as in R")
        x, y = _places(
            left, right, sorted(as_text(left).levels + as_text(right).levels, key=sort_key)
        )
    return logical(COMPARISONS[operator](x, y), np.isnan(x) | np.isnan(y))


def _check_comparable(left: Value, right: Value, equality: bool) -> None:
    same = set(left.levels) == set(right.levels) if equality else left.levels == right.levels
    if left.kind != right.kind or not (same or (left.kind == "factor" and not equality)):
        raise Refusal(
            "these factors differ in their levels or order; compare as.character() of each"
        )


def _places(left: Value, right: Value, order: list[str]) -> tuple[Floats, Floats]:
    place = {label: at for at, label in enumerate(order)}
    x, y = (
        by_level(text, [place.get(level, NA_REAL) for level in text.levels])
        for text in (as_text(left), as_text(right))
    )
    return x, y


def _as_dates(value: Value, other: Value) -> Value:
    """Read text that is compared with dates as dates of their kind."""
    if other.moment is None:
        return value
    timed = isinstance(other.moment, datetime.datetime)
    if not value.coded:
        if value.moment is not None and isinstance(value.moment, datetime.datetime) != timed:
            raise Refusal("these are different kinds of date; convert one column to the other's")
        return value
    if not isinstance(other.moment, datetime.date):
        raise Refusal("only dates can be compared with text; use as.numeric() for the seconds")
    try:
        moments = [datetime.datetime.fromisoformat(level) for level in value.levels]
    except ValueError:
        raise Refusal("a date is written as '2024-12-31' or '2024-12-31 23:59:00'") from None
    zones = [getattr(moment, "tzinfo", None) for moment in (other.moment, *moments)]
    if any(zone is not None and str(zone) != "UTC" for zone in zones):
        raise Refusal("R would read this text in its machine's time zone; compare in pandas")
    dates = [moment if timed else moment.date() for moment in moments]
    return numeric(by_level(value, from_column(pd.Series(dates, dtype=object)).values))


def among(x: Value, table: Value) -> Value:
    """R's ``%in%``, where NA matches NA and the result is never missing."""
    if x.coded or table.coded:
        x, table = as_text(x), as_text(table)
        wanted = set(table.levels)
        found = [level in wanted for level in x.levels]
        return logical(by_level(x, found, bool(table.missing.any())))
    x_na, table_na = doubles(x.values).is_na(), doubles(table.values).is_na()
    nan_wanted = (table.missing & ~table_na).any()
    plain = np.isin(x.values, table.values[~table.missing])
    return logical(np.select([x_na, x.missing], [table_na.any(), nan_wanted], plain))


def connect(operator: str, left: Value, right: Value) -> Value:
    """R's ``&`` and ``|``: a side that settles the answer outweighs a missing one."""
    left, right = aligned(left, right)
    if left.is_factor or right.is_factor:
        return meaningless(operator, len(left))
    x, y = numbers(left), numbers(right)
    settled = (x == 0) | (y == 0) if operator == "&" else (np.abs(x) > 0) | (np.abs(y) > 0)
    return logical(settled == (operator == "|"), ~settled & (left.missing | right.missing))


def negate(x: Value) -> Value:
    return meaningless("!", len(x)) if x.is_factor else logical(numbers(x) == 0, x.missing)


def is_na(x: Value) -> Value:
    return logical(x.missing)


def ifelse(test: Value, yes: Value, no: Value) -> Value:
    """R's ``ifelse``. Only a branch that some row takes counts for the type of the result."""
    truth = as_logical(test).values
    parts = [logical([0], True)]
    source = np.zeros(len(test), np.intp)
    for outcome, branch in ((1, yes), (0, no)):
        if len(rows := np.flatnonzero(truth == outcome)):
            if branch.is_factor:
                warn("ifelse() gives a factor's codes, as in R; as.character() gives its labels")
                branch = numeric(as_numeric(branch).values, integer=True)
            source[rows] = sum(map(len, parts)) + np.arange(len(rows))
            parts.append(take(recycled(branch, len(test)), rows))
    return take(combine(*parts), source)
