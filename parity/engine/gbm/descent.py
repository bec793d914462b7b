"""Send rows down trees: to grow them, to predict, and for partial dependence."""

from typing import NamedTuple

from parity.engine.gbm.records import LEAF, Floats, Ints, Longs, Nodes, Places
from parity.engine.jit import kernel, lengthy


class Links(NamedTuple):
    """What follows from the order of `Nodes`. A left child comes right after its parent."""

    #: Each tree's first node, and then the number of all nodes.
    starts: Longs
    #: The children, counted from their tree's first node.
    right: Ints
    missing: Ints
    #: A split's part of `Nodes.sides` is from its entry here to the next node's.
    sides: Longs


@kernel
def link(column: Ints, links: Links) -> None:
    """Find the children of sound trees."""
    for tree in range(len(links.starts) - 1):
        start = links.starts[tree]
        own, right, missing = column[start:], links.right[start:], links.missing[start:]
        for node in range(links.starts[tree + 1] - start - 1, -1, -1):
            right[node] = missing[node] = LEAF
            if own[node] != LEAF:
                right[node] = _after(node + 1, missing)
                missing[node] = _after(right[node], missing)


def _after(node: int, missing: Ints) -> int:
    """Return the node that follows a subtree."""
    while missing[node] != LEAF:
        node = missing[node]
    return node + 1


def route(
    x: Floats, cut: float, sides: Ints, parent: int, children: tuple[int, int, int], place: Places
) -> None:
    """Move a node's rows to its children. Going over all rows lets vector instructions do it."""
    left, right, missing = children
    if len(sides):
        for i in range(len(place)):
            known = x[i] == x[i]
            child = left if sides[int(x[i] if known else 0.0)] < 0 else right
            place[i] = (child if known else missing) if place[i] == parent else place[i]
    else:
        for i in range(len(place)):
            child = left if x[i] < cut else right if x[i] == x[i] else missing
            place[i] = child if place[i] == parent else place[i]


@kernel
@lengthy
def add_trees(
    trees: Nodes, links: Links, first: int, last: int, x: Floats, place: Places, f: Floats
) -> None:
    """Add the trees from `first` to before `last` to the scores, which have a row per class.

    `place` is left with each row's leaf in the last of them.
    """
    for tree in range(first, last):
        start = links.starts[tree]
        for i in range(len(place)):
            place[i] = 0
        for at in range(start, links.starts[tree + 1]):
            if trees.column[at] != LEAF:
                sides, node = trees.sides[links.sides[at] : links.sides[at + 1]], at - start
                children = node + 1, links.right[at], links.missing[at]
                route(x[trees.column[at]], trees.cut[at], sides, node, children, place)
        values, scores = trees.value[start:], f[tree % len(f)]
        for i in range(len(place)):
            scores[i] += values[place[i]]


@kernel
@lengthy
def add_dependence(
    trees: Nodes, links: Links, count: int, axis: Longs, grid: Floats, shares: Floats, f: Floats
) -> None:
    """Add the first trees to the scores of each point, with the columns not in `grid` averaged.

    `axis` has each column's row in `grid`, or -1. `shares` has room for a tree's nodes by points.
    """
    points = f.shape[1]
    for tree in range(count):
        start, scores = links.starts[tree], f[tree % len(f)]
        for i in range(points):
            shares[0, i] = 1.0
        for at in range(start, links.starts[tree + 1]):
            column, own = trees.column[at], shares[at - start]
            if column == LEAF:
                for i in range(points):
                    scores[i] += own[i] * trees.value[at]
                continue
            left, right = shares[at - start + 1], shares[links.right[at]]
            for i in range(points):
                shares[links.missing[at], i] = 0.0
            if axis[column] < 0:
                wl, wr = trees.weight[at + 1], trees.weight[start + links.right[at]]
                for i in range(points):
                    right[i] = own[i] * wr / (wl + wr)
                    left[i] = own[i] - right[i]
                continue
            x, sides = grid[axis[column]], trees.sides[links.sides[at] : links.sides[at + 1]]
            for i in range(points):
                goes_left = sides[int(x[i])] < 0 if len(sides) else x[i] < trees.cut[at]
                left[i], right[i] = (own[i], 0.0) if goes_left else (0.0, own[i])
