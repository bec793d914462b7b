"""Sending rows down a tree."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.engine.jit import kernel
from parity.engine.primitives import codes_at, floats_at
from parity.engine.records import BOTH, LEFT, STAY, Records, Shape
from parity.engine.sorted_table import Table
from parity.engine.threads import ThreadPool

_ROWS_PER_CALL = 1 << 16


def side_of(columns: Records, split: Any, sides: Any, row: int, infinite_is_missing: bool) -> int:
    """Return the side to which one split sends a row."""
    column = columns[split.column]
    if column.levels > 0:
        code = codes_at(column.address)[row]
        return sides[split.first_side + code - 1] if code > 0 else STAY
    value = floats_at(column.address)[row]
    if value != value or (infinite_is_missing and abs(value) == math.inf):
        return STAY
    return split.lower ^ (BOTH * (value >= split.cut))


def child_of(columns: Records, shape: Shape, at: int, row: int, infinite_is_missing: bool) -> int:
    """Return the node to which a row goes from node `at`, or `at` if it goes no further."""
    node = shape.nodes[at]
    if node.right == 0:
        return at
    split, stop = node.split, node.split + node.primaries + node.surrogates
    side = side_of(columns, shape.splits[split], shape.sides, row, infinite_is_missing)
    if side == STAY:
        for split in range(node.split + node.primaries, stop):
            side = side_of(columns, shape.splits[split], shape.sides, row, infinite_is_missing)
            if side != STAY:
                break
        if side == STAY:
            side = node.fallback
            if side == STAY:
                return at
    return at + 1 if side == LEFT else node.right


def deciding_splits(shape: Shape, at: int) -> list[int]:
    """Return the splits that a row tries at a node: the primary one, then the surrogates."""
    node = shape.nodes[at]
    first = int(node["split"] + node["primaries"])
    return [int(node["split"]), *range(first, first + int(node["surrogates"]))]


def route(table: Table, shape: Shape, n_jobs: int) -> NDArray[np.int32]:
    """Return the node at which each new row ends."""
    n, out = table.n_rows, np.empty(table.n_rows, np.int32)
    ThreadPool(n_jobs).each(
        lambda start: _route(table.columns, shape, start, min(start + _ROWS_PER_CALL, n), out),
        range(0, n, _ROWS_PER_CALL),
    )
    return out


@kernel
def _route(columns: Records, shape: Shape, start: int, stop: int, out: NDArray[np.int32]) -> None:
    for row in range(start, stop):
        at, child = -1, 0
        while child != at:
            at = child
            child = child_of(columns, shape, at, row, False)
        out[row] = at
