"""What growing a tree needs, whatever its response."""

from typing import NamedTuple

import numpy as np

from parity.engine.forest.records import Floats, Nodes, Rows, merged


class Growth(NamedTuple):
    #: The sample's rows. Each node owns a stretch, from its `start` to its `stop`.
    line: Rows
    start: Rows
    stop: Rows
    #: The columns not yet dealt at this node.
    pool: Rows
    #: Per column, the sum of its splits' gains in all trees so far.
    gains: Floats


def new_growth(rows: int, columns: int, nodes: int) -> Growth:
    line, start, stop, pool = (np.empty(n, np.uint32) for n in (rows + 1, nodes, nodes, columns))
    return Growth(line, start, stop, pool, np.zeros(columns))


@merged
def refill(pool: Rows) -> None:
    for column in range(len(pool)):
        pool[column] = column


@merged
def add_children(
    node: int, size: int, column: int, cut: float, lefts: int, growth: Growth, tree: Nodes
) -> int:
    """Record a split that sent `lefts` rows left. Return the tree's new size."""
    tree.column[node], tree.cut[node], tree.left[node] = column, cut, size
    growth.start[size], growth.stop[size + 1] = growth.start[node], growth.stop[node]
    growth.stop[size] = growth.start[size + 1] = growth.start[node] + lefts
    return size + 2
