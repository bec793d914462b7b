"""The search of the newest nodes, column by column. Threads take a range of columns each."""

from typing import Any, NamedTuple

import numpy as np

from parity.engine.gbm.cuts import Scratch, search_column
from parity.engine.gbm.records import NODE, SPLIT, Ints, Places, Rows, Rules, Scores, Table
from parity.engine.jit import kernel, lengthy


class Growth(NamedTuple):
    """The tree that is growing."""

    nodes: Any
    #: For each range of columns and each node, the best split.
    found: Any
    #: The leaves, in the order that settles ties.
    leaves: Ints
    #: For each split, the side of each level.
    sides: Ints
    #: For each column, the training rows in its order, and the bagged ones node by node.
    order: Rows
    lists: Rows


def new_growth(order: Rows, rules: Rules, levels: int, parts: int) -> Growth:
    nodes = 3 * rules.splits + 1
    return Growth(
        np.zeros(nodes, NODE),
        np.zeros((parts, nodes), SPLIT),
        np.empty(nodes, np.int32),
        np.empty((rules.splits, levels), np.int32),
        order,
        np.empty((len(order), rules.bag + 1), np.uint32),
    )


@kernel
@lengthy
def search(
    part: int,
    parent: int,
    table: Table,
    rules: Rules,
    scores: Scores,
    growth: Growth,
    scratch: Scratch,
) -> None:
    """Search the children of `parent`, or the root if that is negative, in a range of columns."""
    nodes, parts, columns = growth.nodes, len(growth.found), len(table.x)
    first = 0 if parent < 0 else nodes[parent].left
    last = first + (1 if parent < 0 else 3)
    for at in range(first, last):
        growth.found[part, at].gain = 0.0
    for column in range(part * columns // parts, (part + 1) * columns // parts):
        rows = growth.lists[column]
        if parent < 0:
            kept = 0
            for row in growth.order[column]:
                rows[kept] = row
                kept += scores.bagged[row]
        else:
            for at in range(first, last - 1):
                if nodes[at].stop < nodes[parent].stop:
                    own = rows[nodes[at].start : nodes[parent].stop]
                    _bring_forward(own, at, scores.place, scratch.spare)
        for at in range(first, last):
            node, best = nodes[at], growth.found[part, at]
            if node.stop - node.start > rules.fewest:
                own = rows[node.start : node.stop]
                search_column(
                    node, own, column, scores.weighted, table, rules.fewest, scratch, best
                )


def _bring_forward(rows: Rows, node: int, place: Places, spare: Rows) -> None:
    """Move one node's rows to the front, keeping the order of them and of the others."""
    front = back = 0
    for row in rows:
        rows[front] = spare[back] = row
        chosen = place[row] == node
        front, back = front + chosen, back + 1 - chosen
    for i in range(back):
        rows[front + i] = spare[i]
