"""The groups of rows within which caret and rsample draw, in the order in which they draw."""

import numpy as np
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.models.common.parts import Floats
from parity.rlang.random_stream import Stream
from parity.rlang.runtime.base.cut import cut
from parity.rlang.text.collate import sort_key
from parity.rlang.values.columns import as_vector
from parity.rlang.values.vector import Vector
from parity.tuning.labels import Moments, as_classes

Rows = NDArray[np.intp]

#: rsample takes numbers with at most this many values as categories.
_FEW_VALUES = 5
#: It makes no more bins than would have this many rows each.
_BIN_DEPTH = 20


def rows_by_code(classes: Vector) -> list[Rows]:
    """Return the rows of each code from 0, which is missing."""
    counts = np.bincount(classes.values, minlength=len(classes.levels) + 1)
    return np.split(np.argsort(classes.values, kind="stable"), np.cumsum(counts)[:-1])


def codes_in_text_order(classes: Vector) -> list[int]:
    return sorted(range(1, len(classes.levels) + 1), key=lambda k: sort_key(classes.levels[k - 1]))


def _binned(values: Floats, shares: Floats, right: bool = True) -> Vector:
    """Return each value's bin between the distinct quantiles at these shares."""
    ordered = np.sort(values[~np.isnan(values)])
    at = 1 + (len(ordered) - 1) * shares
    below, above = ordered[np.floor(at).astype(int) - 1], ordered[np.ceil(at).astype(int) - 1]
    part = at - np.floor(at)
    with np.errstate(invalid="ignore"):
        edges = np.unique(np.where(below == above, below, (1 - part) * below + part * above))
    if len(edges) < 2:
        return Vector("factor", (~np.isnan(values)).astype(np.int32), ("all",))
    return as_vector(cut(values, edges, include_lowest=True, right=right))


def _caret_classes(y: Vector, bounds: int) -> Vector:
    if y.kind != "numeric" or isinstance(y, Moments):
        return as_classes(y)
    if y.missing.any():
        row = int(np.argmax(y.missing)) + 1
        raise DataError(f"value {row:,} of y is missing, so it has no stratum; drop such rows")
    shares = np.array([j * (1 / (bounds - 1)) for j in range(bounds)])
    shares[-1] = 1
    return _binned(y.values, shares)


def partition_strata(y: Vector, groups: int) -> list[Rows]:
    """Return the strata of ``createDataPartition``. Missing labels are the last."""
    classes = _caret_classes(y, max(groups, 2))
    missing, *strata = rows_by_code(classes)
    if y.coded and not all(map(len, strata)):
        strata = [strata[code - 1] for code in codes_in_text_order(classes)]
    return [rows for rows in (*strata, missing) if len(rows)]


def fold_strata(y: Vector, k: int) -> list[Rows]:
    """Return the strata of ``createFolds``. Missing labels are in none."""
    classes = _caret_classes(y, min(max(len(y.values) // k, 2), 5))
    strata = rows_by_code(classes)
    return [strata[code] for code in codes_in_text_order(classes) if len(strata[code])]


def rsample_strata(column: Vector, breaks: int, pool: float, stream: Stream) -> list[Rows]:
    """Return rsample's strata, which missing and rare values join at random."""
    n = len(column.values)
    if column.coded or len(np.unique(column.values[~column.missing])) <= _FEW_VALUES:
        classes = as_classes(column)
        counts = np.bincount(classes.values, minlength=len(classes.levels) + 1)
        kept = [k for k in codes_in_text_order(classes) if counts[k] and counts[k] / n >= pool]
    else:
        bins = min(breaks, n // _BIN_DEPTH)
        if bins < 2:
            return [np.arange(n)]
        # R's cut() closes the intervals of dates and times on the left.
        classes = _binned(
            column.values, np.arange(bins + 1) / bins, not isinstance(column, Moments)
        )
        kept = list(range(1, len(classes.levels) + 1))
    if not kept:
        return [np.arange(n)]
    codes = classes.values.copy()
    strays = ~np.isin(codes, kept)
    codes[strays] = np.array(kept)[stream.positions(len(kept), int(strays.sum()), replace=True)]
    strata = rows_by_code(Vector("factor", codes, classes.levels))
    return [strata[code] for code in kept if len(strata[code])]
