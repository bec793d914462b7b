"""Distinct values, sets, and matches: ``unique``, ``union``, ``match`` and ``%in%``."""

from typing import Any

import numpy as np

from parity.rlang.runtime.base.operators import flat
from parity.rlang.runtime.base.subscripts import rows
from parity.rlang.values.frames import columns_of, counted_anew
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.ordering import first_matches, firsts, identities, shared_identities
from parity.rlang.values.vectors import NA, RValue, Unsupported, Vec, integers, joined, logicals


def _parts(x: Any) -> list[Vec]:
    """Return the columns by which rows are told apart, or else the vector alone."""
    if not is_frame(x) and len(lift(x).dim) != 2:
        return [lift(x)]
    return [column for _, column in (columns_of(x) if is_frame(x) else lift(x).columns())]


@row_by_row("x")
def duplicated(x: RValue, from_last: bool = False) -> RValue:
    """R's `duplicated`: whether each element, or each row, has occurred before."""
    step = -1 if from_last else 1
    return logicals(~firsts(identities(_parts(x))[::step])[::step]).python()


def any_duplicated(x: RValue) -> np.int64:
    """R's `anyDuplicated`: the position, from 1, of the first repeat, or 0."""
    return np.int64(next(iter(np.flatnonzero(lift(duplicated(x)).data) + 1), 0))


def unique(x: RValue) -> RValue:
    """R's `unique`: the distinct elements, or rows, as they first occur."""
    kept = firsts(identities(_parts(x)))
    if getattr(x, "ndim", 0) == 2:
        return rows(x, kept, drop=False)
    return lift(x).bare().take(np.flatnonzero(kept)).python()


@row_by_row("x")
def match(x: RValue, table: RValue, nomatch: RValue = NA) -> RValue:
    """R's `match`: where each element first occurs in the table, from 1."""
    found = first_matches(lift(x), lift(table))
    return integers(np.where(found < 0, lift(nomatch).to("double").data, found + 1)).python()


def _among(x: Any, y: Any, wanted: bool) -> Any:
    if is_frame(x):
        ours, theirs = shared_identities(_parts(x), _parts(y[list(x.columns)]))
        return counted_anew(x[firsts(ours) & (np.isin(ours, theirs) == wanted)])
    value, other = lift(x).bare(), lift(y)
    if value.type == "factor" and other.type != "factor":
        value = value.to("character")
    return unique(value.take(np.flatnonzero((first_matches(value, other) >= 0) == wanted)))


def setdiff(x: RValue, y: RValue) -> RValue:
    """R's `setdiff`: the distinct elements of `x`, or as in dplyr its rows, that `y` lacks."""
    return _among(x, y, False)


def intersect(x: RValue, y: RValue) -> RValue:
    """R's `intersect`: the distinct elements of `x`, or as in dplyr its rows, that `y` has too."""
    if x is None or y is None:
        return None
    shared = _among(x, y, True)
    if is_frame(x) or lift(shared).type != "factor":
        return shared
    return joined([lift(shared), lift(y).take(np.arange(0))]).python()


def setequal(x: RValue, y: RValue) -> bool:
    """R's `setequal`: whether two vectors have the same distinct elements."""
    if is_frame(x) or is_frame(y):
        raise Unsupported("setequal() of data frames")
    return not any(len(lift(setdiff(a, b))) for a, b in ((x, y), (y, x)))


def union(x: RValue, y: RValue) -> RValue:
    """R's `union`: the distinct elements of both vectors, as they first occur."""
    parts = [lift(x), lift(y)]
    if parts[0].type != parts[1].type:
        parts = [part.without_levels() for part in parts]
    return unique(joined(parts))


def is_in(x: RValue, table: RValue) -> RValue:
    """R's `%in%` and `is.element`, and data.table's `%chin%`: whether each is in the table.

    NA matches NA.
    """
    value = lift(x)
    found = logicals(first_matches(flat(value), flat(lift(table))) >= 0)
    return found.shaped_like(value.unnamed()).python()
