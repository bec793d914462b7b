"""The best split of a node in one column.

The running totals along a column must be taken row by row, since their last bits settle ties. The
gains need not be: rounding never reverses an order, so the gain's own formula, given the extremes
of the totals in a block of rows, bounds every gain in it. Only blocks that might win are searched.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from parity.engine.gbm.records import Floats, Longs, Rows, Table, Totals, enough
from parity.engine.jit import inlined
from parity.engine.shell_sort import shell_sort
from parity.engine.weights import weight

BLOCK = 64
#: The totals before a block, and the bound on its gains.
_MARK = np.dtype(
    [(name, "f8") for name in ("left", "left_weight", "right", "right_weight", "bound")]
)
_LEVEL = np.dtype([("total", "f8"), ("weight", "f8"), ("count", "i8")])


class Scratch(NamedTuple):
    """One thread's space."""

    spare: Rows
    marks: Any
    #: Each level's totals, and the levels in the order of their means.
    levels: Any
    keys: Floats
    order: Longs


def new_scratch(rows: int, levels: int) -> Scratch:
    return Scratch(
        np.empty(rows + 1, np.uint32),
        np.empty(rows // BLOCK + 1, _MARK),
        np.empty(levels, _LEVEL),
        np.empty(levels),
        np.empty(levels, np.int64),
    )


@inlined
def _plus(totals: Totals, more: Totals) -> Totals:
    return totals[0] + more[0], totals[1] + more[1], totals[2] + more[2]


@inlined
def _minus(totals: Totals, less: Totals) -> Totals:
    return totals[0] - less[0], totals[1] - less[1], totals[2] - less[2]


def _of_row(row: int, weighted: Floats, table: Table) -> Totals:
    return weighted[row], weight(table.weights, row), 1


def _totals_of(record: Any) -> Totals:
    return record.total, record.weight, record.count


@inlined
def _gain(left: Totals, right: Totals, missing: Totals) -> float:
    wl, wr, wx = left[1], right[1], missing[1]
    a, b = left[0] / wl, right[0] / wr
    both = wl * wr * (a - b) * (a - b)
    if wx == 0:
        return both / (wl + wr)
    c = missing[0] / wx
    return (both + wl * wx * (a - c) * (a - c) + wr * wx * (b - c) * (b - c)) / (wl + wr + wx)


@inlined
def _merit(left: Totals, right: Totals, missing: Totals, fewest: int, direction: int) -> float:
    """Return a split's gain, or 0 if it is not allowed."""
    if left[2] < fewest or not enough(right[2], fewest):
        return 0.0
    if direction and not direction * (right[0] * left[1] - left[0] * right[1]) > 0:
        return 0.0
    return _gain(left, right, missing)


@inlined
def _keep(
    best: Any, gain: float, column: int, cut: float, left: Totals, right: Totals, missing: Totals
) -> None:
    best.gain, best.column, best.cut = gain, column, cut
    best.left_total, best.left_weight, best.left_count = left
    best.right_total, best.right_weight, best.right_count = right
    best.missing_total, best.missing_weight, best.missing_count = missing


def search_column(
    node: Any,
    rows: Rows,
    column: int,
    weighted: Floats,
    table: Table,
    fewest: int,
    scratch: Scratch,
    best: Any,
) -> None:
    """Put a split into `best` if it is better. `rows` are the node's, sorted by the column."""
    x, right, missing = table.x[column], _totals_of(node), (0.0, 0.0, 0)
    for row in rows:
        if x[row] == x[row]:
            break
        moved = _of_row(row, weighted, table)
        missing, right = _plus(missing, moved), _minus(right, moved)
    known = rows[missing[2] :]
    if table.levels[column]:
        left = 0.0, 0.0, 0
        for at in range(order_levels(known, column, weighted, table, scratch) - 1):
            moved = _totals_of(scratch.levels[scratch.order[at]])
            left, right = _plus(left, moved), _minus(right, moved)
            gain = _merit(left, right, missing, fewest, 0)
            if gain > best.gain:
                _keep(best, gain, column, at + 1, left, right, missing)
    else:
        _search_numbers(known, column, right, missing, weighted, table, fewest, scratch.marks, best)


def order_levels(rows: Rows, column: int, weighted: Floats, table: Table, scratch: Scratch) -> int:
    """Sort the levels by their means in these rows. Return how many have any weight."""
    x, count, present = table.x[column], table.levels[column], 0
    for at in range(count):
        level = scratch.levels[at]
        level.total, level.weight, level.count = 0.0, 0.0, 0
    for row in rows:
        if x[row] == x[row]:
            level = scratch.levels[int(x[row])]
            moved = _plus(_totals_of(level), _of_row(row, weighted, table))
            level.total, level.weight, level.count = moved
    for at in range(count):
        level = scratch.levels[at]
        scratch.keys[at] = level.total / level.weight if level.weight != 0 else math.inf
        scratch.order[at] = at
        present += level.weight != 0
    shell_sort(scratch.keys, scratch.order, count)
    return present


@inlined
def _search_numbers(
    rows: Rows,
    column: int,
    whole: Totals,
    missing: Totals,
    weighted: Floats,
    table: Table,
    fewest: int,
    marks: Any,
    best: Any,
) -> None:
    x, direction, gaps = table.x[column], table.monotone[column], len(rows) - 1
    blocks = (gaps + BLOCK - 1) // BLOCK
    # No gain below `floor` can win: some split is known to reach it.
    left, right, floor = (0.0, 0.0, 0), whole, best.gain
    for block in range(blocks):
        mark, stop = marks[block], (block + 1) * BLOCK
        mark.left, mark.left_weight = left[0], left[1]
        mark.right, mark.right_weight = right[0], right[1]
        mark.bound = math.inf
        if block + 1 < blocks:
            left, right, mark.bound = _crossed(
                rows[stop - BLOCK : stop], left, right, missing, weighted, table
            )
            if mark.bound > floor and x[rows[stop - 1]] != x[rows[stop]]:
                floor = max(floor, _merit(left, right, missing, fewest, direction))
    for block in range(blocks):
        mark, start, stop = marks[block], block * BLOCK, min((block + 1) * BLOCK, gaps)
        if mark.bound < floor or x[rows[start]] == x[rows[stop]]:
            continue
        left = mark.left, mark.left_weight, start
        right = mark.right, mark.right_weight, whole[2] - start
        for i in range(start, stop):
            moved, low, high = _of_row(rows[i], weighted, table), x[rows[i]], x[rows[i + 1]]
            left, right = _plus(left, moved), _minus(right, moved)
            gain = _merit(left, right, missing, fewest, direction)
            if gain > best.gain and low != high:
                _keep(best, gain, column, 0.5 * (low + high), left, right, missing)
        floor = max(floor, best.gain)


@inlined
def _crossed(
    rows: Rows, left: Totals, right: Totals, missing: Totals, weighted: Floats, table: Table
) -> tuple[Totals, Totals, float]:
    """Move a block of rows left. Return the totals, and a bound on the gains on the way."""
    least_wl, most_wr = left[1], right[1]
    low_l, high_l, low_r, high_r = left[0], left[0], right[0], right[0]
    for i in range(BLOCK):
        moved = _of_row(rows[i], weighted, table)
        left, right = _plus(left, moved), _minus(right, moved)
        low_l, high_l = min(low_l, left[0]), max(high_l, left[0])
        low_r, high_r = min(low_r, right[0]), max(high_r, right[0])
    most_wl, least_wr, wx = left[1], right[1], missing[1]
    if not (least_wl > 0 and least_wr > 0):
        return left, right, math.inf
    low_a, high_a = _means(low_l, high_l, least_wl, most_wl)
    low_b, high_b = _means(low_r, high_r, least_wr, most_wr)
    ab = max(high_a - low_b, high_b - low_a)
    most = most_wl * most_wr * ab * ab
    if wx != 0:
        c = missing[0] / wx
        ac, bc = max(high_a - c, c - low_a), max(high_b - c, c - low_b)
        most = most + most_wl * wx * ac * ac + most_wr * wx * bc * bc
    return left, right, most / (least_wl + least_wr + wx)


def _means(low: float, high: float, least: float, most: float) -> tuple[float, float]:
    """Return the extremes of a total over a weight, from the extremes of both."""
    return low / (least if low < 0 else most), high / (most if high < 0 else least)
