"""Dividing a node's rows between its children."""

from typing import Any

import numpy as np

from parity.engine.ahead import fetch_ahead
from parity.engine.jit import codes_at, floats_at, inner, weight
from parity.engine.layout import (
    BOTH,
    LEFT,
    RIGHT,
    STAY,
    UNDECIDED,
    Floats,
    Lanes,
    Records,
    Rows,
    Shape,
)
from parity.engine.route import side_of


@inner
def apply_primary(
    w: Floats | None, column: Any, split: Any, sides: Any, rows: Rows, side: Any
) -> tuple[float, float]:
    """Set the side of the rows in the primary column's lane; return the weights sent each way."""
    if column.levels > 0:
        codes = codes_at(column.address)
        for row in rows:
            side[row] = sides[split.first_side + codes[row] - 1] if codes[row] > 0 else UNDECIDED
    else:
        x, lower = floats_at(column.address), split.lower
        low, high = 0, len(rows)
        while low < high:
            middle = (low + high) // 2
            if x[rows[middle]] < split.cut:
                low = middle + 1
            else:
                high = middle
        for row in rows[:low]:
            side[row] = lower
        for row in rows[low:]:
            side[row] = BOTH - lower
    left = right = 0.0
    for row in rows:
        left += weight(w, row) * (side[row] & LEFT)
        right += weight(w, row) * ((side[row] & RIGHT) >> 1)
    return left, right


@inner
def apply_surrogates(
    columns: Records, shape: Shape, first: int, stop: int, fallback: int, rows: Rows, side: Any
) -> None:
    """Decide the rows that lack the primary variable, and count those that each surrogate takes."""
    for row in rows:
        if side[row] == UNDECIDED:
            side[row] = fallback
            for i in range(first, stop):
                chosen = side_of(columns, shape.splits[i], shape.sides, row, True)
                if chosen != STAY:
                    side[row] = chosen
                    shape.splits[i].count += 1
                    break


@inner
def divide_lane(lanes: Lanes, lane: int, at: int, left_at: int) -> None:
    """Rearrange a node's span as left rows, right rows, and rows that stay, each in their order."""
    start = lanes.spans[at, lane, 0]
    rows, side, spare = lanes.rows[lane, start : lanes.spans[at, lane, 1]], lanes.side, lanes.spare
    n_left = n_right = np.uint64(0)
    if lane == 0:
        # Only this lane keeps the rows that stay, to say in the end where each row is.
        staying = len(spare)
        for row in rows:
            if side[row] == STAY:
                staying -= 1
                spare[staying] = row
    # No branch: each row is written to both places, and only the right counter moves on.
    for i in range(len(rows)):
        row = fetch_ahead(side, rows, i)
        rows[n_left] = spare[n_right] = row
        goes = np.uint64(side[row])
        n_left += goes & np.uint64(1)
        n_right += goes >> np.uint64(1)
    middle, stop = np.int64(n_left), np.int64(n_left + n_right)
    moved = rows[middle:stop]
    for i in range(len(moved)):
        moved[i] = spare[i]
    if lane == 0:
        for i in range(stop, len(rows)):
            rows[i] = spare[len(spare) - len(rows) + i]
    lanes.spans[left_at, lane, 0] = start
    lanes.spans[left_at, lane, 1] = lanes.spans[left_at + 1, lane, 0] = start + middle
    lanes.spans[left_at + 1, lane, 1] = start + stop
