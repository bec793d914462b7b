"""A tree's growth between its searches: the choice of a leaf, its split, and the finished tree."""

from typing import Any

from parity.engine.gbm.cuts import Scratch, order_levels
from parity.engine.gbm.descent import route
from parity.engine.gbm.records import LEAF, Nodes, Scores, Table, Totals
from parity.engine.gbm.search import Growth


def start_leaf(node: Any, totals: Totals, start: int, stop: int) -> None:
    node.total, node.weight, node.count = totals
    node.start, node.stop, node.column, node.gain, node.cut = start, stop, LEAF, 0.0, 0.0


def split_best(splits: int, table: Table, scores: Scores, growth: Growth, scratch: Scratch) -> int:
    """Make another split, after so many. Return its node, or `LEAF` if none gains anything."""
    gain, chosen, part = 0.0, 0, 0
    for at in range(2 * splits + 1):
        for other in range(len(growth.found)):
            if growth.found[other, growth.leaves[at]].gain > gain:
                gain, chosen, part = growth.found[other, growth.leaves[at]].gain, at, other
    if gain == 0:
        return LEAF
    parent, left = growth.leaves[chosen], 3 * splits + 1
    growth.leaves[chosen] = left
    growth.leaves[2 * splits + 1], growth.leaves[2 * splits + 2] = left + 1, left + 2
    node, best = growth.nodes[parent], growth.found[part, parent]
    node.column, node.gain, node.cut, node.left = best.column, gain, best.cut, left

    rows = growth.lists[node.column, node.start : node.stop]
    sides = growth.sides[splits, : table.levels[node.column]]
    if len(sides):
        order_levels(rows, node.column, scores.weighted, table, scratch)
        for at in range(len(sides)):
            sides[scratch.order[at]] = -1 if at < best.cut else 1
    route(table.x[node.column], node.cut, sides, parent, (left, left + 1, left + 2), scores.place)

    # A child has the totals that the search arrived at, even if the cut moves other rows.
    middle, end = node.start, node.stop - best.missing_count
    for row in rows:
        middle += scores.place[row] == left
    lefts = best.left_total, best.left_weight, best.left_count
    rights = best.right_total, best.right_weight, best.right_count
    missing = best.missing_total, best.missing_weight, best.missing_count
    if not best.missing_count:
        missing = node.total, node.weight, 0
    start_leaf(growth.nodes[left], lefts, node.start, middle)
    start_leaf(growth.nodes[left + 1], rights, middle, end)
    start_leaf(growth.nodes[left + 2], missing, end, node.stop)
    return parent


def write_tree(table: Table, rate: float, growth: Growth, out: Nodes, written: Any) -> int:
    """Append the tree to `out`, and count it in `written`. Return the count of its last node."""
    waiting, depth, first, count = growth.leaves, 1, written.nodes, 0
    waiting[0] = 0
    while depth:
        depth -= 1
        node, at = growth.nodes[waiting[depth]], written.nodes
        out.column[at], out.cut[at], out.gain[at] = node.column, node.cut, node.gain
        out.weight[at], out.value[at] = node.weight, rate * node.value
        written.nodes, count = at + 1, node.count
        if node.column != LEAF:
            for side in growth.sides[node.left // 3, : table.levels[node.column]]:
                out.cut[at], out.sides[written.sides] = 0.0, side
                written.sides += 1
            for child in range(node.left + 2, node.left - 1, -1):
                waiting[depth] = child
                depth += 1
    out.sizes[written.trees] = written.nodes - first
    written.trees += 1
    return count
